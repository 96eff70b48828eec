//! For each failure: gather signals, rank the steps, and explain the best one.

mod chain;
mod chosen;
mod explain;
mod lineage;
mod problem;
pub mod ranker;
mod signals;
mod symptoms;
#[cfg(test)]
mod tests;
mod waste;

use rustc_hash::FxHashSet;
use trajlint_model::Diagnosis;

use crate::Analysis;
use problem::Problem;
use ranker::{Features, Weights};

/// What other runs show about this one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peers<'a> {
    /// Runs of the same task that passed.
    pub passing: &'a [Analysis],
    /// Names of tests that also fail in runs of unrelated tasks.
    pub unreliable_tests: &'a [String],
}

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
    // No guess is made without a failing verdict.
    let shown: FxHashSet<_> =
        cues.iter().filter(|cue| cue.reason.as_ref().is_some_and(|it| it.is_shown)).map(|cue| cue.step).collect();
    let may_be_decisive = |step| problem.context.failed() || shown.contains(&step);
    let ranking = weights.rank_among(&Features::new(problem, &cues), may_be_decisive);
    explain::ranked(problem, &cues, weights, &ranking)
}

impl Analysis {
    /// The ranker's input for the first diagnosis, to train on.
    pub fn features(&self) -> Option<Features> {
        Problem::all(self, &Peers::default()).last().map(|problem| Features::new(problem, &signals::gather(problem)))
    }

    /// The first diagnosis as other weights would have it.
    pub fn diagnosis_by(&self, weights: &Weights) -> Option<Diagnosis> {
        diagnose_problem(Problem::all(self, &Peers::default()).last()?, weights)
    }
}
