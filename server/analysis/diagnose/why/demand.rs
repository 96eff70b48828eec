//! Something that a hidden test demands, and whether the run could have known of it.

use super::Comparison;
use crate::context::Context;

/// Each is searched for in the whole run.
pub const MOST_CANDIDATES: usize = 16;

pub struct Demand {
    /// "the parameter `dry_run`, which the task never names"
    pub what: String,
    pub text: String,
    /// The test's line.
    pub line: String,
    /// What the run has in its place, as a clause.
    pub instead: Option<String>,
}

impl Demand {
    pub fn new(what: String, text: &str, line: &str) -> Self {
        Self { what, text: text.to_owned(), line: line.to_owned(), instead: None }
    }
}

/// Neither the task nor any step has `text`, and it was not in the code that the fix replaces.
pub fn is_unheard_of(context: &Context, comparison: &Comparison, text: &str) -> bool {
    !comparison.replaces(text) && !comparison.task_has(context, text) && context.mention_of(text).is_none()
}
