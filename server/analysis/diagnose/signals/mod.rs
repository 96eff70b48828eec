//! What speaks for or against a step being the decisive one. One file for each family of signals.

mod answers;
mod cue;
mod findings;
mod inquiry;
mod position;
mod service;
mod team;
mod workspace;

pub use cue::Cue;
use cue::Cues;
use trajlint_model::StepId;

use super::problem::Problem;
use super::ranker::{Features, Signal};
pub use super::reason::Reason;

pub fn gather<'a>(problem: &'a Problem<'a>) -> Vec<Cue> {
    let mut cues = Vec::new();
    if problem.steps.is_empty() {
        return cues;
    }
    position::gather(problem, &mut Cues { family: "position", cues: &mut cues });
    findings::gather(problem, &mut Cues { family: "finding", cues: &mut cues });
    workspace::gather(problem, &mut cues);
    team::gather(problem, &mut cues);
    service::gather(problem, &mut cues);
    inquiry::gather(problem, &mut cues);
    cues.retain(|cue| problem.steps.contains(&cue.step.0));
    cues
}

/// The cues as the ranker takes them.
pub fn features(problem: &Problem, cues: &[Cue]) -> Features {
    let mut steps = vec![Vec::new(); problem.steps.len()];
    for cue in cues {
        let signals: &mut Vec<(Signal, f32)> = &mut steps[cue.step.0 - problem.steps.start];
        if signals.iter().all(|(signal, _)| *signal != cue.signal) {
            signals.push((cue.signal, cue.value));
        }
    }
    Features { shape: problem.shape(), first_step: StepId(problem.steps.start), steps }
}
