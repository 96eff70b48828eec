//! `dotnet test` with xUnit, NUnit or MSTest, and MSBuild's errors that have no line.

use super::Reader;
use crate::checks::details::failed_test;
use crate::checks::lines::{Cursor, Line, after_any, after_digits, starts_with_any, without_duration};
use crate::checks::place::is_path;
use crate::checks::{Check, Failure, FailureKind, Position, Report};

pub(super) const READERS: &[Reader] = &[test, xunit_list, project_error];

/// `Failed Shop.CartTest.Adds [12 ms]` above `Error Message:`; `failed … (12ms)` on the newer testing platform.
fn test(at: Cursor, report: &mut Report) -> Option<usize> {
    let title = after_any(at.text, &["Failed ", "failed "])?;
    let test = without_duration(title);
    let has_message = at.ahead(0) == "Error Message:";
    let is_name = test.split('(').next().is_some_and(|name| !name.contains(' '));
    if !has_message && (test.len() == title.len() || !is_name) {
        return None;
    }
    let ends = |line: &Line| {
        starts_with_any(
            line.text,
            &[
                "Failed ",
                "failed ",
                "Failed!",
                "Passed ",
                "Skipped ",
                "Test Run ",
                "Test run ",
                "Total tests",
                "[xUnit.net",
            ],
        )
    };
    let body = if has_message { at.until(ends) } else { at.indented() };
    let own = &body[usize::from(has_message)..];
    let own = &own[..own.iter().position(|line| line.text == "Standard Output Messages:").unwrap_or(own.len())];
    // MSTest announces an exception on the line above it.
    let skipped = usize::from(own.len() > 1 && own[0].text.ends_with("threw exception:"));
    let failure = failed_test("dotnet test", test, at.text, &own[skipped..]);
    if own.is_empty() {
        report.listed(failure)
    } else {
        report.error(failure)
    }
    Some(body.len())
}

/// `[xUnit.net 00:00:00.12]     Shop.CartTest.Adds [FAIL]`
fn xunit_list(at: Cursor, report: &mut Report) -> Option<usize> {
    let (_, test) = at.text.strip_prefix("[xUnit.net ")?.strip_suffix(" [FAIL]")?.split_once(']')?;
    report.listed(Failure::reported(Check::Test, "dotnet test", at.text, "").of_test(test.trim_start()));
    Some(0)
}

/// `Shop.csproj : error NU1101: …`, and the same of MSBuild itself and of its linker.
fn project_error(at: Cursor, report: &mut Report) -> Option<usize> {
    if !at.text.contains("error ") {
        return None;
    }
    let (origin, rest) = at.text.split_once(" : error ").or(at.text.split_once(" : fatal error "))?;
    let (code, said) = rest.split_once(": ")?;
    after_digits(code.trim_start_matches(|c: char| c.is_ascii_uppercase()))?;
    if origin.ends_with(')') {
        return None;
    }
    let mut failure = Failure::reported(Check::Build, "msbuild", at.text, said).with_code(Some(code));
    if code.starts_with("NU") && failure.kind != FailureKind::Network {
        failure.kind = FailureKind::MissingDependency;
    } else if code.starts_with("MSB1") {
        failure.kind = FailureKind::BadCall;
    }
    failure.positions.extend((is_path(origin) && origin.ends_with("proj")).then(|| Position::file(origin)));
    report.error(failure);
    Some(0)
}
