//! Linkers, CMake, CTest, GoogleTest, Catch2, `assert` and the sanitizers. The compilers print plain diagnostics.

use super::Reader;
use crate::checks::details::failed_test;
use crate::checks::lines::{
    Cursor, Line, after_any, after_digits, between, contains_any, leading_number, starts_with_any, without_duration,
};
use crate::checks::place::{Place, is_path};
use crate::checks::{Check, Failure, FailureKind, Position, Report, names};

pub(super) const READERS: &[Reader] = &[linker, apple_linker, cmake, google_test, catch, ctest, assertion, sanitizer];

fn linker(at: Cursor, report: &mut Report) -> Option<usize> {
    if !at.text.contains(": ")
        || !contains_any(
            at.text,
            &[": undefined reference to ", ": multiple definition of ", "error: undefined symbol: "],
        )
    {
        return None;
    }
    let text = at.text.split_once("ld: ").map_or(at.text, |(_, rest)| rest);
    let mut failure = Failure::reported(Check::Build, "ld", at.text, text);
    let file = text.split(':').next().filter(|file| is_path(file) && !file.ends_with(".o")).map(Position::file);
    failure.positions.extend(Place::starting(text).map(Place::position).or(file));
    report.error(failure);
    Some(0)
}

/// `"_total", referenced from:`
fn apple_linker(at: Cursor, report: &mut Report) -> Option<usize> {
    let symbol = at.text.strip_suffix("\", referenced from:")?.strip_prefix('"')?;
    let symbol = symbol.strip_prefix('_').unwrap_or(symbol);
    report.error(Failure::reported(Check::Build, "ld", at.text, &format!("undefined symbol `{symbol}`")));
    Some(0)
}

/// `CMake Error at CMakeLists.txt:3 (add_executable):`, above the message.
fn cmake(at: Cursor, report: &mut Report) -> Option<usize> {
    let rest = at.text.strip_prefix("CMake Error")?;
    let body = at.indented();
    let line = body.first().filter(|_| rest.ends_with(':')).map_or(at.text, |line| line.text);
    let mut failure = Failure::reported(Check::Build, "cmake", line, line).continued(body.get(1..).unwrap_or_default());
    failure.positions.extend(Place::within(rest).map(Place::position));
    report.error(failure);
    Some(body.len())
}

/// `a.cc:3: Failure` after `[ RUN      ] Cart.Adds`, and `[  FAILED  ] Cart.Adds`.
fn google_test(at: Cursor, report: &mut Report) -> Option<usize> {
    if let Some(title) = at.text.strip_prefix("[  FAILED  ] ") {
        let test = without_duration(title).split(", where ").next().filter(|test| test.contains('.'))?;
        report.listed(Failure::reported(Check::Test, "gtest", at.text, "").of_test(test));
        return Some(0);
    }
    let place = at.text.strip_suffix(": Failure")?;
    let body = at.until(|line| line.text.starts_with("[  ") || line.text.ends_with(": Failure"));
    let test = at.preceding(200).find_map(|line| line.text.strip_prefix("[ RUN      ] "));
    let mut failure = Failure { test: test.map(str::to_owned), ..failed_test("gtest", "", at.text, body) };
    failure.positions.splice(0..0, Place::starting(place).map(Place::position));
    if failure.line == "Expected equality of these values:" {
        (failure.actual, failure.expected) = compared_operands(&body[1..]);
    }
    report.error(failure);
    Some(body.len())
}

/// Each operand has a line, and `Which is: …` under it unless it is a literal.
fn compared_operands(lines: &[Line]) -> (Option<String>, Option<String>) {
    let mut values: Vec<&str> = Vec::new();
    for line in lines.iter().take(4) {
        if let Some(value) = line.text.strip_prefix("Which is: ") {
            values.pop();
            values.push(value);
        } else {
            values.push(line.text);
        }
    }
    let mut values = values.into_iter().map(str::to_owned);
    (values.next(), values.next())
}

/// `a.cpp:3: FAILED:`, under the test's name between two rules.
fn catch(at: Cursor, report: &mut Report) -> Option<usize> {
    let place = Place::starting(at.text.strip_suffix(": FAILED:")?)?;
    let body = at.until(|line| line.follows_blank);
    let mut above = at.preceding(60).skip_while(|line| !line.text.starts_with("-----")).skip(1);
    let test = above.find(|line| line.indent == 0).map(|line| line.text.to_owned());
    let failure = Failure { test, ..failed_test("catch2", "", at.text, body) };
    report.error(Failure { positions: vec![place.position()], ..failure });
    Some(body.len())
}

/// `2/3 Test #2: adds .....***Failed    0.01 sec`, and `2 - adds (Failed)` at the end.
fn ctest(at: Cursor, report: &mut Report) -> Option<usize> {
    let rest = after_digits(at.text)?;
    let test = match rest.strip_prefix(" - ") {
        Some(entry) => {
            let (test, result) = entry.split_once(" (")?;
            starts_with_any(result, &["Failed)", "SEGFAULT)", "Timeout)", "Subprocess aborted)", "Not Run)"])
                .then_some(test)?
        }
        None if rest.starts_with('/') && contains_any(rest, &["***Failed", "***Exception", "***Timeout"]) => {
            between(rest, ": ", " ")?
        }
        None => return None,
    };
    report.listed(Failure::reported(Check::Test, "ctest", at.text, "").of_test(test));
    Some(0)
}

/// glibc's ``shop: a.c:3: main: Assertion `total == 3' failed.``, and BSD's `Assertion failed: (…), … file a.c, line 3.`
fn assertion(at: Cursor, report: &mut Report) -> Option<usize> {
    let position = if at.text.starts_with("Assertion failed: (") {
        let (path, number) = at.text.rsplit_once(", file ")?.1.split_once(", line ")?;
        Position::at(path, leading_number(number)?)
    } else {
        Place::within(at.text.strip_suffix("' failed.")?.split_once(": Assertion `")?.0)?.position()
    };
    report.crash(Failure::reported(Check::Program, "assert", at.text, at.text).at(position));
    Some(0)
}

/// `==12==ERROR: AddressSanitizer: heap-buffer-overflow …`, and its stacks.
fn sanitizer(at: Cursor, report: &mut Report) -> Option<usize> {
    let text = at.text.strip_prefix("==").and_then(after_digits).map_or(at.text, |rest| rest.trim_start_matches('='));
    let (_, said) = after_any(text, &["ERROR: ", "WARNING: "])?.split_once("Sanitizer: ")?;
    let body = at.until(|line| line.text.starts_with("SUMMARY: ") || line.text.starts_with("====="));
    let failure =
        Failure::reported(Check::Program, "sanitizer", text, "").with_code(said.split(" on ").next()).located(body);
    let function = body.iter().find(|line| failure.positions.first().is_some_and(|it| line.text.contains(&it.path)));
    let names = function.and_then(|line| between(line.text, " in ", " ")).map(|name| names::of(&format!("`{name}`")));
    report.error(Failure { kind: FailureKind::Exception, names: names.unwrap_or_default(), ..failure });
    Some(body.len())
}
