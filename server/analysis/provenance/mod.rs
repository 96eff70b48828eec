//! Where things came from, like `git blame` for a run: errors, the lines that survive, and names.

mod breakages;
mod lineage;

pub use breakages::{Breakage, Fate};
pub use lineage::{Lineage, StepShare};
use trajlint_model::Run;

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

    /// Those that first appear in `steps`.
    pub fn breakages_in(&self, steps: std::ops::Range<usize>) -> &[Breakage] {
        let from = |step: usize| self.breakages.partition_point(|breakage| breakage.first.step.0 < step);
        &self.breakages[from(steps.start)..from(steps.end)]
    }
}
