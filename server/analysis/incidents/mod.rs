//! What visibly went wrong, each with its cause and its repair: failed checks, and the user's corrections.

mod attempts;
mod cause;
mod corrections;
mod coverage;
mod follower;
mod setbacks;
mod suspects;
#[cfg(test)]
mod tests;
mod tracing;
mod wording;

use std::ops::Range;

pub use cause::{Cause, Why};
pub use corrections::Correction;
pub use setbacks::{Fate, Setback};
use tracing::Tracer;
pub(crate) use tracing::own_name;
use trajlint_model::{CallId, Run};

use crate::context::Context;
use crate::facts::Facts;
use crate::parallel;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Default)]
pub struct Incidents {
    /// Every failed call's life, in order of first showing. Those of checks are the incidents of kind `failure`.
    pub setbacks: Vec<Setback>,
    pub corrections: Vec<Correction>,
    /// Each failed call with the index of its setback, in order.
    failed_calls: Vec<(CallId, usize)>,
}

impl Incidents {
    pub(crate) fn new(run: &Run, facts: &Facts, workspace: &Workspace) -> Self {
        let ((mut setbacks, failed_calls), mut corrections) =
            parallel::join(run.steps.len(), || follower::follow(run, facts), || corrections::find(run, facts));
        if corrections.is_empty() && setbacks.iter().all(|setback| setback.check.is_none()) {
            return Self { setbacks, corrections, failed_calls };
        }
        let tracer = Tracer::new(run, facts, workspace);
        let causes = parallel::map(run.steps.len(), &setbacks, |setback| tracer.causes_of(setback));
        for (index, causes) in causes.into_iter().enumerate() {
            setbacks[index].causes = causes;
            setbacks::inherit_causes(&mut setbacks, index);
        }
        parallel::map(run.steps.len(), &mut corrections, |it| it.cause = tracer.cause_of_correction(it));
        Self { setbacks, corrections, failed_calls }
    }

    /// The setback that `call` is a showing of.
    pub fn setback_of(&self, call: CallId) -> Option<&Setback> {
        let at = self.failed_calls.binary_search_by_key(&call, |&(failed, _)| failed).ok()?;
        Some(&self.setbacks[self.failed_calls[at].1])
    }

    /// Those that first show in `steps`.
    pub fn setbacks_in(&self, steps: Range<usize>) -> &[Setback] {
        let from = |step: usize| self.setbacks.partition_point(|setback| setback.first.step.0 < step);
        &self.setbacks[from(steps.start)..from(steps.end)]
    }
}

/// The cause of each failure in the verifier's log.
pub(crate) fn causes_of_rejections(context: &Context) -> Vec<Option<Cause>> {
    let Some((last, _)) = context.facts.calls().next_back().filter(|_| !context.rejections().is_empty()) else {
        return Vec::new();
    };
    let tracer = Tracer::new(context.run, context.facts, context.workspace);
    context.rejections().iter().map(|rejection| tracer.cause_of_outside_failure(&rejection.failure, last)).collect()
}
