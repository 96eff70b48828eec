//! A signal seen at a step, and how a family of signals notes one.

use trajlint_model::StepId;

use crate::diagnose::ranker::Signal;
use crate::diagnose::reason::Reason;

/// A signal seen at a step.
pub struct Cue {
    pub step: StepId,
    pub signal: Signal,
    /// Mostly 1; otherwise scaled to lie near 0 to 1.
    pub value: f32,
    /// Absent where the signal, like position, would explain nothing to a reader.
    pub reason: Option<Box<Reason>>,
}

/// Collects one family's cues.
pub struct Cues<'a> {
    pub(super) family: &'static str,
    pub(super) cues: &'a mut Vec<Cue>,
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
