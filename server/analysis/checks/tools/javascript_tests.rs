//! Jest, Vitest, Mocha, Playwright, Bun's and Node's own test runners, and TAP.

use super::Reader;
use crate::checks::details::failed_test;
use crate::checks::lines::{
    Cursor, Line, after_any, after_digits, after_item_number, starts_with_any, without_duration,
};
use crate::checks::place::{Place, is_path};
use crate::checks::{Check, Failure, Position, Report, frames};

pub(super) const READERS: &[Reader] = &[jest, vitest, playwright, mocha, bun, node, tap, crossed_out];

fn jest(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = at.text.strip_prefix("● ")?;
    if title == "Console" {
        return Some(at.indented().len());
    }
    // systemd and others use the same bullet, but not this indentation or these words.
    let is_indented = at.indent == 2 || at.before.is_empty() && at.after.first().is_some_and(|line| line.indent == 4);
    if !is_indented && !title.contains(" › ") || title.contains("Warning") {
        return None;
    }
    let body = at.until(|line| line.indent <= at.indent || line.text.starts_with("● "));
    if title != "Test suite failed to run" {
        let failure = failed_test("jest", title, at.text, body);
        if body.is_empty() {
            report.listed(failure)
        } else {
            report.error(failure)
        }
        return Some(body.len());
    }
    // ts-jest prints the compiler's diagnostics.
    if body.first().is_some_and(|line| line.text.contains("error TS")) {
        return Some(0);
    }
    // Advice may come before the error.
    let start = body.iter().position(|line| line.text.starts_with("SyntaxError: ")).unwrap_or(0);
    let file = after_any(at.previous(), &["FAIL "]).and_then(|rest| rest.split(' ').find(|word| is_path(word)));
    let mut failure = failed_test("jest", file.unwrap_or(title), at.text, &body[start..]).located(body);
    super::javascript::add_babel_place(&mut failure, body);
    failure.positions.extend(file.filter(|_| failure.positions.is_empty()).map(Position::file));
    report.error(failure);
    Some(body.len())
}

/// ` FAIL  a.test.ts > cart > adds`, or ` FAIL  a.test.ts [ a.test.ts ]` for a file that does not load.
fn vitest(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = vitest_title(at.text)?;
    // Tests that fail alike share one explanation.
    let others = at.following(50).iter().take_while(|line| vitest_title(line.text).is_some()).count();
    let last = if others == 0 { at } else { Cursor::new(at.after, others - 1) };
    let ends = |line: &Line| starts_with_any(line.text, &["⎯", "Test Files ", "FAIL "]);
    let body = last.until(ends);
    for test in [test].into_iter().chain(at.following(others).iter().filter_map(|line| vitest_title(line.text))) {
        let mut failure = failed_test("vitest", test, at.text, body);
        let file = test.split(' ').find(|word| is_path(word));
        failure.positions.extend(file.filter(|_| failure.positions.is_empty()).map(Position::file));
        if body.is_empty() { report.listed(failure) } else { report.error(failure) }
    }
    Some(others + body.len())
}

fn vitest_title(text: &str) -> Option<&str> {
    let title = text.strip_prefix("FAIL  ")?.trim_start();
    if title.contains(" > ") { Some(title) } else { Some(title.strip_suffix(" ]")?.split_once(" [ ")?.0) }
}

/// `1) [chromium] › a.spec.ts:3:1 › adds ────`
fn playwright(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_item_number(at.text)?.trim_end_matches(['─', ' ']);
    let place = title.split(" › ").find_map(Place::starting).filter(|place| place.has_column)?;
    let body = at.until(|line| line.indent <= at.indent || after_item_number(line.text).is_some());
    let name = title.split_once(place.path)?.1.split_once(" › ")?.1;
    let mut failure = failed_test("playwright", &format!("{} › {name}", place.path), at.text, body);
    frames::add(&mut failure.positions, place.position());
    report.error(failure);
    Some(body.len())
}

