//! Text with its escapes and colours undone, and the way back to where it stood. No matcher needs to know of either.

use std::borrow::Cow;
use std::ops::Range;

use super::leading;

pub struct View<'a> {
    pub text: Cow<'a, str>,
    /// In order.
    changes: Vec<Change>,
}

/// An escape, and the character that it became, if any.
struct Change {
    plain: Range<usize>,
    original_end: usize,
}

/// The ways to read `text`. Percent escapes get a view of their own, since a `%26` inside a value does not end it.
pub fn views(text: &str) -> impl Iterator<Item = View<'_>> {
    let bytes = text.as_bytes();
    let escapes = memchr::memchr3_iter(b'\\', 0x1B, 0, bytes);
    let has_percents = memchr::memchr_iter(b'%', bytes).any(|at| is_encoded_punctuation(&bytes[at..]));
    let with_percents = has_percents.then(|| View::new(text, memchr::memchr3_iter(b'\\', 0x1B, b'%', bytes)));
    std::iter::once(View::new(text, escapes)).chain(with_percents)
}

impl<'a> View<'a> {
    /// Decodes the escapes that begin at `starts`.
    fn new(text: &'a str, starts: impl Iterator<Item = usize>) -> Self {
        let (mut plain, mut changes) = (String::new(), Vec::new());
        let (mut copied, mut judged) = (0, 0);
        for at in starts {
            if at < judged {
                continue;
            }
            let Some((character, length)) = escape(&text[at..]) else {
                judged = at + leading(&text[at..], |byte| byte == b'\\').len();
                continue;
            };
            plain.push_str(&text[copied..at]);
            let start = plain.len();
            plain.extend(character);
            copied = at + length;
            judged = copied;
            changes.push(Change { plain: start..plain.len(), original_end: copied });
        }
        let text = if changes.is_empty() { text.into() } else { Cow::Owned(plain + &text[copied..]) };
        Self { text, changes }
    }

    /// Where `range` of the view stood, without the colour codes at its edges.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let before_start = self.changes.partition_point(|change| change.plain.end <= range.start);
        let before_end = self.changes.partition_point(|change| change.plain.start < range.end);
        let shifted = |offset: usize, changes: usize| match self.changes[..changes].last() {
            Some(change) => change.original_end + offset - change.plain.end,
            None => offset,
        };
        shifted(range.start, before_start)..shifted(range.end, before_end)
    }
}

fn is_encoded_punctuation(bytes: &[u8]) -> bool {
    matches!(bytes, [b'%', b'2' | b'3' | b'4', digit, ..] if digit.is_ascii_hexdigit())
}

/// What the escape at the start of `text` stands for, and its length.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    match text.as_bytes()[0] {
        // UTF-16 that was read as UTF-8 has one after every letter.
        0 => Some((None, 1)),
        0x1B => Some((None, 1 + colour_length(&text[1..])?)),
        b'%' => {
            // Text that was encoded twice has `%25` for the sign.
            let digits = if text.starts_with("%25") && text.get(3..5).and_then(ascii).is_some() { 3 } else { 1 };
            Some((Some(ascii(text.get(digits..digits + 2)?)?), digits + 2))
        }
        _ => backslash_escape(text),
    }
}

/// Each level of JSON around it doubles the backslashes.
fn backslash_escape(text: &str) -> Option<(Option<char>, usize)> {
    let rest = text.trim_start_matches('\\');
    let backslashes = text.len() - rest.len();
    for start in ["u001b", "u001B", "x1b", "033"] {
        if let Some(code) = rest.strip_prefix(start) {
            return Some((None, backslashes + start.len() + colour_length(code)?));
        }
    }
    let (character, length) = match rest.bytes().next()? {
        b'n' => ('\n', 1),
        b'r' => ('\r', 1),
        b't' => ('\t', 1),
        byte @ (b'"' | b'\'' | b'/') => (char::from(byte), 1),
        b'u' => (ascii(rest.get(1..5)?)?, 5),
        _ => return None,
    };
    Some((Some(character), backslashes + length))
}

fn ascii(hex: &str) -> Option<char> {
    let code = u8::from_str_radix(hex, 16).ok()?;
    code.is_ascii().then_some(char::from(code))
}

/// Of a code such as `[01;31m`, which follows the escape character.
fn colour_length(text: &str) -> Option<usize> {
    let parameters = leading(text.strip_prefix('[')?, |byte| byte.is_ascii_digit() || matches!(byte, b';' | b'?'));
    let last = text.as_bytes().get(1 + parameters.len())?;
    last.is_ascii_alphabetic().then_some(parameters.len() + 2)
}
