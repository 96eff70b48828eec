//! PowerShell, as far as agents use it: pipelines of commands, strings, here-strings, brackets and blocks.

use std::borrow::Cow;

use super::Variables;
use super::syntax::{Assembler, Joint, RedirectKind, Statement, Token};
use super::word::LONGEST_EXPANDED;
use crate::phrases::is_word_byte;

/// Brackets nested deeper than this end the parse.
const DEEPEST: usize = 16;

/// Whether a command in the first line or so is one that only PowerShell has.
pub fn has_cmdlet(line: &str) -> bool {
    const VERBS: [&str; 10] = ["Get", "Set", "Add", "Out", "New", "Remove", "Select", "Write", "Move", "Copy"];
    let opening = &line[..line.floor_char_boundary(200)];
    if opening.starts_with("@'") || opening.starts_with("@\"") || opening.starts_with("$env:") {
        return true;
    }
    let unquoted = opening.split(['\'', '"', '\n']).next().unwrap_or(opening);
    unquoted
        .split(['|', ';', '(', '='])
        .filter_map(|command| command.trim_start().split_once('-'))
        .any(|(verb, noun)| VERBS.contains(&verb) && noun.starts_with(|first: char| first.is_ascii_uppercase()))
}

/// The tree, and whether the line is broken.
pub(super) fn parse(line: &str) -> (Statement, bool) {
    let mut parser = Parser { line, at: 0, is_broken: false };
    let root = parser.statements(0);
    (root, parser.is_broken)
}

struct Parser<'a> {
    line: &'a str,
    at: usize,
    is_broken: bool,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        self.line.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Reads on past the bracket that closes this depth.
    fn statements(&mut self, depth: usize) -> Statement {
        let mut assembler = Assembler::default();
        if depth > DEEPEST {
            self.at = self.line.len();
        }
        loop {
            let rest = self.rest();
            let (token, length) = match rest {
                [] => {
                    self.is_broken |= depth > 0;
                    return assembler.finish();
                }
                [b')' | b'}', ..] if depth > 0 => {
                    self.at += 1;
                    return assembler.finish();
                }
                [b' ' | b'\t' | b'\r' | b')' | b'}' | b',', ..] => (None, 1),
                [b'`', b'\n', ..] => (None, 2),
                [b'`', b'\r', b'\n', ..] => (None, 3),
                [b'#', ..] => (None, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
                [b'&', b'&', ..] => (Some(Token::Joint(Joint::And)), 2),
                [b'|', b'|', ..] => (Some(Token::Joint(Joint::Or)), 2),
                [b'|', ..] => (Some(Token::Pipe), 1),
                // Before a program, an ampersand calls it. After one, `cmd.exe` goes on to the next.
                [b'\n' | b';' | b'&', ..] => (Some(Token::End), 1),
                [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..] => {
                    let length = 1 + rest[1..].iter().take_while(|byte| matches!(byte, b'>' | b'&')).count();
                    (Some(Token::Redirect(RedirectKind::of(&self.line[self.at..self.at + length]))), length)
                }
                [b'{', ..] => {
                    self.at += 1;
                    let block = Statement::Perhaps(Box::new(self.statements(depth + 1)));
                    (Some(Token::Substitution(block)), 0)
                }
                _ => (Some(self.word(&mut assembler, depth)), 0),
            };
            if let Some(token) = token {
                assembler.push(token);
            }
            self.at += length;
        }
    }

    fn word(&mut self, assembler: &mut Assembler, depth: usize) -> Token {
        let start = self.at;
        loop {
            match self.rest() {
                [] | [b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'>' | b',' | b')' | b'{' | b'}', ..] => {
                    break;
                }
                [b'\'' | b'"', ..] | [b'@', b'\'' | b'"', ..] => match quoted(&self.line[self.at..]) {
                    Some((_, length)) => self.at += length,
                    None => (self.at, self.is_broken) = (self.line.len(), true),
                },
                [b'(', ..] => {
                    self.at += 1;
                    let inner = self.statements(depth + 1);
                    assembler.push(Token::Substitution(inner));
                }
                [b'`', _, ..] | [b'@' | b'$', b'{', ..] => self.at += 2,
                _ => self.at += 1,
            }
        }
        Token::Word(start..self.at)
    }
}

/// The inside of the string that opens `text`, and the length of all of it.
fn quoted(text: &str) -> Option<(&str, usize)> {
    if let Some(rest) = text.strip_prefix('@') {
        let close = if rest.starts_with('\'') { "\n'@" } else { "\n\"@" };
        let end = text.find(close)?;
        let start = (text.find('\n')? + 1).min(end);
        return Some((text[start..end].trim_end_matches('\r'), end + close.len()));
    }
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match (*bytes.get(at)?, bytes.get(at + 1)) {
            (b'`', _) if bytes[0] == b'"' => at += 2,
            (byte, Some(&next)) if byte == bytes[0] && next == byte => at += 2,
            (byte, _) if byte == bytes[0] => return Some((&text[1..at], at + 1)),
            _ => at += 1,
        }
    }
}

/// The text of a word, and whether it is literal.
pub(super) fn expand<'a>(written: &'a str, variables: Variables) -> (Cow<'a, str>, bool) {
    let opening = written.strip_prefix('@').unwrap_or(written);
    let string = if opening.starts_with(['\'', '"']) { quoted(written) } else { None };
    match string {
        Some((inside, length)) if length == written.len() => match written.as_bytes() {
            [b'@', b'\'', ..] => (inside.into(), true),
            [b'\'', ..] => (inside.replace("''", "'").into(), true),
            [b'"', ..] => interpolate(&inside.replace("\"\"", "\""), variables),
            _ => interpolate(inside, variables),
        },
        _ if written.contains(['(', '*']) => (written.into(), false),
        _ => interpolate(&written.replace(['\'', '"'], ""), variables),
    }
}

fn interpolate(mut rest: &str, variables: Variables) -> (Cow<'static, str>, bool) {
    let (mut text, mut is_literal) = (String::new(), true);
    while let Some(at) = rest.find(['`', '$']) {
        text.push_str(&rest[..at]);
        let after = &rest[at + 1..];
        if rest[at..].starts_with('`') {
            let mut characters = after.chars();
            text.extend(characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }));
            rest = characters.as_str();
            continue;
        }
        let (name, later) = after.split_at(after.bytes().take_while(|&byte| is_word_byte(byte)).count());
        let value = if text.len() < LONGEST_EXPANDED { variables(name) } else { None };
        is_literal &= value.is_some();
        text.push_str(&value.unwrap_or_else(|| format!("${name}")));
        rest = later;
    }
    ((text + rest).into(), is_literal)
}
