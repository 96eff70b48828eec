//! What a test runner printed: pytest, unittest and Django, Cargo and nextest, Go, Jest, Vitest, Mocha and Node, JUnit,
//! CTest, and those that look like them.

use super::lines::{self, Line, leading_number};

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

const MOST_NAMES: usize = 50;

impl TestReport {
    /// `None` if `output` has no runner's summary.
    pub fn parse(output: &str) -> Option<Self> {
        Self::from_lines(&lines::split(output))
    }

    pub(super) fn from_lines(lines: &[Line]) -> Option<Self> {
        let mut report = Self::default();
        let (mut ran, mut broken_suites) = (None, None);
        for line in lines.iter().map(|line| line.text) {
            if let Some(name) = failing_test(line) {
                if report.failing.len() < MOST_NAMES && !report.failing.iter().any(|known| known == name) {
                    report.failing.push(name.to_owned());
                }
            } else if let Some(count) = line.strip_prefix("Ran ").filter(|rest| rest.contains(" test")) {
                ran = leading_number(count);
            } else if let Some(rest) = line.strip_prefix("Test Suites:").or(line.strip_prefix("Test Files ")) {
                broken_suites =
                    rest.trim_start().split_once(" failed").and_then(|(count, _)| Some((count.parse().ok()?, line)));
            } else if let Some(failed) = lone_count(line, "fail").filter(|_| !report.summary.is_empty()) {
                if failed > 0 {
                    (report.failed, report.summary) = (failed, line.to_owned());
                }
            } else if let Some((passed, failed)) = counts(line, ran) {
                // Cargo, Go and unittest print a summary for each suite; the others repeat a running total.
                let adds_up =
                    ran.take().is_some() || ["test result", "ok", "FAIL"].iter().any(|start| line.starts_with(start));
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
        // A file that does not load has no tests to count as failed.
        if let Some((failed, line)) = broken_suites.filter(|_| report.failed == 0) {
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

fn failing_test(line: &str) -> Option<&str> {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| line.strip_prefix(prefix));
    if let Some(rest) = after(&["FAILED ", "ERROR "]) {
        rest.split(" - ").next().filter(|name| name.contains("::") || name.ends_with(".py"))
    } else if let Some(rest) = after(&["FAIL: ", "ERROR: ", "--- FAIL: "]) {
        rest.split_once(" (").map(|(name, _)| name).filter(|name| !name.contains(' '))
    } else if let Some(rest) = after(&["test "]) {
        rest.strip_suffix(" ... FAILED")
    } else if let Some(rest) = after(&["not ok "]) {
        rest.split_once(" - ").map(|(_, name)| name)
    } else if let Some(rest) = after(&["● ", "FAIL  "]) {
        Some(rest).filter(|name| name.contains(" › ") || name.contains(" > "))
    } else {
        after(&["[ERROR] "])
            .filter(|rest| rest.ends_with("<<< FAILURE!") && !rest.starts_with("Tests run"))
            .and_then(|rest| rest.split(' ').next())
    }
}

/// Passes and failures, if `line` is a summary. `ran` is the count from unittest's line before.
fn counts(line: &str, ran: Option<usize>) -> Option<(usize, usize)> {
    let after = |label: &str| line.split_once(label).and_then(|(_, rest)| leading_number(rest));
    let sum =
        |numbers: &[Option<usize>]| numbers.iter().flatten().fold(0usize, |sum, &number| sum.saturating_add(number));
    if let Some(ran) = ran.filter(|_| line.starts_with("OK") || line.starts_with("FAILED (")) {
        let failed = sum(&[after("(failures="), after("errors=")]);
        return Some((ran.saturating_sub(failed), failed));
    }
    if line.starts_with("ok  \t") || line.starts_with("FAIL\t") {
        return Some(if line.starts_with("ok") { (1, 0) } else { (0, 1) });
    }
    if let Some(passed) = lone_count(line, "pass") {
        return Some((passed, 0));
    }
    if leading_number(line).is_some() && line.contains("% tests passed") {
        let failed = sum(&[after("passed, ")]);
        return Some((after(" out of ")?.saturating_sub(failed), failed));
    }
    let line = line.trim_start_matches("[INFO] ").trim_start_matches("[WARNING] ").trim_start_matches("[ERROR] ");
    if line.starts_with("Tests run: ") {
        let failed = sum(&[after("Failures: "), after("Errors: ")]);
        return Some((after("Tests run: ")?.saturating_sub(failed), failed));
    }
    let is_timed = line.starts_with(|c: char| c.is_ascii_digit())
        && (line.contains(" in ") || line.contains(" tests, ") || line.contains(" examples, "));
    if !(is_timed
        || ["=", "test result", "Tests", "tests finished", "Summary ["].iter().any(|start| line.starts_with(start)))
    {
        return None;
    }
    let words: Vec<_> = line.split([' ', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
    let before =
        |labels: &[&str]| words.windows(2).find(|pair| labels.contains(&pair[1])).and_then(|pair| pair[0].parse().ok());
    let failures = [before(&["failed", "failure", "failures"]), before(&["error", "errors", "exceptions"])];
    let passed = before(&["passed"])
        .or(failures[0].and(before(&["tests", "examples"])).map(|all: usize| all.saturating_sub(sum(&failures))));
    (passed.is_some() || failures.iter().any(Option::is_some)).then(|| (sum(&[passed]), sum(&failures)))
}

/// Mocha's `3 passing (7ms)` and Node's `# pass 3`, for the verb `pass`: these give each count a line.
fn lone_count(line: &str, verb: &str) -> Option<usize> {
    if let Some(rest) = line.strip_prefix("# ").or(line.strip_prefix("ℹ ")) {
        return rest.strip_prefix(verb)?.trim_start().parse().ok();
    }
    let count = leading_number(line)?;
    let rest = line.split_once(' ')?.1.strip_prefix(verb)?;
    let rest = rest.strip_prefix("ing").or(rest.strip_prefix("ed")).unwrap_or(rest);
    (rest.is_empty() || rest.starts_with(" (")).then_some(count)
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
                "[ERROR] adds(a.T)  <<< FAILURE!\n[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0",
                4,
                1,
                "adds(a.T)",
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
        assert_eq!(TestReport::parse("the check passed\nOK\n3 files changed in total"), None);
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
            ("[WARNING] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0", 5, 0),
        ] {
            assert_eq!(TestReport::parse(output).map(|it| (it.passed, it.failed)), Some((passed, failed)), "{output}");
        }
    }
}
