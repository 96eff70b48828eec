//! How many tests passed and failed, by a runner's closing lines.

use super::lines::{Line, after_any, after_digits, contains_any, leading_number, starts_with_any};
use super::{Report, without_colours};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestReport {
    pub passed: usize,
    /// Errors included.
    pub failed: usize,
    /// As far as the output names them.
    pub failing: Vec<String>,
    /// The runner's closing line.
    pub summary: String,
}

impl TestReport {
    /// `None` if `output` has no runner's summary.
    pub fn parse(output: &str) -> Option<Self> {
        Report::read(&without_colours(output.into())).tests
    }

    /// Leaves `failing` empty.
    pub(super) fn count(lines: &[Line]) -> Option<Self> {
        let mut report = Self::default();
        let (mut ran, mut failed_apart) = (None, None);
        for line in lines.iter().map(|line| line.text) {
            if let Some(count) = line.strip_prefix("Ran ").filter(|rest| rest.contains(" test")) {
                ran = leading_number(count);
            } else if let Some(failed) = failed_files(line).or_else(|| lone_count(line, "fail")) {
                failed_apart = if failed > 0 { Some((failed, line)) } else { failed_apart };
            } else if let Some((passed, failed)) = counts(line, ran) {
                // These print a summary for each suite; the others repeat a running total.
                let adds_up =
                    ran.take().is_some() || starts_with_any(line, &["test result", "ok", "FAIL", "Passed!", "Failed!"]);
                if !adds_up {
                    (report.passed, report.failed) = (0, 0);
                }
                if failed > 0 || report.failed == 0 {
                    report.summary = line.trim_matches(['=', ' ']).to_owned();
                }
                report.passed = report.passed.saturating_add(passed);
                report.failed = report.failed.saturating_add(failed);
            }
        }
        if let Some((failed, line)) = failed_apart.filter(|_| report.failed == 0) {
            (report.failed, report.summary) = (failed, line.to_owned());
        }
        (!report.summary.is_empty()).then_some(report)
    }
}

/// `test_close` for `tests/test_pool.py::test_close` and `test_close (pool.tests.PoolTest)`.
pub fn short_name(test: &str) -> &str {
    let name = test.rsplit("::").next().unwrap_or(test);
    name.split(" (").next().unwrap_or(name)
}

/// Jest's and Vitest's count of files. One that does not load has no tests to count as failed.
fn failed_files(line: &str) -> Option<usize> {
    after_any(line, &["Test Suites:", "Test Files "])?.trim_start().split_once(" failed")?.0.parse().ok()
}

fn sum(numbers: &[Option<usize>]) -> usize {
    numbers.iter().flatten().fold(0, |sum: usize, &number| sum.saturating_add(number))
}

/// Passes and failures, if `line` is a summary. `ran` is the count from unittest's line before.
fn counts(line: &str, ran: Option<usize>) -> Option<(usize, usize)> {
    let after = |label: &str| line.split_once(label).and_then(|(_, rest)| leading_number(rest.trim_start()));
    let out_of = |all: usize, failed: usize| Some((all.saturating_sub(failed), failed));
    if let Some(ran) = ran.filter(|_| starts_with_any(line, &["OK", "FAILED ("])) {
        return out_of(ran, sum(&[after("(failures="), after("errors=")]));
    }
    if starts_with_any(line, &["ok  \t", "FAIL\t"]) {
        return Some(if line.starts_with("ok") { (1, 0) } else { (0, 1) });
    }
    if let Some(passed) = lone_count(line, "pass") {
        return Some((passed, 0));
    }
    if after_digits(line).is_some_and(|rest| rest.starts_with("% tests passed")) {
        return out_of(after(" out of ")?, sum(&[after("passed, ")]));
    }
    if starts_with_any(line, &["Passed! ", "Failed! "]) {
        return Some((after("Passed:")?, after("Failed:")?));
    }
    // ExUnit since Elixir 1.20: `Result: 4/5 passed`, or `Result: 5 passed`.
    if let Some((numbers, _)) = line.strip_prefix("Result: ").and_then(|rest| rest.split_once(" passed")) {
        let (passed, all) = numbers.split_once('/').unwrap_or((numbers, numbers));
        let (passed, all): (usize, usize) = (passed.parse().ok()?, all.parse().ok()?);
        return Some((passed, all.saturating_sub(passed)));
    }
    if line.starts_with("Test summary: ") {
        return Some((after("succeeded:")?, after("failed:")?));
    }
    if after_any(line, &["[INFO] ", "[WARNING] ", "[ERROR] "]).unwrap_or(line).starts_with("Tests run: ") {
        return out_of(after("Tests run: ")?, sum(&[after("Failures: "), after("Errors: ")]));
    }
    counts_before_words(line)
}

