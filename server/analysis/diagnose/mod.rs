//! For each failure: find what was wrong, rank the steps, and explain the one at which it was decided.

mod chain;
mod chosen;
mod explain;
mod lineage;
mod problem;
pub mod ranker;
mod reason;
mod signals;
mod symptoms;
#[cfg(test)]
mod tests;
mod waste;
mod why;

use rustc_hash::FxHashSet;
use trajlint_model::{Diagnosis, StepId};

use crate::{Analysis, taxonomy};
pub use problem::Peers;
use problem::Problem;
use ranker::{Features, Shape, Weights};
use signals::Reason;

pub(crate) fn diagnose(analysis: &Analysis, peers: &Peers) -> Vec<Diagnosis> {
    let weights = analysis.shared.settings.weights();
    // The latest failure is the one that a person has just noticed.
    Problem::all(analysis, peers).iter().rev().filter_map(|problem| diagnose_problem(problem, weights)).collect()
}

fn diagnose_problem(problem: &Problem, weights: &Weights) -> Option<Diagnosis> {
    if let Some(diagnosis) = explain::external(problem) {
        return Some(diagnosis);
    }
    let cues = signals::gather(problem);
    let steps_where = |is: fn(&Reason) -> bool| -> FxHashSet<_> {
        cues.iter().filter(|cue| cue.reason.as_deref().is_some_and(is)).map(|cue| cue.step).collect()
    };
    let (shown, mishaps) = (steps_where(|reason| reason.is_shown), steps_where(is_a_mishap));
    // No guess is made without a failing verdict.
    let may_be_decisive = |step| problem.context.failed() || shown.contains(&step);
    let ranking = weights.rank_among(&signals::features(problem, &cues), may_be_decisive);
    let best = ranking.steps.first()?.0;
    let best_among =
        |steps: &FxHashSet<StepId>| ranking.steps.iter().map(|(step, _)| *step).find(|step| steps.contains(step));

    let is_judged_on_files = problem.context.failed() && problem.shape() == Shape::Workspace;
    let answer = if is_judged_on_files { why::find(problem) } else { None };
    let mishap = best_among(&mishaps);
    let (step, answer) = match answer {
        Some(answer)
            if overrules(&answer.reason, mishap, best) && (answer.reason.is_shown || !shown.contains(&best)) =>
        {
            (best_among(&answer.steps.iter().copied().collect()).unwrap_or(best), Some(answer))
        }
        _ => (mishap.unwrap_or(best), None),
    };
    explain::ranked(problem, &cues, weights, &ranking.with_first(step), answer)
}

/// Whether `reason` stands although there was a mishap. A fault in what was delivered is no result of one, but work that
/// is missing or falls short may be.
fn overrules(reason: &Reason, mishap: Option<StepId>, best: StepId) -> bool {
    use taxonomy::{CORRUPTED_OUTPUT, REGRESSION, UNMET_REQUIREMENT, WRONG_APPROACH};
    let Some(mishap) = mishap else { return true };
    let is_delivered = [&UNMET_REQUIREMENT, &REGRESSION].contains(&reason.mode);
    let is_likelier = mishap != best && [&WRONG_APPROACH, &CORRUPTED_OUTPUT].contains(&reason.mode);
    reason.is_shown && (is_delivered || is_likelier)
}

/// These leave no sound work for the verifier to judge, so they come before what it finds to be missing.
fn is_a_mishap(reason: &Reason) -> bool {
    use taxonomy::{CORRUPTED_OUTPUT, ENVIRONMENT_FAULT, FAKED_RESULT, IMAGINED_WORK};
    reason.is_shown && [&CORRUPTED_OUTPUT, &ENVIRONMENT_FAULT, &FAKED_RESULT, &IMAGINED_WORK].contains(&reason.mode)
}

impl Analysis {
    /// The ranker's input for the first diagnosis, to train on.
    pub fn features(&self) -> Option<Features> {
        Problem::all(self, &Peers::default())
            .last()
            .map(|problem| signals::features(problem, &signals::gather(problem)))
    }

    /// The first diagnosis as other weights would have it.
    pub fn diagnosis_by(&self, weights: &Weights) -> Option<Diagnosis> {
        diagnose_problem(Problem::all(self, &Peers::default()).last()?, weights)
    }
}
