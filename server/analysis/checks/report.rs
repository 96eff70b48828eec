//! What the readers found in one output, and which of it counts.

use super::lines::{self, Cursor};
use super::{Check, Failure, FailureKind, TestReport, complaint, prefilter, short_name, tools};

const MOST_FAILURES: usize = 60;
const FLOOD: usize = 2000;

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
    /// Lines that show, and hardly explain, that a command could not run or did not finish.
    refusals: Vec<Failure>,
    /// The line that sounds most like an error.
    complaint: Option<Failure>,
    /// How many errors and failed tests the readers have found, kept or not.
    offered: usize,
}

impl Report {
    /// `output` is without colours.
    pub fn read(output: &str) -> Self {
        let output = prefilter::without_clean_stretches(output);
        let lines = lines::split(&output);
        let mut report = Self { tests: TestReport::count(&lines), ..Self::default() };
        let mut index = 0;
        while index < lines.len() {
            index += 1 + tools::read(Cursor::new(&lines, index), &mut report).unwrap_or(0);
            // After a flood of failures, only the end can add anything.
            if report.offered > FLOOD {
                index = index.max(lines.len().saturating_sub(FLOOD));
            }
        }
        report.join_tests();
        if let Some(tests) = &mut report.tests {
            tests.failing = report.errors.iter().chain(&report.listed).filter_map(|it| it.test.clone()).collect();
            tests.failing.dedup();
            if tests.failed > 0 {
                report.summaries.push(Failure::reported(Check::Test, "", &tests.summary, ""));
            }
        }
        if report.errors.is_empty() && report.listed.is_empty() {
            report.complaint = complaint::find(&lines, &report.summaries);
            if let Some(summary) = report.summaries.first_mut().filter(|it| it.positions.is_empty()) {
                summary.positions = complaint::orphaned_frames(&lines);
            }
        }
        report
    }

    /// Reads only what has passed, from an output with no sign of a failure.
    pub fn skim(output: &str) -> Self {
        let lines = lines::split(output);
        let mut report = Self { tests: TestReport::count(&lines), ..Self::default() };
        for index in 0..lines.len() {
            tools::summary(Cursor::new(&lines, index), &mut report);
        }
        report
    }

    /// Makes one failure of a test's explanation and of its entries in lists.
    fn join_tests(&mut self) {
        // A crash that names a test counts if that test failed. Any other may only have been logged.
        for crash in std::mem::take(&mut self.crashes) {
            let has_failed = self.listed.iter().any(|listed| is_same_test(&crash, listed));
            if has_failed && !self.errors.iter().any(|known| is_same_test(known, &crash)) {
                self.errors.push(crash);
            } else {
                self.crashes.push(crash);
            }
        }
        for listed in std::mem::take(&mut self.listed) {
            let is_same = |known: &Failure| known.test == listed.test;
            if self.errors.iter().any(is_same) {
                continue;
            }
            if let Some(known) = self.listed.iter_mut().find(|known| is_same(known)) {
                // The list at the end may give a reason.
                *known = listed;
                continue;
            }
            match self.errors.iter_mut().find(|known| is_same_test(known, &listed)) {
                Some(known) => {
                    if known.positions.is_empty() {
                        known.positions = listed.positions;
                    }
                    // pytest's list has the full name.
                    if listed.tool == "pytest" {
                        known.test = listed.test;
                    }
                }
                None => self.listed.push(listed),
            }
        }
    }

    /// The kinds of check that the output says have passed, and shows no failure of.
    pub fn passed(&self) -> Vec<Check> {
        let mut passed = self.passed.clone();
        if self.tests.as_ref().is_some_and(|tests| tests.failed == 0 && tests.passed > 0) {
            passed.push(Check::Test);
        }
        let failures = || self.errors.iter().chain(&self.listed).chain(&self.summaries);
        passed.retain(|&check| failures().all(|failure| failure.check != Some(check)));
        passed
    }

    /// The failures, the most telling first. Unless the command `is_known_to_fail`, only what proves one counts.
    pub fn failures(mut self, is_known_to_fail: bool) -> Vec<Failure> {
        let has_failed = is_known_to_fail || !self.summaries.is_empty() || !self.listed.is_empty();
        // Tests that pass may log any crash or complaint.
        if self.tests.as_ref().is_some_and(|tests| tests.failed == 0) && self.errors.is_empty() && !has_failed {
            return Vec::new();
        }
        let mut failures = std::mem::take(&mut self.errors);
        // What keeps the code from being built explains the failed tests, which matter more than its style.
        failures.sort_by_key(|failure| match failure.check {
            Some(Check::Build) => 0,
            Some(Check::Lint) => 2,
            Some(Check::Format) => 3,
            _ => 1,
        });
        if failures.is_empty() {
            // Of several, it was the last that ended the program.
            failures.extend(self.crashes.drain(..).rev());
        }
        failures.append(&mut self.listed);
        failures.truncate(MOST_FAILURES);
        if !failures.is_empty() {
            return failures;
        }
        if has_failed { self.explain_failure() } else { Vec::from_iter(self.prove_failure()) }
    }

    /// What explains a failure best, where no test or error is named.
    fn explain_failure(mut self) -> Vec<Failure> {
        let summary = self.summaries.into_iter().next();
        // A stack without its heading says less than any summary.
        let refusal = self.refusals.into_iter().find(|it| summary.is_none() || !it.line.starts_with("at "));
        let cause = self.thrown.or(refusal);
        if cause.is_none() && summary.as_ref().is_none_or(|it| it.check != Some(Check::Test)) {
            // A compiler's warnings fail a build only where it says so; a linter's often do.
            let all_count = summary.as_ref().is_some_and(|it| it.line.to_ascii_lowercase().contains("warning"));
            let is_explained = self.complaint.as_ref().is_some_and(|it| it.kind != FailureKind::Other);
            let lints_count = summary.is_some() || !is_explained;
            self.warnings.retain(|it| all_count || lints_count && it.check != Some(Check::Build));
            if !self.warnings.is_empty() {
                return self.warnings;
            }
        }
        let (cause, summary) = match (cause.or(self.complaint), summary) {
            (Some(cause), Some(summary)) => (cause, summary),
            (cause, summary) => return Vec::from_iter(cause.or(summary)),
        };
        // Tests and hooks print all sorts of things that sound like errors.
        let is_vague = match summary.check {
            Some(Check::Test) => cause.kind == FailureKind::Other,
            Some(Check::Hook) => cause.kind == FailureKind::Assertion,
            _ => false,
        };
        if is_vague && cause.check.is_none() {
            return vec![summary];
        }
        vec![Failure {
            check: summary.check.or(cause.check),
            tool: summary.tool,
            positions: summary.positions,
            ..cause
        }]
    }

    /// What shows a failure although the command succeeded, where no test or error is named.
    fn prove_failure(self) -> Option<Failure> {
        let is_assertion = |failure: &Failure| failure.kind == FailureKind::Assertion;
        let own_check = self.complaint.filter(|it| is_assertion(it) && complaint::is_failed_check(&it.line));
        self.thrown.filter(is_assertion).or(self.refusals.into_iter().next()).or(own_check)
    }

    pub(super) fn error(&mut self, failure: Failure) {
        self.offered += 1;
        add(&mut self.errors, failure);
    }

    pub(super) fn listed(&mut self, failure: Failure) {
        self.offered += 1;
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
