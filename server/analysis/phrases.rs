//! Finding set phrases and sentences in prose.

use std::ops::Range;

use trajlint_model::bits;
pub use trajlint_model::counted;

/// A list of lower-case phrases that match in any case and only as whole words; of two at one place, the longer.
///
/// There are dozens of lists, and building an automaton for each took longer than checking a small log. This table is
/// built by the compiler.
pub struct Phrases {
    list: &'static [&'static str],
    /// For each hash of a text's next three bytes, a bit for each phrase that may start there (modulo 64).
    starting_with: [u64; 256],
}

impl Phrases {
    pub const fn new(list: &'static [&'static str]) -> Self {
        let (mut starting_with, mut index) = ([0; 256], 0);
        while index < list.len() {
            let first = list[index].as_bytes()[0];
            assert!(is_word_byte(first) || first == b'\'' || first >= 0xE0, "no phrase is looked for at such a byte");
            starting_with[opening(list[index].as_bytes(), 0) as usize] |= 1 << (index % 64);
            index += 1;
        }
        Self { list, starting_with }
    }

    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.matches_among(text.as_bytes(), openings(text.as_bytes()))
    }

    #[inline]
    fn matches_among<'a>(
        &'a self,
        bytes: &'a [u8],
        mut openings: impl Iterator<Item = (u32, u8)> + 'a,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut end = 0;
        std::iter::from_fn(move || {
            loop {
                let (start, hash) = openings.find(|&(_, hash)| self.starting_with[usize::from(hash)] != 0)?;
                let start = start as usize;
                let length = if start < end { 0 } else { self.longest(hash, &bytes[start..]) };
                if length > 0 {
                    end = start + length;
                    return Some(start..end);
                }
            }
        })
    }

    /// The length of the longest phrase that `text` starts with, or 0.
    #[inline]
    fn longest(&self, hash: u8, text: &[u8]) -> usize {
        let mut longest = 0;
        for mut index in bits::ones(self.starting_with[usize::from(hash)]) {
            while let Some(phrase) = self.list.get(index).map(|it| it.as_bytes()) {
                let last = phrase.len() - 1;
                // Most candidates share only their first word with the text, which their last byte shows at once.
                let is_here = text.get(last).is_some_and(|byte| byte.eq_ignore_ascii_case(&phrase[last]))
                    && !(is_word_byte(phrase[last]) && text.get(last + 1).is_some_and(|&byte| is_word_byte(byte)))
                    && text[..last].eq_ignore_ascii_case(&phrase[..last]);
                longest = longest.max(if is_here { phrase.len() } else { 0 });
                index += 64;
            }
        }
        longest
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

#[inline]
pub const fn is_word_byte(byte: u8) -> bool {
    // Without branches, so that a block of text is classified in a few vector instructions.
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// A hash of the three bytes from `at`, blind to case, in which all that ends a word looks alike.
#[inline]
const fn opening(bytes: &[u8], at: usize) -> u8 {
    const FOLDED: [u8; 256] = {
        let (mut folded, mut byte) = ([0; 256], 0);
        while byte < 256 {
            folded[byte] = if is_word_byte(byte as u8) { (byte as u8).to_ascii_lowercase() } else { 0 };
            byte += 1;
        }
        folded
    };
    let (mut word, mut index) = (0u32, at);
    while index < at + 3 {
        word = word << 8 | if index < bytes.len() { FOLDED[bytes[index] as usize] as u32 } else { 0 };
        index += 1;
    }
    (word.wrapping_mul(0x9E37_79B1) >> 24) as u8
}

/// Each place where a phrase can start, with its hash: at a word, an apostrophe, or a symbol outside ASCII.
#[inline]
fn openings(bytes: &[u8]) -> impl Iterator<Item = (u32, u8)> {
    let mut carry = 0;
    let starts = bits::offsets(bytes, move |block| {
        let words = bits::mask(block, is_word_byte);
        let starts = words & !(words << 1 | carry);
        carry = words >> 63;
        starts | bits::mask(block, |byte| (byte == b'\'') | (byte >= 0xE0))
    });
    starts.map(|start| (start as u32, opening(bytes, start)))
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
    // A minus sign is no bullet.
    if text.parse::<f64>().is_ok() {
        return format!("\"{}\"", trajlint_model::one_line(text, 140));
    }
    format!(
        "\"{}\"",
        trajlint_model::one_line(text.trim_start_matches("THOUGHT").trim_matches(['*', '#', '-', ' ', ':', '.']), 140)
            .replace("**", "")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_are_found_at_every_offset_and_the_longest_wins() {
        static LIST: Phrases = Phrases::new(&["if", "if not", "'ve done", "✗"]);
        for padding in 0..140 {
            let text = format!("{} IF not elif ifs I've done ✗ if", "x".repeat(padding));
            let found: Vec<_> = LIST.matches(&text).map(|range| &text[range]).collect();
            assert_eq!(found, ["IF not", "'ve done", "✗", "if"]);
        }
    }

    #[test]
    fn phrases_match_whole_words_and_yield_their_sentence() {
        static CLAIMS: Phrases = Phrases::new(&["tests pass"]);
        let text = "Contests pass by. Now a.py's Tests pass! Done.";
        assert_eq!(CLAIMS.sentences(text).collect::<Vec<_>>(), ["Now a.py's Tests pass!"]);
    }
}
