//! Errors that were never repaired, the edits behind them, and how the agent reacted.

use trajlint_model::StepId;

use super::{Cues, Reason, Work};
use crate::facts::{Action, Status};
use crate::phrases::code;
use crate::provenance::Fate;
use crate::taxonomy;

pub fn gather(work: &Work, cues: &mut Cues) {
    let (problem, context) = (work.problem, work.problem.context);
    let breakages = context.provenance.breakages_in(problem.steps.clone());
    let lasting = || breakages.iter().filter(|breakage| breakage.fate == Fate::Open);
    for breakage in lasting().filter(|breakage| breakage.failure(context.facts).kind.is_in_the_code()) {
        let Some((edit, file)) = breakage.cause else { continue };
        let Some(change) = context.facts.call(edit).edits().find(|it| it.file == file).map(|it| context.change(it))
        else {
            continue;
        };
        let (file, error) = (context.file_name(file), code(&breakage.failure(context.facts).message));
        let headline = format!(
            "the agent {change}, and {} has failed with {error} since",
            code(&context.call_text(breakage.first))
        );
        let reason = Reason::new(
            &taxonomy::WRONG_CODE,
            headline,
            format!("Correct this edit to {file} so that it does not cause {error}"),
            context.did(edit, ""),
        );
        let (name, prior) = if breakage.passed_before.is_some() {
            ("broke-a-passing-check", 1.5)
        } else {
            ("caused-a-lasting-error", 0.5)
        };
        cues.add(edit.step, name, prior, reason);
    }
    if let Some(breakage) = lasting().find(|breakage| breakage.times > 1 || breakage.check.is_some()) {
        cues.mark(breakage.first.step, "first-lasting-error", 0.3);
        cues.mark(StepId(breakage.last.step.0 + 1), "after-first-lasting-error", 0.3);
    }

    let mut previous_edit_failed = false;
    for (call, edit) in &work.edits {
        cues.mark(previous_edit_failed.then_some(call.step), "retries-an-edit", -0.5);
        previous_edit_failed = !edit.applied;
    }
    let reverts = |step: &StepId| {
        context.facts.step(*step).actions().any(|action| matches!(action, Action::Revert { can_be_undone: false, .. }))
    };
    if let Some(revert) = problem.step_ids().rfind(reverts) {
        cues.mark(revert, "last-revert", 0.0);
        cues.mark(
            work.edits.iter().map(|(call, _)| call.step).find(|step| *step >= revert),
            "first-edit-after-last-revert",
            0.3,
        );
    }
    for step in
        problem.step_ids().skip(1).filter(|step| context.facts.step(StepId(step.0 - 1)).status() == Status::Failed)
    {
        cues.mark(step, "follows-a-failure", 0.2);
    }
}
