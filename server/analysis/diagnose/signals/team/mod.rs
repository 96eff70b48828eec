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
mod shared;
#[cfg(test)]
mod tests;

use shared::Team;

use super::{Cue, Cues, Problem, Reason};
use crate::facts::Answer;
use crate::facts::chat::Sources;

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
