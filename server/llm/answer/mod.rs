//! What a model concludes, and the checks that turn it into a diagnosis.

mod edits;
mod quote;
mod reply;
mod report;

use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_model::{Diagnosis, Proposal, ProposedEdit, StepId};

use crate::Scope;
pub(crate) use quote::evidence;
pub(crate) use reply::Words;
pub use reply::{Question, Reply};
pub use report::Report;

/// A report with its author. It holds no position in a file, so it can be stored and fits any copy of the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub model: String,
    /// Whether two independent readings chose the same step.
    pub corroborated: bool,
    pub report: Report,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edits: Vec<ProposedEdit>,
}

impl Answer {
    pub fn new(model: &str, report: Report) -> Self {
        Self { model: model.to_owned(), corroborated: false, report, edits: Vec::new() }
    }

    pub(crate) fn with_edits(self, edits: Vec<ProposedEdit>) -> Self {
        Self { edits, ..self }
    }

    pub fn proposal(&self) -> Option<Proposal> {
        edits::proposal(&self.model, StepId::try_from(self.report.step()?).ok()?, &self.edits)
    }

    /// Fails with a complaint for the model when a step does not exist or a quote does not occur.
    pub fn diagnosis(&self, analysis: &Analysis, scope: &Scope) -> Result<Diagnosis, String> {
        // A model's confidence is not calibrated, so its word alone never makes a verdict sure.
        let ceiling = if self.corroborated { 0.9 } else { 0.69 };
        self.report.diagnosis(analysis, scope, &self.model, ceiling)
    }
}

pub(crate) fn step_id(number: usize, steps: usize) -> Result<StepId, String> {
    let id = StepId::try_from(number).ok().filter(|id| id.0 < steps);
    id.ok_or_else(|| format!("there is no step {number}; the steps are 1 to {steps}"))
}
