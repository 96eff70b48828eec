//! Errors that were never repaired, the edits behind them, and how the agent reacted.

use trajlint_model::StepId;

use super::{Cues, Reason, Work};
use crate::context::Context;
use crate::facts::{Action, Failure, Status};
use crate::incidents::{Cause, Fate, Setback, own_name};
use crate::phrases::code;
use crate::taxonomy;

pub fn gather(work: &Work, cues: &mut Cues) {
    let (problem, context) = (work.problem, work.problem.context);
    let setbacks = context.incidents.setbacks_in(problem.steps.clone());
    let lasting = || setbacks.iter().filter(|setback| setback.fate == Fate::Open);
    let open: Vec<_> = problem.open_setbacks().map(|setback| setback.first).collect();
    for setback in lasting().filter(|setback| setback.failure(context.facts).kind.is_in_the_code()) {
        let Some(cause) = setback.cause() else { continue };
        let failure = setback.failure(context.facts);
        // With a verdict, it explains the failure only if the verifier fails the same test.
        let reaches_the_failure = problem.episode.is_some() || verifier_fails_too(&context, failure);
        let is_shown = reaches_the_failure && open.binary_search(&setback.first).is_ok();
        let (name, prior) = match setback.passed_before {
            Some(_) => ("broke-a-passing-check", 1.5),
            None => ("caused-a-lasting-error", 0.5),
        };
        cues.mark(cause.step, name, prior);
        cues.explain(cause.step, || cause.is_shown().then(|| Reason { is_shown, ..reason(&context, setback, cause) }));
    }
    if let Some(setback) = lasting().find(|setback| setback.times > 1 || setback.check.is_some()) {
        cues.mark(setback.first.step, "first-lasting-error", 0.3);
        cues.mark(StepId(setback.last.step.0 + 1), "after-first-lasting-error", 0.3);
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

fn verifier_fails_too(context: &Context, failure: &Failure) -> bool {
    let mut failed = context.run.verdict.tests.iter().filter(|test| !test.passed);
    failure.test.as_deref().is_some_and(|own| failed.any(|test| own_name(&test.name) == own_name(own)))
}

fn reason(context: &Context, setback: &Setback, cause: &Cause) -> Reason {
    let (check, error) = (code(&context.check_text(setback.first)), code(&setback.failure(context.facts).message));
    let place = cause.file.map(|file| format!(" in {}", context.file_name(file))).unwrap_or_default();
    Reason::new(
        &taxonomy::WRONG_CODE,
        format!("the agent {}, and {check} has failed with {error} since", context.why(cause)),
        format!("Mend {error}{place}, and run {check} again"),
        context.evidence_of(cause),
    )
}
