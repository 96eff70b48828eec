//! What the verifier said of a run.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Reference, Span, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    #[default]
    Unknown,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}

/// All verifier output is here and nowhere else, so the default value hides it completely.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub outcome: Outcome,
    /// Where the outcome is recorded.
    pub record: Option<Span>,
    /// The reward, where the harness gives a number.
    pub score: Option<f64>,
    /// Results that the harness lists one by one.
    pub tests: Vec<TestResult>,
    /// The test log, or a judge's words.
    pub output: Text,
    /// The reference answer.
    pub expected_answer: Text,
    /// The calls that a right run makes. `Some` of none means that it should have changed nothing.
    pub expected_calls: Option<Vec<ExpectedCall>>,
    /// Values that a right run tells the user.
    pub expected_outputs: Vec<Text>,
    /// Given by the user. Only the diagnosis reads it, and it is never stored or exported.
    pub reference: Option<Arc<Reference>>,
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub name: String,
    pub passed: bool,
    /// It passed before the agent's change, so a failure is a regression.
    pub passed_before: bool,
    pub record: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct ExpectedCall {
    pub tool: String,
    /// A JSON object.
    pub arguments: Text,
}
