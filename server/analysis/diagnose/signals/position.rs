//! Where a step stands in the run. These say nothing to a reader, so they carry no story.

use super::{Case, Cues};

pub fn gather(case: &Case, cues: &mut Cues) {
    let facts = case.context.facts;
    for (index, step) in case.step_ids().enumerate() {
        cues.measure(step, "lateness", -0.5, index as f32 / case.steps.len() as f32);
    }
    let first_edit = facts.edits_in(case.steps.clone()).find(|(_, edit)| facts.is_source_edit(edit));
    cues.mark(first_edit.map(|(call, _)| call.step), "first-edit", 1.0);
}
