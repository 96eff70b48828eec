//! What was wrong, and the steps at which it may have been decided.

use trajlint_model::{CallId, Evidence, Link, LinkRole, StepId};

use crate::context::Context;
use crate::diagnose::signals::Reason;
use crate::rules::Finding;
use crate::taxonomy::Mode;
use crate::verdict::Rejection;

#[derive(Clone, Debug)]
pub struct Answer {
    pub reason: Reason,
    /// The ranker chooses among these, or among all steps if there are none.
    pub steps: Vec<StepId>,
    /// The headline says what its one step did, as opposed to what is wrong with the result.
    pub is_about_step: bool,
}

impl Answer {
    pub fn shown(mode: &'static Mode, headline: String, advice: String) -> Self {
        Self::lead(mode, headline).shown_if(true, advice)
    }

    pub fn lead(mode: &'static Mode, headline: String) -> Self {
        Self { reason: Reason::bare(mode, headline), steps: Vec::new(), is_about_step: false }
    }

    pub fn of_finding(finding: &Finding) -> Self {
        let reason = Reason::from(finding).shown();
        Self { reason, steps: Vec::from_iter(finding.step), is_about_step: finding.step.is_some() }
    }

    pub fn shown_if(mut self, is_shown: bool, advice: String) -> Self {
        self.reason.is_shown = is_shown;
        self.reason.advice = advice;
        self
    }

    pub fn with_mode(mut self, mode: &'static Mode) -> Self {
        self.reason.mode = mode;
        self
    }

    /// Puts it at the step that `evidence` is from.
    pub fn at(mut self, evidence: Evidence) -> Self {
        self.steps = Vec::from_iter(evidence.step);
        self.is_about_step = true;
        self.reason.evidence = Some(evidence);
        self
    }

    pub fn among(mut self, steps: Vec<StepId>) -> Self {
        self.steps = steps;
        self
    }

    /// Adds a clause after the headline.
    pub fn detail(mut self, detail: impl Into<Option<String>>) -> Self {
        let Some(detail) = detail.into() else { return self };
        if !self.reason.detail.is_empty() {
            self.reason.detail += "; ";
        }
        self.reason.detail += &detail;
        self
    }

    /// Adds something that bears it out, in the log or outside it.
    pub fn fact(mut self, text: String, evidence: Option<Evidence>) -> Self {
        let step = evidence.as_ref().and_then(|evidence| evidence.step);
        self.reason.links.push(Link { role: LinkRole::Context, step, text, evidence });
        self
    }

    /// Adds what a call's result showed.
    pub fn seen(self, context: &Context, call: CallId, quote: &str, text: String) -> Self {
        self.fact(text, Some(context.saw(call, quote)))
    }

    /// Makes this failure the one that the chain ends in.
    pub fn rejected_by<'a>(mut self, context: &Context, rejection: impl Into<Option<&'a Rejection>>) -> Self {
        self.reason.links.extend(rejection.into().map(|rejection| rejection.symptom(context)));
        self
    }
}
