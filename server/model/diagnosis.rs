//! Why a run or an episode failed. All strings are plain text that may hold trace text, with code between backticks.

use serde::{Deserialize, Serialize};

use crate::{Evidence, Severity, StepId};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub origin: Origin,
    pub basis: Basis,
    /// The rule whose finding explains it, if one does.
    pub rule: Option<String>,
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

    pub fn is_guess(&self) -> bool {
        self.basis == Basis::Guess
    }

    /// No step stands out, so that its first candidate is not even a lead.
    pub fn is_unclear(&self) -> bool {
        matches!(self.basis, Basis::Guess | Basis::Model) && self.confidence < 0.25
    }

    pub fn severity(&self) -> Severity {
        self.basis.severity()
    }

    /// What a view calls its cause.
    pub fn label(&self) -> &'static str {
        match self.basis {
            Basis::Guess => "best guess",
            Basis::Model => "likely cause",
            _ if self.decisive().is_none() => "cause",
            _ => "decisive step",
        }
    }

    /// The diagnosis in one line, worded no surer than its basis. Every view opens with it.
    pub fn title(&self, steps: usize) -> String {
        let kind = match self.blame {
            Blame::Agent => self.category.name().to_owned(),
            blame => format!("{} fault", blame.name()),
        };
        let claim = match (self.basis, self.decisive()) {
            (Basis::Guess, Some(step)) => format!("{NOT_SHOWN}; the best guess is step {step} of {steps}"),
            (Basis::Guess, None) => format!("{NOT_SHOWN}; the best guess is that no step is at fault"),
            (Basis::Model, Some(step)) => format!("likely cause at step {step} of {steps}"),
            (Basis::Model, None) => "no step seems at fault".to_owned(),
            (_, Some(step)) => format!("decisive step {step} of {steps}"),
            (_, None) => "no step is at fault".to_owned(),
        };
        let note = match (&self.origin, self.basis) {
            (Origin::Model { name }, _) => {
                let percent = (self.confidence * 100.0 + 1e-9).floor();
                format!(" ({kind}, {percent}% sure, says {name})")
            }
            (_, Basis::Confirmed) => format!(" ({kind}, confirmed)"),
            (_, Basis::Replayed) => format!(" ({kind}, replayed)"),
            (_, Basis::Guess) if self.blame == Blame::Agent => String::new(),
            _ => format!(" ({kind})"),
        };
        format!("{claim}: {}{note}", self.headline)
    }
}

const NOT_SHOWN: &str = "the log does not show why this run failed";

/// What a diagnosis rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// Each link is a fact in the log, the verdict or the reference.
    Shown,
    /// The check was run before and after the step.
    Replayed,
    /// A person said so.
    Confirmed,
    /// A language model said so.
    Model,
    /// Only the ranker speaks for it. None is made without a failing verdict.
    #[default]
    Guess,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::Replayed => "replayed",
            Self::Confirmed => "confirmed",
            Self::Model => "model",
            Self::Guess => "guess",
        }
    }

    pub fn severity(self) -> Severity {
        if self == Self::Guess { Severity::Warning } else { Severity::Error }
    }
}

/// Who made a diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Origin {
    Offline,
    Model { name: String },
    Replayed,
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
