//! Secrets that are known by their name: `DB_PASSWORD=…`, `"api_key": "…"`, `--token …`.

use std::ops::Range;

use super::{Kind, Secret, glimpse, has_letters_and_digits, is_placeholder, leading};

/// How the names end.
#[rustfmt::skip]
pub const CUES: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "identified by", "secret", "token", "key", "credentials", "auth", "_pat",
];

/// Most things called a key are no secret. These words before it say that this one is.
#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "access", "secret", "private", "auth", "signing", "encryption", "master", "account", "license", "app", "client",
    "subscription",
];

/// What can follow such a name, like a number, and leave it a secret's. `_FILE` or `_ID` would not.
const QUALIFIERS: &[&str] =
    &["prod", "production", "staging", "dev", "test", "live", "old", "new", "base", "data", "value", "confirmation"];

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Bond {
    /// A `=` with no space around it, or the space after a flag.
    Tight,
    Assigned,
    /// Such as a space or "is". Prose has these too, so the value itself must look like a secret.
    Loose,
}

pub fn named_value(text: &str, cue: Range<usize>) -> Option<Secret> {
    let (before, after) = (&text[..cue.start], glimpse(&text[cue.end..]));
    let rest = without_qualifier(without_colour(after));
    if !rest.starts_with(['=', ':', ' ', '\t', '"', '\'', '\\', '>', '\n']) {
        return None;
    }
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let stem = &before[before.len() - before.bytes().rev().take(64).take_while(is_name).count()..];
    let (word, is_flag) = (&text[cue.clone()], stem.starts_with("--"));
    let is_capitals = !word.contains(char::is_lowercase);
    let (value, bond) =
        after_separator(rest, is_flag).or_else(|| Some((after_gap(rest, is_capitals)?, Bond::Loose)))?;
    // In a shell or a `.env` file a bare word is a literal; in code it is a variable.
    let is_shell = bond == Bond::Tight && (is_flag || is_capitals);

    let quote = opening_quote(value);
    let start = cue.end + after.len() - value.len() + quote.map_or(0, str::len);
    let extent = |text| match literal(text, quote) {
        bare if quote.is_none() && is_shell => rest_of_line(text).unwrap_or(bare),
        bare if quote.is_none() && bond == Bond::Loose => {
            leading(bare, |byte| byte != b'<').trim_end_matches(['.', ':'])
        }
        value => value,
    };
    let value = extent(glimpse(&text[start..]));
    let is_markup = quote.is_none() && value.starts_with('<');
    if is_placeholder(value) || is_path(value) || is_markup {
        return None;
    }
    let is_literal = quote.is_some() || is_shell || !is_code(value, &text[start + value.len()..]);
    let is_noise = |shortest| value.len() >= shortest && has_letters_and_digits(value) && !value.contains(' ');
    let is_long = value.len() >= 20 && !value.contains([' ', '_', '.']);
    let is_random = is_long && is_noise(24) && value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_plain_noise = |shortest| is_noise(shortest) && !value.contains(['.', '=', ':', '_']);
    let stem = stem.trim_end_matches(['_', '-']).to_ascii_lowercase();
    let is_secret_key = SECRET_KEYS.iter().any(|kind| stem.ends_with(kind)) || before.ends_with("API ");
    let (kind, is_secret) = match word.to_ascii_lowercase().as_str() {
        "password" | "passwd" | "passphrase" | "identified by" if bond == Bond::Loose => {
            let is_sql = is_capitals && quote.is_some() && value.len() >= 4 && !value.contains(' ');
            (Kind::Password, is_sql || is_plain_noise(8))
        }
        "key" if bond == Bond::Loose => (Kind::Token, is_secret_key && is_plain_noise(16)),
        "secret" | "token" if bond == Bond::Loose => (Kind::Token, is_plain_noise(20)),
        _ if bond == Bond::Loose => return None,
        "key" if is_secret_key => (Kind::Token, is_noise(8) || is_long),
        "key" => (Kind::Token, !stem.is_empty() && (is_shell && is_noise(16) || is_random && !stem.contains("pub"))),
        "secret" => (Kind::Token, is_noise(6) || is_long || (is_shell && value.len() >= 6)),
        "token" | "credentials" => (Kind::Token, is_noise(12) || (is_shell && is_long)),
        "auth" | "_pat" => (Kind::Token, is_noise(16) && !value.contains('.')),
        "pass" | "pwd" if stem.ends_with("_to") => return None,
        "pass" | "pwd" if before.ends_with('_') => (Kind::Password, is_noise(6) || (is_shell && value.len() >= 6)),
        // Not `bypass`, nor a test runner's `PASS: name`.
        "pass" | "pwd" => {
            let is_own_word = stem.is_empty() || before.ends_with("\\n") || word.starts_with('P');
            (
                Kind::Password,
                is_own_word && (bond == Bond::Tight || quote.is_some() || word == "pass") && is_plain_noise(6),
            )
        }
        _ => (Kind::Password, value.len() >= 4 && !value.starts_with([' ', ',', ')', '}'])),
    };
    (is_literal && is_secret).then(|| Secret { range: start..start + extent(&text[start..]).len(), kind })
}

