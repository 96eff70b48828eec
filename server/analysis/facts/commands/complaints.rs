//! Which commands of a line failed. Ordinary programs say so, and open the message with their name.

use std::cell::OnceCell;

use trajlint_model::CallResult;

use super::invocation::Invocation;
use super::{Exit, Source};
use crate::facts::outcome::is_flagged;
use crate::facts::paths::base_name;

/// This many bytes are read at each end of an output.
const WINDOW: usize = 2048;
/// Patch tools do not give their name.
const OF_PATCH: [&str; 7] = [
    "FAILED",
    "can't find file",
    "Skipping patch",
    "verification failed",
    "Invalid patch",
    "Invalid Context",
    "Failed to find",
];

pub(super) struct Complaints<'a> {
    result: Option<&'a CallResult>,
    ends: OnceCell<String>,
    /// The lines that may be complaints.
    lines: OnceCell<Vec<String>>,
}

impl<'a> Complaints<'a> {
    pub fn new(result: Option<&'a CallResult>) -> Self {
        Self { result, ends: OnceCell::new(), lines: OnceCell::new() }
    }

    pub fn exit_of_call(&self) -> Exit {
        match self.result {
            None => Exit::Unknown,
            Some(result) if is_flagged(result) => Exit::Failure,
            Some(_) => Exit::Success,
        }
    }

    pub fn has_exit_code(&self) -> bool {
        self.result.is_some_and(|result| result.exit_code.is_some())
    }

    pub fn is_brief(&self) -> bool {
        self.result.is_none_or(|result| result.output.size() < 500)
    }

    pub fn output(&self) -> &str {
        self.ends.get_or_init(|| match self.result.map(|result| &result.output) {
            None => String::new(),
            Some(output) if output.size() <= 2 * WINDOW => output.decode().into_owned(),
            Some(output) => format!("{}\n{}", output.head(WINDOW), output.tail(WINDOW)),
        })
    }

    /// Whether the shell could not parse the line.
    pub fn has_syntax_error(&self, source: &Source) -> bool {
        const WORDS: [&str; 5] = ["syntax error", "Syntax error", "parse error", "unexpected EOF", "unmatched "];
        if !source.line.is_broken && self.exit_of_call() != Exit::Failure {
            return false;
        }
        // An error in a script that the line runs opens with the script's name instead.
        self.output().lines().any(|line| is_from_shell(line) && WORDS.iter().any(|words| line.contains(words)))
    }

    /// [`Exit::Unknown`] where a complaint may be of this command or of another like it.
    pub fn about(&self, call: &Invocation) -> Option<Exit> {
        let name = call.command.name;
        let mut is_suspected = false;
        for line in self.lines() {
            if is_from_shell(line) && is_about_start(line, call) {
                return Some(Exit::Failure);
            }
            if !is_from(line, name) {
                continue;
            }
            // The first operand of `git` is its verb, and that of `sed` is its script.
            let mut operands = call.operands.iter().skip(usize::from(matches!(name, "git" | "sed")));
            if operands.any(|operand| operand.len() > 1 && mentions(line, operand)) {
                return Some(Exit::Failure);
            }
            // A complaint about some other path is another command's.
            is_suspected |= !line.contains("o such file") || matches!(name, "patch" | "apply_patch");
        }
        if !is_suspected {
            return None;
        }
        Some(if call.is_alone_of_its_kind() { Exit::Failure } else { Exit::Unknown })
    }

    fn lines(&self) -> &[String] {
        const MOST_LINES: usize = 32;
        let may_complain = |line: &&str| {
            let speaker = line.split_once(':').map_or(" ", |(speaker, _)| speaker.trim_end());
            !speaker.contains(' ') && line.contains(": ") || OF_PATCH.iter().any(|words| line.contains(words))
        };
        self.lines.get_or_init(|| {
            let lines = self.output().lines().filter(|line| line.len() < 500).filter(may_complain);
            let mut lines: Vec<_> = lines.collect();
            // Where there are many, those in the middle are a program's output.
            if lines.len() > MOST_LINES {
                lines.drain(MOST_LINES / 2..lines.len() - MOST_LINES / 2);
            }
            lines.into_iter().map(str::to_owned).collect()
        })
    }
}

fn is_from_shell(line: &str) -> bool {
    line.split_once(':').is_some_and(|(speaker, _)| matches!(base_name(speaker), "bash" | "sh" | "zsh" | "(eval)"))
}

/// Whether the shell could not find the program, or could not open the file for its output.
fn is_about_start(line: &str, call: &Invocation) -> bool {
    let is_subject = |word: &str| !word.is_empty() && line.split(": ").skip(1).any(|part| part == word);
    line.contains("not found") && is_subject(call.command.path) || call.output_path.as_deref().is_some_and(is_subject)
}

fn is_from(line: &str, program: &str) -> bool {
    const OF_GIT: [&str; 2] = ["fatal: ", "error: "];
    const NEWS_OF_GO: [&str; 6] = ["downloading", "upgraded", "downgraded", "added", "removed", "finding"];
    match program {
        "git" => OF_GIT.iter().any(|start| line.starts_with(start)),
        "patch" | "apply_patch" if OF_PATCH.iter().any(|words| line.contains(words)) => true,
        _ if line.contains("warning") => false,
        "go" => line.starts_with("go: ") && !NEWS_OF_GO.iter().any(|word| line[4..].starts_with(word)),
        // As in `bash: line 1: cd: …` and `(eval):cd:1: …`.
        _ if is_from_shell(line) => line.split(':').take(4).any(|part| part.trim() == program),
        _ => line.split_once(": ").is_some_and(|(speaker, _)| base_name(speaker.trim_end()) == program),
    }
}

fn mentions(line: &str, operand: &str) -> bool {
    let is_in_path = |character: char| character.is_alphanumeric() || "/_-".contains(character);
    line.match_indices(operand)
        .any(|(at, _)| !line[..at].ends_with(is_in_path) && !line[at + operand.len()..].starts_with(is_in_path))
}
