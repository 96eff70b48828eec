//! Which weights each run is diagnosed with.

use std::collections::BTreeSet;

use rayon::prelude::*;
use trajlint_analysis::ranker::Weights;
use trajlint_model::Diagnosis;

use crate::{Example, train};

const FOLDS: usize = 10;

#[derive(Clone, Copy)]
pub enum Method<'a> {
    /// These weights, which may have been trained on the very same runs.
    Fixed(&'a Weights),
    /// Weights trained on the other tasks, optionally without one family of signals.
    CrossValidated { without: Option<&'a str> },
    /// Weights trained on the other sets, less any task that this set also has.
    OtherSets,
}

/// Each example's first diagnosis.
pub fn predict(examples: &[Example], method: Method) -> Vec<Option<Diagnosis>> {
    let (parts, without) = match method {
        Method::Fixed(weights) => {
            return examples.par_iter().map(|example| example.analysis.diagnosis_by(weights)).collect();
        }
        Method::CrossValidated { without } => (folds(&examples.iter().collect::<Vec<_>>(), FOLDS), without),
        Method::OtherSets => (
            examples
                .iter()
                .map(|example| examples.iter().take_while(|other| other.set != example.set).count())
                .collect(),
            None,
        ),
    };
    let held_out = BTreeSet::from_iter(&parts).into_par_iter().flat_map(|part| {
        let tested: Vec<_> = (0..examples.len()).filter(|&index| parts[index] == *part).collect();
        let tasks: BTreeSet<_> = tested.iter().map(|&index| &examples[index].task).collect();
        let weights =
            train(&examples.iter().filter(|example| !tasks.contains(&example.task)).collect::<Vec<_>>(), without);
        tested.into_iter().map(|index| (index, examples[index].analysis.diagnosis_by(&weights))).collect::<Vec<_>>()
    });
    let mut predictions: Vec<_> = held_out.collect();
    predictions.sort_by_key(|(index, _)| *index);
    predictions.into_iter().map(|(_, diagnosis)| diagnosis).collect()
}

/// A fold for each example: the tasks, in sorted order, are dealt out in turn.
pub(crate) fn folds(examples: &[&Example], count: usize) -> Vec<usize> {
    let tasks = Vec::from_iter(examples.iter().map(|example| &example.task).collect::<BTreeSet<_>>());
    examples.iter().map(|example| tasks.partition_point(|task| **task < example.task) % count).collect()
}
