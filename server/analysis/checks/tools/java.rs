//! JUnit and TestNG as Maven and Gradle report them. javac, kotlinc and Checkstyle print plain diagnostics.

use super::Reader;
use crate::checks::details::{exception_class, failed_test};
use crate::checks::lines::{Cursor, Line, after_any, after_item_number, between, leading_number, starts_with_any};
use crate::checks::{Check, Failure, FailureKind, Position, Report, frames};

pub(super) const READERS: &[Reader] = &[surefire, surefire_list, gradle_test, junit, gradle_problem];

/// `[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!`, above the exception.
fn surefire(at: Cursor, report: &mut Report) -> Option<usize> {
    if !at.text.ends_with("<<< FAILURE!") && !at.text.ends_with("<<< ERROR!") || at.text.contains("Tests run: ") {
        return None;
    }
    let title = at.text.trim_start_matches("[ERROR] ").split(" Time elapsed").next()?.trim_end_matches([' ', '-']);
    let body = at.until(|line| {
        starts_with_any(line.text, &["[ERROR]", "[INFO]", "[WARNING]", "Results", "Running "])
            || line.text.contains("<<< ")
    });
    let failure = thrown_in_test(&method_last(title), at.text, body);
    if body.is_empty() {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(body.len())
}

/// `shop.CartTest.adds` for JUnit 4's `adds(shop.CartTest)`.
fn method_last(title: &str) -> String {
    match title.strip_suffix(')').and_then(|title| title.split_once('(')) {
        Some((method, class)) if !method.contains('.') && !class.is_empty() => format!("{class}.{method}"),
        _ => title.to_owned(),
    }
}

fn thrown_in_test(test: &str, heading: &str, body: &[Line]) -> Failure {
    let cause = body.iter().rposition(|line| line.text.starts_with("Caused by: ")).unwrap_or(0);
    failed_test("junit", test, heading, &body[cause..]).located(body)
}

/// `[ERROR]   CartTest.adds:12 expected: <3> but was: <4>` in the results at the end.
fn surefire_list(at: Cursor, report: &mut Report) -> Option<usize> {
    let (name, said) = at.text.strip_prefix("[ERROR]   ")?.split_once(' ')?;
    let (test, number) = name.split_once(':').unwrap_or((name, ""));
    let (class, _) = test.split_once('.').filter(|_| test.starts_with(char::is_uppercase))?;
    let position = Position { line: leading_number(number), ..Position::file(&format!("{class}.java")) };
    let mut failure = Failure::reported(Check::Test, "junit", at.text, said).of_test(test).continued(&[]).at(position);
    if said.starts_with('»') && failure.kind == FailureKind::Assertion {
        failure.kind = FailureKind::Exception;
    }
    report.listed(failure);
    Some(0)
}

/// `CartTest > adds() FAILED`, above the exception.
fn gradle_test(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = at.text.strip_suffix(" FAILED").filter(|test| test.contains(" > ") && !test.starts_with('>'))?;
    let body = at.indented();
    let mut failure = thrown_in_test(test, at.text, body);
    // Gradle's short form is `java.lang.NullPointerException at CartTest.java:12`.
    let is_thrown = exception_class(failure.line.trim_start_matches("Caused by: ").split(' ').next()?).is_some();
    if is_thrown && !failure.line.contains("Assert") && failure.kind == FailureKind::Assertion {
        failure.kind = FailureKind::Exception;
    }
    if body.is_empty() {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(body.len())
}

/// JUnit 4's own runner: `1) adds(shop.CartTest)`.
fn junit(at: Cursor, report: &mut Report) -> Option<usize> {
    let title =
        after_item_number(at.text).filter(|title| !title.contains(' ') && between(title, "(", ")").is_some())?;
    exception_class(at.ahead(0))?;
    let body = at.until(|line| after_item_number(line.text).is_some() || line.text == "FAILURES!!!");
    report.error(thrown_in_test(&method_last(title), at.text, body));
    Some(body.len())
}

/// `* What went wrong:`, which is all that Gradle says when no task printed an error.
fn gradle_problem(at: Cursor, report: &mut Report) -> Option<usize> {
    if at.text != "* What went wrong:" {
        return None;
    }
    let rest = at.following(8);
    let own = &rest[..rest.iter().position(|line| line.text.starts_with("* ")).unwrap_or(rest.len())];
    let line = own.iter().rev().find_map(|line| after_any(line.text, &["> "])).or(own.first().map(|line| line.text))?;
    let mut failure = Failure::reported(Check::Build, "gradle", line, line);
    if let Some((path, number)) =
        at.previous().strip_prefix("Build file '").and_then(|rest| rest.split_once("' line: "))
    {
        frames::add(&mut failure.positions, Position { line: leading_number(number), ..Position::file(path) });
    }
    report.summary(failure);
    Some(0)
}
