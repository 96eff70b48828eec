//! The line that tells most of a failure in an output that no reader knows.

use super::lines::{Line, contains_any, split, starts_with_any};
use super::{Failure, FailureKind, kinds, names};
use crate::phrases::Phrases;

/// The first line that speaks of a failed test, or else of any error.
pub(super) fn find(lines: &[Line]) -> Option<Failure> {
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
        "✗",
        "❌",
    ]);
    let texts = || lines.iter().map(|line| line.text);
    if let Some(line) = texts().find(|text| is_failed_check(text)) {
        let failure = of_line(line);
        let kind = if failure.kind == FailureKind::Other { FailureKind::Assertion } else { failure.kind };
        return Some(Failure { kind, ..failure });
    }
    let is_error = |text: &&str| MARKS.occur_in(text) && !contains_any(text, &["level=warn", "warning: ", "WARN"]);
    texts().find(is_error).map(of_line)
}

/// How a script of someone's own says that one of its checks failed.
pub(super) fn is_failed_check(text: &str) -> bool {
    let is_marked =
        starts_with_any(text, &["FAIL", "[FAIL", "✗", "❌"]) || text.ends_with("FAILED") || text.ends_with("FAIL");
    is_marked
        && !text.ends_with(": 0")
        && !text.ends_with("=0")
        && !text.ends_with("XFAIL")
        && !text.ends_with(" 0 FAILED")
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
