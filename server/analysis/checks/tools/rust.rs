//! rustc, Clippy, `cargo test` and nextest. Ruff and ty lay out their diagnostics as rustc does.

use super::Reader;
use crate::checks::lines::{Cursor, Line, after_any, between, starts_with_any};
use crate::checks::place::{Place, is_library};
use crate::checks::{Check, Failure, FailureKind, Report, frames, names};

pub(super) const READERS: &[Reader] = &[diagnostic, lone_diagnostic, panic, test_output, listed_test];

/// A message above ` --> src/a.rs:3:1`.
fn diagnostic(at: Cursor, report: &mut Report) -> Option<usize> {
    let place = Place::starting(at.ahead(0).strip_prefix("--> ")?)?;
    let is_python = place.extension().starts_with("py");
    let (label, said) = at.text.split_once(if is_python { " " } else { ": " })?;
    let body =
        at.until(|line| line.follows_blank || line.indent == 0 && starts_with_any(line.text, &["error", "warning"]));
    if starts_with_any(at.text, &["note", "help", "info"]) {
        return Some(body.len());
    }
    let lint = body.iter().find_map(|line| lint_name(line.text));
    let code = between(label, "[", "]").or(lint).or(is_python.then(|| label.trim_end_matches(':')));
    let (check, tool) = match code {
        Some("unformatted") => (Check::Format, "ruff"),
        _ if is_python && label.contains('[') => (Check::Build, "ty"),
        _ if is_python => (Check::Lint, "ruff"),
        _ if body.iter().any(|line| line.text.contains("rust-clippy")) => (Check::Lint, "clippy"),
        _ if lint.is_some() && !label.contains('[') => (Check::Lint, "rustc"),
        _ => (Check::Build, "rustc"),
    };
    let mut failure = Failure::reported(check, tool, at.text, said).with_code(code);
    for line in body {
        let place = after_any(line.text, &["--> ", "::: "]).and_then(Place::starting);
        if let Some(place) = place.filter(|place| !is_library(place.path)) {
            frames::add(&mut failure.positions, place.position());
        }
    }
    frames::quote_source(&mut failure.positions, body);
    read_label(&mut failure, body);
    report.diagnostic(!label.starts_with("warning"), failure);
    Some(body.len())
}

fn lint_name(text: &str) -> Option<&str> {
    if let Some((_, name)) = text.split_once("/index.html#") {
        return Some(name);
    }
    let note = text.strip_prefix("= note: ")?;
    between(note, "`-D ", "`").or(between(note, "`#[warn(", ")")).or(between(note, "`#[deny(", ")"))
}

/// Reads the line of carets: what they point at, and what is written beside them.
fn read_label(failure: &mut Failure, body: &[Line]) {
    let Some(index) = body.iter().position(|line| line.text.starts_with('|') && line.text.contains('^')) else {
        return;
    };
    let marks = body[index].text;
    let label = marks.trim_start_matches(['|', ' ', '^', '-', '_']);
    if !label.is_empty() {
        failure.message = format!("{}\n{label}", failure.message);
    }
    if let (Some(expected), Some(found)) = (between(label, "expected `", "`"), between(label, "found `", "`")) {
        (failure.expected, failure.actual) = (Some(expected.to_owned()), Some(found.to_owned()));
    }
    // `this function takes 1 argument` names the function only by pointing at it.
    let code = body[..index].last().and_then(|line| Some(&line.text[line.text.find('|')?..]));
    let span =
        marks.find('^').map(|start| start..start + marks[start..].bytes().take_while(|&byte| byte == b'^').count());
    let pointed = code.zip(span).and_then(|(code, span)| code.get(span));
    if let Some(pointed) =
        pointed.filter(|_| failure.line.contains(" takes ") || failure.line.contains("arguments to this"))
    {
        failure.names = names::of(&format!("`{pointed}`"));
    }
}

