//! `go test` with testify, panics and the race detector. The compiler and the linters print plain diagnostics.

use super::Reader;
use crate::checks::lines::{Cursor, Line, after_any, starts_with_any, without_duration};
use crate::checks::place::Place;
use crate::checks::{Check, Failure, FailureKind, Report, frames};

pub(super) const READERS: &[Reader] = &[failed_test, panic, race, package];

/// How far above its verdict `go test -v` may have printed a test's messages.
const LOOK_BACK: usize = 300;

fn failed_test(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = without_duration(at.text.strip_prefix("--- FAIL: ")?);
    let below = at.until(|line| line.indent <= at.indent || line.text.starts_with("--- ") && line.text.ends_with("s)"));
    let body = if below.is_empty() { printed_while_running(at, test) } else { below };
    if let Some(failure) = explained(body) {
        report.error(failure.of_test(test));
    } else if !has_failed_subtest(at, test) {
        report.listed(Failure::reported(Check::Test, "go test", at.text, "").of_test(test));
    }
    Some(below.len())
}

fn has_failed_subtest(at: Cursor, test: &str) -> bool {
    let mut failed = at.following(LOOK_BACK).iter().filter_map(|line| line.text.strip_prefix("--- FAIL: "));
    failed.next().and_then(|name| name.strip_prefix(test)).is_some_and(|rest| rest.starts_with('/'))
}

/// With `-v`, the messages stand under the last `=== RUN`, `=== CONT` or `=== NAME` of the test that has any.
fn printed_while_running<'a>(at: Cursor<'a>, test: &str) -> &'a [Line<'a>] {
    let mut end = at.before.len();
    for (index, line) in at.before.iter().enumerate().rev().take(LOOK_BACK) {
        if let Some(name) = after_any(line.text, &["=== RUN", "=== CONT", "=== NAME", "=== PAUSE"]) {
            if name.trim_start() == test && index + 1 < end {
                return &at.before[index + 1..end];
            }
            end = index;
        } else if starts_with_any(line.text, &["--- FAIL", "--- PASS", "--- SKIP"]) {
            end = index;
        }
    }
    // `tail` may have cut the heading off.
    if at.before.len() == end && end <= LOOK_BACK { at.before } else { &[] }
}

fn explained(body: &[Line]) -> Option<Failure> {
    if let Some(start) = body.iter().position(|line| line.text.contains("Error Trace:")) {
        return testify(&body[start..]);
    }
    // A test's own logging looks like its errors, but seldom compares or complains.
    let is_message =
        |line: &Line| Place::starting(line.text).is_some_and(|it| it.extension() == "go" && it.rest.starts_with(':'));
    let complains =
        |line: &Line| ["want", "expect", "got ", "fail", "error", "should"].iter().any(|it| line.text.contains(it));
    let index = body
        .iter()
        .position(|line| is_message(line) && complains(line))
        .or_else(|| body.iter().rposition(is_message))?;
    let at = Cursor::new(body, index);
    let place = Place::starting(at.text)?;
    let failure = Failure::reported(Check::Test, "go test", at.text, place.rest[1..].trim_start());
    Some(failure.at(place.position()).continued(at.indented()).located(body))
}

/// `body` starts with `Error Trace:`.
fn testify(body: &[Line]) -> Option<Failure> {
    let index = body.iter().position(|line| line.text.starts_with("Error:"))?;
    let at = Cursor::new(body, index);
    let mut line = at.text["Error:".len()..].trim_start();
    let mut rest = at.until(|line| starts_with_any(line.text, &["Test:", "Diff:", "Error Trace:"]));
    if let ("Received unexpected error:", [error, others @ ..]) = (line, rest) {
        (line, rest) = (error.text, others);
    }
    let said = if rest.is_empty() && at.text.ends_with("error:") { line } else { "" };
    let mut failure = Failure::reported(Check::Test, "testify", line, said).continued(rest).located(&body[..index]);
    // Old versions list their own frames, without a folder.
    failure.positions.retain(|position| position.path != "assertions.go");
    Some(failure)
}

fn panic(at: Cursor, report: &mut Report) -> Option<usize> {
    after_any(at.text, &["panic: ", "fatal error: "])?;
    let has_stack = at.following(12).iter().any(|line| line.text.starts_with("goroutine "));
    if !has_stack && !at.text.starts_with("panic: ") {
        return None;
    }
    let ends = |line: &Line| {
        starts_with_any(line.text, &["FAIL", "exit status", "ok ", "--- ", "=== ", "panic: "]) && line.indent == 0
    };
    let stack = if has_stack { at.until(ends) } else { &[] };
    let mut failure = Failure::reported(Check::Program, "go", at.text, at.text).located(stack);
    let failed = at.preceding(1).find_map(|line| line.text.strip_prefix("--- FAIL: "));
    let running = stack.first().filter(|line| line.text == "running tests:").map(|_| at.ahead(1));
    if let Some(test) = failed.or(running) {
        failure.check = Some(Check::Test);
        report.error(failure.of_test(test.split(" (").next().unwrap_or(test)));
    } else {
        report.crash(failure);
    }
    Some(stack.len())
}

fn race(at: Cursor, report: &mut Report) -> Option<usize> {
    if at.text != "WARNING: DATA RACE" {
        return None;
    }
    let body = at.until(|line| line.text.starts_with("=========="));
    let failure = Failure::reported(Check::Test, "go test", at.text, "");
    report.error(Failure { kind: FailureKind::Exception, positions: frames::positions(body), ..failure });
    Some(body.len())
}

/// The verdict on a package.
fn package(at: Cursor, report: &mut Report) -> Option<usize> {
    at.text.strip_prefix("FAIL\t")?;
    let mut failure = Failure::reported(Check::Test, "go test", at.text, "");
    if at.text.ends_with(" failed]") {
        (failure.check, failure.kind) = (Some(Check::Build), FailureKind::Other);
    }
    report.summary(failure);
    Some(0)
}
