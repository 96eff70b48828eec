//! Where a step stands in the run. This says nothing to a reader, so it carries no reason.

use super::{Cues, Problem};

pub fn gather(problem: &Problem, cues: &mut Cues) {
    for (index, step) in problem.step_ids().enumerate() {
        cues.measure(step, "lateness", -0.5, index as f32 / problem.steps.len() as f32);
    }
    cues.mark(problem.step_ids().next(), "first-step", 0.0);
    cues.mark(problem.step_ids().next_back(), "last-step", 0.0);
}
