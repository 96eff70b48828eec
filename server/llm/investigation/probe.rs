//! The second candidate, found by the run's structure and without a word of the first: along the hand-offs in a
//! team, and otherwise by bisecting checkpoints.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Asker, Budget, Investigation, Share, Stage, Suspect};
use crate::{Error, Prompt};

const CHECKPOINTS: usize = 7;

#[derive(Deserialize, JsonSchema)]
pub struct Turn {
    evidence: String,
    step: usize,
    quote: String,
    #[serde(default)]
    earlier: bool,
}

impl Investigation<'_> {
    pub(super) async fn probe(&self, asker: Asker<'_>) -> Result<Suspect, Error> {
        let check = |turn: Turn| Ok((self.suspect(turn.step, &turn.quote, turn.evidence, &[])?, turn.earlier));
        let steps = self.inspector.scope.steps.clone();
        let (suspect, earlier) =
            self.ask(asker, Stage::Probe, |budget| self.probe_prompt(budget, steps.clone()), check).await?;

        let checkpoints = self.checkpoints(&self.budget(asker.model.room()), steps.clone());
        let last_sound = checkpoints.into_iter().rfind(|&index| index < suspect.step.0);
        let gap = last_sound.map_or(steps.start, |index| index + 1)..suspect.step.0 + 1;
        if !earlier || gap.len() < 2 {
            return Ok(suspect);
        }
        Ok(self.ask(asker, Stage::Probe, |budget| self.probe_prompt(budget, gap.clone()), check).await?.0)
    }

    fn checkpoints(&self, budget: &Budget, steps: Range<usize>) -> Vec<usize> {
        // Each message of a team is a hand-off.
        let count = if self.is_team || budget.holds(self.size) { usize::MAX } else { CHECKPOINTS };
        self.inspector.most_salient(steps, count)
    }

    pub(super) fn probe_prompt(&self, budget: &Budget, steps: Range<usize>) -> Prompt {
        let (brief, checkpoints) =
            (self.inspector.brief(budget.brief(Share::PROBE)), self.checkpoints(budget, steps.clone()));
        let weigh = |index, saliency| if checkpoints.binary_search(&index).is_ok() { saliency } else { 0.0 };
        let trace = self.inspector.fold_by(steps, budget.trace(Share::PROBE, &brief), weigh);
        let question =
            if self.is_team { include_str!("../prompts/hand-offs.md") } else { include_str!("../prompts/bisect.md") };
        self.prompt(&[&brief, &trace, question])
    }
}