/// After `2 failing`, numbered titles that run over several lines and end in a colon.
fn mocha(at: Cursor, report: &mut Report) -> Option<usize> {
    if after_digits(at.text)? != " failing" {
        return None;
    }
    let mut taken = 0;
    while let Some(first) = after_item_number(at.ahead(taken)) {
        let item = Cursor::new(at.after, taken);
        let near = Cursor { after: item.following(200), ..item };
        let body = near.until(|line| after_item_number(line.text).is_some() && line.indent == item.indent);
        // An assertion's message need not be indented, so the stack marks the end.
        let stack = body.iter().position(|line| line.text.starts_with("at ")).unwrap_or(body.len().min(4));
        let body = &body[..stack + body[stack..].iter().take_while(|line| line.text.starts_with("at ")).count()];
        let more = if first.ends_with(':') {
            0
        } else {
            body.iter().position(|line| line.text.ends_with(':')).map_or(0, |it| it + 1)
        };
        let title: Vec<_> = [first].into_iter().chain(body[..more].iter().map(|line| line.text)).collect();
        report.error(failed_test("mocha", title.join(" ").trim_end_matches(':'), item.text, &body[more..]));
        taken += 1 + body.len();
    }
    report.summary(Failure::reported(Check::Test, "mocha", at.text, ""));
    Some(taken)
}

/// Bun explains a failure first, and names the test after it.
fn bun(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = without_duration(at.text.strip_prefix("(fail) ")?);
    let is_boundary = |line: &&Line| {
        starts_with_any(line.text, &["(fail) ", "(pass) ", "(skip) "]) || line.text.ends_with(" failed:")
    };
    let above = &at.before[at.before.len() - at.preceding(200).take_while(|line| !is_boundary(line)).count()..];
    let is_error =
        |line: &Line| line.text.starts_with("error: ") || crate::checks::details::exception_class(line.text).is_some();
    let Some(start) = above.iter().rposition(is_error) else {
        report.listed(Failure::reported(Check::Test, "bun test", at.text, "").of_test(test));
        return Some(0);
    };
    let mut failure = failed_test("bun test", test, at.text, &above[start..]);
    frames::quote_source(&mut failure.positions, &above[start.saturating_sub(8)..]);
    report.error(failure);
    Some(0)
}

/// `test at a.test.js:3:1`, then `✖ adds (1ms)`.
fn node(at: Cursor, report: &mut Report) -> Option<usize> {
    let place = Place::starting(at.text.strip_prefix("test at ")?)?;
    let test = without_duration(at.ahead(0).strip_prefix("✖ ")?);
    let title = Cursor::new(at.after, 0);
    let body = title.indented();
    let mut failure = failed_test("node:test", test, title.text, body);
    frames::add(&mut failure.positions, place.position());
    // A file that does not load fails with these words only, and its error is printed above.
    if failure.line == "'test failed'" {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(1 + body.len())
}

/// `not ok 1 - adds`, with YAML or comments under it.
fn tap(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_digits(at.text.strip_prefix("not ok ")?)?.trim_start_matches([' ', '-']);
    if title.contains("# TODO") || title.contains("# SKIP") {
        return None;
    }
    let body =
        at.until(|line| line.indent <= at.indent && !line.text.starts_with("# ") || line.text.starts_with("# Subtest"));
    if body.iter().any(|line| line.text == "failureType: 'subtestsFailed'") {
        return Some(body.len());
    }
    let error = body.iter().position(|line| starts_with_any(line.text, &["error: ", "message: "]));
    let start = error.map_or(0, |index| index + usize::from(body[index].text.ends_with(['|', '-'])));
    let mut failure = failed_test("tap", title, at.text, &body[start..]).located(body);
    if let Some(class) = body.iter().find_map(|line| line.text.strip_prefix("name: ")) {
        let thrown = Failure::reported(
            Check::Test,
            "tap",
            "",
            &format!("{}: {}", class.trim_matches('\''), failure.line.replacen('"', "", 1)),
        );
        (failure.kind, failure.names) = (thrown.kind, thrown.names);
    }
    failure.message.truncate(failure.message.find("\ncode: ").unwrap_or(failure.message.len()));
    if failure.line == "error: 'test failed'" || body.is_empty() {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(body.len())
}

/// A test that is crossed out, with its duration, in the list that is printed as they run.
fn crossed_out(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_any(at.text, &["✕ ", "× ", "✖ ", "✗ "])?.trim_start();
    let test = match title.rsplit_once(' ') {
        Some((test, time)) if after_digits(time) == Some("ms") => test,
        _ => without_duration(title),
    };
    // Vite and Lefthook cross out their own failures.
    if test.len() == title.len() || test.ends_with(" failed in") || test.ends_with('·') || title.ends_with(" seconds)")
    {
        return None;
    }
    // Node crosses out a suite too, after its tests.
    if at.before.last().is_none_or(|line| line.indent <= at.indent || !at.text.starts_with('✖')) {
        report.listed(Failure::reported(Check::Test, "", at.text, "").of_test(test));
    }
    Some(0)
}
