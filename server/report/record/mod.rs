//! The result for one run, with nothing left that points into the trace.
//!
//! `check` prints it as a line of JSON. Every other output format, and the report on many runs, is made from it alone,
//! so saved results give the same report as the logs do.

mod build;
mod details;
mod redact;
mod saved;

use serde::{Deserialize, Serialize};
use trajlint_model::{
    Basis, Blame, Category, IncidentKind, LinkRole, Origin, Outcome, Severity, StepId, Subject, Usage,
};

pub use details::{Activity, ActivityKind, Details, Effort};
pub use saved::{is_saved, read_saved};

/// Raised when a field changes its meaning or goes away. A field added later must have a default.
pub const SCHEMA: u32 = 1;
/// The `file` of a run that came from standard input.
pub const STDIN_NAME: &str = "<stdin>";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub schema: u32,
    pub file: String,
    /// The run's index in its file, from 0.
    pub run: usize,
    pub format: String,
    pub steps: usize,
    pub tool_calls: usize,
    pub outcome: Outcome,
    /// The most important first; empty when nothing failed.
    pub diagnoses: Vec<Diagnosis>,
    pub findings: Vec<Finding>,
    /// In order of time.
    pub incidents: Vec<Incident>,
    pub shares_file: bool,
    pub id: Option<String>,
    pub task: Option<String>,
    /// The first words of what the user asked.
    pub request: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    /// The verifier's reward.
    pub score: Option<f64>,
    pub usage: Usage,
    pub duration_ms: Option<u64>,
    /// A fork that has taken no step of its own. Reports leave it out.
    pub waiting_fork: bool,
    /// The flags that replaced the recorded verdict. Another command needs them to reach the same diagnosis.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdict_flags: Vec<String>,
    /// Other runs had a say in the diagnosis.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub across_runs: bool,
    /// Empty until [`Record::with_details`].
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    #[serde(default)]
    pub basis: Basis,
    pub blame: Blame,
    pub category: Category,
    pub confidence: f64,
    /// The cause, and how it became the failure.
    pub explanation: String,
    pub candidates: Vec<Candidate>,
    /// The verdict in one line.
    pub title: String,
    /// Who made it: the offline analysis, a model, or a person who confirmed it.
    pub origin: Origin,
    pub headline: String,
    pub severity: Severity,
    /// No step stands out, so the first candidate is not even a lead.
    pub unclear: bool,
    pub mode: String,
    /// The rule whose finding explains it.
    #[serde(default)]
    pub rule: Option<String>,
    pub episode: Option<usize>,
    /// Of the decisive step; with none, of the run.
    pub location: Location,
    pub chain: Vec<Link>,
    pub cause: String,
    pub counterfactual: String,
    pub immediate_fix: String,
    pub long_term_fix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub step: StepId,
    pub agent: String,
    pub score: f64,
    pub location: Location,
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub role: LinkRole,
    pub step: Option<StepId>,
    pub text: String,
    pub evidence: Option<Quote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Stands for the rule, step and subjects, and stays the same as the log grows.
    #[serde(default)]
    pub id: String,
    pub rule: String,
    pub severity: Severity,
    pub step: Option<StepId>,
    #[serde(default)]
    pub subjects: Vec<Subject>,
    pub message: String,
    pub causes: Vec<StepId>,
    pub location: Location,
    #[serde(default)]
    pub evidence: Vec<Quote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub kind: IncidentKind,
    /// `None` for the user's words.
    pub step: Option<StepId>,
    /// The result's or the prompt's record.
    pub location: Location,
    pub message: String,
    pub cause: Option<Cause>,
    /// The other steps that caused some of its errors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_causes: Vec<Cause>,
    /// The step that mended it.
    pub repaired: Option<StepId>,
    /// What became of it, in words.
    pub fate: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub step: StepId,
    pub location: Location,
    /// What the step did, and what ties that to the symptom.
    pub why: String,
    /// The log leaves no other reading; otherwise this is the likeliest.
    pub shown: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub quote: String,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    pub offset: usize,
    /// Only for a place outside the run's own file: in a subagent's log or the verifier's output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Record {
    /// Whether `check` exits with status 1 for it.
    pub fn has_problem(&self) -> bool {
        !self.diagnoses.is_empty() || self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// The words that name this run to another command.
    pub fn arguments(&self) -> String {
        crate::arguments(&self.file, self.shares_file.then_some(self.run), &self.verdict_flags)
    }

    pub fn file_of<'a>(&'a self, location: &'a Location) -> &'a str {
        location.file.as_deref().unwrap_or(&self.file)
    }
}

impl Diagnosis {
    pub fn decisive(&self) -> Option<StepId> {
        self.candidates.first().map(|candidate| candidate.step)
    }

    /// The next two candidates. One that is no guess leaves out those that are not worth a reader's time.
    pub fn runners_up(&self) -> impl Iterator<Item = &Candidate> {
        const LEAST_SCORE: f64 = 0.03;
        self.candidates.iter().skip(1).take(2).filter(|it| self.severity < Severity::Error || it.score >= LEAST_SCORE)
    }

    /// The words of the trace that show the cause.
    pub fn quote(&self) -> Option<&Quote> {
        self.chain.iter().find(|link| link.role == LinkRole::Cause)?.evidence.as_ref()
    }
}
