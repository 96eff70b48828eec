//! Secrets that are known by their own shape.

use std::ops::Range;

use super::{Kind, Matcher, Secret, glimpse, has_letters_and_digits, is_placeholder, leading};

/// Each issuer's prefix, and the fewest characters that follow it.
pub const ISSUERS: &[(&str, usize)] = &[
    ("sk-", 20),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("rk_live_", 16),
    ("whsec_", 24),
    ("ghp_", 30),
    ("gho_", 30),
    ("ghu_", 30),
    ("ghs_", 30),
    ("ghr_", 30),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("xoxa-", 20),
    ("xapp-", 20),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 35),
    ("GOCSPX-", 20),
    ("ya29.", 30),
    ("hf_", 30),
    ("npm_", 36),
    ("pypi-", 50),
    ("gsk_", 40),
    ("xai-", 40),
    ("dop_v1_", 40),
    ("dckr_pat_", 20),
    ("shpat_", 32),
    ("r8_", 36),
    ("tvly-", 30),
    ("pplx-", 40),
    ("nvapi-", 40),
    ("lsv2_", 36),
    ("hvs.", 24),
    ("SG.", 60),
    ("AGE-SECRET-KEY-", 50),
];

pub const CUES: &[(&str, Matcher)] = &[
    ("-----BEGIN ", private_key),
    ("eyJ", web_token),
    ("://", url_password),
    ("bearer ", credentials),
    ("authorization", authorization),
    ("cookie", cookies),
    ("discord.com/api/webhooks/", credentials),
    ("api.telegram.org/bot", credentials),
    ("?key=", query_value),
    ("&key=", query_value),
    ("&sig=", query_value),
    ("-signature=", query_value),
    ("hooks.slack.com/services/", credentials),
];

pub fn issued_key(text: &str, cue: Range<usize>) -> Option<Secret> {
    let &(prefix, shortest) = ISSUERS.iter().find(|(prefix, _)| *prefix == &text[cue.clone()])?;
    if !starts_word(text, cue.start) {
        return None;
    }
    let is_part = |byte| is_key_byte(byte) || (byte == b'.' && prefix.ends_with('.'));
    let body = leading(glimpse(&text[cue.end..]), is_part);
    // Names such as `hf_hub_download_with_retries_v2` are short words; a key has a long stretch of noise.
    let is_noise = |part: &str| {
        let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
        part.len() >= 12 && (has_letters_and_digits(part) || capitals >= 4)
    };
    let is_key = match prefix {
        "AKIA" | "ASIA" => body.len() == shortest && !body.contains(|c: char| c.is_lowercase() || c == '_'),
        "AIza" => body.len() >= shortest,
        _ => body.len() >= shortest && body.split(['-', '_', '.']).any(is_noise),
    };
    let length = || leading(&text[cue.end..], is_part).trim_end_matches('.').len();
    is_key.then(|| Secret { range: cue.start..cue.end + length(), kind: Kind::ApiKey })
}

/// A PEM block. One that was cut short ends with its base64.
fn private_key(text: &str, cue: Range<usize>) -> Option<Secret> {
    const LONGEST: usize = 16_384;
    let (label, _) = glimpse(&text[cue.end..]).split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let start = cue.end + label.len() + "-----".len();
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    // Lines may carry numbers or diff marks, so the block is taken to reach its last long stretch of base64.
    let block = rest.split("-----").next()?;
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let (mut at, mut end) = (0, 0);
    for word in block.split_inclusive(|c| !is_base64(c)) {
        let length = word.trim_end_matches(|c| !is_base64(c)).len();
        if length >= 24 {
            end = at + length;
        } else if at > end + 200 {
            break;
        }
        at += word.len();
    }
    let is_closed = rest[block.len()..].starts_with("-----END") && block.len() <= end + 200;
    (end > 0)
        .then(|| Secret { range: start..start + if is_closed { block.len() } else { end }, kind: Kind::PrivateKey })
}

fn web_token(text: &str, cue: Range<usize>) -> Option<Secret> {
    if !starts_word(text, cue.start) {
        return None;
    }
    let header = leading(&text[cue.start..], is_key_byte);
    let claims = text[cue.start + header.len()..].strip_prefix('.').filter(|claims| claims.starts_with("eyJ"))?;
    let rest = leading(claims, |byte| is_key_byte(byte) || byte == b'.').trim_end_matches('.');
    Some(Secret { range: cue.start..cue.start + header.len() + 1 + rest.len(), kind: Kind::Token })
}

