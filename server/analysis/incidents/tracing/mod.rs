//! From a symptom to the step that caused it. Each file is one way of getting there, and this one chooses among them.
//!
//! Every way rests on something that a reader can check in the log. Where none applies, there is no cause.

mod by_line;
mod by_name;
mod by_test;
mod by_time;
mod by_topic;
mod by_words;
mod of_correction;

use std::ops::Range;

use by_line::Site;
pub(crate) use by_test::own_name;
use trajlint_model::{CallId, Run};

use super::suspects::{Suspect, SuspectKind, Suspects};
use super::{Cause, Setback, Why};
use crate::facts::{Check, Facts, Failure, FailureKind, FileKey, Role};
use crate::workspace::{History, Workspace};

/// A cause is looked for among this many of the latest changes.
const MOST_SUSPECTS: usize = 400;

pub(super) struct Tracer<'a> {
    run: &'a Run,
    facts: &'a Facts,
    workspace: &'a Workspace,
    suspects: Suspects<'a>,
}

/// A failure to trace.
struct Symptom<'a> {
    failure: &'a Failure,
    /// The call that showed it; for one that was shown outside the run, the last call before that.
    call: CallId,
    /// The last pass of its check.
    passed: Option<CallId>,
    /// The places that it names, in the files that the run knows.
    sites: Vec<Site>,
    /// The indices of the changes that came before it.
    earlier: Range<usize>,
    /// Those of them that came after `passed`.
    recent: Range<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(run: &'a Run, facts: &'a Facts, workspace: &'a Workspace) -> Self {
        Self { run, facts, workspace, suspects: Suspects::new(run, facts, workspace) }
    }

    /// One for each failure that is followed.
    pub fn causes_of(&self, setback: &Setback) -> Vec<Option<Cause>> {
        let failures = self.facts.call(setback.first).failures.iter().zip(&setback.shown_before);
        let trace = |(failure, shown_before): (&Failure, &Option<_>)| {
            if setback.check.is_none() || setback.fails_without_changes {
                return None;
            }
            if shown_before.is_some() {
                // Errors on different lines can read alike, so the line is looked up anew.
                let site = self.sites(failure, setback.first).into_iter().next();
                return site.filter(|_| failure.kind.is_static())?.cause();
            }
            if !failure.kind.is_static() && setback.is_outside_fault {
                return None;
            }
            let symptom = self.symptom(failure, setback.first, setback.passed_before);
            self.trace(&symptom).or_else(|| self.by_program(&symptom))
        };
        failures.map(trace).collect()
    }

    /// For a failure that the verifier or the user reports after the call `last`.
    pub fn cause_of_outside_failure(&self, failure: &Failure, last: CallId) -> Option<Cause> {
        self.trace(&self.symptom(failure, last, None))
    }

    fn symptom<'s>(&self, failure: &'s Failure, call: CallId, passed: Option<CallId>) -> Symptom<'s> {
        Symptom {
            failure,
            call,
            passed,
            sites: self.sites(failure, call),
            earlier: self.suspects.between(None, call, MOST_SUSPECTS),
            recent: self.suspects.between(passed, call, MOST_SUSPECTS),
        }
    }

    fn trace(&self, symptom: &Symptom) -> Option<Cause> {
        if symptom.earlier.is_empty() {
            return None;
        }
        match symptom.failure.kind {
            FailureKind::Style => self.trace_complaint(symptom),
            kind if kind.is_static() => self.trace_build_error(symptom),
            FailureKind::Assertion | FailureKind::Exception => self.trace_wrong_behaviour(symptom),
            FailureKind::Other if symptom.failure.check.is_some() => self.trace_wrong_behaviour(symptom),
            FailureKind::Other => symptom.sites.first()?.cause(),
            FailureKind::MissingFile | FailureKind::MissingDependency => self.trace_absence(symptom),
            FailureKind::Timeout => self.by_test(symptom),
            _ => None,
        }
    }

    /// A linter's or a formatter's complaint about a line that was there before is not the run's doing.
    fn trace_complaint(&self, symptom: &Symptom) -> Option<Cause> {
        let Some(site) = symptom.sites.first() else {
            if !symptom.failure.positions.is_empty() {
                return None;
            }
            return self.by_words(symptom).or_else(|| self.by_time(symptom));
        };
        // A formatter names the place where its diff starts, a few lines above what it would change.
        if site.is_old && symptom.failure.check != Some(Check::Format) {
            return None;
        }
        site.cause().or_else(|| self.by_quoted_word(symptom, site.file)).or_else(|| self.by_file(symptom, site.file))
    }

    /// The line and the names that it uses fitted until the later of them changed.
    fn trace_build_error(&self, symptom: &Symptom) -> Option<Cause> {
        let by_line = symptom.sites.iter().filter_map(Site::cause).max_by_key(|cause| cause.call);
        let found = match (by_line, self.by_name(symptom)) {
            (Some(line), Some(name)) if line.call > name.call && !self.only_kept(&line, symptom) => Some(line),
            (line, name) => name.or(line),
        };
        // A change that has passed the same check since is at most half of the story.
        let (fresh, cleared) = match found {
            Some(cause) if cause.call <= symptom.passed && symptom.failure.check != Some(Check::Lint) => {
                (None, Some(cause))
            }
            found => (found, None),
        };
        let is_a_lint = symptom.failure.check == Some(Check::Lint) && symptom.failure.kind != FailureKind::Unused;
        if fresh.is_none() && is_a_lint && symptom.sites.first().is_some_and(|site| site.is_old) {
            return None;
        }
        fresh
            .or_else(|| self.by_enclosing_definition(symptom))
            .or_else(|| self.by_removed_file(symptom))
            .or_else(|| self.by_dependencies(symptom))
            .or_else(|| self.by_file(symptom, symptom.sites.first()?.file))
            .or_else(|| self.by_words(symptom))
            .or_else(|| self.by_time(symptom))
            .or(cleared)
            .or_else(|| self.by_delegation(symptom))
    }

    fn trace_wrong_behaviour(&self, symptom: &Symptom) -> Option<Cause> {
        let is_fresh = |cause: &Cause| cause.call > symptom.passed;
        let removal = self.by_name(symptom).filter(|cause| !matches!(cause.why, Why::AddedDefinition { .. }));
        let by_line = symptom.sites.iter().rev().filter_map(Site::cause).filter(is_fresh).max_by_key(|it| it.call);
        let pointed_at = match (by_line, removal.filter(is_fresh)) {
            (Some(line), Some(name)) if line.call > name.call => Some(line),
            (line, name) => name.or(line),
        };
        // Code that stands in the command itself is most likely what is wrong.
        let runs_inline_code = self.facts.call(symptom.call).check().is_some_and(|it| it.is_inline());
        if runs_inline_code && symptom.failure.check != Some(Check::Test) {
            return pointed_at;
        }
        // The line of an assertion only reports the failure, so its test says more.
        let by_test = self.by_test(symptom);
        let is_told_better = |cause: &Cause| {
            let is_of_the_test =
                by_test.as_ref().is_some_and(|test| (test.call, test.file) == (cause.call, cause.file));
            is_of_the_test
                && symptom.failure.kind == FailureKind::Assertion
                && matches!(cause.why, Why::WroteLine { .. })
        };
        pointed_at
            .filter(|cause| !is_told_better(cause))
            .or(by_test)
            .or_else(|| self.by_words(symptom))
            .or_else(|| self.by_time(symptom))
            .or_else(|| symptom.sites.iter().find_map(Site::cause))
            .or_else(|| self.by_delegation(symptom))
    }

    /// Something is missing that an edit removed, or that a line of the run's own asks for.
    fn trace_absence(&self, symptom: &Symptom) -> Option<Cause> {
        let site = symptom.sites.first();
        self.by_removed_file(symptom).or_else(|| site?.cause().filter(|cause| cause.call > symptom.passed))
    }

    /// Whether the edit that wrote the line only kept the names that were on it before.
    fn only_kept(&self, cause: &Cause, symptom: &Symptom) -> bool {
        let Some(name) = symptom.failure.names.first() else { return false };
        let mut suspects = self.suspects.latest_first(symptom.earlier.clone());
        let edit =
            suspects.find(|it| Some(it.call) == cause.call && it.file == cause.file && it.kind == SuspectKind::Edit);
        let is_undefined = symptom.failure.kind == FailureKind::Undefined;
        is_undefined && edit.is_some_and(|edit| edit.removed.iter().any(|line| mentions(line, name)))
    }

    /// Whether a change to such a file can bring the failure on.
    fn can_cause(&self, change: &Suspect, symptom: &Symptom) -> bool {
        let Some(file) = change.file else { return change.changes_files() };
        if symptom.sites.iter().any(|site| site.file == file) {
            return true;
        }
        let is_a_complaint = symptom.failure.kind == FailureKind::Style;
        match self.facts.files[file].role {
            Role::Source => true,
            // Test data.
            Role::Test if !self.facts.files[file].is_code() => true,
            Role::Prose => is_a_complaint,
            // Tests share helpers, but one seldom changes what another does.
            Role::Test => {
                symptom.failure.positions.is_empty() || (symptom.failure.kind.is_static() && symptom.is_in_a_test(self))
            }
            Role::Scratch => self.facts.call(symptom.call).executions().any(|execution| execution.file == Some(file)),
        }
    }

    fn role_of(&self, change: &Suspect) -> Option<Role> {
        Some(self.facts.files[change.file?].role)
    }

    fn history(&self, file: FileKey) -> &'a History {
        self.workspace.history(self.run, self.facts, file)
    }
}

impl Symptom<'_> {
    fn is_in_a_test(&self, tracer: &Tracer) -> bool {
        self.sites.first().is_none_or(|site| tracer.facts.files[site.file].role != Role::Source)
    }
}

fn mentions(line: &str, name: &str) -> bool {
    !name.is_empty() && crate::phrases::find_word(line, name).is_some()
}
