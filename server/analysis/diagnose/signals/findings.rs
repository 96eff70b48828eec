//! Each rule's findings are signals at their own step.

use trajlint_model::Severity;

use super::{Cues, Problem, Reason};
use crate::{Finding, taxonomy};

pub fn gather(problem: &Problem, cues: &mut Cues) {
    for finding in problem.findings.iter().filter(|finding| finding.severity > Severity::Hint) {
        let Some(step) = finding.step else { continue };
        let reason = Reason { is_shown: reaches_the_failure(problem, finding), ..finding.into() };
        cues.add(step, finding.rule.id, finding.rule.prior, reason);
        let last = finding.evidence.last().and_then(|evidence| evidence.step).unwrap_or(step);
        if finding.shows_failure
            && finding.mode == &taxonomy::LOOP
            && last.0.saturating_sub(step.0) * 2 > problem.steps.len()
        {
            cues.mark(step, "loop-that-fills-the-run", 1.5);
            // Corrupted calls repeat through no choice of the agent's.
            let is_corrupted = problem.context.facts.step(step).calls.iter().any(|call| call.garbled.is_some());
            cues.explain(step, || (!is_corrupted).then(|| finding.into()));
        }
        // A rule raises a cause to an error when the verifier's output bears it out.
        cues.mark(
            (finding.severity > finding.rule.severity && finding.rule.prior >= 1.0).then_some(step),
            "borne-out",
            2.5,
        );
    }
}

/// A finding that shows trouble need not show why a verifier rejected the work.
fn reaches_the_failure(problem: &Problem, finding: &Finding) -> bool {
    let context = problem.context;
    if !finding.shows_failure || !context.failed() {
        return finding.shows_failure;
    }
    if [&taxonomy::EMPTY_TURN, &taxonomy::OUT_OF_BUDGET].contains(&finding.mode) {
        // What the run delivered before it was cut short may be wrong in itself.
        return context.last_source_edit(problem.steps.clone()).is_none();
    }
    if finding.mode == &taxonomy::LOOP && context.facts.has_workspace {
        // An agent that went on to finish has delivered something, which may be wrong for another reason.
        return !context.has_finished();
    }
    if finding.mode == &taxonomy::CORRUPTED_OUTPUT {
        // The agent can work around a few corrupted calls.
        let later = || context.facts.calls_in(finding.step.map_or(0, |step| step.0)..problem.steps.end);
        return 3 * later().filter(|(_, call)| call.garbled.is_some()).count() >= later().count();
    }
    true
}
