//! Fitting the ranker's weights, and then those of its confidence.

use std::collections::{BTreeMap, BTreeSet};

use trajlint_analysis::ranker::{Features, Shape, Signal, Weights, softmax};
use trajlint_model::StepId;

use crate::Example;
use crate::experiment::folds;

/// How hard each weight is drawn back to its prior. With a few hundred labels, this is what keeps the ranker general.
const PULL_TO_PRIOR: f64 = 4.0;
/// The part of a run's target that goes to the other defensible steps.
const SHARE_OF_ALSO: f64 = 0.15;
/// With fewer labelled runs of a shape than this, its weights stay at their priors.
const FEWEST_RUNS: usize = 5;
const ROUNDS: usize = 120;
const CALIBRATION_FOLDS: usize = 4;

/// One choice among options, each with its signals and the chance that it should get.
type Choice<'a> = Vec<(&'a [(Signal, f32)], f64)>;

pub fn families(examples: &[Example]) -> BTreeSet<&'static str> {
    let features = examples.iter().filter_map(|example| example.features.as_ref());
    features.flat_map(|features| features.steps.iter().flatten().map(|(signal, _)| signal.family)).collect()
}

/// The signals of the family `without` get no weight.
pub fn train(examples: &[&Example], without: Option<&str>) -> Weights {
    let mut weights = Weights::default();
    for shape in Shape::ALL {
        let usable = examples.iter().filter(|example| !example.decisive.is_empty());
        let (examples, features): (Vec<&Example>, Vec<&Features>) = usable
            .filter_map(|example| {
                Some((*example, example.features.as_ref().filter(|features| features.shape == shape)?))
            })
            .unzip();
        if examples.len() < FEWEST_RUNS {
            continue;
        }
        let choices: Vec<_> =
            examples.iter().zip(&features).map(|(example, features)| choice_of_step(example, features)).collect();
        fit(choices.iter(), shape, without, &mut weights);

        // The confidence must learn from rankings of runs that the ranker has not seen.
        let folds = folds(&examples, CALIBRATION_FOLDS);
        let mut outcomes = Vec::new();
        for fold in 0..CALIBRATION_FOLDS {
            let mut unseen = Weights::default();
            fit(
                choices.iter().zip(&folds).filter(|(_, of)| **of != fold).map(|(choice, _)| choice),
                shape,
                without,
                &mut unseen,
            );
            for index in (0..examples.len()).filter(|&index| folds[index] == fold) {
                let ranking = unseen.rank(features[index]);
                outcomes.extend(
                    ranking.steps.first().map(|&(best, _)| (ranking.certainty.clone(), credit(examples[index], best))),
                );
            }
        }
        let right_or_wrong: Vec<Choice> =
            outcomes.iter().map(|(signals, right)| vec![(&signals[..], *right), (&[][..], 1.0 - right)]).collect();
        fit(right_or_wrong.iter(), shape, None, &mut weights);
    }
    weights
}

/// A step that is only defensible counts for half, so that "sure" does not rest on the labeller's leniency.
fn credit(example: &Example, step: StepId) -> f64 {
    (f64::from(example.decisive.contains(&step)) + f64::from(example.accepts(step))) / 2.0
}

fn choice_of_step<'a>(example: &Example, features: &'a Features) -> Choice<'a> {
    let for_also = if example.also.is_empty() { 0.0 } else { SHARE_OF_ALSO };
    let share =
        |steps: &[StepId], total: f64, step| if steps.contains(&step) { total / steps.len() as f64 } else { 0.0 };
    let steps = (features.first_step.0..).map(StepId).zip(&features.steps);
    steps
        .map(|(step, signals)| {
            (&signals[..], share(&example.decisive, 1.0 - for_also, step) + share(&example.also, for_also, step))
        })
        .collect()
}

/// Minimises cross-entropy plus the pull to the priors, with Adam. The problem is convex, so the start does not matter.
fn fit<'a>(choices: impl Iterator<Item = &'a Choice<'a>>, shape: Shape, without: Option<&str>, weights: &mut Weights) {
    let mut columns = BTreeMap::new();
    let mut priors = Vec::new();
    let mut column = |signal: Signal| {
        *columns.entry((signal.family, signal.name)).or_insert_with(|| {
            priors.push(if Some(signal.family) == without { 0.0 } else { f64::from(signal.prior) });
            priors.len() - 1
        })
    };
    let mut row = |signals: &[(Signal, f32)]| -> Vec<(usize, f64)> {
        let value = |signal: Signal, value: f32| if Some(signal.family) == without { 0.0 } else { f64::from(value) };
        signals.iter().map(|&(signal, given)| (column(signal), value(signal, given))).collect()
    };
    let choices: Vec<Vec<_>> =
        choices.map(|choice| choice.iter().map(|&(signals, target)| (row(signals), target)).collect()).collect();

    let mut fitted = priors.clone();
    let (mut mean, mut variance) = (vec![0.0; priors.len()], vec![0.0; priors.len()]);
    for round in 1..=ROUNDS {
        let mut gradient: Vec<_> =
            fitted.iter().zip(&priors).map(|(weight, prior)| PULL_TO_PRIOR * (weight - prior)).collect();
        for options in &choices {
            let mut chances: Vec<f64> = options
                .iter()
                .map(|(row, _)| row.iter().map(|&(column, value)| fitted[column] * value).sum())
                .collect();
            softmax(&mut chances);
            for ((row, target), chance) in options.iter().zip(chances) {
                row.iter().for_each(|&(column, value)| gradient[column] += (chance - target) * value);
            }
        }
        let rate = 0.15 * (1.0 - round as f64 / (ROUNDS + 1) as f64);
        for (column, slope) in gradient.into_iter().enumerate() {
            mean[column] = 0.8 * mean[column] + 0.2 * slope;
            variance[column] = 0.95 * variance[column] + 0.05 * slope * slope;
            fitted[column] -= rate * mean[column] / (variance[column].sqrt() + 1e-6);
        }
    }
    columns.into_iter().for_each(|((family, name), column)| weights.set(shape, family, name, fitted[column] as f32));
}
