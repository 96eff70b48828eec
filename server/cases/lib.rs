//! What people have confirmed about failed runs, kept as cases.
//!
//! Nothing here does I/O: `trajlint_project` keeps the files. All text in a case is untrusted, like a trace's.

mod bundle;
mod case;
mod choice;
mod fingerprint;
pub mod format;
mod induce;
mod mode;
mod scrub;
mod similar;
mod sketch;
mod terms;
mod verdict;

pub use bundle::Bundle;
pub use case::{Case, Local, Log, Rerun};
pub use choice::{Choice, UNCLASSIFIED};
pub use fingerprint::{Fingerprint, Hash};
pub use induce::{Proposal, propose};
pub use mode::{Mode, ModeId, Status, fits_no_mode, is_built_in};
pub use similar::{Similar, similar};
pub use sketch::Sketch;
pub use verdict::StoredDiagnosis;

/// What is wrong, as a sentence without a full stop.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
