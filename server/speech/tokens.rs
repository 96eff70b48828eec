//! A sentence's tokens: words without case or accents, single Chinese and Japanese characters, a few marks, and
//! placeholders for paths, numbers, quotations and code.

use crate::sentences::enclosed;

/// Shorter inline code is read as words: `cargo test` and `--no-verify` carry the meaning.
const LONGEST_READ_CODE: usize = 32;
const START_LETTERS: usize = 4;

/// Hashes of a word, of its first four letters and of its last four.
#[derive(Clone, Copy)]
pub struct Token {
    pub word: u64,
    pub start: u64,
    pub end: u64,
}

impl Token {
    pub const START: Self = Self::mark('\u{1}');
    const NAME: Self = Self::mark('\u{2}');
    const TEST_NAME: Self = Self::mark('\u{3}');
    const QUOTATION: Self = Self::mark('\u{4}');
    const ZERO: Self = Self::mark('\u{5}');
    const NUMBER: Self = Self::mark('\u{6}');
    /// As in "12/12".
    const ALL_OF: Self = Self::mark('\u{7}');
    /// As in "9/12".
    const PART_OF: Self = Self::mark('\u{8}');
    /// As in "KeyError" and "java.io.IOException".
    const ERROR_TYPE: Self = Self::mark('\u{9}');

    const fn mark(mark: char) -> Self {
        let hash = mix(1, mark as u64);
        Self { word: hash, start: hash, end: hash }
    }
}

pub const fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub fn each(sentence: &str, mut take: impl FnMut(Token)) {
    let mut rest = sentence;
    while let Some(first) = rest.chars().next() {
        let (token, length) = match first {
            ' ' => (None, 1),
            _ if letter(first).is_some() => word(rest),
            '`' => match enclosed(rest) {
                Some(length) if length > LONGEST_READ_CODE => (Some(name(&rest[..length])), length),
                _ => (None, 1),
            },
            _ => match enclosed(rest) {
                Some(length) => (Some(Token::QUOTATION), length),
                None => (mark(first), first.len_utf8()),
            },
        };
        if let Some(token) = token {
            take(token);
        }
        rest = &rest[length..];
    }
}

fn mark(mark: char) -> Option<Token> {
    let same = match mark {
        '?' | '？' | '¿' => '?',
        ':' | '：' => ':',
        ',' | '，' | '、' | ';' | '；' | '—' => ',',
        '✅' | '✓' | '✔' => '✓',
        '❌' | '✗' | '✘' | '✖' => '✗',
        _ if mark.is_alphabetic() => mark,
        _ => return None,
    };
    Some(Token::mark(same))
}

/// A digit or a letter of a script that puts spaces between words, in lower case and without its accent.
#[inline]
fn letter(character: char) -> Option<char> {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric().then_some(character.to_ascii_lowercase());
    }
    if character >= '\u{2000}' || !character.is_alphabetic() {
        return None;
    }
    Some(match character.to_lowercase().next()? {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        other => other,
    })
}

/// The word, number or name at the start of `text`, and its length.
fn word(text: &str) -> (Option<Token>, usize) {
    let (mut hash, mut start, mut end, mut letters) = (0, 0, 0u32, 0);
    let mut length = text.len();
    for (at, character) in text.char_indices() {
        let Some(letter) = letter(character) else {
            // "don't" is "dont", but French "n'est" is two words.
            if matches!(character, '\'' | '’') && letters > 1 {
                continue;
            }
            length = at;
            break;
        };
        hash = mix(hash, letter as u64);
        end = end << 8 | (letter as u32 & 0xff);
        letters += 1;
        if letters <= START_LETTERS {
            start = hash;
        }
    }
    let joined = joined_length(&text.as_bytes()[length..]);
    let whole = &text[..length + joined];
    let token = if whole.as_bytes()[0].is_ascii_digit() {
        number(whole)
    } else if joined > 0 && !is_error_type(whole) {
        name(whole)
    } else if letters > "Error".len() && is_error_type(whole) {
        Token::ERROR_TYPE
    } else {
        Token { word: hash, start, end: end.into() }
    };
    (Some(token), whole.len())
}

/// How far a word goes on as a path, an address or an identifier.
fn joined_length(after: &[u8]) -> usize {
    let joins = match after {
        [b'.' | b'/' | b'\\' | b'_', next, ..] => next.is_ascii_alphanumeric() || *next == b'_',
        [b':', b'/' | b'\\' | b':', ..] => true,
        _ => false,
    };
    if !joins {
        return 0;
    }
    let inside = after.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"./\\_-:@#".contains(byte)).count();
    after[..inside].iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1)
}

fn is_error_type(word: &str) -> bool {
    word.ends_with("Error") || word.ends_with("Exception")
}

fn number(text: &str) -> Token {
    match text.split_once('/') {
        Some((part, whole)) if part == whole => Token::ALL_OF,
        Some(_) => Token::PART_OF,
        None if text == "0" => Token::ZERO,
        None => Token::NUMBER,
    }
}

fn name(text: &str) -> Token {
    let of_test = text.as_bytes().windows(4).any(|letters| matches!(letters, b"test" | b"Test" | b"spec"));
    if of_test { Token::TEST_NAME } else { Token::NAME }
}
