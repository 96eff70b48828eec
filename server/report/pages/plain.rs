//! The product's terms in words that need no manual.

use trajlint_model::{Blame, Category, Severity};

use crate::document::{Citation, Tone};
use crate::survey::{Run, Standing};

impl Standing {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Blamed(blame) => blame.name(),
            Self::Unexplained => "not shown",
            Self::Unjudged => "no verdict",
        }
    }

    /// Follows a count of runs.
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Blamed(Blame::Agent) => "agent's mistake",
            Self::Blamed(Blame::Serving) => "serving fault",
            Self::Blamed(Blame::Environment) => "environment fault",
            Self::Blamed(Blame::Verifier) => "verifier fault",
            Self::Blamed(Blame::Task) => "task fault",
            Self::Unexplained => "failed, cause not shown",
            Self::Unjudged => "no verdict, no sign of failure",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Blamed(Blame::Agent) => "the agent made a mistake",
            Self::Blamed(Blame::Serving) => "the model's output arrived corrupted or empty",
            Self::Blamed(Blame::Environment) => "the network, a missing tool or a time limit got in the way",
            Self::Blamed(Blame::Verifier) => "the tests could not run, or failed for unrelated reasons",
            Self::Blamed(Blame::Task) => "the tests demand what the task never said",
            Self::Unexplained => "the log does not show why; there is only a guess",
            Self::Passed | Self::Unjudged => "",
        }
    }

    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Passed => Tone::Good,
            Self::Blamed(Blame::Agent) => Tone::Bad,
            Self::Blamed(Blame::Serving) => Tone::Serving,
            Self::Blamed(Blame::Environment) => Tone::Environment,
            Self::Blamed(Blame::Verifier) => Tone::Verifier,
            Self::Blamed(Blame::Task) => Tone::Task,
            Self::Unexplained => Tone::Muted,
            Self::Unjudged => Tone::Faint,
        }
    }
}

pub fn category(category: Category) -> &'static str {
    match category {
        Category::Understanding => "misread the task or the code",
        Category::Planning => "wrong place or approach, or too narrow",
        Category::CodeGeneration => "right idea, wrong code",
        Category::ToolUse => "botched a command or an edit",
        Category::Validation => "ignored or bent a check",
        Category::Iteration => "looped, or ran out of budget",
        Category::External => "outside the agent's control",
    }
}

pub fn severity_tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Hint => Tone::Muted,
    }
}

impl From<&Run> for Citation {
    fn from(run: &Run) -> Self {
        Self { run: run.number, name: run.name.clone(), address: run.address.clone(), step: None }
    }
}
