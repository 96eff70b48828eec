//! Why a run or an episode failed. All strings are plain text that may hold trace text, with code between backticks.

use serde::{Deserialize, Serialize};

use crate::{Evidence, Severity, StepId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub origin: Origin,
    /// The index of the episode that failed; `None` when the verdict is on the whole run.
    pub episode: Option<usize>,
    pub blame: Blame,
    pub category: Category,
    /// The id of a finer mode under the category.
    pub mode: String,
    /// The chance that the first candidate is right, a merely defensible choice counting for half; with no candidate, that the blame is right.
    pub confidence: f64,
    /// The mistake in a few words, such as "an edit removed `def close`".
    pub headline: String,
    pub explanation: Explanation,
    /// Best first. Empty when no step shows where an external fault began.
    pub candidates: Vec<Candidate>,
    /// From what led up to the mistake, through it, to the symptoms, in order of time.
    pub chain: Vec<Link>,
    /// Steps that changed something wrongly.
    pub incorrect: Vec<StepId>,
    /// Steps that added nothing.
    pub unuseful: Vec<StepId>,
}

impl Diagnosis {
    pub fn decisive(&self) -> Option<StepId> {
        self.candidates.first().map(|candidate| candidate.step)
    }

    pub fn certainty(&self) -> Certainty {
        match self.confidence {
            0.7.. => Certainty::Sure,
            0.25.. => Certainty::Likely,
            _ => Certainty::Unclear,
        }
    }

    pub fn severity(&self) -> Severity {
        if self.certainty() == Certainty::Sure { Severity::Error } else { Severity::Warning }
    }

    /// The verdict in one line, worded no surer than the evidence. Every view opens with it.
    pub fn title(&self, steps: usize) -> String {
        let claim = match (self.decisive(), self.certainty()) {
            (None, Certainty::Sure) => "no step is at fault".to_owned(),
            (None, _) => "no step seems at fault".to_owned(),
            (Some(step), Certainty::Sure) => format!("decisive step {step} of {steps}"),
            (Some(step), Certainty::Likely) => format!("likely cause at step {step} of {steps}"),
            (Some(step), Certainty::Unclear) => format!("no step stands out; best guess is step {step} of {steps}"),
        };
        let kind = match self.blame {
            Blame::Agent => self.category.name().to_owned(),
            blame => format!("{} fault", blame.name()),
        };
        // Rounded down, so that "70% sure" never stands beside "likely".
        let percent = (self.confidence * 100.0 + 1e-9).floor();
        let basis = match &self.origin {
            Origin::Offline => format!("{percent}% sure"),
            Origin::Model { name } => format!("{percent}% sure, says {name}"),
            Origin::Confirmed => "confirmed".to_owned(),
        };
        format!("{claim}: {} ({kind}, {basis})", self.headline)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Sure,
    Likely,
    /// Nothing stands out; views offer `investigate`.
    Unclear,
}

/// Who made a diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Origin {
    Offline,
    Model { name: String },
    Confirmed,
}

/// Whole sentences. Only `cause` is never empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// What the step did wrong.
    pub cause: String,
    /// How that became the failure.
    pub mechanism: String,
    /// The least change that would most likely have succeeded.
    pub counterfactual: String,
    /// What to do instead, addressed to the agent; a fork's directive uses it.
    pub immediate_fix: String,
    /// What to change in the prompt, tools or harness.
    pub long_term_fix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub step: StepId,
    pub score: f64,
    /// What speaks for it, strongest first.
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub role: LinkRole,
    /// `None` for what the verifier or the user said.
    pub step: Option<StepId>,
    /// A clause that stands alone, such as "step 19 failed with `AttributeError: …`".
    pub text: String,
    pub evidence: Option<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinkRole {
    /// Led up to the mistake.
    Context,
    Cause,
    /// Carried the mistake on.
    Effect,
    /// Where the failure shows.
    Symptom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    Agent,
    Serving,
    Environment,
    Verifier,
    Task,
}

impl Blame {
    pub const ALL: [Self; 5] = [Self::Agent, Self::Serving, Self::Environment, Self::Verifier, Self::Task];

    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Serving => "serving",
            Self::Environment => "environment",
            Self::Verifier => "verifier",
            Self::Task => "task",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Understanding,
    Planning,
    CodeGeneration,
    ToolUse,
    Validation,
    Iteration,
    External,
}

impl Category {
    pub const ALL: [Self; 7] = [
        Self::Understanding,
        Self::Planning,
        Self::CodeGeneration,
        Self::ToolUse,
        Self::Validation,
        Self::Iteration,
        Self::External,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Understanding => "understanding",
            Self::Planning => "planning",
            Self::CodeGeneration => "code-generation",
            Self::ToolUse => "tool-use",
            Self::Validation => "validation",
            Self::Iteration => "iteration",
            Self::External => "external",
        }
    }
}
