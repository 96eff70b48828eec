//! What speaks for or against a step being the decisive one. One file for each family of signals.

mod answers;
mod findings;
mod inquiry;
mod position;
mod service;
mod team;
mod workspace;

use trajlint_model::{CallId, Evidence, Link, StepId};

use super::problem::Problem;
use super::ranker::Signal;
use crate::context::Context;
use crate::facts::Edit;
use crate::rules::Finding;
use crate::taxonomy::{self, Mode};

/// A signal seen at a step.
pub struct Cue {
    pub step: StepId,
    pub signal: Signal,
    /// Mostly 1; otherwise scaled to lie near 0 to 1.
    pub value: f32,
    /// Absent where the signal, like position, would explain nothing to a reader.
    pub reason: Option<Box<Reason>>,
}

/// Why a step is suspect, in words. The fields mean what they do in a [`Finding`].
#[derive(Clone, Debug)]
pub struct Reason {
    pub mode: &'static Mode,
    pub headline: String,
    pub detail: String,
    pub advice: String,
    pub evidence: Option<Evidence>,
    pub causes: Vec<StepId>,
    /// Other facts that bear it out. A symptom among them takes the place of the verifier's first failure.
    pub links: Vec<Link>,
    /// The rule whose finding it is.
    pub rule: Option<&'static str>,
    /// It is a fact in the log that reaches the failure, and not only something that makes the step suspect.
    pub is_shown: bool,
}

impl Reason {
    /// For an edit that nothing more telling is known about. `headline` is given the file's name.
    pub fn of_edit(context: &Context, call: CallId, edit: &Edit, headline: impl FnOnce(&str) -> String) -> Self {
        Self::suspicion(headline(&context.file_name(edit.file)), context.wrote(call, edit))
    }

    /// A fact that makes a step suspect, and says nothing of what was wrong.
    pub fn suspicion(headline: String, evidence: Evidence) -> Self {
        Self::new(&taxonomy::WRONG_APPROACH, headline, String::new(), evidence)
    }

    pub fn new(mode: &'static Mode, headline: String, advice: String, evidence: Evidence) -> Self {
        Self { advice, evidence: Some(evidence), ..Self::bare(mode, headline) }
    }

    pub fn bare(mode: &'static Mode, headline: String) -> Self {
        Self {
            mode,
            headline,
            detail: String::new(),
            advice: String::new(),
            evidence: None,
            causes: Vec::new(),
            links: Vec::new(),
            rule: None,
            is_shown: false,
        }
    }

    pub fn shown(self) -> Self {
        Self { is_shown: true, ..self }
    }
}

impl From<&Finding> for Reason {
    fn from(finding: &Finding) -> Self {
        Self {
            mode: finding.mode,
            headline: finding.headline(),
            detail: finding.detail().unwrap_or_default(),
            advice: finding.advice(),
            evidence: finding.evidence.first().cloned(),
            causes: finding.causes.clone(),
            links: Vec::new(),
            rule: Some(finding.rule.id),
            is_shown: finding.shows_failure,
        }
    }
}

/// Collects one family's cues.
pub struct Cues<'a> {
    family: &'static str,
    cues: &'a mut Vec<Cue>,
}

impl Cues<'_> {
    /// `prior` is the signal's weight before training, in log odds.
    pub fn measure(&mut self, step: StepId, name: &'static str, prior: f32, value: f32) {
        if value != 0.0 {
            self.cues.push(Cue { step, signal: Signal { family: self.family, name, prior }, value, reason: None });
        }
    }

    pub fn mark(&mut self, step: impl Into<Option<StepId>>, name: &'static str, prior: f32) {
        step.into().into_iter().for_each(|step| self.measure(step, name, prior, 1.0));
    }

    /// Puts the last cue in words, if it is of `step`.
    pub fn explain(&mut self, step: StepId, reason: impl FnOnce() -> Option<Reason>) {
        if let Some(cue) = self.cues.last_mut().filter(|cue| cue.step == step && cue.reason.is_none()) {
            cue.reason = reason().map(Box::new);
        }
    }

    pub fn add(&mut self, step: StepId, name: &'static str, prior: f32, reason: Reason) {
        self.cues.push(Cue {
            step,
            signal: Signal { family: self.family, name, prior },
            value: 1.0,
            reason: Some(Box::new(reason)),
        });
    }
}

pub fn gather<'a>(problem: &'a Problem<'a>) -> Vec<Cue> {
    let mut cues = Vec::new();
    if problem.steps.is_empty() {
        return cues;
    }
    position::gather(problem, &mut Cues { family: "position", cues: &mut cues });
    findings::gather(problem, &mut Cues { family: "finding", cues: &mut cues });
    workspace::gather(problem, &mut cues);
    team::gather(problem, &mut cues);
    service::gather(problem, &mut cues);
    inquiry::gather(problem, &mut cues);
    cues.retain(|cue| problem.steps.contains(&cue.step.0));
    cues
}
