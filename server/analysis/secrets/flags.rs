//! Passwords that well-known programs take under a flag which does not say so: `curl -u ann:…`, `mysql -p…`.

use std::ops::Range;

use super::assignment::opening_quote;
use super::shapes::starts_word;
use super::{Kind, Secret, glimpse, glimpse_back, is_placeholder, leading};

pub const CUES: [&str; 4] = [" -u", " --user", " -p", " -a"];

pub fn password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let command = glimpse_back(&text[..cue.start]).rsplit([';', '|', '&']).next()?;
    let line = command.rsplit('\n').next()?.rsplit("\\n").next()?;
    let runs = |program: &str, command: &str| {
        command.match_indices(program).any(|(at, _)| starts_word(command, at) && !command[..at].ends_with('/'))
    };
    let is_spaced = text[cue.end..].starts_with([' ', '=']);
    let (takes_one, has_user) = match &text[cue.clone()] {
        // Its arguments often go on over several lines.
        " -u" | " --user" => (runs("curl", command), true),
        " -a" => (is_spaced && runs("redis-cli", line), false),
        " -p" if is_spaced => (line.ends_with("sshpass") || runs("docker login", line), false),
        " -p" => (line.ends_with("sshpass") || runs("mysql", line) || runs("mariadb", line), false),
        _ => return None,
    };
    if !takes_one {
        return None;
    }
    let mut start = cue.end + usize::from(is_spaced);
    let quote = opening_quote(&text[start..]);
    start += quote.map_or(0, str::len);
    let is_part =
        |byte| !b"\"'`\\".contains(&byte) && if quote.is_some() { byte >= b' ' } else { byte > b' ' && byte != b';' };
    if has_user {
        start += leading(glimpse(&text[start..]), is_part).find(':')? + 1;
    }
    let value = leading(glimpse(&text[start..]), is_part);
    // Ports and user ids go by the same flags.
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    (!is_number && !is_placeholder(value))
        .then(|| Secret { range: start..start + leading(&text[start..], is_part).len(), kind: Kind::Password })
}

/// The one secret that stands before its cue: `echo … | sudo -S`.
pub fn piped_password(text: &str, cue: Range<usize>) -> Option<Secret> {
    let before = glimpse_back(&text[..cue.start]).trim_end_matches(' ').strip_suffix('|')?;
    let printed = before.rsplit_once("echo ").filter(|_| text[cue.clone()].ends_with('S'))?.1;
    let value = printed.trim_matches([' ', '"', '\'', '\\']);
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    (!value.contains([';', '&', '|', '\n']) && !is_placeholder(value))
        .then(|| Secret { range: start..start + value.len(), kind: Kind::Password })
}
