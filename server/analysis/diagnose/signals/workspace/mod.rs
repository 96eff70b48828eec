//! Signals for an agent that works on files and runs commands.

mod actions;
mod corruption;
mod errors;
mod lineage;
mod peers;
mod reasoning;
mod shared;
mod site;
mod verifier;

use shared::Work;
use trajlint_model::CallId;

use super::{Cue, Cues, Problem, Reason};
use crate::diagnose::ranker::Shape;
use crate::facts::{Edit, EditKind, Role};
use crate::parallel;
use crate::speech::Speech;

type Family = (&'static str, fn(&Work, &mut Cues));

const FAMILIES: &[Family] = &[
    ("action", actions::gather),
    ("reasoning", reasoning::gather),
    ("lineage", lineage::gather),
    ("site", site::gather),
    ("error", errors::gather),
    ("corruption", corruption::gather),
    ("verifier", verifier::gather),
    ("peers", peers::gather),
];

pub fn gather<'a>(problem: &'a Problem<'a>, cues: &mut Vec<Cue>) {
    if problem.shape() != Shape::Workspace {
        return;
    }
    let facts = problem.context.facts;
    let mut edits: Vec<_> = facts
        .edits_in(problem.steps.clone())
        .filter(|(_, edit)| facts.is_source_edit(edit) && (edit.applied || edit.kind != EditKind::Generated))
        .collect();
    edits.retain(|(_, edit)| !only_adds_tracing(edit));
    if edits.is_empty() {
        // The work may be on documents, or on the tests themselves.
        edits.extend(
            facts.edits_in(problem.steps.clone()).filter(|(_, edit)| facts.files[edit.file].role != Role::Scratch),
        );
    }
    let is_mending = |edit: &Edit| facts.files[edit.file].created.is_none() && facts.files[edit.file].is_code();
    let mends = edits.iter().any(|(_, edit)| is_mending(edit));
    if mends
        && facts
            .task
            .paths
            .iter()
            .all(|path| facts.files.find(path).is_none_or(|file| facts.files[file].created.is_none()))
    {
        // New files that come before the first real change are set-ups for reproducing the fault.
        edits.drain(..edits.iter().take_while(|(_, edit)| !is_mending(edit)).count());
    }
    let steps = problem.steps.len();
    let prose = parallel::map(steps, problem.step_ids(), |step| problem.context.prose(step));
    let speeches = parallel::map(steps, &prose, |prose| Speech::read(prose));
    // Traced here, so that no family's thread waits for another's to do it.
    problem.lineage();
    let work = Work { problem, speeches, prose: &prose, edits, mends };
    let families = parallel::map(steps, FAMILIES, |&(family, gather)| {
        let mut cues = Vec::new();
        gather(&work, &mut Cues { family, cues: &mut cues });
        cues
    });
    cues.extend(families.into_iter().flatten());
}

/// A line that prints a value to find the fault is part of the search, not of the fix.
fn only_adds_tracing(edit: &Edit) -> bool {
    let is_small = edit.kind != EditKind::Write && edit.new.size() < 600;
    is_small
        && edit.new.stored().contains("DEBUG")
        && !edit.old.stored().contains("DEBUG")
        && edit.new.stored().contains("print")
}

impl Work<'_> {
    fn prose(&self, step: trajlint_model::StepId) -> &str {
        &self.prose[step.0 - self.problem.steps.start]
    }

    fn speech(&self, step: trajlint_model::StepId) -> &Speech<'_> {
        &self.speeches[step.0 - self.problem.steps.start]
    }

    fn edit_reason(&self, call: CallId, edit: &Edit, headline: impl FnOnce(&str) -> String) -> Reason {
        Reason::of_edit(&self.problem.context, call, edit, headline)
    }
}
