//! Finding and hiding keys, tokens and passwords. Paths, hashes and ids are left alone: a secret is known by its
//! issuer's mark or by the name it is given, never by looking random alone.
//!
//! [`find`] undoes escapes and colours, looks for cues, and asks each cue's matcher. A matcher judges by a bounded
//! stretch of text, so the time is linear. [`Redactor`] is the one policy for all that is sent or exported.

mod addresses;
mod assignment;
mod blocks;
mod copy;
mod flags;
mod issuers;
mod names;
mod plain;
mod printed;
mod redactor;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
pub use redactor::Redactor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The secret alone, without its name or quotes.
    pub range: Range<usize>,
    pub kind: Kind,
}

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Has a known issuer's prefix, so it is almost surely real.
    ApiKey,
    PrivateKey,
    /// A JSON web token, an `Authorization` header, or a value that is named as a token or a key.
    Token,
    /// In an assignment, a flag or a URL. Often only a test's example.
    Password,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::ApiKey => "API key",
            Self::PrivateKey => "private key",
            Self::Token => "token",
            Self::Password => "password",
        }
    }
}

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for view in plain::views(text) {
        let found = scan(&view.text).into_iter();
        secrets.extend(found.map(|secret| Secret { range: view.original(secret.range), ..secret }));
    }
    secrets.sort_by_key(|secret| (secret.range.start, secret.kind));
    secrets.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    secrets
}

/// [`Redactor::redact`] for text that comes from no run, such as a server's complaint.
pub fn redact(text: &str) -> Cow<'_, str> {
    Redactor::default().redact(text)
}

/// Decides whether the cue at this range of the text belongs to a secret.
type Matcher = fn(&str, Range<usize>) -> Option<Secret>;

struct Cues {
    finder: AhoCorasick,
    matchers: Vec<Matcher>,
}

/// The library searches with vector instructions only in exact case and for at most 64 patterns. So the cues are in
/// lower case, and few: the issuers' prefixes are not among them.
static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let names = names::CUES.iter().map(|&name| (name, assignment::named_value as Matcher));
    let others = [addresses::CUES, blocks::CUES, flags::CUES].into_iter().flatten().copied();
    let (cues, matchers): (Vec<_>, _) = names.chain(others).unzip();
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    Cues { finder: builder.build(cues).expect("the cues are few and short"), matchers }
});

/// The secrets in text that has no escapes, in any order.
fn scan(text: &str) -> Vec<Secret> {
    let mut secrets = issuers::keys(text);
    let lower = text.to_ascii_lowercase();
    let mut at = 0;
    while let Some(cue) = CUES.finder.find(Input::new(&lower).range(at..)) {
        // Cues overlap, as in ` -password`.
        at = cue.start() + 1;
        if lower[cue.range()] == *blocks::MANIFEST_CUE {
            secrets.extend(blocks::manifest_values(text, cue.range()));
        } else if let Some(secret) = CUES.matchers[cue.pattern()](text, cue.range()) {
            at = at.max(secret.range.end);
            secrets.push(secret);
        }
    }
    secrets
}

/// The start of `text`, as far as its bytes are `wanted`.
fn leading(text: &str, wanted: impl Fn(u8) -> bool) -> &str {
    &text[..text.floor_char_boundary(text.bytes().take_while(|&byte| wanted(byte)).count())]
}

/// The end of `text`, as far as its bytes are `wanted`.
fn trailing(text: &str, wanted: impl Fn(u8) -> bool) -> &str {
    &text[text.ceil_char_boundary(text.len() - text.bytes().rev().take_while(|&byte| wanted(byte)).count())..]
}

/// How much text a matcher may judge by. It keeps the scan linear, however many cues a text holds.
const GLIMPSE: usize = 256;

fn glimpse(text: &str) -> &str {
    &text[..text.floor_char_boundary(GLIMPSE)]
}

fn glimpse_back(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(GLIMPSE))..]
}

/// Where `part`, which was cut out of `text`, stands in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Any byte of a word that stands without quotes.
fn is_bare_byte(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`')
}

/// A diff's `-` ends a word, though it could be part of one.
fn starts_word(text: &str, at: usize) -> bool {
    match &text.as_bytes()[..at] {
        [] | [b'-'] => true,
        [.., before, b'-'] => !is_key_byte(*before),
        [.., last] => !is_key_byte(*last),
    }
}
