//! Python's tracebacks, pytest and unittest. Its type checkers and linters print plain diagnostics.

use super::Reader;
use crate::checks::details::exception_class;
use crate::checks::lines::{Cursor, Line, after_any, between, starts_with_any};
use crate::checks::place::Place;
use crate::checks::{Check, Failure, Position, Report, frames};

pub(super) const READERS: &[Reader] =
    &[pytest_section, pytest_cut_section, pytest_list, unittest, traceback, lone_exception];

/// `____ test_total ____` and what follows it.
fn pytest_section(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = section_title(at.text)?;
    let body = at.until(ends_section);
    let test = after_any(title, &["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of "]).unwrap_or(title);
    // With `-rA`, tests that passed get sections too.
    let own =
        Cursor { after: body, ..at }.until(|line| line.text.starts_with("---") && line.text.contains(" Captured "));
    match pytest_failure(own).or_else(|| last_traceback(own, Check::Test, "pytest")) {
        Some(failure) => report.error(failure.of_test(test)),
        None if own.is_empty() => {}
        None => return Some(0),
    }
    Some(body.len())
}

fn section_title(text: &str) -> Option<&str> {
    let title = text.strip_prefix('_')?.trim_start_matches('_').strip_prefix(' ')?;
    let title = title.strip_suffix('_')?.trim_end_matches('_').strip_suffix(' ')?;
    (!title.starts_with("_ ") && !title.starts_with("coverage: ")).then_some(title)
}

fn ends_section(line: &Line) -> bool {
    line.indent == 0 && starts_with_any(line.text, &["==", "!!!!"]) || section_title(line.text).is_some()
}

/// The `E` lines of a section whose title `tail` or `grep` has dropped.
fn pytest_cut_section(at: Cursor, report: &mut Report) -> Option<usize> {
    if !is_explanation(at.text) || at.indent > 0 {
        return None;
    }
    let marked =
        at.until(|line| !line.text.starts_with('E') || line.text.len() > 1 && !is_explanation(line.text)).len();
    let taken = marked + usize::from(Place::starting(at.ahead(marked)).is_some());
    let above = &at.before[at.before.len().saturating_sub(6)..];
    let above = &above[above.iter().rposition(|line| is_explanation(line.text)).map_or(0, |last| last + 1)..];
    let own = Line { text: at.text, indent: 0, follows_blank: false };
    report.crash(pytest_failure(&[above, &[own], at.following(taken)].concat())?);
    Some(taken)
}

fn is_explanation(text: &str) -> bool {
    text.starts_with("E  ")
}

fn pytest_failure(body: &[Line]) -> Option<Failure> {
    // Of chained exceptions, the last is the one that failed the test.
    let last = body.iter().rposition(|line| is_explanation(line.text))?;
    let first =
        body[..last].iter().rposition(|line| !is_explanation(line.text) && line.text != "E").map_or(0, |it| it + 1);
    let said = |index: usize| body[index].text[1..].trim_start();
    // A syntax error comes after the code that it quotes.
    let index = if said(first).starts_with("File \"") { last } else { first };
    let mut failure =
        Failure::reported(Check::Test, "pytest", said(index), said(index)).continued(&body[index + 1..=last]);
    let mut positions = Vec::new();
    let mut marked = None;
    for (index, line) in body.iter().enumerate() {
        marked = line.text.strip_prefix("> ").or(marked);
        let is_frame = line.text.contains("File \"") || line.indent == 0 && Place::starting(line.text).is_some();
        if is_frame {
            let source = marked.take().map(|source| source.trim().to_owned());
            let found = frames::positions(&body[index..body.len().min(index + 2)]).pop();
            let found = found.filter(|it| line.text.contains(&it.path));
            positions.extend(found.map(|it| Position { source: source.or(it.source), ..it }));
        }
    }
    for position in positions.into_iter().rev() {
        frames::add(&mut failure.positions, position);
    }
    Some(failure)
}

/// `FAILED t.py::test_a - boom`, or `t.py::test_a FAILED` as it runs.
fn pytest_list(at: Cursor, report: &mut Report) -> Option<usize> {
    let (test, said) = match after_any(at.text, &["FAILED ", "ERROR "]) {
        Some(rest) => rest.split_once(" - ").unwrap_or((rest, "")),
        None if at.text.ends_with("%]") || at.text.ends_with(" FAILED") => (at.text.split_once(" FAILED")?.0, ""),
        None => return None,
    };
    let file = test.split("::").next().filter(|file| file.ends_with(".py") && !file.contains(' '))?;
    let line = if said.is_empty() { at.text } else { said };
    report.listed(
        Failure::reported(Check::Test, "pytest", line, said).of_test(test).continued(&[]).at(Position::file(file)),
    );
    Some(0)
}