/// `error[E0308]: …` whose place `grep` has dropped.
fn lone_diagnostic(at: Cursor, report: &mut Report) -> Option<usize> {
    let (code, said) = at.text.strip_prefix("error[")?.split_once("]: ")?;
    report.error(Failure::reported(Check::Build, "rustc", at.text, said).with_code(Some(code)));
    Some(0)
}

/// `thread 'adds' panicked at src/a.rs:3:1:`, with the message under it. A test's thread has the test's name.
fn panic(at: Cursor, report: &mut Report) -> Option<usize> {
    let (thread, rest) = at.text.strip_prefix("thread '")?.split_once('\'')?;
    let (failure, taken) = read_panic(at, rest)?;
    if matches!(thread, "main" | "<unnamed>") || thread.contains('-') {
        report.crash(failure);
    } else {
        // With `--nocapture`, a test that should panic prints the same.
        report.crash(Failure { check: Some(Check::Test), tool: "cargo test", ..failure }.of_test(thread));
    }
    Some(taken)
}

fn read_panic(at: Cursor, rest: &str) -> Option<(Failure, usize)> {
    let Some((_, rest)) = rest.split_once(" panicked at ") else {
        return rest
            .contains("has overflowed its stack")
            .then(|| (Failure::reported(Check::Program, "rust", at.text, ""), 0));
    };
    let is_end = |line: &Line| {
        starts_with_any(
            line.text,
            &["note: ", "---- ", "thread '", "failures:", "test ", "error: ", "FAIL [", "PASS [", "────"],
        )
    };
    let body = at.until(is_end);
    let message = &body[..body.iter().position(|line| line.text == "stack backtrace:").unwrap_or(body.len())];
    // Before Rust 1.73 the message came first, on the same line.
    let (line, others) = match message.split_first() {
        Some((first, others)) if rest.ends_with(':') => (first.text, others),
        _ => (at.text, message),
    };
    let mut failure = Failure::reported(Check::Program, "rust", line, line);
    if failure.kind != FailureKind::Assertion {
        failure.names.clear();
    }
    failure.positions.extend(Place::within(rest).filter(|place| !is_library(place.path)).map(Place::position));
    Some((failure.continued(others).located(&body[message.len()..]), body.len()))
}

/// `---- adds stdout ----` and what the failed test printed.
fn test_output(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = at.text.strip_prefix("---- ")?.strip_suffix(" stdout ----")?;
    let body = at.until(|line| starts_with_any(line.text, &["---- ", "failures:", "successes:", "test result: "]));
    let panicked =
        body.iter().rposition(|line| line.text.starts_with("thread '")).map(|index| Cursor::new(body, index));
    let returned = body.iter().rfind(|line| starts_with_any(line.text, &["Error: ", "note: test did not panic"]));
    let failure = match (panicked.and_then(|at| read_panic(at, at.text)), returned) {
        (Some((failure, _)), _) => Failure { check: Some(Check::Test), tool: "cargo test", ..failure },
        (None, Some(line)) => Failure::reported(Check::Test, "cargo test", line.text, line.text),
        // A documentation test that does not compile, or a test that passed under `--show-output`.
        (None, None) => return Some(0),
    };
    report.error(failure.of_test(test));
    Some(body.len())
}

/// `test adds ... FAILED`, or nextest's `FAIL [ 0.1s] shop adds`.
fn listed_test(at: Cursor, report: &mut Report) -> Option<usize> {
    let (tool, test) = match after_any(at.text, &["FAIL [", "TIMEOUT [", "SIGSEGV [", "SIGABRT ["]) {
        Some(rest) => ("nextest", rest.split_once("s] ")?.1.rsplit(' ').next()?),
        None => ("cargo test", at.text.strip_prefix("test ")?.strip_suffix(" ... FAILED")?),
    };
    report.listed(Failure::reported(Check::Test, tool, at.text, "").of_test(test));
    Some(0)
}
