//! Where a step stands in the run. This says nothing to a reader, so it carries no story.

use super::{Case, Cues};

pub fn gather(case: &Case, cues: &mut Cues) {
    for (index, step) in case.step_ids().enumerate() {
        cues.measure(step, "lateness", -0.5, index as f32 / case.steps.len() as f32);
    }
    cues.mark(case.step_ids().next(), "first-step", 0.0);
    cues.mark(case.step_ids().next_back(), "last-step", 0.0);
}
