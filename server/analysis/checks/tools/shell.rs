//! What shells and common programs print: that a command could not run or was killed, and patches, which only show text.

use super::Reader;
use crate::checks::lines::{Cursor, contains_any, starts_with_any};
use crate::checks::{Check, Failure, FailureKind, Report, complaint};

pub(super) const READERS: &[Reader] = &[patch, signal, refusal];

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
    const OPENINGS: [&str; 8] = [
        "npm error Missing script",
        "npm ERR! Missing script",
        "error: Script not found",
        "error: unrecognized subcommand",
        "error: unexpected argument",
        "flag provided but not defined",
        "go: cannot find main module",
        "go: go.mod file not found",
    ];
    let text = at.text;
    let is_missing = text.ends_with("command not found")
        || text.starts_with("zsh:") && text.contains("command not found: ")
        || text.starts_with("(eval):") && text.contains("command not found: ")
        || text.starts_with('\'') && text.contains("' is not recognized as an");
    let is_misused = text.starts_with("pattern ") && text.contains("...: ")
        || starts_with_any(at.ahead(0), &["usage: ", "Usage: "])
            && contains_any(text, &["invalid ", "illegal option", "unknown ", "unrecognized "]);
    if !is_missing && !is_misused && !starts_with_any(text, &OPENINGS) {
        return None;
    }
    let failure = complaint::of_line(text);
    let kind = if is_missing { FailureKind::MissingDependency } else { FailureKind::BadCall };
    report.refusal(Failure { kind, ..failure });
    Some(0)
}
