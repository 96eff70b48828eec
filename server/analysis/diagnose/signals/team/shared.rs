//! What the families of signals share about a chat.

use super::Reason;
use crate::context::Context;
use crate::facts::Answer;
use crate::facts::chat::{Attempt, Chat, Sources, TurnKind, Unsourced, said};
use crate::rules::Finding;
use crate::taxonomy::Mode;
use std::borrow::Cow;
use trajlint_model::StepId;

pub struct Team<'a> {
    pub(super) context: Context<'a>,
    pub(super) chat: &'a Chat,
    pub(super) steps: std::ops::Range<usize>,
    pub(super) findings: &'a [Finding],
    pub(super) sources: Sources<'a>,
    /// Absent if the chat stopped in the middle of the work.
    pub(super) answer: Option<Answer>,
    pub(super) unsourced: Option<Unsourced>,
}

/// An order and its report stand within this many steps of each other.
pub(super) const ORDER_REACH: usize = 4;

impl Team<'_> {
    pub(super) fn step_ids(&self) -> impl DoubleEndedIterator<Item = StepId> + Clone + use<> {
        self.steps.clone().map(StepId)
    }

    pub(super) fn steps_of(&self, kind: TurnKind) -> impl DoubleEndedIterator<Item = StepId> + Clone {
        self.step_ids().filter(move |&step| self.chat.turn(step).kind == kind)
    }

    pub(super) fn attempts(&self) -> impl DoubleEndedIterator<Item = (StepId, &Attempt)> {
        self.step_ids().filter_map(|step| Some((step, self.chat.turn(step).attempt.as_ref()?)))
    }

    /// The first order among the nearest of `steps`.
    pub(super) fn order_among(&self, steps: impl Iterator<Item = usize>) -> Option<StepId> {
        steps.take(ORDER_REACH).map(StepId).find(|&step| self.chat.turn(step).kind == TurnKind::Order)
    }

    pub(super) fn said(&self, step: StepId) -> Cow<'_, str> {
        said(self.context.run.step(step))
    }

    /// `action` follows the speaker's name; `quote` is from its message.
    pub(super) fn reason(&self, step: StepId, mode: &'static Mode, action: &str, quote: &str) -> Reason {
        let headline = format!("{} {action}", self.context.speaker(step));
        Reason::new(mode, headline, String::new(), self.context.said(step, quote))
    }
}
