//! What Bash makes of a word: quotes, backslashes and variables.

use std::borrow::Cow;
use std::ops::Range;

use super::print::unescape;
use crate::phrases::is_word_byte;

#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// With quotes and known variables resolved. Other expansions stay as written.
    pub text: Cow<'a, str>,
    pub written: &'a str,
    pub range: Range<usize>,
    /// `text` is all that the program gets: no pattern, and no expansion that is not known.
    pub is_literal: bool,
}

/// Gives a variable's value, where it is known.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Variables are no longer expanded in a text of this many bytes, since each assignment could double a value.
pub(super) const LONGEST_EXPANDED: usize = 64 * 1024;

/// The name and the value in `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, rest) = word.split_at(word.bytes().take_while(|&byte| is_word_byte(byte)).count());
    if name.is_empty() { None } else { Some((name, rest.strip_prefix('=')?)) }
}

/// The text, and whether it is literal.
pub(super) fn expand<'a>(written: &'a str, variables: Variables) -> (Cow<'a, str>, bool) {
    const SPECIAL: [char; 8] = ['\'', '"', '\\', '$', '`', '*', '?', '{'];
    if written.starts_with(['<', '>']) {
        return (written.into(), false);
    }
    if !written.bytes().any(|byte| SPECIAL.contains(&char::from(byte))) || is_windows_path(written) {
        return (written.into(), true);
    }
    let mut expansion = Expansion { rest: written, text: String::new(), is_literal: true, variables };
    while let Some(character) = expansion.next() {
        match character {
            '\'' => {
                let (inside, rest) = expansion.rest.split_once('\'').unwrap_or((expansion.rest, ""));
                expansion.text.push_str(inside);
                expansion.rest = rest;
            }
            '"' => expansion.quoted(Some('"')),
            '\\' => {
                let escaped = expansion.next().filter(|&next| next != '\n');
                expansion.text.extend(escaped);
            }
            '$' if expansion.rest.starts_with('\'') => expansion.with_escapes(),
            '$' => expansion.dollar(),
            _ => {
                let is_list = character == '{' && !expansion.rest.starts_with('}');
                expansion.is_literal &= !is_list && !matches!(character, '*' | '?' | '`');
                expansion.text.push(character);
            }
        }
    }
    (expansion.text.into(), expansion.is_literal)
}

/// The body of a here-document whose delimiter is not quoted, and whether it is literal.
pub fn expand_document(body: &str, variables: Variables) -> (String, bool) {
    let mut expansion = Expansion { rest: body, text: String::new(), is_literal: true, variables };
    expansion.quoted(None);
    (expansion.text, expansion.is_literal)
}

/// Bash would drop these backslashes, so the line was meant for another shell.
fn is_windows_path(word: &str) -> bool {
    if !word.contains('\\') || word.contains(['\'', '"', '$', '*', '/', ' ']) || word.contains("\\\\") {
        return false;
    }
    let opens_name = |part: &str| part.starts_with(|first: char| first.is_alphanumeric() || "._".contains(first));
    !word.starts_with('\\') && word.contains(['.', ':']) && word.split('\\').all(opens_name)
}

struct Expansion<'a> {
    rest: &'a str,
    text: String,
    is_literal: bool,
    variables: Variables<'a>,
}

impl Expansion<'_> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// Reads on to `end`. Here a backslash escapes only a few characters.
    fn quoted(&mut self, end: Option<char>) {
        while let Some(character) = self.next() {
            let is_escapable = |next: char| matches!(next, '\\' | '$' | '`' | '\n') || Some(next) == end;
            match character {
                _ if Some(character) == end => return,
                '\\' if self.rest.starts_with(is_escapable) => {
                    let escaped = self.next().filter(|&next| next != '\n');
                    self.text.extend(escaped);
                }
                '$' => self.dollar(),
                _ => {
                    self.is_literal &= character != '`';
                    self.text.push(character);
                }
            }
        }
    }

    /// The rest of `$'…'`.
    fn with_escapes(&mut self) {
        self.next();
        let (inside, mut length) = (self.rest, 0);
        while let Some(character) = self.next().filter(|&character| character != '\'') {
            if character == '\\' {
                self.next();
            }
            length = inside.len() - self.rest.len();
        }
        let (text, is_literal) = unescape(&inside[..length], true);
        self.text.push_str(&text);
        self.is_literal &= is_literal;
    }

    /// What follows a dollar sign.
    fn dollar(&mut self) {
        let length = match self.rest.as_bytes() {
            [b'(', ..] => bracketed(self.rest, b'(', b')'),
            [b'{', ..] => bracketed(self.rest, b'{', b'}'),
            [b'0'..=b'9' | b'?' | b'!' | b'$' | b'@' | b'*' | b'#' | b'-' | b'[', ..] => 1,
            name => name.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count(),
        };
        let (written, rest) = self.rest.split_at(length);
        self.rest = rest;
        let name = if written == "(pwd)" { "PWD" } else { written.trim_matches(['{', '}']) };
        let value = if self.text.len() < LONGEST_EXPANDED { (self.variables)(name) } else { None };
        match value {
            Some(value) => self.text.push_str(&value),
            None => {
                self.is_literal &= written.is_empty();
                self.text.extend(["$", written]);
            }
        }
    }
}

/// The length of the bracket that opens `text`, with all that is inside it.
fn bracketed(text: &str, open: u8, close: u8) -> usize {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        depth += i32::from(byte == open) - i32::from(byte == close);
        if depth == 0 {
            return at + 1;
        }
    }
    text.len()
}
