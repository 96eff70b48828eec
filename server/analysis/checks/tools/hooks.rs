//! Git hooks and their managers: pre-commit, Husky, lint-staged, Lefthook, Overcommit and commitlint.
//!
//! What a hook runs prints its own failures, so a manager's line counts only where those are not understood.

use super::Reader;
use crate::checks::lines::{Cursor, after_any, between, starts_with_any};
use crate::checks::{Check, Failure, FailureKind, Position, Report};

pub(super) const READERS: &[Reader] = &[pre_commit, commitlint, manager];

fn failed_hook(tool: &'static str, line: &str) -> Failure {
    Failure { check: Some(Check::Hook), tool, ..Failure::new(FailureKind::Other, line) }
}

/// `black.......Failed`, above `- hook id: black`.
fn pre_commit(at: Cursor, report: &mut Report) -> Option<usize> {
    if at.text.ends_with("...Passed") {
        report.pass(Check::Hook);
        return Some(0);
    }
    at.text.strip_suffix("...Failed")?;
    let mut failure = failed_hook("pre-commit", at.text).with_code(at.ahead(0).strip_prefix("- hook id: "));
    let own = at.following(40).iter().take_while(|line| !line.text.contains("......"));
    failure
        .positions
        .extend(own.filter_map(|line| after_any(line.text, &["Fixing ", "reformatted "])).map(Position::file));
    if at.following(3).iter().any(|line| line.text == "- files were modified by this hook") {
        report.error(Failure { kind: FailureKind::Style, ..failure });
    } else {
        report.summary(failure);
    }
    Some(0)
}

/// `✖   subject may not be empty [subject-empty]`
fn commitlint(at: Cursor, report: &mut Report) -> Option<usize> {
    let (_, rule) = at.text.strip_prefix("✖   ")?.strip_suffix(']')?.rsplit_once(" [")?;
    report.error(Failure { kind: FailureKind::Style, ..failed_hook("commitlint", at.text).with_code(Some(rule)) });
    Some(0)
}

/// A failed job in Lefthook's summary, as its versions write it.
fn is_lefthook_job(text: &str) -> bool {
    match text.strip_prefix("✗ ") {
        Some(job) => job.ends_with(" seconds)") || job.contains(" · ") && !job.contains(" failed · "),
        None => text.starts_with("🥊 ") && !text.contains("lefthook"),
    }
}

fn manager(at: Cursor, report: &mut Report) -> Option<usize> {
    let text = at.text;
    let tool = if text.starts_with("husky - ") && (text.contains(" failed") || text.contains(" exited with")) {
        "husky"
    } else if text.starts_with("[FAILED] ")
        || text.starts_with("✖ ")
            && (text.ends_with("[FAILED]")
                || text.contains(" failed without output")
                || text.contains("Task failed to"))
    {
        "lint-staged"
    } else if is_lefthook_job(text) {
        "lefthook"
    } else if text.starts_with("✗ One or more ") && text.ends_with("hooks failed") {
        "overcommit"
    } else if starts_with_any(text, &["! [remote rejected]"])
        && between(text, "(", ")").is_some_and(|why| why.contains("hook"))
    {
        "git"
    } else {
        return None;
    };
    report.summary(failed_hook(tool, text));
    Some(0)
}
