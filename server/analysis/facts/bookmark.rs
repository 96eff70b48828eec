//! Where the pass over a run's calls can be taken up again when the run has grown.

use trajlint_model::Run;

use super::logs::Logs;
use super::reader::Reader;

/// All that the pass carries from the first `steps` steps to the next.
#[derive(Clone)]
pub(super) struct Bookmark {
    pub steps: usize,
    pub reader: Reader,
    pub logs: Logs,
}

impl Bookmark {
    pub fn at_start(run: &Run) -> Self {
        Self { steps: 0, reader: Reader::new(run), logs: Logs::default() }
    }

    /// Whether `run` has the same steps before it as `earlier`, for which it was made.
    pub fn holds(&self, earlier: &Run, run: &Run) -> bool {
        let Some(steps) = run.steps.get(..self.steps) else { return false };
        run.cwd == earlier.cwd && steps.iter().zip(&earlier.steps).all(|(now, before)| now.is_same(before))
    }
}

/// How many steps are unlikely to change. The main agent's last one may yet get calls, results and subagents.
pub(super) fn settled_steps(run: &Run) -> usize {
    run.steps.iter().rposition(|step| step.parent.is_none()).unwrap_or(0)
}

impl std::fmt::Debug for Bookmark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bookmark({} steps)", self.steps)
    }
}
