//! Each file in `fixtures/outputs` holds a tool's output, then `=== read as ===` and the failures in it.

use std::fmt::Write;
use std::path::PathBuf;

use proptest::prelude::*;

use super::*;

const DIVIDER: &str = "=== read as ===\n";

/// The path, the output and what is expected of each fixture.
fn fixtures() -> Vec<(PathBuf, String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/outputs");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (output, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));
        (path, output.to_owned(), expected.to_owned())
    };
    paths.into_iter().map(read).collect()
}

fn described(failures: &[Failure]) -> String {
    let mut text = String::new();
    for failure in failures {
        let check = failure.check.map_or("None".to_owned(), |check| format!("{check:?}"));
        writeln!(text, "{check} {:?} [{}] {}", failure.kind, failure.tool, failure.line).unwrap();
        let names = Some(failure.names.join(", ")).filter(|names| !names.is_empty());
        let fields = [("test", &failure.test), ("code", &failure.code), ("names", &names)];
        for (label, value) in fields.into_iter().chain([("expected", &failure.expected), ("actual", &failure.actual)]) {
            value.iter().for_each(|value| writeln!(text, "  {label}: {value}").unwrap());
        }
        for position in &failure.positions {
            let line = position.line.map(|line| format!(":{line}")).unwrap_or_default();
            let source = position.source.as_ref().map(|source| format!(" | {source}")).unwrap_or_default();
            writeln!(text, "  at {}{line}{source}", position.path).unwrap();
        }
    }
    text
}

/// The failures in the output of a command that is not known to have failed.
fn read_piped(output: &str) -> Vec<Failure> {
    if may_show_failure(output) { Report::read(output).failures(false) } else { Vec::new() }
}

/// With `UPDATE_FIXTURES=1`, it writes what it reads into the fixtures.
#[test]
fn reads_each_tool() {
    for (path, output, expected) in fixtures() {
        let actual = described(&read(&output));
        if std::env::var_os("UPDATE_FIXTURES").is_some() {
            std::fs::write(&path, format!("{output}{DIVIDER}{actual}")).unwrap();
        } else {
            assert_eq!(actual, expected, "{}", path.display());
        }
    }
}

#[test]
fn each_failure_is_known_without_an_exit_status() {
    for (path, output, expected) in fixtures() {
        assert_eq!(described(&read_piped(&output)), expected, "{}", path.display());
    }
}

#[test]
fn margins_and_line_ends_make_no_difference() {
    let margins = [
        "[lint:all] ",
        "@shop/web:test: ",
        "apps/web build: ",
        "web-1  | ",
        "#7 1.25 ",
        "    12→",
        "test\tRun\t2026-01-02T03:04:05.6Z ",
    ];
    for (path, output, expected) in fixtures() {
        for margin in margins {
            let wrapped: String = output.lines().map(|line| format!("{margin}{line}\r\n")).collect();
            assert_eq!(described(&read(&wrapped)), expected, "{margin} {}", path.display());
        }
    }
}

#[test]
fn noise_in_a_command_that_succeeds_is_no_failure() {
    for output in [
        "a.go:12:\tSize: 3,\na.go:20:outer: for {\nsrc/a.ts:3:7:const error = 1",
        "a.c:3:1: warning: unused variable 'x' [-Wunused-variable]",
        "warning: unused variable: `x`\n --> src/a.rs:2:9\n\n    Finished `dev` profile [unoptimized] target(s) in 1s",
        "    warning: variable \"x\" is unused\n    │\n    └─ lib/a.ex:4:19: A.f/2\n\n3 tests, 0 failures",
        "/a.js\n  2:7  warning  'x' is never used  no-unused-vars\n\n✖ 1 problem (0 errors, 1 warning)",
        "Error: no database\n    at f (a.test.js:3:1)\nTests:       4 passed, 4 total",
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 1\nRan 2 tests in 0.1s\n\nOK",
        "thread 'refuses' panicked at src/a.rs:3:5:\nno\ntest result: ok. 1 passed; 0 failed",
        "=== RUN   TestA\n    a_test.go:9: got an error, as expected\n--- PASS: TestA (0.00s)\nok  \tshop\t0.1s",
        "@@ -1,2 +1,2 @@\n a.c:3:1: error: expected ';'\n-FAIL\n+ok",
        "./a.go:5:6: can inline Total\nlistening on example.com:8080: ready",
        "Found 2 errors (2 fixed, 0 remaining).",
        "3 mods/funs, found no issues.",
        "a.rb:1:1: C: [Corrected] Style/Not: Use !.\n1 file inspected, 1 offense detected, 1 offense corrected",
    ] {
        assert_eq!(read_piped(output), [], "{output}");
    }
}

