//! The run never ran the program that it delivered, and the tests did.

use trajlint_model::CallId;

use super::Answer;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, Purpose, Status};
use crate::taxonomy;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let files = &context.facts.files;
    let is_delivered =
        |file| files[file].is_work() && files[file].is_code() && context.facts.task.names(&files[file].path);
    let (first, edit) =
        context.facts.edits_in(problem.steps.clone()).find(|(_, edit)| edit.applied && is_delivered(edit.file))?;
    if was_run_after(context, first) || context.facts.mends_existing_code() {
        return None;
    }
    let name = context.file_name(edit.file);
    let base_name = files[edit.file].base_name();
    let may_run_it = |(id, action): (CallId, &Action)| {
        let is_other =
            matches!(action, Action::Run(run) if run.purpose == Purpose::Other) || matches!(action, Action::Change);
        id > first && is_other && context.run.call(id).input.stored().contains(base_name)
    };
    if context.actions().any(may_run_it) {
        return None;
    }
    let rejection = context
        .rejections()
        .iter()
        .find(|rejection| rejection.source.contains(base_name) || rejection.failure.message.contains(base_name));
    let answer = Answer::lead(&taxonomy::UNVERIFIED, format!("the agent delivered {name} without ever running it"));
    let answer =
        answer.shown_if(rejection.is_some(), format!("Run {name} as the task describes, and look at what it does"));
    Some(answer.among(context.writers_of(edit.file)).rejected_by(context, rejection))
}

/// Whether any code was run from `call` on. Compiling it does not count, nor does a run that found no program.
pub fn was_run_after(context: &Context, call: CallId) -> bool {
    context.actions().any(|(id, action)| {
        let facts = context.facts.call(id);
        let has_started = facts.status != Status::Failed || facts.failure().is_some_and(|it| it.check.is_some());
        let runs_code = matches!(action, Action::Run(run) if !matches!(run.purpose, Purpose::Build) && (run.purpose != Purpose::Other || run.file.is_some() || run.background));
        id >= call && ((runs_code && has_started) || matches!(action, Action::Delegate))
    })
}
