//! What the readers found in one output, and which of it counts.

use super::lines::{self, Cursor};
use super::{Check, Failure, FailureKind, TestReport, complaint, short_name, tools};

const MOST_FAILURES: usize = 60;

#[derive(Default)]
pub(crate) struct Report {
    pub tests: Option<TestReport>,
    passed: Vec<Check>,
    /// Failed tests and errors, explained.
    errors: Vec<Failure>,
    /// Failed tests in a list of names, which the output may also explain elsewhere.
    listed: Vec<Failure>,
    /// Stack traces, which a passing test may have logged.
    crashes: Vec<Failure>,
    /// The last exception without a stack, which a program may have caught and printed.
    thrown: Option<Failure>,
    /// These count only if something else says that the check failed, and there is no error to explain it.
    warnings: Vec<Failure>,
    /// Lines that say that a check failed, and not why.
    summaries: Vec<Failure>,
    /// Lines by which a shell or a program says that a command could not run.
    refusals: Vec<Failure>,
    /// The line that sounds most like an error.
    complaint: Option<Failure>,
}

impl Report {
    /// `output` is without colours.
    pub fn read(output: &str) -> Self {
        let lines = lines::split(output);
        let mut report = Self { tests: TestReport::from_lines(&lines), ..Self::default() };
        let mut index = 0;
        while index < lines.len() {
            index += 1 + tools::read(Cursor::new(&lines, index), &mut report).unwrap_or(0);
        }
        if report.errors.is_empty() && report.listed.is_empty() {
            report.complaint = complaint::find(&lines);
        }
        report
    }

    /// The kinds of check that the output says have passed, and shows no failure of.
    pub fn passed(&self) -> Vec<Check> {
        let mut passed = self.passed.clone();
        if let Some(tests) = &self.tests {
            passed.retain(|&check| check != Check::Test);
            passed.extend((tests.failed == 0 && tests.passed > 0).then_some(Check::Test));
        }
        let failures = || self.errors.iter().chain(&self.listed).chain(&self.summaries);
        passed.retain(|&check| failures().all(|failure| failure.check != Some(check)));
        passed
    }

    /// The failures, the most telling first. Unless the command `is_known_to_fail`, only what proves one counts.
    pub fn failures(mut self, is_known_to_fail: bool) -> Vec<Failure> {
        let tests_passed = self.tests.as_ref().is_some_and(|tests| tests.failed == 0);
        if let Some(tests) = self.tests.take().filter(|tests| tests.failed > 0) {
            self.summary(Failure::reported(Check::Test, "", &tests.summary, ""));
        }
        let has_failed = is_known_to_fail || !self.summaries.is_empty();
        let mut failures = self.errors;
        // A crash that names a test counts if that test failed. Any other may only have been logged.
        let (in_tests, mut crashes): (Vec<_>, Vec<_>) = self.crashes.into_iter().partition(|it| it.test.is_some());
        for crash in in_tests {
            let is_explained = failures.iter().any(|known| is_same_test(known, &crash));
            if self.listed.iter().any(|listed| is_same_test(&crash, listed)) && !is_explained {
                failures.push(crash);
            } else {
                crashes.push(crash);
            }
        }
        if failures.is_empty() && (has_failed || !tests_passed) {
            // Of several, it was the last that ended the program.
            failures.extend(crashes.into_iter().rev());
        }
        if failures.is_empty() && self.listed.is_empty() {
            failures.extend(self.thrown.filter(|it| has_failed || it.kind == FailureKind::Assertion && !tests_passed));
        }
        // What keeps the code from being built explains the failed tests, and matters more than its style.
        failures.sort_by_key(|failure| match failure.check {
            Some(Check::Build) => 0,
            Some(Check::Lint) => 2,
            Some(Check::Format) => 3,
            _ => 1,
        });
        let explained = failures.len();
        for listed in self.listed {
            if failures[explained..].iter().any(|known| known.test == listed.test) {
                continue;
            }
            match failures[..explained].iter_mut().find(|known| is_same_test(known, &listed)) {
                // pytest's list has the full name.
                Some(known) if listed.tool == "pytest" => known.test = listed.test,
                Some(_) => {}
                None => failures.push(listed),
            }
        }
        if !failures.is_empty() {
            failures.truncate(MOST_FAILURES);
            return failures;
        }
        let summary = self.summaries.into_iter().next();
        let is_about_tests = summary.as_ref().is_some_and(|it| it.check == Some(Check::Test));
        let refusal = self.refusals.into_iter().next().filter(|_| has_failed || !tests_passed);
        if has_failed && !is_about_tests && refusal.is_none() {
            // A compiler's warnings seldom explain a failure; a linter's do.
            let are_fatal = summary.as_ref().is_some_and(|it| it.line.to_ascii_lowercase().contains("warning"));
            let is_explained = self.complaint.as_ref().is_some_and(|it| it.kind != FailureKind::Other);
            self.warnings
                .retain(|it| are_fatal || it.check != Some(Check::Build) && (summary.is_some() || !is_explained));
            if !self.warnings.is_empty() {
                return self.warnings;
            }
        }
        let is_failed_check = |it: &Failure| it.kind == FailureKind::Assertion && complaint::is_failed_check(&it.line);
        let complaint = self.complaint.filter(|it| has_failed || is_failed_check(it) && !tests_passed);
        match (refusal.or(complaint), summary) {
            (Some(cause), Some(summary)) if cause.line != summary.line && cause.kind != FailureKind::Assertion => {
                vec![Failure { check: summary.check, tool: summary.tool, ..cause }]
            }
            (cause, summary) => Vec::from_iter(summary.or(cause)),
        }
    }