/// `1 failed, 4 passed in 0.1s`, `5 tests, 1 failure` and the like.
fn counts_before_words(line: &str) -> Option<(usize, usize)> {
    let is_summary = match after_digits(line) {
        Some(rest) => {
            let is_timed = rest
                .split_once(" in ")
                .is_some_and(|(_, time)| after_digits(time).is_some_and(|it| it.starts_with('.')));
            is_timed || starts_with_any(rest, &[" test", " doctest", " propert", " feature", " example", " runs, "])
        }
        None if line.starts_with('=') => contains_any(line, &[" in ", "passed"]),
        None => starts_with_any(line, &["test result", "Tests", "tests finished", "Summary ["]),
    };
    if !is_summary {
        return None;
    }
    let words: Vec<_> = line.split([' ', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
    let before = |labels: &[&str]| {
        let pairs = words.windows(2).filter(|pair| labels.contains(&pair[1].trim_end_matches('s')));
        pairs.filter_map(|pair| pair[0].parse::<usize>().ok()).reduce(usize::saturating_add)
    };
    let failures = [before(&["failed", "failure"]), before(&["error", "exception"])];
    let all = failures[0].and(before(&["test", "doctest", "property", "propertie", "feature", "example", "run"]));
    let passed = before(&["passed"]).or(all.map(|all| all.saturating_sub(sum(&failures))));
    (passed.is_some() || failures.iter().any(Option::is_some)).then(|| (sum(&[passed]), sum(&failures)))
}

/// For the verb `pass`: Mocha's `3 passing (7ms)`, Playwright's `3 passed`, Bun's `3 pass`, Node's `# pass 3` and
/// GoogleTest's `[  PASSED  ] 3 tests.` These give each count a line.
fn lone_count(line: &str, verb: &str) -> Option<usize> {
    if let Some(rest) = after_any(line, &["# ", "ℹ "]) {
        return rest.strip_prefix(verb)?.trim_start().parse().ok();
    }
    if let Some(rest) = line.strip_prefix(if verb == "pass" { "[  PASSED  ] " } else { "[  FAILED  ] " }) {
        return leading_number(rest);
    }
    let rest = after_digits(line)?.strip_prefix(' ')?.strip_prefix(verb)?;
    let rest = after_any(rest, &["ing", "ed"]).unwrap_or(rest);
    if rest.is_empty() || rest.starts_with(" (") { leading_number(line) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_runner() {
        for (output, passed, failed, name) in [
            ("FAILED t.py::test_a - boom\n=== 1 failed, 20 passed, 2 xfailed in 0.1s ===", 20, 1, "t.py::test_a"),
            (
                "FAIL: test_a (m.T)\nRan 5 tests in 0.1s\n\nFAILED (failures=1, errors=1, expected failures=3)",
                3,
                2,
                "test_a",
            ),
            (
                "test a::b ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored\ntest result: ok. 3 passed; 0 failed",
                5,
                1,
                "a::b",
            ),
            ("--- FAIL: TestA (0.00s)\nFAIL\tx/a\t0.1s\nok  \tx/b\t0.1s", 1, 1, "TestA"),
            ("  ● cart › adds\nTests:       1 failed, 4 passed, 5 total", 4, 1, "cart › adds"),
            (" FAIL  a.test.ts > adds\n      Tests  1 failed | 4 passed (5)", 4, 1, "a.test.ts > adds"),
            (
                "[ERROR] adds(a.T)  Time elapsed: 0 s  <<< FAILURE!\n[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0",
                4,
                1,
                "a.T.adds",
            ),
        ] {
            let report = TestReport::parse(output).unwrap();
            assert_eq!(
                (report.passed, report.failed, report.failing),
                (passed, failed, vec![name.to_owned()]),
                "{output}"
            );
        }
    }

    #[test]
    fn prose_is_no_report() {
        assert_eq!(TestReport::parse("the check passed\nOK\n3 files changed in total\n2 errors in 1 file"), None);
    }

    #[test]
    fn reads_counts_in_other_layouts() {
        for (output, passed, failed) in [
            ("  4 passing (7ms)\n  1 failing", 4, 1),
            ("# tests 5\n# pass 5\n# fail 0", 5, 0),
            ("ℹ pass 4\nℹ fail 1", 4, 1),
            ("80% tests passed, 1 tests failed out of 5", 4, 1),
            ("100% tests passed out of 5", 5, 0),
            (
                "test result: FAILED. 0 passed; 1 failed\nSummary [ 0.1s] 5 tests run: 4 passed, 1 failed, 0 skipped",
                4,
                1,
            ),
            ("Test Suites: 1 failed, 1 passed, 2 total\nTests: 4 passed, 4 total", 4, 1),
            (" Test Files  1 failed (1)\n Tests  no tests", 0, 1),
            ("2 runs, 3 assertions, 1 failures, 0 errors, 0 skips", 1, 1),
            ("1 doctest, 2 tests, 1 failure, 1 skipped", 2, 1),
            ("1 example, 0 failures", 1, 0),
            ("Result: 4/5 passed\nFailed: 1 test", 4, 1),
            ("0 examples, 0 failures, 1 error occurred outside of examples", 0, 1),
            ("5 tests completed, 1 failed", 4, 1),
            ("  1 failed\n    a.spec.ts:3:1 › adds\n  4 passed (2s)", 4, 1),
            (" 4 pass\n 1 fail\nRan 5 tests across 1 file.", 4, 1),
            ("[  PASSED  ] 4 tests.\n[  FAILED  ] 1 test, listed below:", 4, 1),
            ("Failed!  - Failed:  1, Passed:  2, Skipped:  0\nPassed!  - Failed:  0, Passed:  2, Skipped:  0", 4, 1),
            ("Test summary: total: 5, failed: 1, succeeded: 4, skipped: 0", 4, 1),
            ("[WARNING] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0", 5, 0),
        ] {
            assert_eq!(TestReport::parse(output).map(|it| (it.passed, it.failed)), Some((passed, failed)), "{output}");
        }
    }
}
