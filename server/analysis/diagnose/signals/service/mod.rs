//! Signals for an agent that talks with a user and calls a service.
//!
//! No labelled runs of this shape train the ranker, so these weights stay at their priors.

mod changes;
mod dialogue;
mod omissions;
mod shared;
#[cfg(test)]
mod tests;

use shared::{Service, find_verb};

use super::{Cue, Cues, Problem, Reason};
use crate::diagnose::ranker::Shape;
use crate::facts::Deviations;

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