/// `FAIL: test_total (tests.CartTest)`, under a rule of equals signs unless `grep` has dropped it.
fn unittest(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_any(at.text, &["FAIL: ", "ERROR: "])?;
    let test = title.split(" (").next().filter(|name| !name.contains(' '))?;
    let has_rule = at.previous().starts_with("=====");
    if !has_rule && between(title, " (", ")").is_none_or(|class| !class.contains('.') || class.contains(' ')) {
        return None;
    }
    let is_rule = |line: &Line| line.text.starts_with("=====") || line.text.starts_with("Ran ");
    let body = if has_rule { at.until(is_rule) } else { &[] };
    match last_traceback(body, Check::Test, "unittest") {
        Some(failure) => report.error(failure.of_test(test)),
        None => report.listed(Failure::reported(Check::Test, "unittest", at.text, "").of_test(test)),
    }
    Some(body.len())
}

fn last_traceback(body: &[Line], check: Check, tool: &'static str) -> Option<Failure> {
    let Some(start) = body.iter().rposition(|line| line.text.starts_with("Traceback (most")) else {
        let line = body.iter().find(|line| line.indent == 0 && exception_class(line.text).is_some())?;
        return Some(Failure::reported(check, tool, line.text, line.text));
    };
    Some(read_traceback(Cursor::new(body, start), check, tool).0)
}

fn traceback(at: Cursor, report: &mut Report) -> Option<usize> {
    // A syntax error has no heading, and `tail` may have cut one off.
    let is_frame = at.text.starts_with("File \"") && at.text.contains("\", line ");
    if !is_frame && !at.text.ends_with("Traceback (most recent call last):") {
        return None;
    }
    let (failure, taken) = read_traceback(at, Check::Program, "python");
    // The exception that this one led to will be read next.
    let is_chained = starts_with_any(at.ahead(taken), &["During handling of", "The above exception was"]);
    // A warning may print a stack too, with no exception under it, and a docstring may show one as an example.
    let is_example = at.indent > 0 && starts_with_any(at.previous(), &[">>> ", "... "]);
    if !is_chained && !is_example && !failure.line.starts_with("File \"") {
        report.crash(failure);
    }
    Some(taken)
}

/// `at` is the heading or the first frame. Also returns the number of lines read after it.
fn read_traceback(at: Cursor, check: Check, tool: &'static str) -> (Failure, usize) {
    let margin = if at.text.starts_with("File \"") { at.indent.saturating_sub(2) } else { at.indent };
    let stack = at.until(|line| line.indent <= margin && !line.text.starts_with("File \""));
    let own = Line { text: at.text, indent: margin, follows_blank: false };
    let next = at.ahead(stack.len());
    let is_next = next.split(':').next().is_some_and(|class| !class.is_empty() && !class.contains(' '));
    // What the program prints to its other stream may come between the stack and the exception.
    let later =
        || at.after[stack.len()..].iter().take(60).map(|line| line.text).find(|text| exception_class(text).is_some());
    let line = if is_next { next } else { later().unwrap_or(at.text) };
    let mut failure = Failure::reported(check, tool, line, line).located(&[&[own], stack].concat());
    if is_next && check == Check::Test {
        let rest = Cursor::new(at.after, stack.len());
        failure = failure.continued(rest.until(|line| line.text.starts_with("-----")));
    }
    (failure, stack.len() + usize::from(is_next))
}

/// An exception without its stack, in any language. The JavaScript reader takes those that have one.
fn lone_exception(at: Cursor, report: &mut Report) -> Option<usize> {
    exception_class(at.text)?;
    if at.following(12).iter().any(|line| starts_with_any(line.text, &["at ", "❯ "])) || !at.text.contains(": ") {
        return None;
    }
    let failure = Failure::reported(Check::Program, "", at.text, at.text).continued(&[]);
    // As the last line, under the code that raised it, it is what `tail` has left of a traceback.
    if at.after.is_empty() && at.before.first().is_some_and(|first| first.indent > at.indent) {
        report.crash(failure);
    } else {
        report.thrown(failure);
    }
    Some(0)
}
