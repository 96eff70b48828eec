//! Whether a run of the check shows the failure that is being looked for, or another.

use trajlint_analysis::checks::{self, Failure, FailureKind};
use trajlint_model::one_line;

use crate::Stop;

/// By which a script says that it cannot judge a state, as under `git bisect run`.
const CANNOT_JUDGE: i32 = 125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Passes,
    Fails,
    /// It fails for another reason, which may hide the failure.
    Unclear,
}

/// How one run of the check ended.
#[derive(Clone)]
pub struct Ending {
    stop: Stop,
    failures: Vec<Failure>,
    /// In one line. May be empty.
    pub failure: String,
}

impl Ending {
    pub fn new(stop: Stop, output: &str) -> Self {
        if stop.succeeded() {
            return Self { stop, failures: Vec::new(), failure: String::new() };
        }
        let failures = checks::read(output);
        let failure = match failures.first() {
            _ if stop == Stop::OutOfTime => "no end within the time limit".to_owned(),
            Some(Failure { test: Some(test), message, .. }) if !message.contains(test) => format!("{test}: {message}"),
            Some(failure) => failure.message.clone(),
            None => output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().to_owned(),
        };
        Self { stop, failures, failure: one_line(&trajlint_model::without_escapes(&failure), 300) }
    }

    pub fn signatures(&self) -> Vec<String> {
        self.failures.iter().map(Failure::signature).collect()
    }

    fn cannot_judge(&self) -> bool {
        matches!(self.stop, Stop::Exited(status) if status.code() == Some(CANNOT_JUDGE))
    }

    /// `sought` is how the check fails in the end.
    pub fn answer(&self, sought: &Self) -> Answer {
        if self.stop.succeeded() {
            return Answer::Passes;
        }
        if self.cannot_judge() || (self.stop == Stop::OutOfTime) != (sought.stop == Stop::OutOfTime) {
            return Answer::Unclear;
        }
        if self.stop == Stop::OutOfTime
            || self.shares(sought, |a, b| a.kind == b.kind && a.signature() == b.signature())
        {
            return Answer::Fails;
        }
        if self.failures.iter().any(keeps_code_from_running) {
            return Answer::Unclear;
        }
        // Later edits can change a failure's words, but seldom its kind or its test.
        let is_unread = self.failures.is_empty() && sought.failures.is_empty();
        if is_unread || self.shares(sought, |a, b| a.kind == b.kind && a.test == b.test) {
            return Answer::Fails;
        }
        Answer::Unclear
    }

    fn shares(&self, other: &Self, is_same: impl Fn(&Failure, &Failure) -> bool) -> bool {
        self.failures.iter().any(|ours| other.failures.iter().any(|theirs| is_same(ours, theirs)))
    }
}

fn keeps_code_from_running(failure: &Failure) -> bool {
    failure.kind.is_static() || matches!(failure.kind, FailureKind::MissingFile | FailureKind::MissingDependency)
}
