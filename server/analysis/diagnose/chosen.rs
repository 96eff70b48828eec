//! The diagnosis for a step that a person chose, whatever the ranking says.

use trajlint_model::{Diagnosis, Outcome, StepId};

use super::problem::Problem;
use super::{Peers, chain, explain, signals};
use crate::Analysis;

impl Analysis {
    /// Explains the failure with `step` as its decisive step; `None` if there is no such step.
    pub fn diagnosis_at(&self, step: StepId) -> Option<Diagnosis> {
        let episodes = &self.facts().episodes;
        let episode = episodes.iter().position(|episode| episode.steps.contains(&step.0))?;
        let peers = Peers::default();
        let mut problem = Problem::new(self, &peers, (self.run.verdict.outcome == Outcome::Unknown).then_some(episode));
        // It will be stored.
        problem.reference = None;
        let (cues, weights) = (signals::gather(&problem), self.shared.settings.weights());
        let ranking = weights.rank(&signals::features(&problem, &cues)).with_first(step);
        let mut diagnosis = explain::ranked(&problem, &cues, weights, &ranking, None)?;
        diagnosis.confidence = 1.0;
        for candidate in &mut diagnosis.candidates {
            candidate.score = if candidate.step == step { 1.0 } else { 0.0 };
        }
        if diagnosis.candidates[0].reasons.is_empty() {
            diagnosis.headline = format!("the run went wrong with {}", chain::what_it_did(&problem, step));
            diagnosis.explanation.cause = format!("At step {step} {}.", diagnosis.headline);
        }
        Some(diagnosis)
    }
}
