//! A finding together with what a diagnosis needs in order to rest on it.

use trajlint_model::{Evidence, Finding, Run, Severity, Span, StepId};

use super::Rule;
use crate::Settings;
use crate::taxonomy::Mode;

#[derive(Clone, Debug)]
pub struct Sighting {
    pub rule: &'static Rule,
    pub mode: &'static Mode,
    pub severity: Severity,
    pub step: Option<StepId>,
    /// What happened, as a short clause in the past tense, such as "an edit removed `def close`".
    pub headline: String,
    /// What follows the headline in the finding's message; may be empty.
    pub detail: String,
    /// What the agent should do, as an order without a full stop that names this run's file or command.
    pub instead: String,
    pub evidence: Vec<Evidence>,
    /// Earlier steps that led to it, the root first.
    pub causes: Vec<StepId>,
    /// It shows that its episode failed, even where there is no verdict.
    pub shows_failure: bool,
}

impl Rule {
    pub(crate) fn sighting(&'static self, step: impl Into<Option<StepId>>, headline: String) -> Sighting {
        Sighting {
            rule: self,
            mode: self.mode,
            severity: self.severity,
            step: step.into(),
            headline,
            detail: String::new(),
            instead: String::new(),
            evidence: Vec::new(),
            causes: Vec::new(),
            shows_failure: false,
        }
    }
}

/// Those of `sightings`, which are in order of step, that lie in `steps`.
pub fn within(sightings: &[Sighting], steps: std::ops::Range<usize>) -> &[Sighting] {
    let from = |step: usize| sightings.partition_point(|sighting| sighting.step < Some(StepId(step)));
    &sightings[from(steps.start)..from(steps.end)]
}

impl Sighting {
    pub fn message(&self) -> String {
        if self.detail.is_empty() { self.headline.clone() } else { format!("{}; {}", self.headline, self.detail) }
    }

    fn span(&self, run: &Run) -> Span {
        let evidence = || self.evidence.first().map(|evidence| evidence.span);
        self.step
            .map(|step| run.step(step).span())
            .or_else(evidence)
            .unwrap_or(Span { end: run.span.start, ..run.span })
    }

    /// `None` if the settings hide the rule.
    pub(crate) fn finding(&self, run: &Run, settings: &Settings) -> Option<Finding> {
        Some(Finding {
            rule: self.rule.id,
            severity: settings.rules.get(self.rule.id).copied().unwrap_or(Some(self.severity))?,
            step: self.step,
            span: self.span(run),
            message: self.message(),
            evidence: self.evidence.clone(),
            causes: self.causes.iter().copied().filter(|&cause| Some(cause) != self.step).collect(),
        })
    }
}
