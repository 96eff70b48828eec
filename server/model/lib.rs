//! The words that every other crate shares: runs, steps, spans, evidence and diagnoses.
//!
//! Nothing here knows a trace format, and nothing does I/O.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod bits;
mod comment;
mod diagnosis;
mod escape;
mod finding;
mod proof;
mod reference;
mod run;
mod same;
mod source;
mod step;
mod text;
mod trace;
mod verdict;

pub use comment::{Comment, Proposal, ProposedEdit};
pub use diagnosis::{Basis, Blame, Candidate, Category, Diagnosis, Explanation, Link, LinkRole, Origin};
pub use escape::unescape;
pub use finding::{Evidence, IncidentKind, Severity, Subject};
pub use proof::{ChangedLines, Proof};
pub use reference::{Reference, ReferenceKind};
pub use run::{Ending, EndingKind, Event, EventKind, Fork, Prompt, PromptKind, Run, ToolSpec};
pub use source::{FileId, Location, Part, Source, Span};
pub use step::{Arg, Billing, Call, CallId, CallResult, FileChange, Reply, Step, StepId, Usage};
pub use text::{Slicer, Text, counted, one_line, steers_display, without_escapes};
pub use trace::{Damage, DamageKind, Trace};
pub use verdict::{ExpectedCall, Outcome, TestResult, Verdict};
