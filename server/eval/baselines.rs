//! Trivial ways to pick a step, which any diagnosis has to beat.

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::Status;
use trajlint_model::StepId;

#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    /// The first edit to the work; in a chat, the first message of a second speaker.
    FirstWrite,
    FirstError,
    LongestThought,
    LastStep,
}

impl Baseline {
    pub const ALL: [Self; 4] = [Self::FirstWrite, Self::FirstError, Self::LongestThought, Self::LastStep];

    pub fn name(self) -> &'static str {
        match self {
            Self::FirstWrite => "first write",
            Self::FirstError => "first error",
            Self::LongestThought => "longest thought",
            Self::LastStep => "last step",
        }
    }

    pub fn pick(self, analysis: &Analysis) -> Option<StepId> {
        let (run, facts) = (analysis.run(), analysis.facts());
        let mut steps = run.numbered_steps();
        let picked = match self {
            Self::FirstWrite => steps.find(|(id, step)| {
                facts.step(*id).edits().any(|edit| facts.is_source_edit(edit))
                    || (step.parent.is_none() && step.agent != run.steps[0].agent)
            }),
            Self::FirstError => steps.find(|(id, _)| facts.step(*id).status() == Status::Failed),
            Self::LongestThought => steps.max_by_key(|(_, step)| step.thought.size() + step.message.size()),
            Self::LastStep => steps.next_back(),
        };
        picked.map(|(id, _)| id)
    }
}