/// `grep` colours the name that it found.
fn without_colour(mut text: &str) -> &str {
    while let Some(code) = ["\u{1b}[", "\\u001b["].iter().find_map(|escape| text.strip_prefix(escape)) {
        text = code.split_once(['m', 'K']).map_or("", |(_, rest)| rest);
    }
    text
}

fn without_qualifier(text: &str) -> &str {
    let Some(rest) = text.strip_prefix(['_', '-']) else { return text };
    let word = leading(rest, |byte| byte.is_ascii_alphanumeric());
    let is_qualifier = word.parse::<u8>().is_ok() || QUALIFIERS.iter().any(|known| known.eq_ignore_ascii_case(word));
    if is_qualifier { &rest[word.len()..] } else { text }
}

/// What follows the `=` or `:` after a name.
fn after_separator(text: &str, is_flag: bool) -> Option<(&str, Bond)> {
    let rest = text.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches([' ', '\t']);
    if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    }
    match [": str =", ": string =", ":=", "=>", "=", ":"].iter().find_map(|separator| rest.strip_prefix(separator)) {
        // The quote in `input("Password:")` closes a string.
        Some(value) if text.starts_with(':') && opening_quote(value).is_some_and(|quote| quote != "`") => None,
        Some(value) if text.starts_with('=') && value.starts_with(' ') => None,
        Some(value) => {
            let value = value.trim_start_matches("\\t").trim_start_matches([' ', '\t']);
            Some((value, if text.starts_with('=') { Bond::Tight } else { Bond::Assigned }))
        }
        None => text.strip_prefix(' ').filter(|value| is_flag && !value.starts_with('-')).map(|it| (it, Bond::Tight)),
    }
}

/// The value in `<password>…`, `password is …`, `ENV TOKEN …`, `getenv('TOKEN', …)`, or a `value` beside a name.
fn after_gap(text: &str, is_capitals: bool) -> Option<&str> {
    let closed = &text[opening_quote(text).map_or(0, str::len)..];
    let next = closed.trim_start_matches("\\n").trim_start();
    let value = ["value:", "value="].iter().find_map(|field| next.strip_prefix(field));
    let value = value.or_else(|| closed.strip_prefix(',').filter(|_| is_capitals && closed.len() < text.len()));
    let value = value.or_else(|| [">", " is ", " "].iter().find_map(|gap| text.strip_prefix(gap)));
    Some(value?.trim_start_matches(' '))
}

pub fn opening_quote(value: &str) -> Option<&'static str> {
    ["\"", "'", "\\\"", "\\\\\\\"", "`"].into_iter().find(|quote| value.starts_with(quote))
}

/// In a `.env` file a value runs to the end of its line, whatever punctuation it holds.
fn rest_of_line(text: &str) -> Option<&str> {
    let value = leading(text, |byte| byte > b' ' && !b"\"'`\\;".contains(&byte));
    let ends_line = ["\n", "\r", "\\n", "\\r", "\""].iter().any(|end| text[value.len()..].starts_with(end));
    // A long text is only a glimpse, whose end is not the line's.
    let ends_line = ends_line || (value.len() == text.len() && text.len() < 100);
    (ends_line && !value.ends_with([',', ')', ']', '(', '[', '=']) && !value.contains("&&")).then_some(value)
}

/// The value at the start of `text`, which follows its opening `quote` if it has one.
fn literal<'a>(text: &'a str, quote: Option<&str>) -> &'a str {
    let Some(quote) = quote else { return leading(text, |byte| byte > b' ' && !b"\"'`\\,;&()[]".contains(&byte)) };
    let escaped: &[&str] = match quote {
        "\"" => &["\\\""],
        "\\\"" => &["\\\\\\\""],
        _ => &["\\'", "\\\\'"],
    };
    let mut end = 0;
    loop {
        end += leading(&text[end..], |byte| byte >= b' ' && !quote.ends_with(char::from(byte)) && byte != b'\\').len();
        match escaped.iter().find(|escaped| text[end..].starts_with(**escaped)) {
            Some(escaped) => end += escaped.len(),
            None => return &text[..end],
        }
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