/// The password in `scheme://user:password@host`, or the token in `scheme://token@host`.
fn url_password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let authority = leading(&text[cue.end..], |byte| byte > b' ' && !b"/\\\"'`".contains(&byte));
    // What is no port after a colon is a password, and may go on past a slash.
    let with_slash = || {
        let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
        authority.split_once(':').filter(|(_, port)| port.bytes().all(is_key_byte) && !is_port(port))?;
        leading(glimpse(&text[cue.end..]), |byte| byte > b' ' && !b"\\\"'`".contains(&byte)).split_once('@')
    };
    let login = authority.rsplit_once('@').or_else(with_slash)?.0;
    let Some((user, password)) = login.split_once(':') else {
        let is_token = login.len() >= 20 && login.bytes().all(is_key_byte) && has_letters_and_digits(login);
        return is_token.then(|| Secret { range: cue.end..cue.end + login.len(), kind: Kind::Token });
    };
    let start = cue.end + user.len() + 1;
    let is_port = password.split_once(['?', ',']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!is_placeholder(password) && !is_port)
        .then(|| Secret { range: start..start + password.len(), kind: Kind::Password })
}

fn credentials(text: &str, cue: Range<usize>) -> Option<Secret> {
    let is_part = |byte| is_key_byte(byte) || b".~+/=%:".contains(&byte);
    let start = leading(glimpse(&text[cue.end..]), is_part);
    let is_noise = has_letters_and_digits(start) || start.ends_with('=') || start.len() >= 24;
    (start.len() >= 8 && is_noise && !is_placeholder(start))
        .then(|| Secret { range: cue.end..cue.end + leading(&text[cue.end..], is_part).len(), kind: Kind::Token })
}

/// Where the value starts of the header whose name ends at `at`, in HTTP or in a dictionary.
fn header_value(text: &str, at: usize) -> Option<usize> {
    let after = glimpse(&text[at..]);
    let value = after.trim_start_matches(['\\', '"', '\'']).strip_prefix(':')?;
    Some(at + after.len() - value.trim_start_matches([' ', '\\', '"', '\'']).len())
}

/// After a scheme such as `Basic`, or with none.
fn authorization(text: &str, cue: Range<usize>) -> Option<Secret> {
    let start = header_value(text, cue.end)?;
    let end = start + leading(glimpse(&text[start..]), is_key_byte).len();
    let after_scheme = text[end..].starts_with(' ').then(|| credentials(text, end..end + 1)).flatten();
    after_scheme.or_else(|| credentials(text, start..start).filter(|_| has_letters_and_digits(&text[start..end])))
}

/// All of the header, since a session's cookie can have any name.
fn cookies(text: &str, cue: Range<usize>) -> Option<Secret> {
    let start = header_value(text, cue.end)?;
    let is_part = |byte| byte >= b' ' && !b"\"'`\\".contains(&byte);
    let mut values = leading(glimpse(&text[start..]), is_part).split(';').filter_map(|pair| pair.split_once('='));
    values
        .any(|(_, value)| value.len() >= 16 && has_letters_and_digits(value) && !value.contains([' ', '(']))
        .then(|| Secret { range: start..start + leading(&text[start..], is_part).len(), kind: Kind::Token })
}

fn query_value(text: &str, cue: Range<usize>) -> Option<Secret> {
    let is_long = leading(glimpse(&text[cue.end..]), |byte| byte.is_ascii_alphanumeric() || byte == b'%').len() >= 20;
    is_long.then(|| credentials(text, cue))?
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// An escape such as `\n` or `%20` and a diff's `-` end a word, though their last byte could be part of one.
pub fn starts_word(text: &str, at: usize) -> bool {
    match &text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [b'-'] | [.., b'\\', b'n', b'-'] => true,
        [.., before, b'-'] => !is_key_byte(*before),
        [.., b'[', _, b'm'] | [.., b'[' | b';', _, _, b'm'] => true,
        [.., last] => !is_key_byte(*last),
        [] => true,
    }
}
