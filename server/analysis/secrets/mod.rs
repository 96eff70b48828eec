//! Finding and hiding keys, tokens and passwords. Paths, hashes and ids are left alone: a secret is known by its
//! issuer's prefix or by the name it is given, never by looking random.
//!
//! Works on plain text and on text with JSON escapes, in linear time.

mod assignment;
mod flags;
mod redactor;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
pub use redactor::Redactor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The secret alone, without its name or quotes.
    pub range: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Decides whether the cue at this range of the text belongs to a secret.
type Matcher = fn(&str, Range<usize>) -> Option<Secret>;

struct Cues {
    finder: AhoCorasick,
    matchers: Vec<Matcher>,
}

impl Cues {
    fn new(cues: &[(&str, Matcher)]) -> Self {
        let (cues, matchers): (Vec<_>, _) =
            cues.iter().map(|(cue, matcher)| (cue.to_ascii_lowercase(), matcher)).unzip();
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self { finder: builder.build(cues).expect("the cues are few and short"), matchers }
    }

    fn next(&self, text: &str, from: usize) -> Option<(Range<usize>, Matcher)> {
        let cue = self.finder.find(aho_corasick::Input::new(text).range(from..))?;
        Some((cue.range(), self.matchers[cue.pattern()]))
    }
}

/// The library searches with vector instructions only in exact case, and fastest for 33 to 64 patterns. So the cues are
/// in lower case, and in two halves, of which the first has all the names.
static CUES: LazyLock<[Cues; 2]> = LazyLock::new(|| {
    let names = assignment::CUES.iter().map(|&name| (name, assignment::named_value as Matcher));
    let flags = flags::CUES.iter().map(|&flag| (flag, flags::password as Matcher));
    let piped = ("sudo -S", flags::piped_password as Matcher);
    let issuers = shapes::ISSUERS.iter().map(|&(prefix, _)| (prefix, shapes::issued_key as Matcher));
    let all: Vec<_> = names.chain(flags).chain([piped]).chain(shapes::CUES.iter().copied()).chain(issuers).collect();
    <[_; 2]>::from(all.split_at(all.len() / 2)).map(Cues::new)
});

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let (lower, mut secrets) = (text.to_ascii_lowercase(), Vec::new());
    let mut ahead = CUES.each_ref().map(|cues| cues.next(&lower, 0));
    while let Some((cue, matcher)) = ahead.iter().flatten().min_by_key(|(cue, _)| cue.start).cloned() {
        // Cues overlap, as in ` -password`.
        let mut at = cue.start + 1;
        let is_new = |secret: &Secret| secrets.last().is_none_or(|last: &Secret| last.range.end <= secret.range.start);
        if let Some(secret) = matcher(text, cue).filter(is_new) {
            at = at.max(secret.range.end);
            secrets.push(secret);
        }
        for (found, cues) in ahead.iter_mut().zip(&*CUES) {
            if found.as_ref().is_some_and(|(cue, _)| cue.start < at) {
                *found = cues.next(&lower, at);
            }
        }
    }
    secrets
}

fn has_cue(name: &str) -> bool {
    CUES[0].next(&name.to_ascii_lowercase(), 0).is_some()
}

/// `text` with each secret replaced by a marker such as `[redacted password]`. Redact before cutting text short,
/// since half a secret is no longer recognised.
pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
    }
    let (mut redacted, mut at) = (String::with_capacity(text.len()), 0);
    for Secret { range, kind } in secrets {
        redacted.extend([&text[at..range.start], "[redacted ", kind.name(), "]"]);
        at = range.end;
    }
    (redacted + &text[at..]).into()
}

/// The start of `text`, as far as its bytes are `wanted`.
fn leading(text: &str, wanted: impl Fn(u8) -> bool) -> &str {
    &text[..text.floor_char_boundary(text.bytes().take_while(|&byte| wanted(byte)).count())]
}

/// The start of `text`. Judging no more than this keeps the scan linear, however many cues a text holds.
fn glimpse(text: &str) -> &str {
    &text[..text.floor_char_boundary(200)]
}

/// The end of `text`, for the same reason.
fn glimpse_back(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(200))..]
}

/// Whether `value` only stands for a secret: `$TOKEN`, `<password>`, `****`, `your-key-here`, or our own marker.
fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
            || name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('%', '%')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    is_variable
        || is_bracketed
        || ["[redacted", "redacted", "your_", "your-", "%s", "%("].iter().any(|start| lower.starts_with(start))
        || lower.chars().all(|character| matches!(character, '*' | 'x' | '.' | '…'))
}

fn has_letters_and_digits(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit()) && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}
