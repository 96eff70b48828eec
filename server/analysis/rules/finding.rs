//! What one rule saw. It holds facts, and is put into words only when someone reads it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use trajlint_model::{Evidence, Run, Severity, Span, StepId, Subject};

use super::Rule;
use crate::taxonomy::Mode;

/// The words for what a rule saw: plain text that names this run's file, command, test or value.
pub trait Wording: Send + Sync + 'static {
    /// What happened, as a short clause in the past tense, such as "an edit removed `def close`".
    fn headline(&self) -> String;

    /// A clause that follows the headline.
    fn detail(&self) -> Option<String> {
        None
    }

    /// What the agent should do, as an order without a full stop. Empty if the agent has no part in it.
    fn advice(&self) -> String;
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub mode: &'static Mode,
    pub severity: Severity,
    /// `None` for what concerns the file or the verifier.
    pub step: Option<StepId>,
    /// What it is about. These go into its id, so none is a count or anything else that later steps change.
    pub subjects: Vec<Subject>,
    pub evidence: Vec<Evidence>,
    /// Earlier steps that led to it, the root first.
    pub causes: Vec<StepId>,
    /// It shows that its episode failed, even where there is no verdict.
    pub shows_failure: bool,
    /// The log allows a harmless reading, so the guard does not interrupt an agent for it.
    pub is_arguable: bool,
    wording: Arc<dyn Wording>,
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, step: impl Into<Option<StepId>>, seen: impl Wording) -> Self {
        Self {
            rule,
            mode: rule.mode,
            severity: rule.severity,
            step: step.into(),
            subjects: Vec::new(),
            evidence: Vec::new(),
            causes: Vec::new(),
            shows_failure: false,
            is_arguable: false,
            wording: Arc::new(seen),
        }
    }

    pub(crate) fn about(mut self, subject: impl Into<Option<Subject>>) -> Self {
        self.subjects.extend(subject.into());
        self
    }

    pub(crate) fn with_evidence(mut self, evidence: impl Into<Option<Evidence>>) -> Self {
        self.evidence.extend(evidence.into());
        self
    }

    pub(crate) fn caused_by(mut self, step: impl Into<Option<StepId>>) -> Self {
        self.causes.extend(step.into());
        self
    }

    pub(crate) fn with_mode(self, mode: &'static Mode) -> Self {
        Self { mode, ..self }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn hint_if(self, is_harmless: bool) -> Self {
        if is_harmless { self.with_severity(Severity::Hint) } else { self }
    }

    /// Marks it as showing that its episode failed.
    pub(crate) fn failing(self) -> Self {
        self.failing_if(true)
    }

    pub(crate) fn failing_if(self, shows_failure: bool) -> Self {
        Self { shows_failure, ..self }
    }

    pub(crate) fn arguable_if(self, is_arguable: bool) -> Self {
        Self { is_arguable, ..self }
    }

    /// Twelve hex digits that stand for its rule, step and subjects, and so stay the same as the log grows.
    pub fn id(&self) -> String {
        let step = self.step.map_or(0, StepId::number).to_string();
        let subjects = self.subjects.iter().flat_map(|subject| [subject.kind(), subject.text()]);
        let parts: Vec<&str> = [self.rule.id, &step].into_iter().chain(subjects).collect();
        blake3::hash(parts.join("\0").as_bytes()).to_hex()[..12].to_owned()
    }

    /// The step's first record, or else the evidence.
    pub fn span(&self, run: &Run) -> Span {
        match (self.step, self.evidence.first()) {
            (Some(step), _) => run.step(step).span(),
            (None, Some(evidence)) => evidence.span,
            (None, None) => Span { end: run.span.start, ..run.span },
        }
    }

    pub fn headline(&self) -> String {
        self.wording.headline()
    }

    pub fn detail(&self) -> Option<String> {
        self.wording.detail()
    }

    pub fn advice(&self) -> String {
        self.wording.advice()
    }

    /// The headline with its detail.
    pub fn message(&self) -> String {
        match self.detail() {
            Some(detail) => format!("{}; {detail}", self.headline()),
            None => self.headline(),
        }
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { rule, severity, step, subjects, evidence, .. } = self;
        write!(f, "{}[{}] at {step:?}: {} {subjects:?} {evidence:?}", severity.name(), rule.id, self.message())
    }
}

/// Those of `findings`, which are in order of step, that lie in `steps`.
pub fn within(findings: &[Finding], steps: Range<usize>) -> &[Finding] {
    let from = |step: usize| findings.partition_point(|finding| finding.step < Some(StepId(step)));
    &findings[from(steps.start)..from(steps.end)]
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn id_of_garbled_call(script: Script) -> String {
        script.analyse().findings().iter().find(|finding| finding.rule.id == "garbled-call").unwrap().id()
    }

    #[test]
    fn an_id_stays_as_the_log_grows_and_differs_by_step_and_subject() {
        let start = Script::new("List it");
        let id = id_of_garbled_call(start.clone().shell(": ls", ""));
        assert_eq!(id, "9b9ba326dd93", "other programs store ids, so they must not change between releases");
        assert_eq!(id, id_of_garbled_call(start.clone().shell(": ls", "").shell(": pwd", "").say("Done.")));
        assert_ne!(id, id_of_garbled_call(start.clone().shell(": pwd", "")));
        assert_ne!(id, id_of_garbled_call(start.shell("pwd", "").shell(": ls", "")));
    }
}
