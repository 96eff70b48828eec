//! The closing lines by which builds, linters and task runners say whether they passed.

use super::Reader;
use crate::checks::Check::{self, Build, Format, Lint, Test};
use crate::checks::lines::{Cursor, after_digits, leading_number};
use crate::checks::place::Place;
use crate::checks::{Failure, FailureKind, Report};

pub(super) const READERS: &[Reader] = &[summary, error_count, failed_job];

/// How a line starts, what else it holds, the check and the tool. `#` stands for a number other than 0.
type Form = (&'static str, &'static str, Option<Check>, &'static str);

const FAILED: &[Form] = &[
    ("# issues:", "", Some(Lint), "golangci-lint"),
    ("Found # error", "source file", Some(Build), "mypy"),
    ("Found # error", " in ", Some(Build), "tsc"),
    ("Found # error", "", Some(Lint), ""),
    ("# error", " informations", Some(Build), "pyright"),
    ("✖ # problem", "", Some(Lint), "eslint"),
    ("✖ # error", "", Some(Lint), ""),
    ("ESLint found too many warnings", "", Some(Lint), "eslint"),
    ("× Some warnings were emitted", "", Some(Lint), "biome"),
    ("Summary: # ", "", Some(Lint), "markdownlint"),
    ("[warn] Code style issues", "", Some(Format), "prettier"),
    ("# file", " would be reformatted", Some(Format), ""),
    ("Node.js v#", ".", Some(Check::Program), "node"),
    ("× Some errors were emitted", "", Some(Lint), "biome"),
    ("webpack ", " error", Some(Build), "webpack"),
    ("Your code has been rated", "below", Some(Lint), "pylint"),
    ("✖   found # problem", "", Some(Check::Hook), "commitlint"),
    ("-- Configuring incomplete", "", Some(Build), "cmake"),
    ("SUMMARY: ", "Sanitizer: ", Some(Check::Program), "sanitizer"),
    ("# error", " generated.", Some(Build), "clang"),
    ("# mods/funs, found ", "", Some(Lint), "credo"),
    ("done (warnings were emitted)", "", Some(Lint), "dialyzer"),
    ("Failed to compile", "", Some(Build), "next"),
    ("FAIL ", ".test.", Some(Test), "jest"),
    ("FAIL ", ".spec.", Some(Test), "jest"),
    ("error: could not compile", "", Some(Build), "cargo"),
    ("error: test failed", "", Some(Test), "cargo test"),
    ("error: test run failed", "", Some(Test), "nextest"),
    ("make: *** ", "", Some(Build), "make"),
    ("make[#]: *** ", "", Some(Build), "make"),
    ("gmake: *** ", "", Some(Build), "make"),
    ("ninja: build stopped", "", Some(Build), "ninja"),
    ("collect2: error", "", Some(Build), "ld"),
    ("cc1", "warnings being treated as errors", Some(Build), "cc"),
    ("[ERROR] Failed to execute goal", "", Some(Build), "maven"),
    ("[INFO] BUILD FAILURE", "", Some(Build), "maven"),
    ("BUILD FAILED", "", Some(Build), "gradle"),
    ("Build FAILED", "", Some(Build), "dotnet"),
    ("Build failed with", "", Some(Build), ""),
    ("# Error(s)", "", Some(Build), "dotnet"),
    ("** BUILD FAILED", "", Some(Build), "xcodebuild"),
    ("# file", " offense", Some(Lint), "rubocop"),
    ("Compilation failed due to warnings", "", Some(Build), "mix"),
    ("== Compilation error in file", "", Some(Build), "mix"),
    ("** (Mix) mix format failed", "", Some(Format), "mix format"),
    ("ERROR! Test suite aborted", "warnings", Some(Build), "mix"),
    ("** (Mix) ", "", None, "mix"),
    ("Total errors: #", "Skipped: 0", Some(Lint), "dialyzer"),
    ("ERROR task failed", "", None, "mise"),
    ("ELIFECYCLE", "", None, "pnpm"),
    ("ERR_PNPM_RECURSIVE", "", None, "pnpm"),
    ("npm error Lifecycle script", "", None, "npm"),
    ("error Command failed with exit code", "", None, "yarn"),
    ("error: script \"", "exited with code", None, "bun"),
    ("ERROR  run failed", "", None, "turbo"),
    ("error: Recipe `", "failed", None, "just"),
    ("task: Failed to run task", "", None, "task"),
    ("Process completed with exit code #", "", Some(Build), "ci"),
];

const PASSED: &[(&str, &str, Check)] = &[
    ("0 issues.", "", Lint),
    ("All checks passed!", "", Lint),
    ("Success: no issues found", "", Build),
    ("0 errors, ", " informations", Build),
    ("Found 0 errors", "", Build),
    ("Your code has been rated at 10.00", "", Lint),
    ("✔ No ESLint warnings", "", Lint),
    ("✔ 0 errors", "", Lint),
    ("Checked # file", "", Lint),
    ("Summary: 0 ", "", Lint),
    ("All matched files use Prettier", "", Format),
    ("# file", " would be left unchanged", Format),
    ("# file", " already formatted", Format),
    ("✓ built in ", "", Build),
    ("✓ Compiled successfully", "", Build),
    ("webpack ", "compiled successfully", Build),
    ("Finished `", "target(s)", Build),
    ("[INFO] BUILD SUCCESS", "", Build),
    ("BUILD SUCCESSFUL", "", Build),
    ("Build succeeded", "", Build),
    ("[100%] Built target", "", Build),
    ("# file", " no offenses detected", Lint),
    ("# mods/funs, found no issues", "", Lint),
    ("done (passed successfully)", "", Lint),
    ("Generated ", " app", Build),
];

/// `2 errors`, as javac and esbuild end.
fn error_count(at: Cursor, report: &mut Report) -> Option<usize> {
    let is_count = matches!(after_digits(at.text)?, " error" | " errors") && !at.text.starts_with('0');
    // Bun indents its count of errors among those of its tests.
    if !is_count || at.indent > 0 {
        return None;
    }
    report.summary(Failure { check: Some(Build), ..Failure::new(FailureKind::Other, at.text) });
    Some(0)
}

/// A row of `gh pr checks`: the job, its state, its duration and its address. It does not say what was checked.
fn failed_job(at: Cursor, report: &mut Report) -> Option<usize> {
    at.text.split_once("\tfail\t")?.1.split_once("\thttp")?;
    report.summary(Failure { tool: "ci", ..Failure::new(FailureKind::Other, at.text) });
    Some(0)
}

pub(in crate::checks) fn summary(at: Cursor, report: &mut Report) -> Option<usize> {
    // pnpm pads its words with thin spaces.
    let text = at.text.trim_start();
    if let Some(&(.., check)) = PASSED.iter().find(|(start, part, _)| has_form(text, start, part)) {
        // Black counts the files that are fine after those that are not.
        if !text.contains("would be reformatted") {
            report.pass(check);
            return Some(0);
        }
    }
    let &(_, _, check, tool) = FAILED.iter().find(|(start, part, ..)| has_form(text, start, part))?;
    // Node closes the report of a crash with its version, which other programs print too.
    if tool == "node"
        && (text.matches(' ').count() > 1
            || !at.preceding(12).any(|line| line.text.starts_with("at ") || line.text == "}"))
    {
        return None;
    }
    // Warnings alone, errors that were mended, and those that a makefile expects.
    let is_corrected = text.ends_with(" corrected") && {
        let mut counts = text.split(", ").skip(1).map(leading_number);
        counts.next() == counts.next()
    };
    if is_corrected || ["(0 errors", " 0 remaining", "(ignored)"].iter().any(|it| text.contains(it)) {
        return Some(0);
    }
    let kind = match check {
        Some(Test) => FailureKind::Assertion,
        Some(Check::Program) => FailureKind::Exception,
        Some(Lint | Format) => FailureKind::Style,
        _ => FailureKind::Other,
    };
    let place = Place::within(text).filter(|_| tool != "make");
    report.summary(Failure {
        check,
        tool,
        positions: Vec::from_iter(place.map(Place::position)),
        ..Failure::new(kind, text)
    });
    Some(0)
}

fn has_form(text: &str, start: &str, part: &str) -> bool {
    // Nearly every line is ruled out by its first byte.
    let (first, wanted) = (text.as_bytes().first(), start.as_bytes().first());
    if first != wanted && !(wanted == Some(&b'#') && first.is_some_and(u8::is_ascii_digit)) {
        return false;
    }
    let starts = match start.split_once('#') {
        Some((before, after)) => text.strip_prefix(before).is_some_and(|rest| {
            leading_number(rest).is_some_and(|number| number > 0)
                && rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(after)
        }),
        None => text.starts_with(start),
    };
    starts && text.contains(part)
}
