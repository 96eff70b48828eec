//! The parts of a finding that other crates store and show.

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

/// Something that a finding is about, in the trace's own text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind", content = "text")]
pub enum Subject {
    File(String),
    Command(String),
    Test(String),
    Name(String),
    Value(String),
}

impl Subject {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::File(_) => "file",
            Self::Command(_) => "command",
            Self::Test(_) => "test",
            Self::Name(_) => "name",
            Self::Value(_) => "value",
        }
    }

    pub fn text(&self) -> &str {
        let (Self::File(text) | Self::Command(text) | Self::Test(text) | Self::Name(text) | Self::Value(text)) = self;
        text
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IncidentKind {
    /// A test, a build, a linter, a hook or a program failed.
    Failure,
    /// The user says that earlier work is wrong.
    Correction,
}

impl IncidentKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Correction => "correction",
        }
    }
}

/// Words that really occur in the trace or the verifier's output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub step: Option<StepId>,
    pub quote: String,
    /// The quote itself where it can be located, otherwise its record.
    pub span: Span,
}
