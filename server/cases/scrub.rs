//! Making text fit to keep and to share: no secrets, nothing invisible, one short line.

use std::collections::BTreeSet;

use trajlint_analysis::secrets;
use trajlint_model::{Trace, one_line, unescape};

/// In characters.
pub(crate) const LONGEST_TEXT: usize = 1500;
/// Less than this, in bytes, would be found everywhere by chance.
const SHORTEST_SECRET: usize = 6;

pub(crate) struct Scrubber {
    /// Those of the whole log.
    secrets: BTreeSet<String>,
}

impl Scrubber {
    pub fn new(trace: Option<&Trace>) -> Self {
        let texts = trace.iter().flat_map(|trace| &trace.sources).map(|source| source.text());
        let found = texts.flat_map(|text| secrets::find(text).into_iter().map(|secret| unescape(&text[secret.range])));
        Self { secrets: found.filter(|secret| secret.len() >= SHORTEST_SECRET).map(Into::into).collect() }
    }

    pub fn scrub(&self, text: &mut String) {
        text.retain(|character| !is_invisible(character));
        let mut clean = secrets::redact(text).into_owned();
        // Backwards, so that a secret goes before one that it starts with.
        for secret in self.secrets.iter().rev() {
            clean = without(&clean, secret);
        }
        *text = one_line(&clean, LONGEST_TEXT);
    }
}

/// Hides `secret` where it stands whole, and where a quote was cut short inside it.
fn without(mut text: &str, secret: &str) -> String {
    let opening = &secret[..secret.ceil_char_boundary(SHORTEST_SECRET)];
    let mut clean = String::new();
    while let Some(start) = text.find(opening) {
        let pairs = text[start..].chars().zip(secret.chars());
        let length: usize = pairs.take_while(|(a, b)| a == b).map(|(character, _)| character.len_utf8()).sum();
        let (shared, rest) = text[start..].split_at(length);
        clean += &text[..start];
        clean += if length == secret.len() || rest.starts_with('…') { "[redacted]" } else { shared };
        text = rest;
    }
    clean + text
}

/// Characters that hide or reorder text for whoever reviews a bundle.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_secret_is_hidden_whole_or_cut_but_a_word_that_starts_like_it_stays() {
        assert_eq!(
            without("a postgres-9x! b `postgres-9…` postgresql", "postgres-9x!"),
            "a [redacted] b `[redacted]…` postgresql"
        );
    }
}
