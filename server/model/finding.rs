//! What one rule saw.

use serde::{Deserialize, Serialize};

use crate::{Span, StepId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// `None` for what concerns the file or the verifier.
    pub step: Option<StepId>,
    /// The step's first record, or the damaged bytes.
    pub span: Span,
    /// One plain-text sentence that names this run's file, command, test or value. It holds trace text.
    pub message: String,
    pub evidence: Vec<Evidence>,
    /// Earlier steps that led to it, the root first.
    pub causes: Vec<StepId>,
}

/// Words that really occur in the trace or the verifier's output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub step: Option<StepId>,
    pub quote: String,
    /// The quote itself where it can be located, otherwise its record.
    pub span: Span,
}
