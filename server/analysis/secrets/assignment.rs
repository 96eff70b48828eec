//! Secrets that are known by their name: `DB_PASSWORD=…`, `"api_key": "…"`, `--token …`.

use std::ops::Range;

use super::names::{Name, Sense, is_among};
use super::values::{
    has_letters_and_digits, is_expression, is_identifier, is_noise, is_path, is_placeholder, is_wordy,
};
use super::{Secret, glimpse, glimpse_back, is_bare_byte, is_base64_byte, is_key_byte, leading, range_in};

const QUOTES: [char; 3] = ['"', '\'', '`'];
const SPACES: [char; 2] = [' ', '\t'];

/// How firmly the text ties a value to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Bond {
    /// In quotes, or in a shell, a `.env` file, a URL or XML, where a bare word is a literal.
    Literal,
    /// After `:` or `=` with no quotes. In code that would be a variable.
    Bare,
    /// Such as a space or "is". Prose has these too, so the value itself must look like a secret.
    Loose,
}

pub fn named_value(text: &str, cue: Range<usize>) -> Option<Secret> {
    let name = Name::around(text, cue)?;
    let (rest, bond) = value_start(&name, glimpse(&text[name.end..]))?;
    let (rest, quote) = without_opening_quote(rest);
    let value = extent(&name, rest, quote, bond);
    // Most cues are words of a sentence, and this settles them at the least cost.
    if value.len() < 4 || (bond == Bond::Loose && !has_letters_and_digits(value)) {
        return None;
    }
    let bond = if quote.is_some() && bond == Bond::Bare { Bond::Literal } else { bond };
    let sense = name.sense()?;
    if quote.is_none() && (is_expression(value) || bond != Bond::Literal && is_variable(&name, value, rest)) {
        return None;
    }
    if !is_secret(&name, sense, value, bond) {
        return None;
    }
    let start = range_in(text, rest).start;
    let mut end = start + value.len();
    if end >= name.end + glimpse(&text[name.end..]).len() {
        // It goes on past the glimpse.
        end += leading(&text[end..], is_bare_byte).len();
    }
    if quote.is_none() && text[name.end..start].contains('\n') {
        end = block_end(text, end);
    }
    Some(Secret { range: start..end, kind: sense.kind() })
}

/// Whether `value`, which is no code, is a secret under this name.
pub fn is_secret(name: &Name, sense: Sense, value: &str, bond: Bond) -> bool {
    if value.len() < 4 || is_placeholder(value) || is_path(value) {
        return false;
    }
    // The name of the variable that holds it.
    if !value.contains(char::is_lowercase) && is_identifier(value) && is_name(value) {
        return false;
    }
    let is_setting = bond == Bond::Literal && (name.is_capitals() || name.is_flag());
    let is_mixed = |shortest| value.len() >= shortest && has_letters_and_digits(value) && !value.contains(' ');
    if name.goes_on() {
        return match sense {
            Sense::Doubtful => is_setting && is_noise(value, 20),
            Sense::Password | Sense::Secret => is_noise(value, 10) || name.is_capitals() && is_mixed(6),
            Sense::Token => is_noise(value, 16),
        };
    }
    let is_word = value.len() >= 6 && !value.contains(' ') && !is_keyword(value);
    match (sense, bond) {
        (Sense::Password, Bond::Loose) => is_loose_password(name, value),
        (Sense::Password, _) if name.is_short() => is_short_names_password(name, value, bond),
        (Sense::Password, Bond::Literal) => !is_sentence(value) && !is_keyword(value),
        (Sense::Password, Bond::Bare) => is_word,
        (Sense::Secret, Bond::Literal) => {
            is_mixed(6) || is_noise(value, 12) || is_setting && is_word && !is_name(value)
        }
        (Sense::Secret, Bond::Bare) => is_noise(value, 8) || name.is_capitals() && is_word && !is_name(value),
        (Sense::Token, Bond::Literal) => is_mixed(12) || is_noise(value, 16) || is_setting && is_noise(value, 8),
        (Sense::Token, Bond::Bare) => is_noise(value, 12),
        (Sense::Secret | Sense::Token, Bond::Loose) => is_noise(value, 16) && !value.contains(['/', ':', '(', '"']),
        (Sense::Doubtful, Bond::Loose) => false,
        (Sense::Doubtful, _) => is_doubtful_names_key(name, value),
    }
}

