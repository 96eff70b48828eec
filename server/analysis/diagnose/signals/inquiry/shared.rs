//! What the families of signals share about a run that looks things up.

use crate::context::Context;
use crate::facts::Answer;
use crate::facts::chat::{Attempt, Sources, Unsourced};
use trajlint_model::CallId;

pub struct Inquiry<'a> {
    pub(super) context: Context<'a>,
    pub(super) steps: std::ops::Range<usize>,
    pub(super) lookups: Vec<(CallId, Attempt)>,
    pub(super) sources: Sources<'a>,
    /// Absent if the run stopped before it answered.
    pub(super) answer: Option<Answer>,
    pub(super) unsourced: Option<Unsourced>,
}
