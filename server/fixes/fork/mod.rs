//! A new log beside the original: the history before a step, then a directive.

mod claude_code;

use trajlint_model::StepId;

use crate::{Error, Fix, Fixer, Kind, Plan, directive};

impl Fixer<'_> {
    /// The offer to fork before any step.
    pub fn fork_offer(&self, step: StepId) -> Fix {
        Fix { kind: Kind::Fork, title: format!("Fork before step {step} with a correction"), step: Some(step) }
    }

    /// Forks before `step`, with the user's own directive or else [`Self::directive`].
    pub fn fork(&self, step: StepId, directive: Option<&str>) -> Result<Plan, Error> {
        let step = self.existing(step)?;
        let directive = directive::marked(&directive.map_or_else(|| self.directive(step), str::to_owned));
        // A subagent cannot be resumed alone, so the fork goes back to the step that started it.
        let step =
            std::iter::successors(Some(step), |&step| Some(self.run().step(step).parent?.step)).last().unwrap_or(step);
        claude_code::fork(self.trace, self.run().step(step), &directive)
            .ok_or_else(|| Error(format!("a {} log cannot be forked", self.trace.format)))
    }
}
