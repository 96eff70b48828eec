//! For each failure: gather signals, rank the steps, and explain the best one.

mod case;
mod chain;
mod chosen;
mod explain;
pub mod ranker;
mod signals;
mod symptoms;
#[cfg(test)]
mod tests;
mod waste;

use trajlint_model::Diagnosis;

use crate::Analysis;
use case::Case;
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
    Case::all(analysis, peers).iter().rev().filter_map(|case| diagnose_case(case, weights)).collect()
}

fn diagnose_case(case: &Case, weights: &Weights) -> Option<Diagnosis> {
    explain::external(case).or_else(|| {
        let cues = signals::gather(case);
        explain::ranked(case, &cues, weights, &weights.rank(&Features::new(case, &cues)))
    })
}

impl Analysis {
    /// The ranker's input for the first diagnosis, to train on.
    pub fn features(&self) -> Option<Features> {
        Case::all(self, &Peers::default()).last().map(|case| Features::new(case, &signals::gather(case)))
    }

    /// The first diagnosis as other weights would have it.
    pub fn diagnosis_by(&self, weights: &Weights) -> Option<Diagnosis> {
        diagnose_case(Case::all(self, &Peers::default()).last()?, weights)
    }
}
