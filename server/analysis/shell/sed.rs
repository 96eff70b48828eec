//! The instructions of a `sed` script, as GNU sed reads them. A `perl -p` substitution reads much the same.

use std::ops::RangeInclusive;

/// Stands for a file's last line.
pub const LAST: usize = u32::MAX as usize;
/// A script's further instructions are not read.
const MOST_INSTRUCTIONS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Basic,
    Extended,
    Perl,
}

#[derive(Debug, PartialEq)]
pub struct Instruction {
    pub address: Address,
    pub verb: Verb,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Every,
    Lines(RangeInclusive<usize>),
    /// Any other choice of lines, with its first pattern made literal if it has one.
    Other(String),
}

#[derive(Debug, PartialEq)]
pub enum Verb {
    Substitute(Substitution),
    /// Each of these three has whole lines.
    Append(String),
    Insert(String),
    Change(String),
    /// Appends the file at this path.
    Read(String),
    Delete,
    Print,
    Other,
}

#[derive(Debug, PartialEq)]
pub struct Substitution {
    /// As written.
    pub pattern: String,
    /// The pattern without its backslashes.
    pub old: String,
    pub new: String,
    pub all: bool,
    /// The pattern matches just `old`. A bare dot counts as one, since people leave it so where it matches itself.
    pub old_is_literal: bool,
    /// The replacement is just `new`, and no flag but `g` is given.
    pub new_is_literal: bool,
}

/// What it does not understand ends the list as a [`Verb::Other`].
pub fn parse(script: &str, syntax: Syntax) -> Vec<Instruction> {
    let mut parser = Parser { rest: script, syntax };
    let (mut instructions, mut blocks) = (Vec::new(), Vec::new());
    for _ in 0..MOST_INSTRUCTIONS {
        parser.rest = parser.rest.trim_start_matches([' ', '\t', '\n', ';']);
        if parser.rest.is_empty() {
            return instructions;
        }
        let address = match (parser.address(), blocks.last().cloned()) {
            (own, None) => own,
            (Address::Every, Some(outer)) => outer,
            (Address::Lines(_), Some(_)) => Address::Other(String::new()),
            (own, Some(_)) => own,
        };
        match parser.next() {
            Some('{') => blocks.push(address),
            Some('}') => _ = blocks.pop(),
            Some('#') => _ = parser.until('\n'),
            letter => match letter.and_then(|letter| parser.verb(letter)) {
                Some(verb) => instructions.push(Instruction { address, verb }),
                None => break,
            },
        }
    }
    instructions.push(Instruction { address: Address::Every, verb: Verb::Other });
    instructions
}

