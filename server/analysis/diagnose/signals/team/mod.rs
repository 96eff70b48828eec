//! Signals for several agents that talk to each other.
//!
//! `faults` has what the log shows to have reached the failure. The other files only rank, and `account` says what the
//! step that they point to did.

mod account;
mod attempts;
mod claims;
mod faults;
mod reports;
mod roles;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use trajlint_model::StepId;

use super::{Cue, Cues, Problem, Reason};
use crate::context::Context;
use crate::facts::Answer;
use crate::facts::chat::{Attempt, Chat, Sources, TurnKind, Unsourced, said};
use crate::rules::Finding;
use crate::taxonomy::Mode;

/// An order and its report stand within this many steps of each other.
const ORDER_REACH: usize = 4;

pub struct Team<'a> {
    context: Context<'a>,
    chat: &'a Chat,
    steps: std::ops::Range<usize>,
    findings: &'a [Finding],
    sources: Sources<'a>,
    /// Absent if the chat stopped in the middle of the work.
    answer: Option<Answer>,
    unsourced: Option<Unsourced>,
}

type Family = (&'static str, fn(&Team, &mut Cues));

const FAMILIES: &[Family] = &[
    ("role", roles::gather),
    ("attempt", attempts::gather),
    ("claim", claims::gather),
    ("report", reports::gather),
    ("fault", faults::gather),
    ("account", account::gather),
];

pub fn gather(problem: &Problem, cues: &mut Vec<Cue>) {
    let (context, steps) = (problem.context, problem.steps.clone());
    let Some(chat) = &context.facts.chat else { return };
    let answer = Answer::of(context.run, context.facts, steps.clone());
    let sources = Sources::new(context.run, context.facts, steps.clone(), answer.as_ref());
    let unsourced = answer.as_ref().and_then(|answer| sources.unsourced(answer));
    let team = Team { context, chat, steps, findings: problem.findings, sources, answer, unsourced };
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

    fn attempts(&self) -> impl DoubleEndedIterator<Item = (StepId, &Attempt)> {
        self.step_ids().filter_map(|step| Some((step, self.chat.turn(step).attempt.as_ref()?)))
    }

    /// The first order among the nearest of `steps`.
    fn order_among(&self, steps: impl Iterator<Item = usize>) -> Option<StepId> {
        steps.take(ORDER_REACH).map(StepId).find(|&step| self.chat.turn(step).kind == TurnKind::Order)
    }

    fn said(&self, step: StepId) -> Cow<'_, str> {
        said(self.context.run.step(step))
    }

    /// `action` follows the speaker's name; `quote` is from its message.
    fn reason(&self, step: StepId, mode: &'static Mode, action: &str, quote: &str) -> Reason {
        let headline = format!("{} {action}", self.context.speaker(step));
        Reason::new(mode, headline, String::new(), self.context.said(step, quote))
    }
}
