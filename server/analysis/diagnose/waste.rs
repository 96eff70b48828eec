//! The steps of a failed run that did harm, and those that did nothing.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use trajlint_model::{Link, LinkRole, Severity, StepId};

use super::problem::Problem;
use crate::facts::{Action, Status};

/// The decisive step, and the changes of state that lie on its chain, broke a check or drew a warning.
pub fn incorrect(problem: &Problem, chain: &[Link]) -> Vec<StepId> {
    let context = problem.context;
    let on_chain = chain.iter().filter(|link| link.role == LinkRole::Effect).filter_map(|link| link.step);
    let warned =
        problem.findings.iter().filter(|finding| finding.severity > Severity::Hint).filter_map(|finding| finding.step);
    let regressions =
        context.incidents.setbacks_in(problem.steps.clone()).iter().filter(|setback| setback.passed_before.is_some());
    let changes = on_chain.chain(warned).chain(regressions.filter_map(|setback| Some(setback.causing_edit()?.0.step)));
    let changes = changes.filter(|&step| context.facts.step(step).actions().any(Action::changes_state));
    let mut steps: Vec<_> =
        chain.iter().filter(|link| link.role == LinkRole::Cause).filter_map(|link| link.step).chain(changes).collect();
    steps.sort();
    steps.dedup();
    steps
}

/// Steps whose every call was refused, corrupted, or an exact repeat with nothing changed in between.
pub fn unuseful(problem: &Problem) -> Vec<StepId> {
    let context = problem.context;
    let mut seen = FxHashSet::default();
    let mut is_wasted = |step: &StepId| {
        let calls = context.run.step(*step).calls.iter().zip(context.facts.step(*step).calls.iter());
        let useful = calls.filter(|(call, facts)| {
            if facts.status == Status::Rejected || facts.garbled.is_some() {
                return false;
            }
            let is_new = seen
                .insert(FxBuildHasher.hash_one((&call.tool, facts.command.as_ref().unwrap_or(&call.input).stored())));
            if is_new && facts.actions.iter().any(Action::changes_state) {
                seen.clear();
            }
            is_new || facts.actions.iter().any(|action| matches!(action, Action::Wait))
        });
        useful.count() == 0 && !context.run.step(*step).calls.is_empty()
    };
    problem.step_ids().filter(|step| is_wasted(step)).collect()
}
