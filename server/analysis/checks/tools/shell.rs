//! What shells and common programs print when a command cannot run or is killed; ShellCheck; and diffs, to skip them.

use super::Reader;
use crate::checks::lines::{Cursor, contains_any, starts_with_any};
use crate::checks::{Check, Failure, FailureKind, Position, Report, complaint};

pub(super) const READERS: &[Reader] = &[patch, shellcheck, signal, refusal];

/// A hunk of a diff may quote any error.
fn patch(at: Cursor, _: &mut Report) -> Option<usize> {
    let (old, new) = at.text.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let length = |range: &str| range.split_once(',').map_or(Some(1), |(_, length)| length.parse::<usize>().ok());
    let lines = at.following(length(old)?.saturating_add(length(new)?));
    Some(
        lines
            .iter()
            .take_while(|line| line.indent > 0 || line.text.starts_with(['+', '-']) && !line.text.starts_with("--- "))
            .count(),
    )
}

/// `In a.sh line 3:`, above the code and `^-- SC2086 (info): Message`.
fn shellcheck(at: Cursor, report: &mut Report) -> Option<usize> {
    let (path, number) = at.text.strip_prefix("In ")?.strip_suffix(':')?.split_once(" line ")?;
    let line = at.ahead(1).strip_prefix('^')?.trim_start_matches(['-', '^', ' ']);
    let position = Position { source: Some(at.ahead(0).to_owned()), ..Position::at(path, number.parse().ok()?) };
    let code = line.split([' ', ':']).next();
    report.error(Failure::reported(Check::Lint, "shellcheck", line, line).with_code(code).at(position));
    Some(2)
}

fn signal(at: Cursor, report: &mut Report) -> Option<usize> {
    if !at.text.ends_with("Segmentation fault")
        && !contains_any(at.text, &["(core dumped)", "Segmentation fault  ", "Segmentation fault: 11"])
    {
        return None;
    }
    report.refusal(Failure { check: Some(Check::Program), ..Failure::new(FailureKind::Exception, at.text) });
    Some(0)
}

fn refusal(at: Cursor, report: &mut Report) -> Option<usize> {
    const OPENINGS: &[&str] = &[
        "npm error Missing script",
        "npm ERR! Missing script",
        "error: Script not found",
        "error: unrecognized subcommand",
        "error: unexpected argument",
        "flag provided but not defined",
        "go: cannot find main module",
        "** (Mix) The task",
        "** (Mix) Could not find a Mix.Project",
        "Could not locate Gemfile",
        "error: could not find `Cargo.toml`",
        "ERROR: file or directory not found",
        "No test files found",
        "No tests found",
        "go: go.mod file not found",
    ];
    let text = at.text;
    let is_missing = text.ends_with("command not found")
        || text.starts_with("zsh:") && text.contains("command not found: ")
        || text.starts_with("(eval):") && text.contains("command not found: ")
        || text.starts_with('\'') && text.contains("' is not recognized as an");
    let is_misused = text.contains(": cd: ") && text.ends_with("No such file or directory")
        || text.starts_with("(eval):cd:")
        || text.starts_with("pattern ") && text.contains("...: ")
        || starts_with_any(at.ahead(0), &["usage: ", "Usage: "])
            && contains_any(text, &["invalid ", "illegal option", "unknown ", "unrecognized "]);
    if !is_missing && !is_misused && !starts_with_any(text, OPENINGS) {
        return None;
    }
    let failure = complaint::of_line(text);
    let kind = match failure.kind {
        _ if is_missing => FailureKind::MissingDependency,
        FailureKind::MissingFile if text.contains("cd:") => FailureKind::MissingFile,
        _ => FailureKind::BadCall,
    };
    report.refusal(Failure { kind, ..failure });
    Some(0)
}
