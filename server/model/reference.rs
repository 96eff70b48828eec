//! What a task's authors know: a change that solves it, and the tests that judge it.

use crate::Text;

#[derive(Clone, Debug, Default)]
pub struct Reference {
    pub kind: ReferenceKind,
    /// The task as its authors wrote it. A log may only point to a file that holds it.
    pub task: Text,
    /// A unified diff.
    pub fix: Text,
    /// What the hidden tests change in the project's own, as a unified diff.
    pub test_patch: Text,
    /// Hidden tests that are whole files.
    pub test_files: Vec<Text>,
    /// The tests that fail before the fix and pass after it.
    pub new_tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReferenceKind {
    #[default]
    Fix,
    /// The changes of a script that solves the task.
    Solution,
    /// The changes of a run that passed.
    PassingRun,
}

impl ReferenceKind {
    /// What a sentence calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fix => "the real fix",
            Self::Solution => "the reference solution",
            Self::PassingRun => "the passing run",
        }
    }
}