struct Parser<'a> {
    rest: &'a str,
    syntax: Syntax,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let is_there = self.rest.starts_with(wanted);
        if is_there {
            self.next();
        }
        is_there
    }

    fn number(&mut self) -> Option<usize> {
        if self.eat('$') {
            return Some(LAST);
        }
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        Some(digits.parse::<usize>().ok()?.min(LAST))
    }

    /// The text before the next `delimiter` that is not escaped, and whether there is one.
    fn until(&mut self, delimiter: char) -> (&'a str, bool) {
        let text = self.rest;
        while let Some(character) = self.next() {
            if character == delimiter {
                return (&text[..text.len() - self.rest.len() - delimiter.len_utf8()], true);
            }
            if character == '\\' {
                self.next();
            }
        }
        (text, false)
    }

    /// A delimiter inside square brackets does not end a pattern.
    fn pattern(&mut self, delimiter: char) -> &'a str {
        let text = self.rest;
        let mut set_start = None;
        while let Some(character) = self.next() {
            let at = text.len() - self.rest.len() - character.len_utf8();
            match (character, set_start) {
                (']', Some(start)) if !matches!(&text[start..at], "[" | "[^") => set_start = None,
                (_, Some(_)) => {}
                ('[', None) => set_start = Some(at),
                ('\\', None) => _ = self.next(),
                _ if character == delimiter => return &text[..at],
                _ => {}
            }
        }
        text
    }

    fn address_pattern(&mut self) -> Option<String> {
        let delimiter = if self.eat('\\') { self.next()? } else { self.eat('/').then_some('/')? };
        let pattern = self.pattern(delimiter);
        self.eat('I');
        Some(literal_pattern(pattern, delimiter, self.syntax).0)
    }

    fn address(&mut self) -> Address {
        let (first, mut pattern) = (self.number(), self.address_pattern());
        let mut last = first;
        if self.eat(',') {
            last =
                if self.eat('+') { first.zip(self.number()).map(|(a, b)| a.saturating_add(b)) } else { self.number() };
            pattern = pattern.or(self.address_pattern());
        } else if self.eat('~') {
            (_, last) = (self.number(), None);
        }
        match (self.eat('!'), first, last, pattern) {
            (false, None, None, None) => Address::Every,
            (false, Some(first @ 1..), Some(last), None) => Address::Lines(first..=last.max(first)),
            (.., pattern) => Address::Other(pattern.unwrap_or_default()),
        }
    }

    fn verb(&mut self, letter: char) -> Option<Verb> {
        Some(match letter {
            's' => Verb::Substitute(self.substitution()?),
            _ if self.syntax == Syntax::Perl => return None,
            'a' => Verb::Append(self.text()),
            'i' => Verb::Insert(self.text()),
            'c' => Verb::Change(self.text()),
            'r' => Verb::Read(self.until('\n').0.trim().to_owned()),
            'd' => Verb::Delete,
            'p' => Verb::Print,
            'n' | 'N' | 'D' | 'P' | 'g' | 'G' | 'h' | 'H' | 'x' | 'q' | '=' => Verb::Other,
            _ => return None,
        })
    }

    fn text(&mut self) -> String {
        if self.eat('\\') {
            self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        }
        let mut characters = self.until('\n').0.chars();
        let mut text = String::new();
        while let Some(character) = characters.next() {
            text.extend(if character == '\\' { characters.next().map(escaped) } else { Some(character) });
        }
        text + "\n"
    }

    fn substitution(&mut self) -> Option<Substitution> {
        let delimiter = self.next()?;
        let pattern = self.pattern(delimiter);
        let (replacement, is_closed) = self.until(delimiter);
        let (flags, rest) = self.rest.split_at(self.rest.find([';', '\n', '}']).unwrap_or(self.rest.len()));
        self.rest = rest;
        let (old, old_is_literal) = literal_pattern(pattern, delimiter, self.syntax);
        let (mut new, mut new_is_literal) = (String::new(), is_closed && matches!(flags.trim(), "" | "g"));
        let is_perl = self.syntax == Syntax::Perl;
        let mut characters = replacement.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => {
                    let next = characters.next().unwrap_or('\\');
                    new_is_literal &= !next.is_ascii_alphanumeric() || matches!(next, 'n' | 't');
                    new.push(escaped(next));
                }
                // Each ampersand could repeat a long pattern.
                '&' if !is_perl && old_is_literal && new.len() < 4 * replacement.len() + old.len() => {
                    new.push_str(&old)
                }
                _ => {
                    new_is_literal &= if is_perl { !matches!(character, '$' | '@') } else { character != '&' };
                    new.push(character);
                }
            }
        }
        let (pattern, all) = (pattern.to_owned(), flags.contains('g'));
        Some(Substitution { pattern, old, new, all, old_is_literal, new_is_literal })
    }
}

fn escaped(character: char) -> char {
    match character {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        other => other,
    }
}

/// The pattern without its backslashes, and whether it matches just that.
pub fn literal_pattern(pattern: &str, delimiter: char, syntax: Syntax) -> (String, bool) {
    const OPERATORS: &str = "+?(){}|";
    let (mut text, mut is_literal) = (String::new(), !pattern.is_empty());
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let is_basic = syntax == Syntax::Basic;
        let is_special = match character {
            '\\' => {
                let next = characters.next().unwrap_or('\\');
                text.push(escaped(next));
                let is_class = next.is_ascii_alphanumeric() && next != 't' || "<>`'".contains(next);
                let is_operator = is_basic && OPERATORS.contains(next) && next != delimiter;
                is_literal &= !is_class && !is_operator;
                continue;
            }
            '[' | '*' | '\n' => true,
            '^' => !is_basic || text.is_empty(),
            '$' => !is_basic || characters.as_str().is_empty(),
            '@' => syntax == Syntax::Perl,
            _ => !is_basic && OPERATORS.contains(character),
        };
        is_literal &= !is_special;
        text.push(character);
    }
    // A pattern of dots alone means any characters.
    (text, is_literal && !pattern.bytes().all(|byte| byte == b'.'))
}
