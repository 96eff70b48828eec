//! What the families of signals share about a run on files.

use super::Problem;
use crate::facts::Edit;
use crate::speech::Speech;
use trajlint_model::CallId;

/// What several families need, computed once.
pub struct Work<'a> {
    pub(super) problem: &'a Problem<'a>,
    /// What each step thought and said.
    pub(super) prose: &'a [std::borrow::Cow<'a, str>],
    pub(super) speeches: Vec<Speech<'a>>,
    /// Attempts to edit the work itself, applied or not.
    pub(super) edits: Vec<(CallId, &'a Edit)>,
    /// It changes code that was there before, as opposed to building something new.
    pub(super) mends: bool,
}
