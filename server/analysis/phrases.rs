//! Finding set phrases and sentences in prose.

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// A list of phrases that match in any case and only as whole words. Built on first use.
pub struct Phrases {
    list: &'static [&'static str],
    automaton: OnceLock<AhoCorasick>,
}

impl Phrases {
    pub const fn new(list: &'static [&'static str]) -> Self {
        Self { list, automaton: OnceLock::new() }
    }

    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let automaton = self.automaton.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            // A DFA would search faster, but takes longer to build than most logs take to check.
            builder.kind(Some(AhoCorasickKind::ContiguousNFA)).match_kind(MatchKind::LeftmostLongest);
            builder.ascii_case_insensitive(true).build(self.list).expect("the lists are small")
        });
        let splits_word = |at: usize| {
            at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(|pair| pair.iter().all(|&byte| is_word_byte(byte)))
        };
        automaton
            .find_iter(text)
            .map(|found| found.range())
            .filter(move |range| !splits_word(range.start) && !splits_word(range.end))
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.matches(text).next()
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// The sentences of `text` that hold one of the phrases.
    pub fn sentences<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> + 'a {
        self.matches(text).map(|range| sentence_around(text, range))
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The sentence or line that holds `range`, reaching no more than a few lines' worth to either side.
pub fn sentence_around(text: &str, range: Range<usize>) -> &str {
    const REACH: usize = 240;
    let bytes = text.as_bytes();
    let ends_sentence = |at: usize| {
        bytes[at] == b'\n'
            || (matches!(bytes[at], b'.' | b'!' | b'?') && bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace))
    };
    let (earliest, latest) = (range.start.saturating_sub(REACH), text.len().min(range.end + REACH));
    let start = (earliest..range.start).rfind(|&at| ends_sentence(at)).map_or(earliest, |at| at + 1);
    let end = (range.end..latest).find(|&at| ends_sentence(at)).map_or(latest, |at| at + 1);
    text[text.ceil_char_boundary(start)..text.floor_char_boundary(end)].trim()
}

/// The runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
}

/// Where `word` first stands in `text` as a whole word.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_free = |at: Option<usize>| !at.and_then(|at| bytes.get(at)).is_some_and(|&byte| is_word_byte(byte));
    memchr::memmem::find_iter(bytes, word.as_bytes())
        .find(|&at| is_free(at.checked_sub(1)) && is_free(Some(at + word.len())))
}

/// Trace text as code inside a sentence.
pub fn code(text: &str) -> String {
    format!("`{}`", trajlint_model::one_line(text, 90).replace('`', "'"))
}

/// Trace prose as a quotation inside a sentence.
pub fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        trajlint_model::one_line(text.trim_start_matches("THOUGHT").trim_matches(['*', '#', '-', ' ', ':', '.']), 140)
    )
}

/// "1 test", "3 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_and_yield_their_sentence() {
        static CLAIMS: Phrases = Phrases::new(&["tests pass"]);
        let text = "Contests pass by. Now a.py's Tests pass! Done.";
        assert_eq!(CLAIMS.sentences(text).collect::<Vec<_>>(), ["Now a.py's Tests pass!"]);
    }
}
