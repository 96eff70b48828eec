//! Signals for an agent that answers a question alone, with tools that only look things up.
//!
//! No labelled runs of this shape train the ranker, so these weights stay at their priors.

mod answer;
mod lookups;
#[cfg(test)]
mod tests;

use trajlint_model::{CallId, StepId};

use super::{Cue, Cues, Problem, Reason};
use crate::context::Context;
use crate::diagnose::ranker::Shape;
use crate::facts::chat::{Attempt, Vocabulary, said};
use crate::facts::{final_answer, gives_the_answer};

/// How much of a result is searched. An agent is seldom shown more.
const LONGEST_RESULT: usize = 32 * 1024;

pub struct Inquiry<'a> {
    context: Context<'a>,
    steps: std::ops::Range<usize>,
    lookups: Vec<(CallId, Attempt)>,
    /// Absent if the run stopped before it answered.
    answer: Option<Answer>,
}

struct Answer {
    step: StepId,
    text: String,
    /// Its words and numbers that the request does not have.
    news: Vocabulary,
}

type Family = (&'static str, fn(&Inquiry, &mut Cues));

const FAMILIES: &[Family] = &[("lookup", lookups::gather), ("answer", answer::gather)];

pub fn gather(problem: &Problem, cues: &mut Vec<Cue>) {
    if problem.shape() != Shape::Inquiry {
        return;
    }
    let context = problem.context;
    let calls = context.facts.calls_in(problem.steps.clone());
    let lookups = calls
        .filter(|(id, call)| call.looks_up() && !gives_the_answer(context.run.call(*id)))
        .filter_map(|(id, _)| Some((id, Attempt::of_call(context.run, context.facts, id)?)));
    let inquiry =
        Inquiry { context, steps: problem.steps.clone(), lookups: lookups.collect(), answer: answer(problem) };
    for &(family, gather) in FAMILIES {
        gather(&inquiry, &mut Cues { family, cues });
    }
}

fn answer(problem: &Problem) -> Option<Answer> {
    let context = problem.context;
    let marked = final_answer(context.run).filter(|(step, _)| problem.steps.contains(&step.0));
    // A sign-off can follow the answer.
    let closing = problem.step_ids().rev().take(2).take_while(|&step| context.run.step(step).calls.is_empty());
    let messages = closing.map(|step| (step, said(context.run.step(step)).into_owned()));
    let (step, text) = marked.or_else(|| messages.max_by_key(|(_, text)| text.len()))?;
    let news = Vocabulary::of(&text).without(&Vocabulary::of(&context.request(context.episode_of(step))));
    (!text.trim().is_empty()).then_some(Answer { step, text, news })
}

impl Inquiry<'_> {
    /// The look-ups that brought something back, with what they brought.
    fn results(&self) -> impl DoubleEndedIterator<Item = (CallId, std::borrow::Cow<'_, str>)> {
        self.lookups.iter().filter(|(_, attempt)| attempt.result.is_useful()).filter_map(|(call, _)| {
            Some((*call, self.context.run.call(*call).result.as_ref()?.output.head(LONGEST_RESULT)))
        })
    }
}
