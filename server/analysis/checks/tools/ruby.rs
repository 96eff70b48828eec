//! RSpec, Minitest and Ruby's crashes. RuboCop prints plain diagnostics.

use super::Reader;
use crate::checks::details::failed_test;
use crate::checks::lines::{Cursor, Line, after_any, after_item_number, starts_with_any};
use crate::checks::place::{Place, is_library};
use crate::checks::{Check, Failure, FailureKind, Position, Report, frames, names};

pub(super) const READERS: &[Reader] = &[rspec, rspec_load, rspec_list, minitest, crash, rake];

/// `1) Cart adds`, above `Failure/Error: …`.
fn rspec(at: Cursor, report: &mut Report) -> Option<usize> {
    let test = after_item_number(at.text)?;
    if !starts_with_any(at.ahead(0), &["Failure/Error:", "Got "]) {
        return None;
    }
    let body =
        at.until(|line| line.indent <= at.indent || after_item_number(line.text).is_some() && line.follows_blank);
    report.error(rspec_failure(test, at.text, body));
    Some(body.len())
}

fn rspec_failure(test: &str, heading: &str, body: &[Line]) -> Failure {
    let quoted = body.iter().position(|line| line.text.contains("Failure/Error:"));
    let source =
        quoted.and_then(|index| body[index].text.split_once("Failure/Error:")).map_or("", |(_, code)| code.trim());
    let mut rest = &body[quoted.map_or(0, |index| index + 1)..];
    // Code of several lines stands under the label, up to a blank line.
    if source.is_empty() {
        rest = &rest[rest.iter().position(|line| line.follows_blank).unwrap_or(0)..];
    }
    let mut failure =
        thrown_under_class("rspec", test, rest).unwrap_or_else(|| failed_test("rspec", test, heading, rest));
    if let Some(position) = failure.positions.first_mut().filter(|_| !source.is_empty()) {
        position.source = Some(source.to_owned());
    }
    failure
}

/// `NoMethodError:` on a line of its own, above its message.
fn thrown_under_class(tool: &'static str, test: &str, body: &[Line]) -> Option<Failure> {
    let [class, message, rest @ ..] = body else { return None };
    if !class.text.ends_with(':') || class.text.contains(' ') || !class.text.starts_with(char::is_uppercase) {
        return None;
    }
    let said = format!("{} {}", class.text, message.text);
    let mut failure = Failure::reported(Check::Test, tool, message.text, &said).of_test(test);
    if failure.kind == FailureKind::Assertion {
        (failure.kind, failure.names) = (FailureKind::Exception, names::of(&said));
    }
    failure.message = said;
    Some(failure.continued(rest).located(rest))
}

fn rspec_load(at: Cursor, report: &mut Report) -> Option<usize> {
    let rest = at.text.strip_prefix("An error occurred ").or(at.text.strip_prefix("While loading "))?;
    if !at.ahead(0).starts_with("Failure/Error:") {
        return None;
    }
    let name = rest.trim_start_matches("while loading ").trim_end_matches('.');
    let body = at.until(|line| {
        starts_with_any(line.text, &["An error occurred ", "While loading ", "No examples found", "Finished in "])
    });
    report.error(rspec_failure(name, at.text, body));
    Some(body.len())
}

/// `rspec ./spec/cart_spec.rb:4 # Cart adds`
fn rspec_list(at: Cursor, report: &mut Report) -> Option<usize> {
    let (place, test) = at.text.strip_prefix("rspec ")?.split_once(" # ")?;
    let file = place.trim_matches('\'').split_once("rb[").map(|(stem, _)| Position::file(&format!("{stem}rb")));
    let position = Place::starting(place).map(Place::position).or(file)?;
    report.listed(Failure::reported(Check::Test, "rspec", at.text, "").of_test(test).at(position));
    Some(0)
}

/// `1) Failure:` or `Error:`, above `CartTest#test_adds [test/cart_test.rb:6]:`. Rails leaves the number out.
fn minitest(at: Cursor, report: &mut Report) -> Option<usize> {
    let is_heading = |text: &str| matches!(after_item_number(text).unwrap_or(text), "Failure:" | "Error:");
    if !is_heading(at.text) {
        return None;
    }
    let title = at.ahead(0).strip_suffix(':').filter(|title| title.contains('#'))?;
    let (test, place) = title.rsplit_once(" [").unwrap_or((title, ""));
    let ends = |line: &Line| {
        is_heading(line.text)
            || line.text.contains(" runs, ")
            || starts_with_any(line.text, &["bin/rails test ", "rails test ", "Finished in "])
    };
    let body = Cursor::new(at.after, 0).until(ends);
    let mut failure = failed_test("minitest", test, title, body);
    if at.text.ends_with("Error:") && failure.kind == FailureKind::Assertion {
        failure.kind = FailureKind::Exception;
    }
    Place::starting(place).into_iter().for_each(|place| frames::add(&mut failure.positions, place.position()));
    report.error(failure);
    Some(1 + body.len())
}

/// `a.rb:3:in 'Cart#first': message (NoMethodError)`, above `from …` lines.
fn crash(at: Cursor, report: &mut Report) -> Option<usize> {
    let (head, class) = at.text.strip_suffix(')')?.rsplit_once(" (")?;
    let is_class = class.starts_with(char::is_uppercase) && class.chars().all(|c| c.is_alphanumeric() || c == ':');
    if !is_class || !head.contains(":in ") && class != "SyntaxError" {
        return None;
    }
    let message = head.split_once("': ").or(head.split_once(": "))?.1;
    let mut failure = Failure::reported(Check::Program, "ruby", at.text, &format!("{class}: {message}"));
    failure.positions.extend(Place::within(head).filter(|place| !is_library(place.path)).map(Place::position));
    let is_own = |line: &&Line| line.indent > at.indent || starts_with_any(line.text, &["Did you mean?", "> "]);
    let body = at.following(at.after.iter().take_while(is_own).count());
    report.crash(failure.located(body));
    Some(body.len())
}

/// `rake aborted!`, above the exception and its stack.
fn rake(at: Cursor, report: &mut Report) -> Option<usize> {
    after_any(at.text, &["rake aborted!", "rails aborted!", "bin/rails aborted!"])?;
    let line = at.after.first().map_or(at.text, |line| line.text);
    let body = at.following(40);
    let body = &body[..body.iter().position(|line| line.text.starts_with("Tasks: ")).unwrap_or(body.len())];
    report.crash(Failure::reported(Check::Program, "rake", line, line).located(body));
    Some(body.len())
}
