//! Passwords that well-known programs take under a flag which does not say so: `curl -u ann:…`, `mysql -p…`.

use std::ops::Range;

use super::values::is_placeholder;
use super::{Kind, Matcher, Secret, glimpse, glimpse_back, is_bare_byte, leading, range_in, starts_word, trailing};

pub const CUES: &[(&str, Matcher)] = &[
    (" -u", password),
    (" --user", password),
    (" -p", password),
    (" -a", password),
    ("sudo -s", piped_password),
    ("password-stdin", piped_password),
    ("chpasswd", piped_password),
];

/// They take a password after `-p` and a space. For `mysql` that would be the database.
const SPACED_P: [&str; 7] = ["docker login", "podman login", "az login", "oc login", "mongo", "mongosh", "cqlsh"];

fn password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let command = trailing(glimpse_back(&text[..cue.start]), |byte| !matches!(byte, b';' | b'|' | b'&'));
    let line = trailing(command, |byte| byte != b'\n');
    let is_spaced = text[cue.end..].starts_with([' ', '=']);
    let (takes_one, has_user) = match &text[cue.clone()] {
        // Its arguments often go on over several lines.
        " -u" | " --user" => (runs("curl", command), true),
        " -a" => (is_spaced && runs("redis-cli", line), false),
        " -p" if line.ends_with("sshpass") => (true, false),
        " -p" if is_spaced => (!runs("run", line) && SPACED_P.iter().any(|program| runs(program, line)), false),
        " -p" => (runs("mysql", line) || runs("mariadb", line), false),
        " -P" => (is_spaced && runs("sqlcmd", line), false),
        _ => return None,
    };
    if !takes_one {
        return None;
    }
    let mut start = cue.end + usize::from(is_spaced);
    let is_quoted = text[start..].starts_with(['"', '\'']);
    start += usize::from(is_quoted);
    let is_part =
        |byte| if is_quoted { is_bare_byte(byte) || byte == b' ' } else { is_bare_byte(byte) && byte != b';' };
    if has_user {
        start += leading(glimpse(&text[start..]), is_part).find(':')? + 1;
    }
    let value = leading(glimpse(&text[start..]), is_part);
    // Ports and user ids go by the same flags.
    if value.bytes().all(|byte| byte.is_ascii_digit() || byte == b':') || is_placeholder(value) {
        return None;
    }
    Some(Secret { range: range_in(text, leading(&text[start..], is_part)), kind: Kind::Password })
}

fn runs(program: &str, command: &str) -> bool {
    command.contains(program)
        && command.match_indices(program).any(|(at, _)| starts_word(command, at) && !command[..at].ends_with('/'))
}

/// It stands before its cue: `echo … | sudo -S`.
fn piped_password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let (before, reader) = glimpse_back(&text[..cue.start]).rsplit_once('|')?;
    if reader.contains(['\n', ';', '&']) || &text[cue] == "sudo -s" {
        return None;
    }
    let (_, printed) = before.rsplit_once("echo ")?;
    let value = printed.trim_start_matches("-n ").trim_matches([' ', '"', '\'']);
    if value.contains([';', '&', '|', '\n', '$']) || is_placeholder(value) {
        return None;
    }
    Some(Secret { range: range_in(text, value), kind: Kind::Password })
}
