//! The steps that answer each of the user's requests.

use std::ops::Range;

use trajlint_model::{PromptKind, Run, StepId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Episode {
    /// The index in [`Run::prompts`] of the request that it answers, if that is recorded.
    pub request: Option<usize>,
    /// Indices of steps; never empty.
    pub steps: Range<usize>,
    /// The indices of the prompts that follow its last step.
    pub reactions: Range<usize>,
}

impl Episode {
    pub fn last_step(&self) -> StepId {
        StepId(self.steps.end - 1)
    }
}

pub(super) fn split(run: &Run) -> Vec<Episode> {
    let requests = run.prompts.iter().enumerate().filter(|(_, prompt)| prompt.kind == PromptKind::Request);
    let starts = requests.map(|(index, prompt)| (Some(index), prompt.steps_before.min(run.steps.len())));
    let (mut request, mut start) = (None, 0);
    let mut episodes = Vec::new();
    for (next_request, end) in starts.chain([(None, run.steps.len())]) {
        if end > start {
            let prompts_before = |steps: usize| run.prompts.partition_point(|prompt| prompt.steps_before < steps);
            episodes.push(Episode {
                request,
                steps: start..end,
                reactions: prompts_before(end)..prompts_before(end + 1),
            });
            start = end;
        }
        request = next_request;
    }
    episodes
}
