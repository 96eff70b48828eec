//! ESLint, Biome, the bundlers, and the stack traces of Node, which the JVM and .NET print alike.

use super::Reader;
use crate::checks::details::exception_class;
use crate::checks::lines::{Cursor, Line, after_any, after_digits, between, leading_number, starts_with_any};
use crate::checks::place::{Place, is_library, is_path};
use crate::checks::{Check, Failure, Position, Report, frames};

pub(super) const READERS: &[Reader] =
    &[table_row, biome, oxlint, esbuild, webpack, next, vite, stack_trace, cut_stack_trace];

/// `3:7  error  Message  rule` under the name of a file, as ESLint, stylelint and Vale print it.
fn table_row(at: Cursor, report: &mut Report) -> Option<usize> {
    let (number, rest) = row(at.text)?;
    let (severity, rest) = rest.split_once(' ')?;
    let is_error = match severity {
        "error" | "Error:" | "✖" => true,
        "warning" | "Warning:" | "⚠" | "suggestion" => false,
        _ => return None,
    };
    let (said, rule) =
        rest.trim().rsplit_once("  ").map_or((rest.trim(), None), |(said, rule)| (said.trim(), Some(rule)));
    let path = at.preceding(500).map(|line| line.text).find(|text| row(text).is_none() && is_path(text));
    let is_prose =
        path.is_some_and(|path| [".md", ".mdx", ".rst", ".txt", "css"].iter().any(|end| path.ends_with(end)));
    let mut failure =
        Failure::reported(Check::Lint, if is_prose { "" } else { "eslint" }, at.text, said).with_code(rule);
    failure.positions.extend(path.map(|path| Position::at(path, number)));
    report.diagnostic(is_error, failure);
    Some(0)
}

fn row(text: &str) -> Option<(usize, &str)> {
    let rest = after_digits(after_digits(text)?.strip_prefix(':')?)?.strip_prefix(' ')?;
    Some((leading_number(text)?, rest.trim_start()))
}

/// `a.ts:3:7 lint/style/useConst ━━━━`
fn biome(at: Cursor, report: &mut Report) -> Option<usize> {
    let mut words = at.text.strip_suffix('━')?.trim_start_matches("at ").split(' ');
    let (file, rule) = (words.next()?, words.next()?);
    let mut position =
        Place::starting(file).map(Place::position).or_else(|| is_path(file).then(|| Position::file(file)))?;
    let body = at.until(|line| line.indent == 0 || line.text.ends_with('━'));
    let line = body.first().map_or(at.text, |line| line.text);
    let check = if rule == "format" || rule.contains("organizeImports") { Check::Format } else { Check::Lint };
    // The formatter shows a diff, in which a line to be replaced has only its old number.
    let replaced =
        body.iter().filter_map(|line| frames::numbered_source(line.text)).find(|(_, code)| code.starts_with("- "));
    position.line = position.line.or(replaced.map(|(number, _)| number));
    let mut failure = Failure::reported(check, "biome", line, line).with_code(Some(rule)).at(position);
    if check == Check::Lint {
        frames::quote_source(&mut failure.positions, body);
    }
    report.diagnostic(!starts_with_any(line, &["! ", "⚠ ", "i ", "ℹ "]), failure);
    Some(body.len())
}

/// `× Message` above `╭─[a.ts:3:7]`, as oxlint, SWC and Rolldown print it.
fn oxlint(at: Cursor, report: &mut Report) -> Option<usize> {
    let place = Place::starting(after_any(at.ahead(0), &["╭─[", ",-["])?.trim_start())?;
    let said = after_any(at.text, &["× ", "x ", "⚠ ", "! "]).unwrap_or(at.text);
    let rule = said.split_once("): ").map(|(rule, _)| rule).and_then(|rule| Some(rule.split_once('(')?.1));
    let (check, tool) = if rule.is_some() { (Check::Lint, "oxlint") } else { (Check::Build, "") };
    let mut failure = Failure::reported(check, tool, at.text, said).with_code(rule).at(place.position());
    frames::quote_source(&mut failure.positions, at.following(8));
    report.diagnostic(!starts_with_any(at.text, &["⚠ ", "! "]) && !at.text.contains("Warning"), failure);
    Some(1)
}

fn esbuild(at: Cursor, report: &mut Report) -> Option<usize> {
    let said = after_any(at.text, &["✘ [ERROR] ", "X [ERROR] "])?;
    let body = at.indented();
    report.error(Failure::reported(Check::Build, "esbuild", at.text, said).located(body));
    Some(body.len())
}

/// `ERROR in ./src/a.js 3:7-12`, with the message on the next line.
fn webpack(at: Cursor, report: &mut Report) -> Option<usize> {
    let rest = at.text.strip_prefix("ERROR").filter(|rest| rest.starts_with('[') || rest.starts_with(" in "))?;
    let rest = rest.split_once(" in ")?.1;
    let (file, numbers) = rest.split_once(' ').unwrap_or((rest, ""));
    let position = Place::starting(rest)
        .map_or(Position { line: leading_number(numbers), ..Position::file(file) }, Place::position);
    if !is_path(&position.path) {
        return None;
    }
    let line = at.after.first().map_or(at.text, |line| line.text);
    let mut failure = Failure::reported(Check::Build, "webpack", line, line);
    failure.positions.push(position);
    frames::quote_source(&mut failure.positions, at.following(10));
    report.error(failure);
    Some(at.following(1).len())
}

