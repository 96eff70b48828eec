//! What running a check before and after a step has shown.

use serde::{Deserialize, Serialize};

use crate::StepId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// The check passes before it, and fails after it.
    pub step: StepId,
    /// The last step that was replayed. The check still fails after it.
    pub until: StepId,
    /// The user's shell command.
    pub check: String,
    /// What the check says after the step, in one line. May be empty.
    pub failure: String,
    /// The signature of each failure that the check shows after the step, by which the same is known in the log.
    #[serde(default)]
    pub signatures: Vec<String>,
    /// The files that the step changed, from the project's root.
    pub files: Vec<String>,
    /// The part of the step's change that does it, where that can be told.
    pub hunk: Option<ChangedLines>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedLines {
    pub file: String,
    /// Where they start in the file after the step, from 1.
    pub line: usize,
    pub removed: String,
    pub added: String,
}
