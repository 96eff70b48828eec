//! Where things came from, like `git blame` for a run: errors, the lines that survive, and names.

mod breakages;
mod excerpt;
mod lineage;
pub(crate) mod removals;

pub use breakages::{Breakage, Fate};
pub use excerpt::Excerpt;
pub use lineage::{Lineage, StepShare};
use trajlint_model::{CallId, Run};

use crate::facts::Facts;

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// In order of first appearance.
    pub breakages: Vec<Breakage>,
}

impl Provenance {
    pub(crate) fn new(run: &Run, facts: &Facts) -> Self {
        Self { breakages: breakages::trace(run, facts) }
    }

    /// The error that `call` failed with, if it is among the latest to have appeared by then.
    pub fn breakage_of(&self, call: CallId) -> Option<&Breakage> {
        let by_then = &self.breakages[..self.breakages.partition_point(|breakage| breakage.first <= call)];
        by_then.iter().rev().take(16).find(|breakage| breakage.first == call || breakage.last == call)
    }

    /// Those that first appear in `steps`.
    pub fn breakages_in(&self, steps: std::ops::Range<usize>) -> &[Breakage] {
        let from = |step: usize| self.breakages.partition_point(|breakage| breakage.first.step.0 < step);
        &self.breakages[from(steps.start)..from(steps.end)]
    }
}
