//! Signals for several agents that talk to each other.

mod attempts;
mod claims;
mod reports;
mod roles;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use trajlint_model::StepId;

use super::{Cue, Cues, Problem, Reason};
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

pub fn gather(problem: &Problem, cues: &mut Vec<Cue>) {
    let Some(chat) = &problem.context.facts.chat else { return };
    let team = Team { context: problem.context, chat, steps: problem.steps.clone() };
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

    /// `action` follows the speaker's name; `quote` is from its message.
    fn reason(&self, step: StepId, mode: &'static Mode, action: &str, advice: String, quote: &str) -> Reason {
        Reason::new(mode, format!("{} {action}", self.context.speaker(step)), advice, self.context.said(step, quote))
    }
}
