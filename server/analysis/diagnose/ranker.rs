//! A linear ranker: each step's score is the weighted sum of its signals, and a softmax turns scores into chances.
//!
//! `weights.tsv` is written by `trajlint eval --train`. A signal that it lacks has its prior weight.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use trajlint_model::StepId;

/// The kind of run, told from what its steps do. Each has weights of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// An agent works on files and runs commands.
    Workspace,
    /// Several agents talk to each other.
    Team,
    /// An agent talks with a user and calls a service.
    Service,
    /// An agent answers a question alone, with tools that only look things up.
    Inquiry,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Workspace, Self::Team, Self::Service, Self::Inquiry];

    pub fn name(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Team => "team",
            Self::Service => "service",
            Self::Inquiry => "inquiry",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    pub family: &'static str,
    pub name: &'static str,
    /// Its weight before training, toward which training is drawn back.
    pub prior: f32,
}

/// The ranker's input for one failure.
#[derive(Clone, Debug)]
pub struct Features {
    pub shape: Shape,
    pub first_step: StepId,
    /// For each step from `first_step` on, the signals that it has and their values.
    pub steps: Vec<Vec<(Signal, f32)>>,
}

#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// Every step with its chance, best first.
    pub steps: Vec<(StepId, f64)>,
    /// The chance that the first is right.
    pub confidence: f64,
    /// What the confidence was computed from, to train its weights on.
    pub certainty: Vec<(Signal, f32)>,
}

impl Ranking {
    /// Puts `step` first. Where evidence so overrules the weights, it is right about half of the time.
    pub fn with_first(mut self, step: StepId) -> Self {
        if self.steps.first().is_some_and(|(best, _)| *best != step) {
            self.steps.sort_by_key(|&(other, _)| other != step);
            self.confidence = 0.5;
        }
        self
    }
}

/// The family of the signals that make up the confidence.
pub const CONFIDENCE: &str = "confidence";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(BTreeMap<Shape, BTreeMap<String, BTreeMap<String, f32>>>);

impl Weights {
    pub fn built_in() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| include_str!("weights.tsv").parse().expect("tested"));
        &WEIGHTS
    }

    pub fn get(&self, shape: Shape, signal: Signal) -> f32 {
        self.0
            .get(&shape)
            .and_then(|families| families.get(signal.family)?.get(signal.name))
            .copied()
            .unwrap_or(signal.prior)
    }

    pub fn set(&mut self, shape: Shape, family: &str, name: &str, weight: f32) {
        self.0.entry(shape).or_default().entry(family.to_owned()).or_default().insert(name.to_owned(), weight);
    }

    fn sum(&self, shape: Shape, signals: &[(Signal, f32)]) -> f64 {
        signals.iter().map(|&(signal, value)| f64::from(self.get(shape, signal) * value)).sum()
    }

    pub fn rank(&self, features: &Features) -> Ranking {
        self.rank_among(features, |_| true)
    }

    pub fn rank_among(&self, features: &Features, is_eligible: impl Fn(StepId) -> bool) -> Ranking {
        let eligible =
            (features.first_step.0..).map(StepId).zip(&features.steps).filter(|(step, _)| is_eligible(*step));
        let (steps, mut chances): (Vec<_>, Vec<_>) =
            eligible.map(|(step, signals)| (step, self.sum(features.shape, signals))).unzip();
        softmax(&mut chances);
        let mut steps: Vec<_> = steps.into_iter().zip(chances).collect();
        steps.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some(&(_, best)) = steps.first() else { return Ranking::default() };
        let signal = |name, prior| Signal { family: CONFIDENCE, name, prior };
        let best = best.clamp(0.02, 0.95);
        let certainty =
            vec![(signal("base", 0.0), 1.0), (signal("log-odds-of-best", 0.8), (best / (1.0 - best)).ln() as f32)];
        Ranking { confidence: 1.0 / (1.0 + (-self.sum(features.shape, &certainty)).exp()), steps, certainty }
    }
}

pub fn softmax(scores: &mut [f64]) {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

const HEADER: &str = "# trajlint weights 1";

impl std::fmt::Display for Weights {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{HEADER}")?;
        for (shape, families) in &self.0 {
            for (family, weights) in families {
                weights
                    .iter()
                    .try_for_each(|(name, weight)| writeln!(f, "{}\t{family}\t{name}\t{weight:.3}", shape.name()))?;
            }
        }
        Ok(())
    }
}

impl std::str::FromStr for Weights {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        if lines.next().is_none_or(|(line, _)| line != HEADER) {
            return Err(format!("the first line is not `{HEADER}`"));
        }
        let mut weights = Self::default();
        for (line, number) in lines {
            let mut fields = line.split_whitespace();
            let mut parse = || {
                let shape = fields.next().and_then(|name| Shape::ALL.into_iter().find(|shape| shape.name() == name))?;
                Some((
                    shape,
                    fields.next()?,
                    fields.next()?,
                    fields.next()?.parse::<f32>().ok().filter(|weight| weight.is_finite())?,
                ))
            };
            let (shape, family, name, weight) =
                parse().ok_or(format!("line {number} is not a shape, a family, a signal and a number"))?;
            weights.set(shape, family, name, weight);
        }
        Ok(weights)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_weights_survive_a_round_trip() {
        assert_eq!(Weights::built_in().to_string().parse().as_ref(), Ok(Weights::built_in()));
    }

    #[test]
    fn a_bad_line_is_named() {
        assert!(format!("{HEADER}\nteam a b NaN").parse::<Weights>().unwrap_err().starts_with("line 2 "));
    }
}
