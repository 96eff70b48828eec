//! What a language model said beside a diagnosis. All strings are plain text, and none is to be trusted.

use serde::{Deserialize, Serialize};

use crate::{Evidence, StepId};

/// A model's answer to a question about one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    pub model: String,
    pub step: StepId,
    /// `None` if the user only asked what happened there.
    pub question: Option<String>,
    pub answer: String,
    /// Passages that were found in the steps that they are said to come from.
    pub evidence: Vec<Evidence>,
}

/// The changes that a model proposes to the files, as the run left them.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub model: String,
    /// The step that the model blamed, or was asked about.
    pub step: StepId,
    pub edits: Vec<ProposedEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ProposedEdit {
    pub path: String,
    pub old: String,
    pub new: String,
}