/// Next.js puts the place on a line of its own, above the message.
fn next(at: Cursor, report: &mut Report) -> Option<usize> {
    if !starts_with_any(at.text, &["Type error: ", "Module not found: "]) {
        return None;
    }
    let above = at.previous();
    let position =
        Place::starting(above).map(Place::position).or_else(|| is_path(above).then(|| Position::file(above)));
    let mut failure = Failure::reported(Check::Build, "next", at.text, at.text);
    failure.positions.extend(position);
    frames::quote_source(&mut failure.positions, at.following(10));
    report.error(failure);
    Some(0)
}

fn vite(at: Cursor, report: &mut Report) -> Option<usize> {
    if at.text != "error during build:" {
        return None;
    }
    let rest = at.following(12);
    // A diagnostic of esbuild or Rolldown may follow, and says more.
    if rest.is_empty() || rest.iter().any(|line| line.text.contains(": ERROR: ") || line.text.starts_with("╭─[")) {
        report.summary(Failure::reported(Check::Build, "vite", at.text, ""));
        return Some(0);
    }
    let line = at.ahead(0);
    report.error(Failure::reported(Check::Build, "vite", line, line).located(rest));
    Some(1)
}

/// An exception above lines that start with `at`.
fn stack_trace(at: Cursor, report: &mut Report) -> Option<usize> {
    let text = without_announcement(at.text);
    let is_plain_error = starts_with_any(text, &["Error: ", "error: ", "Error ["]);
    if exception_class(text).is_none() && !is_plain_error {
        return None;
    }
    let is_frame = |line: &Line| starts_with_any(line.text.trim_start_matches("# "), &["at ", "❯ "]);
    let is_other_error =
        |line: &Line| exception_class(line.text).is_some() || starts_with_any(line.text, &["Error: ", "error: "]);
    let message = at.following(12).iter().take_while(|line| !is_other_error(line)).position(is_frame)?;
    let first = Cursor::new(at.after, message);
    let more =
        first.until(|line| !is_frame(line) && !starts_with_any(line.text, &["... ", "Caused by: ", "--- End of"]));
    let stack = &at.after[message..=message + more.len()];
    // The JVM ends with the exception that caused the others.
    let cause = stack.iter().rposition(|line| line.text.starts_with("Caused by: "));
    let line = cause.map_or(text, |index| &stack[index].text["Caused by: ".len()..]);
    let mut failure = Failure::reported(Check::Program, "", line, line).continued(&at.after[..message]);
    failure.positions.extend(thrown_at(at));
    let mut failure = failure.located(&stack[cause.unwrap_or(0)..]).located(&at.after[..=message + more.len()]);
    add_babel_place(&mut failure, at.following(12));
    frames::quote_source(&mut failure.positions, &at.before[at.before.len().saturating_sub(8)..]);
    // Bun says so of a file of tests that does not load.
    if at.preceding(10).any(|line| line.text == "# Unhandled error between tests") {
        report.error(Failure { check: Some(Check::Test), tool: "bun test", ..failure });
    } else {
        report.crash(failure);
    }
    Some(message + stack.len())
}

/// An output that starts in the middle of a stack, as `tail` leaves it.
fn cut_stack_trace(at: Cursor, report: &mut Report) -> Option<usize> {
    let is_frame = |text: &str| {
        text.starts_with("at ") && text.contains(':') && text.ends_with(|c: char| c == ')' || c.is_ascii_digit())
    };
    if !at.before.is_empty() || !is_frame(at.text) || !is_frame(at.ahead(0)) {
        return None;
    }
    let stack = at.until(|line| !is_frame(line.text));
    let own = Line { text: at.text, indent: at.indent, follows_blank: false };
    report.refusal(Failure::reported(Check::Program, "", at.text, "").located(&[&[own], stack].concat()));
    Some(stack.len())
}

/// `text` without what the JVM, .NET and TAP print before an exception.
fn without_announcement(text: &str) -> &str {
    if let Some(rest) = text.strip_prefix("Exception in thread \"") {
        return rest.split_once("\" ").map_or(text, |(_, thrown)| thrown);
    }
    after_any(text, &["Unhandled exception. ", "Unhandled Exception: ", "Uncaught ", "Caused by: ", "# "])
        .unwrap_or(text)
}

/// Node shows the place and its code above the error. A syntax error's stack does not have it.
fn thrown_at(at: Cursor) -> Option<Position> {
    let mut above = at.preceding(3).map(|line| line.text.trim_start_matches("# "));
    let (pointer, source, heading) = (above.next()?, above.next()?, above.next()?);
    let place = Place::starting(heading)
        .filter(|place| frames::is_pointer(pointer.trim_start_matches('#')) && !is_library(place.path))?;
    Some(Position { source: Some(source.trim().to_owned()), ..place.position() })
}

/// Babel: `SyntaxError: /a.js: Unexpected token (3:1)`.
pub(super) fn add_babel_place(failure: &mut Failure, excerpt: &[Line]) {
    let path = between(&failure.line, "SyntaxError: ", ": ").filter(|path| is_path(path));
    let number = failure.line.rsplit_once('(').and_then(|(_, numbers)| leading_number(numbers));
    if let (Some(path), Some(number)) = (path, number) {
        failure.positions.insert(0, Position::at(path, number));
        frames::quote_source(&mut failure.positions, excerpt);
    }
}