    pub(super) fn error(&mut self, failure: Failure) {
        add(&mut self.errors, failure);
    }

    pub(super) fn listed(&mut self, failure: Failure) {
        add(&mut self.listed, failure);
    }

    pub(super) fn crash(&mut self, failure: Failure) {
        if self.crashes.len() == MOST_FAILURES {
            self.crashes.remove(0);
        }
        add(&mut self.crashes, failure);
    }

    pub(super) fn thrown(&mut self, failure: Failure) {
        self.thrown = Some(failure);
    }

    pub(super) fn warning(&mut self, failure: Failure) {
        add(&mut self.warnings, failure);
    }

    pub(super) fn diagnostic(&mut self, is_error: bool, failure: Failure) {
        if is_error { self.error(failure) } else { self.warning(failure) }
    }

    pub(super) fn summary(&mut self, failure: Failure) {
        add(&mut self.summaries, failure);
    }

    pub(super) fn refusal(&mut self, failure: Failure) {
        add(&mut self.refusals, failure);
    }

    pub(super) fn pass(&mut self, check: Check) {
        if !self.passed.contains(&check) {
            self.passed.push(check);
        }
    }
}

fn add(failures: &mut Vec<Failure>, failure: Failure) {
    if failures.len() == MOST_FAILURES {
        return;
    }
    let place = |failure: &Failure| failure.positions.first().map(|it| (it.path.clone(), it.line));
    let is_same = |known: &&mut Failure| {
        known.test == failure.test && known.line == failure.line && place(known) == place(&failure)
    };
    match failures.iter_mut().find(is_same) {
        // Maven repeats its errors, with more detail the second time.
        Some(known) if known.message.len() < failure.message.len() => *known = failure,
        Some(_) => {}
        None => failures.push(failure),
    }
}

/// Runners name a test more or less fully in their lists than above its explanation.
fn is_same_test(explained: &Failure, listed: &Failure) -> bool {
    let (Some(one), Some(other)) = (&explained.test, &listed.test) else { return false };
    let ends_in = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '.', ':', '/', '#']))
    };
    if explained.tool == "pytest" && listed.tool == "pytest" {
        return !one.contains("::") && ends_in(one, short_name(other));
    }
    ends_in(one, other) || ends_in(other, one)
}
