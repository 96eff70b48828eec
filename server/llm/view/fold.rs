//! Fitting a run into a budget: every step starts hidden, and the most deserving are opened a level at a time.

use std::fmt::Write;
use std::ops::Range;

use trajlint_model::StepId;

use super::Inspector;
use super::render::{Detail, WHOLE};
use crate::tokens::estimate;

/// Each level, with how much it is worth beside the others. Outputs are most of a run and seldom hold the mistake,
/// so they open last, errors and test results aside.
const LEVELS: [(f64, Detail); 7] = [
    (100.0, Detail { prose: 0, action: 70, output: 0, signal: 0 }),
    (12.0, Detail { prose: 0, action: 500, output: 0, signal: 0 }),
    (4.0, Detail { prose: 0, action: 2500, output: 0, signal: 160 }),
    (2.0, Detail { prose: 400, action: 16_000, output: 0, signal: 300 }),
    (0.6, Detail { prose: 2000, action: 16_000, output: 200, signal: 800 }),
    (0.15, Detail { prose: 8000, action: 32_000, output: 2000, signal: 3000 }),
    (0.03, WHOLE),
];

/// For a request that has no second reading to fall back on: all that the agent wrote opens before most outputs.
const WORDS_FIRST: [(f64, Detail); 7] = [
    (100.0, Detail { prose: 0, action: 70, output: 0, signal: 0 }),
    (12.0, Detail { prose: 0, action: 500, output: 0, signal: 160 }),
    (4.0, Detail { prose: 400, action: 2500, output: 100, signal: 300 }),
    (1.5, Detail { prose: 24_000, action: 48_000, output: 200, signal: 600 }),
    (0.3, Detail { prose: 24_000, action: 48_000, output: 1200, signal: 2000 }),
    (0.1, Detail { prose: 24_000, action: 48_000, output: 4000, signal: 6000 }),
    (0.03, WHOLE),
];

/// What the line for a stretch of hidden steps takes.
const GAP_TOKENS: usize = 6;

impl Inspector<'_> {
    /// The steps at these indices, in at most about `budget` tokens.
    pub fn fold(&self, steps: Range<usize>, budget: usize) -> String {
        self.fold_by(steps, budget, |_, saliency| saliency)
    }

    /// The steps up to the end of the scope. `in_full` open first, as many as fit into half of the budget.
    pub(crate) fn fold_around(&self, in_full: &[StepId], budget: usize) -> String {
        /// Above any saliency, at every level.
        const FIRST: f64 = 1e6;
        /// Its own words open early, and its outputs compete with the rest.
        const TOO_LONG: f64 = 20.0;
        const MOST_IN_FULL: usize = 8;
        let (mut weights, mut left) = (self.saliency.clone(), budget / 2);
        let mut end = self.scope.steps.end;
        for (rank, step) in in_full.iter().take(MOST_IN_FULL).enumerate() {
            if in_full[..rank].contains(step) {
                continue;
            }
            end = end.max(step.0 + 1);
            let size = estimate(&self.render(step.0, &WHOLE));
            weights[step.0] = if size <= left { FIRST } else { TOO_LONG };
            left = left.checked_sub(size).unwrap_or(left);
        }
        self.open(&WORDS_FIRST, 0..end, budget, |index, _| weights[index])
    }

    /// `weigh` gets each step's index and saliency. A step of weight 0 stays hidden.
    pub(crate) fn fold_by(&self, steps: Range<usize>, budget: usize, weigh: impl Fn(usize, f64) -> f64) -> String {
        self.open(&LEVELS, steps, budget, weigh)
    }

    fn open(
        &self,
        levels: &[(f64, Detail)],
        steps: Range<usize>,
        budget: usize,
        weigh: impl Fn(usize, f64) -> f64,
    ) -> String {
        let mut offers = Vec::new();
        for index in steps.clone() {
            let weight = weigh(index, self.saliency[index]);
            let levels = levels.iter().filter(|_| weight > 0.0);
            offers.extend(levels.map(|(worth, detail)| (weight * worth, index - steps.start, detail)));
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut shown, mut left) = (vec![(String::new(), 0); steps.len()], budget);
        let mut is_stuck = vec![false; steps.len()];
        for (_, at, detail) in offers {
            if is_stuck[at] {
                continue;
            }
            let text = self.render(steps.start + at, detail);
            let is_hidden = |at: usize| shown.get(at).is_some_and(|(text, _)| text.is_empty());
            let splits_gap = is_hidden(at) && is_hidden(at.wrapping_sub(1)) && is_hidden(at + 1);
            let size = estimate(&text);
            match left.saturating_add(shown[at].1).checked_sub(size + usize::from(splits_gap) * GAP_TOKENS) {
                Some(rest) => (left, shown[at]) = (rest, (text, size)),
                None => is_stuck[at] = true,
            }
        }

        let (mut folded, mut number) = ("<trace>\n".to_owned(), steps.start + 1);
        for stretch in shown.chunk_by(|a, b| a.0.is_empty() && b.0.is_empty()) {
            _ = match stretch {
                [(text, _)] if !text.is_empty() => write!(folded, "{text}"),
                [_] => writeln!(folded, "(step {number} hidden)"),
                _ => writeln!(folded, "(steps {number}-{} hidden)", number + stretch.len() - 1),
            };
            number += stretch.len();
        }
        folded + "</trace>"
    }

    /// The indices of the `count` most salient of `steps`, in order.
    pub(crate) fn most_salient(&self, steps: Range<usize>, count: usize) -> Vec<usize> {
        let mut indices: Vec<_> = steps.collect();
        indices.sort_by(|&a, &b| self.saliency[b].total_cmp(&self.saliency[a]));
        indices.truncate(count);
        indices.sort();
        indices
    }
}
