//! How much each step deserves a model's attention, by what it does and what the offline analysis found.

use std::collections::BTreeMap;

use trajlint_analysis::facts::Status;
use trajlint_analysis::{Analysis, StepKind};
use trajlint_model::{Run, Severity, StepId};

use super::Scope;

pub fn of_steps(analysis: &Analysis, scope: &Scope) -> Vec<f64> {
    let (run, facts) = (analysis.run(), analysis.facts());
    let (is_team, coordinator) = (is_team(run), coordinator(run));
    let mut source_edits = 0.0;
    let by_action = run.numbered_steps().map(|(id, step)| {
        let is_in_scope = scope.steps.contains(&id.0);
        let of_kind = match analysis.summary(id).kind {
            // An approach is mostly settled by its first edits.
            StepKind::Edit if facts.step(id).edits().any(|edit| facts.is_source_edit(edit)) => {
                source_edits += f64::from(is_in_scope);
                2.0 + 4.0 / f64::max(source_edits, 1.0)
            }
            // A team builds on what goes wrong early, and most of its coordinator's turns are bookkeeping.
            StepKind::Message if is_team => {
                let weight = if coordinator == Some(step.agent_name()) { 3.0 } else { 8.0 };
                weight / (1.0 + id.0.saturating_sub(scope.steps.start) as f64 / 6.0)
            }
            StepKind::Message | StepKind::Delegate | StepKind::Finish => 1.5,
            StepKind::Edit | StepKind::Setup | StepKind::Run | StepKind::Test | StepKind::Explore => 1.0,
            StepKind::Plan => 0.3,
        };
        let has_failed = facts.step(id).status() >= Status::Rejected;
        let deliberation = if step.calls.is_empty() { 0 } else { step.thought.size() + step.message.size() };
        let saliency = of_kind + 0.5 * f64::from(has_failed) + (deliberation as f64 / 1500.0).min(1.5);
        if is_in_scope { saliency } else { saliency / 20.0 }
    });
    let mut saliency: Vec<_> = by_action.collect();
    let mut raise = |step: StepId, by: f64| saliency[step.0] += by;
    if let Some(last) = scope.steps.clone().last() {
        raise(StepId(last), 2.0);
    }
    for diagnosis in analysis.diagnoses().iter().filter(|diagnosis| diagnosis.episode == scope.episode) {
        diagnosis.candidates.iter().for_each(|candidate| raise(candidate.step, 4.0 + 8.0 * candidate.score));
        diagnosis.chain.iter().filter_map(|link| link.step).for_each(|step| raise(step, 1.0));
    }
    for finding in analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint) {
        let steps = finding.step.iter().chain(&finding.causes);
        steps.filter(|step| scope.steps.contains(&step.0)).for_each(|&step| raise(step, 1.0));
    }
    saliency
}

/// Makes steps count for more the nearer they are to `step`.
pub fn centre_on(step: StepId, saliency: &mut [f64]) {
    for (index, saliency) in saliency.iter_mut().enumerate() {
        *saliency *= 0.25 + 8.0 / (1.0 + index.abs_diff(step.0) as f64);
    }
}

/// Whether several agents take turns, as opposed to one that may have subagents.
pub fn is_team(run: &Run) -> bool {
    run.steps.iter().any(|step| step.parent.is_none() && step.agent != run.steps[0].agent)
}

/// The agent that speaks more than all the others together.
fn coordinator(run: &Run) -> Option<&str> {
    let mut turns = BTreeMap::new();
    run.steps.iter().for_each(|step| *turns.entry(step.agent_name()).or_insert(0) += 1);
    turns.into_iter().find(|&(_, turns)| 2 * turns > run.steps.len()).map(|(agent, _)| agent)
}
