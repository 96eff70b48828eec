//! Elixir's compiler and crashes, ExUnit, Credo and Dialyzer.

use super::Reader;
use crate::checks::details::failed_test;
use crate::checks::lines::{Cursor, Line, after_any, after_item_number, between, starts_with_any};
use crate::checks::place::Place;
use crate::checks::{Check, Failure, FailureKind, Report, frames};

pub(super) const READERS: &[Reader] = &[ex_unit, diagnostic, raised, credo, dialyzer];

fn elixir_place(text: &str) -> Option<Place<'_>> {
    Place::starting(text).filter(|place| matches!(place.extension(), "ex" | "exs" | "heex" | "eex"))
}

/// `1) test adds (CartTest)`, above the test's place.
fn ex_unit(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_item_number(at.text)?;
    let is_test = starts_with_any(title, &["test ", "doctest ", "property ", "feature "]) && title.ends_with(')');
    if !is_test && !title.contains(": failure on setup_all callback") {
        return None;
    }
    let body = at.until(|line| {
        line.indent <= at.indent || line.indent < 3 || after_item_number(line.text).is_some() && line.follows_blank
    });
    let own = Cursor { after: body, ..at }.until(|line| line.text == "The following output was logged:");
    let declared = elixir_place(at.ahead(0)).filter(|_| !own.is_empty());
    let own = &own[usize::from(declared.is_some())..];
    let mut failure = failed_test("exunit", title, at.text, own);
    if let Some(code) = own.iter().find_map(|line| line.text.strip_prefix("code:")) {
        let assertion = failure.positions.iter_mut().find(|it| it.path.ends_with(".exs"));
        assertion.into_iter().for_each(|it| it.source = Some(code.trim().to_owned()));
    }
    // In a match, the pattern on the left is what was expected.
    if failure.line.starts_with("match (=)") {
        std::mem::swap(&mut failure.expected, &mut failure.actual);
    }
    declared.into_iter().for_each(|place| frames::add(&mut failure.positions, place.position()));
    if own.is_empty() {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(body.len())
}

/// `error: …` or `warning: …`, with the place at the end: `└─ lib/a.ex:3:1: A.f/1`, or indented before Elixir 1.16.
fn diagnostic(at: Cursor, report: &mut Report) -> Option<usize> {
    let said = after_any(at.text, &["error: ", "warning: "])?;
    let mut own = at.following(60).iter().take_while(|line| !starts_with_any(line.text, &["error: ", "warning: "]));
    let place =
        |line: &Line| elixir_place(line.text.trim_start_matches("└─ ").split(") ").last()?).map(Place::position);
    let end = own.position(|line| {
        line.text.starts_with("└─ ") || line.indent > at.indent && elixir_place(line.text).is_some()
    })?;
    let mut failure = Failure::reported(Check::Build, "mix", at.text, said).at(place(&at.after[end])?);
    if starts_with_any(said, &["unexpected ", "missing terminator"]) {
        failure.kind = FailureKind::Syntax;
    }
    frames::quote_source(&mut failure.positions, &at.after[..end]);
    report.diagnostic(at.text.starts_with("error"), failure);
    Some(end + 1)
}

/// `** (KeyError) …` and its stack, while compiling or running.
fn raised(at: Cursor, report: &mut Report) -> Option<usize> {
    let class = between(at.text.strip_prefix("** ")?, "(", ")")?;
    // Mix's own complaints have no stack, and these two only refer to a diagnostic.
    let refers = at.text.contains("(errors have been logged)") || at.ahead(0).starts_with("error: ");
    if class == "Mix" || refers {
        return None;
    }
    let body = at.indented();
    let is_compiling = at.previous().starts_with("== Compilation error")
        || matches!(class, "CompileError" | "SyntaxError" | "TokenMissingError");
    let check = if is_compiling { Check::Build } else { Check::Program };
    let mut failure = Failure::reported(check, "elixir", at.text, at.text).continued(body);
    failure.positions.extend(Place::within(at.text).map(Place::position));
    let failure = failure.located(body);
    if is_compiling {
        report.error(failure)
    } else {
        report.crash(failure)
    }
    Some(body.len())
}

/// `┃ [W] ↗ Message`, above `┃ lib/a.ex:3:1 #(A.f)`.
fn credo(at: Cursor, report: &mut Report) -> Option<usize> {
    // With `--format oneline`, the place comes before the message.
    if let Some((_, rest)) =
        at.text.strip_prefix('[').and_then(|rest| rest.get(1..)?.strip_prefix("] ")?.split_once(' '))
    {
        let place = elixir_place(rest)?;
        report.error(Failure::reported(Check::Lint, "credo", at.text, place.rest).at(place.position()));
        return Some(0);
    }
    let said = at.text.strip_prefix("┃ [")?.split_once("] ")?.1.split_once(' ')?.1;
    let mut places = at.following(6).iter().map(|line| Place::starting(line.text.trim_start_matches(['┃', ' '])));
    let failure = Failure::reported(Check::Lint, "credo", at.text, said);
    report.error(Failure { positions: Vec::from_iter(places.find_map(|place| place).map(Place::position)), ..failure });
    Some(0)
}

/// `lib/a.ex:3:no_return`, above its explanation.
fn dialyzer(at: Cursor, report: &mut Report) -> Option<usize> {
    let place = elixir_place(at.text)?;
    let (rule, said) = place.rest.strip_prefix(':').map(|rest| rest.split_once(' ').unwrap_or((rest, "")))?;
    // `grep -n` could print the same, but not a rule of underscores near it.
    let is_ruled = || at.following(60).iter().any(|line| line.text.starts_with("________"));
    if rule.is_empty() || !rule.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') || !is_ruled() {
        return None;
    }
    let line = if said.is_empty() { at.ahead(0) } else { at.text };
    report.error(Failure::reported(Check::Lint, "dialyzer", line, line).with_code(Some(rule)).at(place.position()));
    Some(0)
}
