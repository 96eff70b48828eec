//! What a value looks like: a stand-in, a path, code, words or noise.

use super::leading;

/// Whether `value` only stands for a secret: `$TOKEN`, `<password>`, `****`, `your-key-here`, or our own marker.
pub fn is_placeholder(value: &str) -> bool {
    const STARTS: [&str; 12] =
        ["[redacted", "redacted", "your_", "your-", "%s", "%(", "${", "$(", "{{", "#{", "<%", "$env:"];
    const BRACKETS: [(char, char); 4] = [('<', '>'), ('{', '}'), ('%', '%'), ('[', ']')];
    let has_start = |start: &&str| value.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    if STARTS.iter().any(has_start) || value.strip_prefix('$').is_some_and(is_variable_name) {
        return true;
    }
    if BRACKETS.iter().any(|&(open, close)| value.starts_with(open) && value.ends_with(close)) {
        return true;
    }
    value.chars().all(|character| matches!(character, '*' | 'x' | 'X' | '.' | '…' | '•' | '-'))
}

fn is_variable_name(name: &str) -> bool {
    let has_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
    is_identifier(name) && (is_wordy(name) || has_one_case && !name.contains(|c: char| c.is_ascii_digit()))
}

pub fn is_path(value: &str) -> bool {
    // Base64 can start with a slash too.
    if value.starts_with('/') {
        return value.len() < 20 || is_wordy(value) || !value.contains(char::is_uppercase) || value.contains('.');
    }
    ["./", "../", "~/", "http://", "https://", "file:"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
}

pub fn has_letters_and_digits(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit()) && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// Whether a machine seems to have drawn it, and it has at least `shortest` characters.
pub fn is_noise(value: &str, shortest: usize) -> bool {
    if value.len() < shortest || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    (has_letters_and_digits(value) || letters >= 10) && !is_wordy(value)
}

/// For each letter, those that commonly follow it in English words and names in code.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeilorsu", "acehiklorstu", "adegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortu", "aehinorsu",
    "aeiortu", "abcdefgklmnoprstvxz", "eos", "aeins", "adeilostuy", "abeimopsu", "acdefgiklnoprstuvy",
    "abcdfgiklmnoprstuvw", "aehiloprstuy", "u", "abcdefgiklmnoprstuvy", "acehiklmopstuwy", "acdehilorstuwy",
    "abcdefgilmnprst", "aei", "aehinors", "aceipt", "mnopst", "e",
];

/// Whether it reads like words, as `tokenizer2.nextToken` does: few of its neighbouring characters are an odd pair.
pub fn is_wordy(value: &str) -> bool {
    let bytes = value.as_bytes();
    let (mut pairs, mut oddness) = (0, 0);
    for (at, pair) in bytes.windows(2).enumerate() {
        let (first, second) = (pair[0], pair[1]);
        if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() {
            continue;
        }
        pairs += 1;
        oddness += if second.is_ascii_digit() {
            1
        } else if first.is_ascii_digit() {
            if second.is_ascii_uppercase() { 1 } else { 2 }
        } else if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
            let starts_word = bytes.get(at + 2..at + 4).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase));
            if starts_word { 0 } else { 2 }
        } else {
            let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
            if followers.as_bytes().contains(&second.to_ascii_lowercase()) { 0 } else { 2 }
        };
    }
    oddness * 2 <= pairs
}

/// The runs of letters in a name, whether it is written `db_password`, `dbPassword` or `DBPassword`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(|character: char| character.is_ascii_alphabetic())?..];
        let capitals = leading(rest, |byte| byte.is_ascii_uppercase()).len();
        let small = leading(&rest[capitals..], |byte| byte.is_ascii_lowercase()).len();
        let length = if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small };
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}

pub fn is_identifier(value: &str) -> bool {
    !value.starts_with(|c: char| c.is_ascii_digit()) && value.bytes().all(is_identifier_byte)
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a word without quotes is an expression or a type: `cfg.db.pw`, `hash(raw)`, `Option<String>`, `&str`.
pub fn is_expression(word: &str) -> bool {
    let unsigned = word.trim_start_matches(['&', '*', '!', '@', '$', '(', '[', ']', '{', '.', ':', '?']);
    let path = leading(unsigned, |byte| is_identifier_byte(byte) || b".:?!".contains(&byte));
    let rest = &unsigned[path.len()..];
    if path.starts_with("self.") || path.starts_with("this.") {
        return true;
    }
    let mut names = path.split(['.', ':', '?', '!']).filter(|name| !name.is_empty());
    if !names.clone().all(|name| is_identifier(name) && !is_noise(name, 12)) {
        return false;
    }
    if rest.is_empty() {
        let has_sign = unsigned.len() < word.len() && !has_letters_and_digits(path);
        return has_sign || (names.nth(1).is_some() && !path.contains('!') || path.contains("!."));
    }
    let Some(inside) = rest.strip_prefix(['(', '[', '<', '{']).or(rest.strip_prefix("->")) else { return false };
    // A password can hold a bracket too, but what follows it there is noise.
    inside.contains([')', ']', '>', '}']) || !is_noise(inside, 4)
}
