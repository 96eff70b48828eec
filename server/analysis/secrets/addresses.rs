//! Secrets in URLs, connection strings and HTTP headers.

use std::ops::Range;

use super::values::{has_letters_and_digits, is_noise, is_path, is_placeholder};
use super::{Kind, Matcher, Secret, glimpse, glimpse_back, is_bare_byte, is_key_byte, leading, range_in, trailing};

pub const CUES: &[(&str, Matcher)] = &[
    ("://", url),
    ("@tcp(", login_before),
    ("@unix(", login_before),
    ("bearer ", credentials),
    ("authorization", authorization),
    ("cookie", cookies),
    ("session=", query_value),
    ("sessionid=", query_value),
    ("sig=", query_value),
    ("signature=", query_value),
];

/// How a host ends, and what stands in the path before the secret.
const HOOKS: [(&str, &str); 7] = [
    ("discord.com", "/webhooks/"),
    ("discordapp.com", "/webhooks/"),
    ("webhook.office.com", "/IncomingWebhook/"),
    ("api.telegram.org", "/bot"),
    ("hooks.slack.com", "/services/"),
    ("hooks.slack.com", "/workflows/"),
    ("hooks.slack.com", "/triggers/"),
];

fn url(text: &str, cue: Range<usize>) -> Option<Secret> {
    let address = glimpse(&text[cue.end..]);
    let host = leading(address, |byte| is_key_byte(byte) || byte == b'.');
    for (_, mark) in HOOKS.iter().filter(|(known, _)| host.ends_with(known)) {
        if let Some(at) = leading(address, is_bare_byte).find(mark) {
            let start = cue.end + at + mark.len();
            return credentials(text, start..start);
        }
    }
    url_password(text, cue)
}

/// The password in `scheme://user:password@host`, or the token in `scheme://token@host`.
fn url_password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let authority = leading(&text[cue.end..], |byte| is_bare_byte(byte) && byte != b'/');
    let login = match authority.rsplit_once('@') {
        Some((login, _)) => login,
        None => {
            // What is no port after a colon is a password, and may go on past a slash.
            let (_, port) = authority.split_once(':')?;
            if !port.bytes().all(|byte| is_key_byte(byte) || byte == b'+')
                || port.bytes().all(|byte| byte.is_ascii_digit())
            {
                return None;
            }
            leading(glimpse(&text[cue.end..]), is_bare_byte).split_once('@')?.0
        }
    };
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if is_noise(user, 20) && user.bytes().all(is_key_byte) && matches!(password, "" | "x-oauth-basic") {
        return Some(Secret { range: range_in(text, user), kind: Kind::Token });
    }
    let is_port = password.split_once(['?', ',']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if is_port || is_placeholder(password) {
        return None;
    }
    Some(Secret { range: range_in(text, password), kind: Kind::Password })
}

/// Go's MySQL driver writes no scheme: `user:password@tcp(host)`.
fn login_before(text: &str, cue: Range<usize>) -> Option<Secret> {
    let word = trailing(glimpse_back(&text[..cue.start]), is_bare_byte);
    let (_, password) = word.split_once(':')?;
    if password.starts_with("//") || is_placeholder(password) {
        return None;
    }
    Some(Secret { range: range_in(text, password), kind: Kind::Password })
}

fn credentials(text: &str, cue: Range<usize>) -> Option<Secret> {
    let is_part = |byte| is_key_byte(byte) || b".~+/=%:".contains(&byte);
    let start = leading(glimpse(&text[cue.end..]), is_part);
    let is_secret = has_letters_and_digits(start) || is_noise(start, 12);
    if start.len() < 8 || !is_secret || is_placeholder(start) || is_path(start) {
        return None;
    }
    Some(Secret { range: range_in(text, leading(&text[cue.end..], is_part)), kind: Kind::Token })
}

/// Where the value starts of the header whose name ends at `at`, in HTTP, in a dictionary or in a call.
fn header_value(text: &str, at: usize) -> Option<usize> {
    let after = glimpse(&text[at..]).trim_start_matches(['"', '\'', ']', ' ']);
    let value = after.strip_prefix([':', '=', ','])?.trim_start_matches([' ', '>', '[', '"', '\'']);
    Some(range_in(text, value).start)
}

/// After a scheme such as `Basic`, or with none.
fn authorization(text: &str, cue: Range<usize>) -> Option<Secret> {
    let start = header_value(text, cue.end)?;
    let first = leading(glimpse(&text[start..]), is_key_byte);
    let end = start + first.len();
    if is_noise(first, 8) {
        return credentials(text, start..start);
    }
    if !text[end..].starts_with(' ') {
        return None;
    }
    // A short login can come out of base64 with no digit in it.
    let login = leading(glimpse(&text[end + 1..]), |byte| byte.is_ascii_alphanumeric());
    if first == "Basic" && login.len() >= 8 && login.len().is_multiple_of(4) && login[1..].contains(char::is_uppercase)
    {
        return credentials(text, end..end + 1).or(Some(Secret { range: range_in(text, login), kind: Kind::Token }));
    }
    credentials(text, end..end + 1)
}

/// All of the header, since a session's cookie can have any name.
fn cookies(text: &str, cue: Range<usize>) -> Option<Secret> {
    let start = header_value(text, cue.end)?;
    let is_part = |byte| is_bare_byte(byte) || byte == b' ';
    let mut pairs = leading(glimpse(&text[start..]), is_part).split(';').filter_map(|pair| pair.split_once('='));
    if !pairs.any(|(_, value)| is_noise(value, 16) && !value.contains('(')) {
        return None;
    }
    Some(Secret { range: range_in(text, leading(&text[start..], is_part)), kind: Kind::Token })
}

fn query_value(text: &str, cue: Range<usize>) -> Option<Secret> {
    if !is_noise(leading(glimpse(&text[cue.end..]), |byte| is_key_byte(byte) || byte == b'%'), 20) {
        return None;
    }
    credentials(text, cue)
}