#[test]
fn what_tail_leaves_of_a_failure_still_shows_it() {
    for (output, check) in [
        ("    cart.second([])\nAttributeError: no", Check::Program),
        ("\tat shop.Cart.total(Cart.java:3)\n\tat shop.Main.main(Main.java:9)", Check::Program),
        ("  location: class Cart\n2 errors", Check::Build),
        ("3 mods/funs, found 1 code readability issue.", Check::Lint),
        ("Finished in 0.1 seconds\n5 tests, 1 failure", Check::Test),
    ] {
        assert_eq!(read_piped(output).first().and_then(|it| it.check), Some(check), "{output}");
    }
}

#[test]
fn a_signature_survives_a_rerun_and_tells_failures_apart() {
    let signature = |output| Failure::find(output).unwrap().signature();
    assert_eq!(signature("./a.go:9:14: undefined: half"), signature("shop/a.go:12:2: undefined: half"));
    assert_ne!(signature("a.go:9:14: undefined: half1"), signature("a.go:9:14: undefined: half2"));
    assert_ne!(signature("a.go:9:14: undefined: half"), signature("b.go:9:14: undefined: half"));
    assert_eq!(signature("___ Cart.test_a ___\nE   assert 1 == 2"), signature("FAILED t.py::Cart::test_a - assert 3"));
    assert_ne!(
        signature("A.java:3: error: cannot find symbol\n  symbol: method f()"),
        signature("A.java:3: error: cannot find symbol\n  symbol: method g()")
    );
}

#[test]
fn a_flood_of_errors_is_capped_and_its_summary_still_read() {
    let errors: String = (1..9000).map(|line| format!("a.go:{line}:1: undefined: half\n")).collect();
    let report = Report::read(&format!("{errors}All checks passed!"));
    assert_eq!(report.passed(), [Check::Lint]);
    assert_eq!(report.failures(false).len(), 60);
}

#[test]
fn says_which_checks_passed() {
    let passed = |output| Report::read(output).passed();
    assert_eq!(passed("[lint] 0 issues.\nok  \tshop\t0.1s"), [Check::Lint, Check::Test]);
    assert_eq!(passed("ok  \tshop\t0.1s\nFAIL\tshop/cart\t0.1s"), []);
    assert_eq!(passed("Checked 3 files in 2ms.\nFound 1 error."), []);
}

#[test]
fn any_mixture_of_cut_lines_is_read_and_quoted_literally() {
    let lines: Vec<String> = fixtures().iter().flat_map(|(_, output, _)| output.lines().map(str::to_owned)).collect();
    let piece = (0..lines.len(), 1..12usize, 0..200usize);
    proptest!(crate::testing::seeded(), |(pieces in prop::collection::vec(piece, 1..8))| {
        let runs = pieces.iter().flat_map(|&(start, count, width)| {
            lines[start..].iter().take(count).map(move |line| &line[..line.floor_char_boundary(width)])
        });
        let output = runs.collect::<Vec<_>>().join("\n");
        for failure in read(&output) {
            prop_assert!(output.contains(&failure.line), "{:?}", failure.line);
        }
    });
}