fn is_loose_password(name: &Name, value: &str) -> bool {
    if name.is_short() || value.len() < 8 || value.contains(['.', '=', ':', '_', '/', ' ', '(']) {
        return false;
    }
    // A `.netrc` names the login first. Elsewhere the next word can be `argon2id`.
    is_noise(value, 10) || value.ends_with(['!', '#']) || glimpse_back(name.before).contains("login ")
}

/// Not `pass: validation`, nor a test runner's `PASS: name`.
fn is_short_names_password(name: &Name, value: &str, bond: Bond) -> bool {
    if name.stem().is_empty() && name.is_capitals() && bond == Bond::Bare {
        return false;
    }
    let is_setting = name.is_capitals() && !name.stem().is_empty() && bond == Bond::Literal;
    value.len() >= 6 && !value.contains([' ', '/']) && (has_letters_and_digits(value) && !is_name(value) || is_setting)
}

/// A bare `key` is any entry's, so it needs more than a hash or an id.
fn is_doubtful_names_key(name: &Name, value: &str) -> bool {
    if !is_noise(value, 16) || !value.bytes().all(|byte| is_key_byte(byte) || is_base64_byte(byte) || byte == b'.') {
        return false;
    }
    let is_mixed_case = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let has_long_part = value.split(['-', '_', '.', '/']).any(|part| is_noise(part, 12));
    if name.stem().is_empty() && !name.context().ends_with(['?', '&']) {
        has_long_part && is_mixed_case
    } else {
        has_long_part || is_mixed_case
    }
}

/// Such as `db-password` or `OPENAI_API_KEY`, which says where a secret is kept.
fn is_name(value: &str) -> bool {
    value.contains(['_', '-', '.']) && is_wordy(value) && super::names::first_in(value).is_some()
}

fn is_keyword(value: &str) -> bool {
    is_among(value, "none null true false string undefined required optional boolean number object unknown await yield")
}

/// A message about a password, or what follows the quote that closes `input("Password: ")`.
fn is_sentence(value: &str) -> bool {
    if value.starts_with([' ', ',', ')', '}', ';']) {
        return true;
    }
    value.contains(' ') && (value.ends_with(['.', ':', '?', ' ']) || super::names::first_in(value).is_some())
}

/// Whether a bare `value`, which starts `rest`, is a variable, a type or a word of a sentence.
fn is_variable(name: &Name, value: &str, rest: &str) -> bool {
    if !is_identifier(value) && value.is_ascii() && !is_wordy(value) || is_noise(value, 8) {
        return false;
    }
    let after = rest[value.len()..].trim_start_matches(SPACES);
    let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '#', '"', '&']);
    // Settings are written in capitals, and their values can be any words.
    if name.is_capitals() && ends_line && !name.context().ends_with('[') {
        return value.contains('_') && !value.contains(char::is_lowercase);
    }
    let is_compound = value.contains('_') || value.get(1..).is_some_and(|rest| rest.contains(char::is_uppercase));
    let is_about_a_secret = super::names::first_in(value).is_some();
    if has_letters_and_digits(value) {
        return is_identifier(value) && (value.contains('_') || is_about_a_secret && !ends_line);
    }
    !ends_line || is_compound || is_about_a_secret || value.ends_with(['.', ':']) || !value.is_ascii()
}

/// The text from the value on. `after` follows the name.
fn value_start<'a>(name: &Name, after: &'a str) -> Option<(&'a str, Bond)> {
    let closed = after.trim_start_matches(['"', '\'', '`', ']', '[', '*']);
    let spaced = closed.trim_start_matches(SPACES);
    if let Some(value) = ["===", "==", "!="].iter().find_map(|sign| spaced.strip_prefix(sign)) {
        return Some((value.trim_start_matches(SPACES), Bond::Loose));
    }
    if spaced.starts_with("::") {
        return None;
    }
    if let Some(value) = closed.strip_prefix(":-").filter(|_| name.context().ends_with("${")) {
        return Some((leading(value, |byte| byte != b'}'), Bond::Literal));
    }
    if let Some(value) = [":=", "?=", "||=", "=>", "="].iter().find_map(|sign| spaced.strip_prefix(sign)) {
        return after_equals(name, value, after.starts_with('='));
    }
    if let Some(value) = spaced.strip_prefix(':') {
        return after_colon(name, value, after.starts_with(':'));
    }
    if name.is_flag() && after.starts_with(' ') {
        return (!spaced.starts_with('-')).then_some((spaced, Bond::Literal));
    }
    without_sign(name, after, closed)
}

