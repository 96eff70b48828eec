//! Signals for an agent that talks with a user and calls a service.
//!
//! No labelled runs of this shape train the ranker, so these weights stay at their priors.

mod changes;
mod dialogue;
mod omissions;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use trajlint_model::{CallId, PromptKind, StepId};

use super::{Cue, Cues, Problem, Reason};
use crate::context::Context;
use crate::diagnose::ranker::Shape;
use crate::facts::{Deviations, Status};
use crate::speech::{Act, Speech};

pub struct Service<'a> {
    context: Context<'a>,
    steps: std::ops::Range<usize>,
    /// The calls that tried to change something, refused or not.
    changes: Vec<CallId>,
    /// `None` where the harness recorded no expected calls.
    deviations: Option<Deviations<'a>>,
}

type Family = (&'static str, fn(&Service, &mut Cues));

const FAMILIES: &[Family] =
    &[("change", changes::gather), ("omission", omissions::gather), ("dialogue", dialogue::gather)];

pub fn gather(problem: &Problem, cues: &mut Vec<Cue>) {
    if problem.shape() != Shape::Service {
        return;
    }
    let context = problem.context;
    let changes = context.facts.calls_in(problem.steps.clone()).filter(|(_, call)| call.changes_service());
    let service = Service {
        context,
        steps: problem.steps.clone(),
        changes: changes.map(|(id, _)| id).collect(),
        deviations: context.run.verdict.expected_calls.as_ref().map(|_| Deviations::find(context.run, context.facts)),
    };
    for &(family, gather) in FAMILIES {
        gather(&service, &mut Cues { family, cues });
    }
}

impl<'a> Service<'a> {
    /// The steps that speak to the user and call nothing.
    fn replies(&self) -> impl DoubleEndedIterator<Item = StepId> {
        self.steps.clone().map(StepId).filter(|&step| self.context.run.step(step).calls.is_empty())
    }

    fn said(&self, step: StepId) -> Cow<'a, str> {
        self.context.run.step(step).message.head(8 * 1024)
    }

    /// What the user said once this many steps were done; empty if nothing.
    fn user_after(&self, steps: usize) -> Cow<'a, str> {
        let prompts = &self.context.run.prompts;
        let there = prompts[prompts.partition_point(|prompt| prompt.steps_before < steps)..].iter();
        let request = there.take_while(|prompt| prompt.steps_before == steps).find(|it| it.kind == PromptKind::Request);
        request.map(|prompt| prompt.text.head(2048)).unwrap_or_default()
    }

    /// The first sentence of the reply that does `act`.
    fn sentence_that(&self, step: StepId, act: Act) -> Option<String> {
        Speech::read(&self.said(step)).that(act).next().map(str::to_owned)
    }

    fn follows_a_call(&self, step: StepId) -> bool {
        step.0 > 0 && !self.context.run.steps[step.0 - 1].calls.is_empty()
    }

    fn took_effect(&self, call: CallId) -> bool {
        self.context.facts.call(call).status == Status::Ok
    }
}

/// Where `text` speaks of what `tool` does, as "cancellation" does of `cancel_order`.
fn find_verb(text: &str, tool: &str) -> Option<usize> {
    let name = tool.rsplit("__").next()?;
    let end = name.char_indices().skip(1).find(|(_, c)| !c.is_lowercase()).map_or(name.len(), |(at, _)| at);
    let stem = name[..end].trim_end_matches(['e', 'y']).to_ascii_lowercase();
    if stem.len() < 3 {
        return None;
    }
    let text = text.to_ascii_lowercase();
    text.match_indices(&stem).map(|(at, _)| at).find(|&at| !text[..at].ends_with(char::is_alphanumeric))
}
