//! Counting hits.

use trajlint_analysis::taxonomy::{WRONG_APPROACH, WRONG_CODE};
use trajlint_model::{Basis, Blame, Diagnosis};

use crate::{Baseline, Example};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub hits: usize,
    pub of: usize,
}

impl Share {
    fn count(&mut self, hit: bool) {
        self.hits += usize::from(hit);
        self.of += 1;
    }

    /// Wilson's 95% interval.
    pub fn interval(self) -> (f64, f64) {
        const Z: f64 = 1.96;
        let (hits, of) = (self.hits as f64, self.of as f64);
        let (middle, reach) = (hits + Z * Z / 2.0, Z * (hits * (of - hits) / of + Z * Z / 4.0).sqrt());
        (((middle - reach) / (of + Z * Z)).max(0.0), (middle + reach) / (of + Z * Z))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub exact: Share,
    pub accepted: Share,
    pub top_three: Share,
    pub confident: Share,
    pub confident_accepted: Share,
    /// The runs with labelled modes that get one of them, other than the two that say nothing.
    pub named: Share,
    pub shown: Share,
    pub shown_right: Share,
    pub category: Share,
    pub wrongly_excused: Share,
    /// For each of [`Blame::ALL`], the runs labelled with it that get it.
    pub blames: [Share; 5],
    /// For each of [`Baseline::ALL`], the runs that it gets exactly right.
    pub baselines: [Share; 4],
}

impl Tally {
    pub fn new<'a>(results: impl IntoIterator<Item = (&'a Example, &'a Option<Diagnosis>)>) -> Self {
        let mut tally = Self::default();
        for (example, diagnosis) in results {
            if example.names_a_step() {
                tally.count_step(example, diagnosis.as_ref());
            }
            tally.count_blame(example, diagnosis.as_ref());
            tally.count_mode(example, diagnosis.as_ref());
        }
        tally
    }

    fn count_step(&mut self, example: &Example, diagnosis: Option<&Diagnosis>) {
        let candidates = diagnosis.map_or(&[][..], |diagnosis| &diagnosis.candidates);
        let is_within =
            |count| candidates.iter().take(count).any(|candidate| example.decisive.contains(&candidate.step));
        let accepted = candidates.first().is_some_and(|candidate| example.accepts(candidate.step));
        let confident = diagnosis.is_some_and(|diagnosis| diagnosis.confidence >= 0.7);
        self.exact.count(is_within(1));
        self.top_three.count(is_within(3));
        self.accepted.count(accepted);
        self.confident.count(confident);
        if confident {
            self.confident_accepted.count(accepted);
        }
        for (share, baseline) in self.baselines.iter_mut().zip(Baseline::ALL) {
            share.count(baseline.pick(&example.analysis).is_some_and(|step| example.decisive.contains(&step)));
        }
    }

    fn count_mode(&mut self, example: &Example, diagnosis: Option<&Diagnosis>) {
        if example.label.modes.is_empty() {
            return;
        }
        let mode = diagnosis.map(|diagnosis| &diagnosis.mode).filter(|mode| example.label.modes.contains(mode));
        let is_shown = diagnosis.is_some_and(|diagnosis| diagnosis.basis == Basis::Shown);
        self.named.count(mode.is_some_and(|mode| ![WRONG_CODE.id, WRONG_APPROACH.id].contains(&mode.as_str())));
        self.shown.count(is_shown);
        if is_shown {
            self.shown_right.count(mode.is_some());
        }
    }

    fn count_blame(&mut self, example: &Example, diagnosis: Option<&Diagnosis>) {
        let Some(blame) = example.label.blame else { return };
        let is_external = |blame| matches!(blame, Blame::Serving | Blame::Environment | Blame::Verifier);
        let said = diagnosis.map(|diagnosis| diagnosis.blame);
        self.blames[blame as usize].count(said == Some(blame));
        if !is_external(blame) {
            self.wrongly_excused.count(said.is_some_and(is_external));
            if let Some(category) = example.label.category {
                self.category.count(diagnosis.is_some_and(|diagnosis| diagnosis.category == category));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let (low, high) = Share { hits: 8, of: 10 }.interval();
        assert_eq!(format!("{low:.3} {high:.3}"), "0.490 0.943");
    }
}
