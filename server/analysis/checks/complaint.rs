//! The line that tells most of a failure in an output that no reader knows.

use super::lines::{Line, contains_any, split, starts_with_any};
use super::{Failure, FailureKind, Position, frames, kinds, names};
use crate::phrases::Phrases;

/// The first line, other than the `summaries`, that speaks of a failed test, or else of any error.
pub(super) fn find(lines: &[Line], summaries: &[Failure]) -> Option<Failure> {
    static MARKS: Phrases = Phrases::new(&[
        "error",
        "fatal",
        "fail",
        "failed",
        "failure",
        "panicked",
        "not found",
        "no such file",
        "denied",
        "timed out",
        "segmentation fault",
        "refused",
        "does not exist",
        "cannot",
        "unable to",
        "could not",
        "killed",
        "invalid",
        "unbound variable",
        "no such host",
        "✗",
        "❌",
    ]);
    let is_summary = |text: &str| summaries.iter().take(4).any(|summary| summary.line == text.trim_start());
    let texts = || lines.iter().map(|line| line.text).filter(|text| *text != "FAIL" && !is_summary(text));
    if let Some(line) = texts().find(|text| is_failed_check(text)) {
        let failure = of_line(line);
        let kind = if failure.kind == FailureKind::Other { FailureKind::Assertion } else { failure.kind };
        return Some(Failure { kind, ..failure });
    }
    texts().find(|text| MARKS.occur_in(text) && !is_harmless(text)).map(of_line)
}

/// A warning, a command that a script echoes, or a count of no failures.
fn is_harmless(text: &str) -> bool {
    starts_with_any(text, &["$ ", "> ", "+ ", "0 "])
        || contains_any(text, &["level=warn", "warning: ", "WARN", " 0 fail", " 0 error"])
}

/// The frames of a stack whose heading `tail` has cut off.
pub(super) fn orphaned_frames(lines: &[Line]) -> Vec<Position> {
    let is_frame = |line: &&Line| {
        starts_with_any(line.text, &["at ", "❯ ", "└─ ", "--> ", "# ./"])
            || line.indent > 0 && contains_any(line.text, &[".go:", ".ex:", ".exs:"])
    };
    let frames: Vec<_> = lines.iter().take(60).filter(is_frame).copied().collect();
    frames::positions(&frames)
}

/// How a script of someone's own says that one of its checks failed.
pub(super) fn is_failed_check(text: &str) -> bool {
    let is_marked =
        starts_with_any(text, &["FAIL", "[FAIL", "✗", "❌"]) || text.ends_with("FAILED") || text.ends_with("FAIL");
    let is_in_diff = text.starts_with(['+', '-']) && !text.starts_with("--- ");
    is_marked && !is_in_diff && ![": 0", "=0", "XFAIL", " 0 FAILED"].iter().any(|end| text.ends_with(end))
}

pub(super) fn of_line(line: &str) -> Failure {
    Failure { names: names::of(line), ..Failure::new(kinds::of(None, line), line) }
}

impl Failure {
    pub(crate) fn from_last_line(output: &str) -> Self {
        let last = output.trim_ascii_end().lines().next_back().unwrap_or_default();
        of_line(split(last).last().map_or("", |line| line.text))
    }
}
