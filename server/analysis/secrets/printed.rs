//! Secrets that a call asks for by name and gets back bare: `printenv DB_PASSWORD`, `gh auth token`.

use trajlint_model::Call;

use super::assignment::without_margin;
use super::names::{self, Sense};
use super::values::{is_noise, is_path, is_placeholder};
use super::{Secret, range_in};

/// A call that fetches a secret is short, and so is its answer.
const LONGEST: usize = 1024;
const MOST_LINES: usize = 8;

/// The secrets in `output`, which is the decoded result of `call`.
pub fn secrets(call: &Call, output: &str) -> Vec<Secret> {
    if memchr::memchr_iter(b'\n', output.as_bytes()).count() > MOST_LINES {
        return Vec::new();
    }
    let lines = output.lines().map(bare_line).filter(|line| !line.is_empty());
    let mut words = lines.clone().filter(|line| !line.contains(' ') && !is_path(line) && !is_placeholder(line));
    if words.clone().next().is_none() {
        return Vec::new();
    }
    let request = request(call);
    let Some((name, sense)) = names::first_in(&request) else { return Vec::new() };
    let secret = |word: &str| Secret { range: range_in(output, word), kind: sense.kind() };

    let printed = name.context().trim_end_matches(['$', '{', '"', ' ']);
    let is_variable = name.is_capitals() && matches!(printed, "printenv" | "echo" | "echo -n");
    let is_all = request[name.end..].trim_end_matches(['}', '"', '\n']).is_empty();
    if is_variable && is_all && sense != Sense::Doubtful && lines.count() == 1 {
        return words.next().map(secret).into_iter().collect();
    }
    // These print hashes and ids, whatever the files that they are about are called.
    if ["git ", "sum ", "docker run", "grep ", "ls ", "find "].iter().any(|program| request.contains(program)) {
        return Vec::new();
    }
    let shortest = if sense == Sense::Password { 8 } else { 16 };
    let is_file_name = |word: &str| word.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 5);
    let is_secret = |word: &&str| is_noise(word, shortest) && !is_file_name(word) && !word.contains(['"', ':', '(']);
    words.filter(is_secret).filter(|word| !word.trim_end_matches('=').contains('=')).map(secret).collect()
}

pub fn may_be_in(call: &Call) -> bool {
    call.input.size() <= LONGEST && call.result.as_ref().is_some_and(|result| result.output.size() <= LONGEST)
}

/// The command, or else the arguments.
fn request(call: &Call) -> String {
    let command = call.arg("command").or(call.arg("cmd")).unwrap_or(&call.input);
    command.decode().trim().to_owned()
}

fn bare_line(line: &str) -> &str {
    let line = line.trim_start();
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('→').unwrap_or(line);
    without_margin(line).trim().trim_matches('"')
}
