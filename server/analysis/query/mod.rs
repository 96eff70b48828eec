//! The questions that views ask of an [`crate::Analysis`].

mod assessment;
mod briefing;
mod causes;
mod comments;
mod incidents;
mod mentions;
mod places;
mod replayed;
mod summary;
mod tree;

pub use assessment::Assessment;
pub use briefing::FailedTest;
pub(crate) use comments::Comments;
pub use incidents::Incident;
pub(crate) use places::Places;
pub use places::{Part, Place};
pub(crate) use replayed::ProvedCause;
pub use summary::{StepKind, Summary};
pub use tree::{Node, NodeKind, Stage};
