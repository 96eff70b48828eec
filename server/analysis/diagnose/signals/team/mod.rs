//! Signals for several agents that talk to each other.

mod attempts;
mod claims;
mod reports;
mod roles;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use trajlint_model::StepId;

use super::{Case, Cue, Cues, Story};
use crate::context::Context;
use crate::facts::chat::{Chat, TurnKind, said};
use crate::taxonomy::Mode;

pub struct Team<'a> {
    context: Context<'a>,
    chat: &'a Chat,
    steps: std::ops::Range<usize>,
}

type Family = (&'static str, fn(&Team, &mut Cues));

const FAMILIES: &[Family] =
    &[("role", roles::gather), ("attempt", attempts::gather), ("claim", claims::gather), ("report", reports::gather)];

pub fn gather(case: &Case, cues: &mut Vec<Cue>) {
    let Some(chat) = &case.context.facts.chat else { return };
    let team = Team { context: case.context, chat, steps: case.steps.clone() };
    for &(family, gather) in FAMILIES {
        gather(&team, &mut Cues { family, cues });
    }
}

impl Team<'_> {
    fn step_ids(&self) -> impl DoubleEndedIterator<Item = StepId> + Clone + use<> {
        self.steps.clone().map(StepId)
    }

    fn steps_of(&self, kind: TurnKind) -> impl DoubleEndedIterator<Item = StepId> + Clone {
        self.step_ids().filter(move |&step| self.chat.turn(step).kind == kind)
    }

    fn said(&self, step: StepId) -> Cow<'_, str> {
        said(self.context.run.step(step))
    }

    /// `deed` follows the speaker's name; `quote` is from its message.
    fn story(&self, step: StepId, mode: &'static Mode, deed: &str, instead: String, quote: &str) -> Story {
        Story::new(mode, format!("{} {deed}", self.context.speaker(step)), instead, self.context.said(step, quote))
    }
}
