//! What a `sed` script does to a file.

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq)]
pub struct Instruction {
    /// The lines it addresses by number, if it does.
    pub lines: Option<RangeInclusive<usize>>,
    /// `s`, `c`, `a`, `i`, `d`, `p`, `r` and so on.
    pub verb: char,
    /// The pattern that it matches, with its backslashes removed.
    pub old: String,
    pub new: String,
}

/// Reads the script's first instruction, which is nearly always its only one.
pub fn parse(script: &str) -> Option<Instruction> {
    let mut rest = script.trim_start();
    let mut pattern = "";
    let mut numbers = Vec::new();
    loop {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            numbers.extend(rest[..digits].parse::<usize>());
            rest = &rest[digits..];
        } else if let Some(address) = rest.strip_prefix('/') {
            let (found, after) = split_at_delimiter(address, '/');
            (pattern, rest) = (if pattern.is_empty() { found } else { pattern }, after);
        } else if let Some(after) = rest.strip_prefix([',', '$', '+', ' ', '{', '!', '\n']) {
            rest = after;
        } else {
            break;
        }
    }
    let lines = numbers
        .first()
        .zip(numbers.last())
        .filter(|_| pattern.is_empty())
        .map(|(&first, &last)| first..=last.max(first));
    let verb = rest.chars().next()?;
    let rest = &rest[verb.len_utf8()..];
    let (old, new) = match verb {
        's' => {
            let delimiter = rest.chars().next()?;
            let (old, after) = split_at_delimiter(&rest[delimiter.len_utf8()..], delimiter);
            (old, split_at_delimiter(after, delimiter).0)
        }
        'a' | 'i' | 'c' => (pattern, rest.trim_start().trim_start_matches('\\').trim_start_matches('\n')),
        _ => (pattern, ""),
    };
    Some(Instruction { lines, verb, old: literal(old), new: literal(new) })
}

fn split_at_delimiter(text: &str, delimiter: char) -> (&str, &str) {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == delimiter {
            return (&text[..at], &text[at + delimiter.len_utf8()..]);
        }
        if character == '\\' {
            characters.next();
        }
    }
    (text, "")
}

fn literal(text: &str) -> String {
    text.replace("\\n", "\n").replace('\\', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_addresses_patterns_and_new_text() {
        let read = |script| parse(script).map(|it| (it.lines, it.verb, it.old, it.new)).unwrap();
        assert_eq!(read("210,218d"), (Some(210..=218), 'd', "".into(), "".into()));
        assert_eq!(read(r"s|a\[0\]|b\|c|g"), (None, 's', "a[0]".into(), "b|c".into()));
        assert_eq!(
            read("/import os/a\\\nimport re\\\nx = 1"),
            (None, 'a', "import os".into(), "import re\nx = 1".into())
        );
    }
}
