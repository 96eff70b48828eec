//! What the families of signals share about a service run.

use crate::context::Context;
use crate::facts::{Deviations, Status};
use crate::speech::{Act, Speech};
use std::borrow::Cow;
use trajlint_model::{CallId, PromptKind, StepId};

pub struct Service<'a> {
    pub(super) context: Context<'a>,
    pub(super) steps: std::ops::Range<usize>,
    /// The calls that tried to change something, refused or not.
    pub(super) changes: Vec<CallId>,
    /// `None` where the harness recorded no expected calls.
    pub(super) deviations: Option<Deviations<'a>>,
}

impl<'a> Service<'a> {
    /// The steps that speak to the user and call nothing.
    pub(super) fn replies(&self) -> impl DoubleEndedIterator<Item = StepId> {
        self.steps.clone().map(StepId).filter(|&step| self.context.run.step(step).calls.is_empty())
    }

    pub(super) fn said(&self, step: StepId) -> Cow<'a, str> {
        self.context.run.step(step).message.head(8 * 1024)
    }

    /// What the user said once this many steps were done; empty if nothing.
    pub(super) fn user_after(&self, steps: usize) -> Cow<'a, str> {
        let prompts = &self.context.run.prompts;
        let there = prompts[prompts.partition_point(|prompt| prompt.steps_before < steps)..].iter();
        let request = there.take_while(|prompt| prompt.steps_before == steps).find(|it| it.kind == PromptKind::Request);
        request.map(|prompt| prompt.text.head(2048)).unwrap_or_default()
    }

    /// The first sentence of the reply that does `act`.
    pub(super) fn sentence_that(&self, step: StepId, act: Act) -> Option<String> {
        Speech::read(&self.said(step)).that(act).next().map(str::to_owned)
    }

    pub(super) fn follows_a_call(&self, step: StepId) -> bool {
        step.0 > 0 && !self.context.run.steps[step.0 - 1].calls.is_empty()
    }

    pub(super) fn took_effect(&self, call: CallId) -> bool {
        self.context.facts.call(call).status == Status::Ok
    }
}

/// Where `text` speaks of what `tool` does, as "cancellation" does of `cancel_order`.
pub(super) fn find_verb(text: &str, tool: &str) -> Option<usize> {
    let name = tool.rsplit("__").next()?;
    let end = name.char_indices().skip(1).find(|(_, c)| !c.is_lowercase()).map_or(name.len(), |(at, _)| at);
    let stem = name[..end].trim_end_matches(['e', 'y']).to_ascii_lowercase();
    if stem.len() < 3 {
        return None;
    }
    let text = text.to_ascii_lowercase();
    text.match_indices(&stem).map(|(at, _)| at).find(|&at| !text[..at].ends_with(char::is_alphanumeric))
}
