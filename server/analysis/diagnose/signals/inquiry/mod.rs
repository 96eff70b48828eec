//! Signals for an agent that answers a question alone, with tools that only look things up.
//!
//! A wrong answer is the answering step's, unless the log has evidence against an earlier one. No labelled runs of this
//! shape train the ranker, so these weights stay at their priors.

mod answer;
mod lookups;
mod shared;
#[cfg(test)]
mod tests;

use shared::Inquiry;

use super::{Cue, Cues, Problem, Reason};
use crate::diagnose::ranker::Shape;
use crate::facts::chat::{Attempt, Sources};
use crate::facts::{Answer, gives_the_answer};

pub fn gather(problem: &Problem, cues: &mut Vec<Cue>) {
    if problem.shape() != Shape::Inquiry {
        return;
    }
    let (context, steps) = (problem.context, problem.steps.clone());
    let lookups: Vec<_> = context
        .facts
        .calls_in(steps.clone())
        .filter(|(id, call)| call.looks_up() && !gives_the_answer(context.run.call(*id)))
        .filter_map(|(id, _)| Some((id, Attempt::of_call(context.run, context.facts, id)?)))
        .collect();
    let answer = Answer::of(context.run, context.facts, steps.clone());
    let sources = Sources::new(context.run, context.facts, steps.clone(), answer.as_ref());
    // Without a look-up, every value is the agent's own.
    let unsourced = answer.as_ref().filter(|_| !lookups.is_empty()).and_then(|answer| sources.unsourced(answer));
    let inquiry = Inquiry { context, steps, lookups, sources, answer, unsourced };
    lookups::gather(&inquiry, &mut Cues { family: "lookup", cues });
    answer::gather(&inquiry, &mut Cues { family: "answer", cues });
}