fn after_equals<'a>(name: &Name, value: &'a str, is_tight: bool) -> Option<(&'a str, Bond)> {
    if !is_tight {
        let value = value.trim_start_matches(SPACES);
        // A formatter moves a long string to the next line.
        let below = next_line(value.trim_start_matches('(')).filter(|line| line.starts_with(QUOTES));
        return Some((below.unwrap_or(value), Bond::Bare));
    }
    let is_shell = name.is_capitals() || name.is_flag() || name.context().ends_with(['?', '&', ';']);
    Some((value, if is_shell { Bond::Literal } else { Bond::Bare }))
}

fn after_colon<'a>(name: &Name, value: &'a str, is_tight: bool) -> Option<(&'a str, Bond)> {
    // The quote in `input("Password:")` closes a string, and `grep` puts a colon after `/etc/passwd`.
    if is_tight && (value.starts_with(['"', '\'']) || name.context().ends_with('/')) {
        return None;
    }
    let value = value.strip_prefix("** ").unwrap_or(value).trim_start_matches(SPACES);
    if let Some(value) = after_type(value) {
        return Some((value, Bond::Literal));
    }
    let block = value.strip_prefix(['|', '>']).map(|rest| rest.trim_start_matches(['-', '+']));
    let Some(line) = next_line(block.unwrap_or(value)) else { return Some((value, Bond::Bare)) };
    let word = leading(line, |byte| byte > b' ');
    if word.ends_with(':') || !is_line_end(&line[word.len()..]) {
        return None;
    }
    Some((line, if block.is_some() { Bond::Literal } else { Bond::Loose }))
}

/// The value in `<password>…`, `password is …`, `ENV TOKEN …`, `getenv('TOKEN', …)`, or a `value` beside a name.
fn without_sign<'a>(name: &Name, after: &'a str, closed: &'a str) -> Option<(&'a str, Bond)> {
    if let Some(value) = after.strip_prefix('>') {
        let is_tag = name.context().ends_with('<');
        return is_tag.then_some((leading(value, |byte| byte != b'<'), Bond::Literal));
    }
    if let Some(value) = value_field(closed) {
        return Some((value, Bond::Literal));
    }
    let is_quoted = after.starts_with(QUOTES);
    let rest = closed.trim_start_matches(')').trim_start_matches(SPACES);
    let fallback = ["||", "??", "or "].iter().find_map(|sign| rest.strip_prefix(sign));
    let argument = if is_quoted { rest.strip_prefix(',') } else { after.strip_prefix('(') };
    if let Some(value) = fallback.or(argument) {
        let value = value.trim_start_matches(SPACES).trim_start_matches("default=");
        let is_firm = fallback.is_some() || is_among(name.stem(), "set with");
        let is_lookup =
            is_quoted && name.is_capitals() && glimpse_back(name.context()).trim_end_matches(QUOTES).ends_with('(');
        return value
            .starts_with(QUOTES)
            .then_some((value, if is_firm || is_lookup { Bond::Literal } else { Bond::Loose }));
    }
    if !closed.starts_with(SPACES) {
        return None;
    }
    if let Some(value) = after_type(rest) {
        return Some((value, Bond::Literal));
    }
    if let Some(value) = ["is: ", "is ", "to ", "| "].iter().find_map(|word| rest.strip_prefix(word)) {
        return Some((value.trim_start_matches(' '), if name.is_short() { Bond::Loose } else { prose_bond(value) }));
    }
    // SQL's `PASSWORD '…'`, and C's `#define PASSWORD "…"`.
    let is_statement = name.is_capitals() && !name.is_short() && !is_quoted && rest.starts_with(['"', '\'']);
    Some((rest, if is_statement { Bond::Literal } else { Bond::Loose }))
}

/// After "is", a word with a digit in it is meant as the value.
fn prose_bond(value: &str) -> Bond {
    let word = leading(value.trim_start_matches(QUOTES), is_bare_byte).trim_end_matches(['.', ',']);
    let is_plain = word.len() >= 8 && has_letters_and_digits(word) && !word.contains(['.', '-', '_', '/', '(']);
    if is_plain { Bond::Bare } else { Bond::Loose }
}

