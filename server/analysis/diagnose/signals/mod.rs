//! What speaks for or against a step being the decisive one. One file for each family of signals.

mod findings;
mod inquiry;
mod position;
mod service;
mod team;
mod workspace;

use trajlint_model::{CallId, Evidence, StepId};

use super::case::Case;
use super::ranker::Signal;
use crate::context::Context;
use crate::facts::Edit;
use crate::rules::Sighting;
use crate::taxonomy::{self, Mode};

/// A signal seen at a step.
pub struct Cue {
    pub step: StepId,
    pub signal: Signal,
    /// Mostly 1; otherwise scaled to lie near 0 to 1.
    pub value: f32,
    /// Absent where the signal, like position, would explain nothing to a reader.
    pub story: Option<Box<Story>>,
}

/// A cue in words. The fields are those of a [`Sighting`].
#[derive(Clone, Debug)]
pub struct Story {
    pub mode: &'static Mode,
    pub headline: String,
    pub detail: String,
    pub instead: String,
    pub evidence: Option<Evidence>,
    pub causes: Vec<StepId>,
}

impl Story {
    /// For an edit that nothing more telling is known about. `headline` is given the file's name.
    pub fn of_edit(context: &Context, call: CallId, edit: &Edit, headline: impl FnOnce(&str) -> String) -> Self {
        let file = context.file_name(edit.file);
        let instead = format!(
            "Check what this step writes to {file} against the task's exact words, and try it on an example before going on"
        );
        Self::new(&taxonomy::WRONG_APPROACH, headline(&file), instead, context.wrote(call, edit))
    }

    pub fn new(mode: &'static Mode, headline: String, instead: String, evidence: Evidence) -> Self {
        Self { mode, headline, detail: String::new(), instead, evidence: Some(evidence), causes: Vec::new() }
    }
}

impl From<&Sighting> for Story {
    fn from(sighting: &Sighting) -> Self {
        let Sighting { mode, headline, detail, instead, evidence, causes, .. } = sighting.clone();
        Self { mode, headline, detail, instead, evidence: evidence.into_iter().next(), causes }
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
            self.cues.push(Cue { step, signal: Signal { family: self.family, name, prior }, value, story: None });
        }
    }

    pub fn mark(&mut self, step: impl Into<Option<StepId>>, name: &'static str, prior: f32) {
        step.into().into_iter().for_each(|step| self.measure(step, name, prior, 1.0));
    }

    /// Puts the last cue in words, if it is of `step`.
    pub fn explain(&mut self, step: StepId, story: impl FnOnce() -> Option<Story>) {
        if let Some(cue) = self.cues.last_mut().filter(|cue| cue.step == step && cue.story.is_none()) {
            cue.story = story().map(Box::new);
        }
    }

    pub fn tell(&mut self, step: StepId, name: &'static str, prior: f32, story: Story) {
        self.cues.push(Cue {
            step,
            signal: Signal { family: self.family, name, prior },
            value: 1.0,
            story: Some(Box::new(story)),
        });
    }
}

type Family = (&'static str, fn(&Case, &mut Cues));

const FAMILIES: &[Family] = &[
    ("position", position::gather),
    ("finding", findings::at_step),
    ("repaired-finding", findings::repaired),
    ("cause-of", findings::causes),
];

pub fn gather<'a>(case: &'a Case<'a>) -> Vec<Cue> {
    let mut cues = Vec::new();
    if case.steps.is_empty() {
        return cues;
    }
    for &(family, gather) in FAMILIES {
        gather(case, &mut Cues { family, cues: &mut cues });
    }
    workspace::gather(case, &mut cues);
    team::gather(case, &mut cues);
    service::gather(case, &mut cues);
    inquiry::gather(case, &mut cues);
    cues.retain(|cue| case.steps.contains(&cue.step.0));
    cues
}
