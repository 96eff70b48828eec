//! Secrets that are known by their name: `DB_PASSWORD=…`, `"api_key": "…"`, `--token …`.

use std::ops::Range;

use super::{Kind, Secret, glimpse, has_letters_and_digits, is_placeholder, leading};

/// How the names end.
pub const CUES: [&str; 9] =
    ["password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credentials"];

/// Most things called a key are no secret. These words before it say that this one is.
const SECRET_KEYS: [&str; 11] =
    ["api", "access", "secret", "private", "auth", "signing", "encryption", "master", "account", "license", "app"];

pub fn named_value(text: &str, cue: Range<usize>) -> Option<Secret> {
    let (before, after) = (&text[..cue.start], glimpse(&text[cue.end..]));
    if !after.starts_with(['=', ':', ' ', '"', '\'', '\\']) {
        return None;
    }
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let stem = &before[before.len() - before.bytes().rev().take(64).take_while(is_name).count()..];
    let (word, is_flag) = (&text[cue.clone()], stem.starts_with("--"));
    let (value, is_tight) = after_separator(after, is_flag)?;
    // In a shell or a `.env` file a bare word is a literal; in code it is a variable.
    let is_shell = is_flag || (is_tight && !word.contains(char::is_lowercase));

    let quote = ["\"", "'", "\\\"", "\\\\\\\"", "`"].into_iter().find(|quote| value.starts_with(quote));
    let start = cue.end + after.len() - value.len() + quote.map_or(0, str::len);
    let value = literal(glimpse(&text[start..]), quote);
    if is_placeholder(value) || is_path(value) {
        return None;
    }
    let is_literal = quote.is_some() || is_shell || !is_code(value, &text[start + value.len()..]);
    let is_noise = |shortest| value.len() >= shortest && has_letters_and_digits(value) && !value.contains(' ');
    let is_long = value.len() >= 20 && !value.contains([' ', '_', '.']);
    let stem = stem.trim_end_matches(['_', '-']).to_ascii_lowercase();
    let (kind, is_secret) = match word.to_ascii_lowercase().as_str() {
        "key" if SECRET_KEYS.iter().any(|kind| stem.ends_with(kind)) => (Kind::Token, is_noise(8) || is_long),
        "key" => (Kind::Token, is_shell && !stem.is_empty() && is_noise(16)),
        "secret" => (Kind::Token, is_noise(6) || is_long || (is_shell && value.len() >= 6)),
        "token" | "credentials" => (Kind::Token, is_noise(12) || (is_shell && is_long)),
        "pass" | "pwd" if !before.ends_with('_') || stem.ends_with("_to") => return None,
        "pass" | "pwd" => (Kind::Password, is_noise(6) || (is_shell && value.len() >= 6)),
        _ => (Kind::Password, value.len() >= 4 && !value.starts_with([' ', ',', ')', '}'])),
    };
    (is_literal && is_secret).then(|| Secret { range: start..start + literal(&text[start..], quote).len(), kind })
}

/// What follows the `=` or `:` after a name, and whether it was a `=` with no space around it.
fn after_separator(text: &str, is_flag: bool) -> Option<(&str, bool)> {
    let rest = text.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches(' ');
    if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    }
    match [": str =", ": string =", ":=", "=>", "=", ":"].iter().find_map(|separator| rest.strip_prefix(separator)) {
        // The quote in `input("Password:")` closes a string.
        Some(value) if text.starts_with(':') && value.starts_with(['"', '\'', '\\']) => None,
        Some(value) if text.starts_with('=') && value.starts_with(' ') => None,
        Some(value) => Some((value.trim_start_matches(' '), text.starts_with('='))),
        None => text.strip_prefix(' ').filter(|value| is_flag && !value.starts_with('-')).map(|value| (value, true)),
    }
}

/// The value at the start of `text`, which follows its opening `quote` if it has one.
fn literal<'a>(text: &'a str, quote: Option<&str>) -> &'a str {
    match quote.and_then(|quote| quote.bytes().last()) {
        Some(quote) => leading(text, |byte| byte >= b' ' && byte != quote && byte != b'\\'),
        None => leading(text, |byte| byte > b' ' && !b"\"'`\\,;&()[]".contains(&byte)),
    }
}

/// Whether a bare value is a variable, a type or prose, given what follows it.
fn is_code(value: &str, rest: &str) -> bool {
    let value = value.trim_end_matches(['.', ':']);
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'.'));
    let lower = value.to_ascii_lowercase();
    let is_known = ["none", "null", "true", "false", "string", "undefined", "required"].contains(&lower.as_str());
    let ends_line = rest.is_empty() || rest.starts_with(['\n', '\r', '\\', '&']);
    let is_plain = value.len() >= 6 && !value.contains(['_', '.']) && !lower.contains("pass") && !is_known;
    rest.starts_with(['(', '[']) || value.starts_with("self.") || (is_word && !(ends_line && is_plain))
}

fn is_path(value: &str) -> bool {
    // Base64 can start with a slash too.
    let is_base64 = value.len() >= 32 && value.bytes().filter(u8::is_ascii_uppercase).count() >= 6;
    ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !is_base64
}