/// The string in `&str = "…"`.
fn after_type(text: &str) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(32)];
    let written = leading(head, |byte| byte.is_ascii_alphanumeric() || b"_&'<>[]?|. ".contains(&byte));
    let value = text[written.len()..].strip_prefix("= ")?;
    let is_type = written.split_whitespace().count() == 1 || written.contains(['&', '|']);
    (is_type && without_opening_quote(value).1.is_some()).then_some(value)
}

/// What follows `value:` or `value=`, if that comes next on this line or the one below.
fn value_field(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([',', ' ']);
    let field = next_line(text).unwrap_or(text).trim_start_matches(QUOTES);
    let rest = ["value", "Value", "ParameterValue"].iter().find_map(|name| field.strip_prefix(name))?;
    Some(rest.trim_start_matches(QUOTES).trim_start_matches(' ').strip_prefix([':', '='])?.trim_start_matches(' '))
}

fn is_line_end(text: &str) -> bool {
    text.is_empty() || text.starts_with(['\n', '\r'])
}

/// If `text` starts at the end of a line, the next line's words.
fn next_line(text: &str) -> Option<&str> {
    text.strip_prefix('\r').unwrap_or(text).strip_prefix('\n').map(without_margin)
}

/// Without its indent, and what a diff, `grep` or a file viewer has put before that.
pub fn without_margin(line: &str) -> &str {
    let line = line.trim_start_matches(SPACES);
    let word = leading(line, |byte| byte > b' ');
    let after = &line[word.len()..];
    let is_mark =
        word.ends_with(['-', '+', ':', '|']) && word.trim_end_matches(['-', '+', ':', '|']).ends_with(char::is_numeric);
    let is_number = word.trim_end_matches('→').bytes().all(|byte| byte.is_ascii_digit());
    if (is_mark || is_number || matches!(word, "+" | "-")) && after.starts_with(SPACES) {
        return after.trim_start_matches(SPACES);
    }
    line
}

/// A block can wrap a long value. `end` is that of its first line.
fn block_end(text: &str, mut end: usize) -> usize {
    while let Some(line) = next_line(&text[end..]) {
        let word = leading(line, |byte| is_base64_byte(byte) || is_key_byte(byte));
        if !is_line_end(&line[word.len()..]) || !(is_noise(word, 8) || word.ends_with('=')) {
            break;
        }
        end = range_in(text, word).end;
    }
    end
}

/// The text after the quote that opens a string, however the language writes that.
fn without_opening_quote(text: &str) -> (&str, Option<char>) {
    const WRAPPERS: [&str; 10] =
        ["b", "r", "u", "L", "@", "[]byte(", "Some(", "SecretStr(", "String::from(", "Buffer.from("];
    let wrapped = WRAPPERS.iter().filter_map(|wrapper| text.strip_prefix(wrapper));
    let Some(string) = std::iter::once(text).chain(wrapped).find(|string| string.starts_with(QUOTES)) else {
        return (text, None);
    };
    let quote = char::from(string.as_bytes()[0]);
    (string.strip_prefix(r#"""""#).unwrap_or(&string[1..]), Some(quote))
}

/// The value at the start of `text`.
fn extent<'a>(name: &Name, text: &'a str, quote: Option<char>, bond: Bond) -> &'a str {
    if let Some(quote) = quote {
        let line = leading(text, |byte| byte >= b' ');
        // A quote with a letter after it was escaped.
        let closes =
            |&(at, _): &(usize, &str)| at == 0 || !line[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric());
        return line.match_indices(quote).find(closes).map_or(line, |(at, _)| &line[..at]);
    }
    let word = leading(text, is_bare_byte);
    if bond == Bond::Loose {
        return leading(word, |byte| !b"<,;)".contains(&byte)).trim_end_matches(['.', ':', '*']);
    }
    let first = leading(word, |byte| !b",;&".contains(&byte));
    let is_in_a_list = word[first.len()..].contains('=') || name.context().ends_with(['?', '&', ';']);
    let after = text[word.len()..].trim_start_matches(SPACES);
    // A value that runs to the end of its line can hold any punctuation.
    let is_whole = !is_in_a_list && !word.contains("&&") && (is_line_end(after) || after.starts_with(['#', '"']));
    let value = if is_whole { word.trim_end_matches([',', ';']) } else { first };
    // It may close a call or a sentence that began before the name.
    let value = if value.contains(['(', '[', '{']) { value } else { value.trim_end_matches([')', ']', '}']) };
    if bond == Bond::Bare { value.trim_end_matches('.') } else { value }
}
