//! The step that brought a symptom on, and what shows that it did.

use trajlint_model::{CallId, StepId};

use crate::facts::FileKey;

#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub step: StepId,
    /// `None` for something that the agent only said.
    pub call: Option<CallId>,
    pub file: Option<FileKey>,
    pub why: Why,
    /// The line of the call that bears it out; may be empty.
    pub quote: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Why {
    /// It wrote the line that the error points at.
    WroteLine {
        number: Option<usize>,
    },
    RemovedDefinition {
        name: String,
    },
    ChangedDefinition {
        name: String,
    },
    AddedDefinition {
        name: String,
    },
    /// It removed a line that used or imported the name, in the file of the error.
    RemovedMention {
        name: String,
    },
    RemovedFile,
    /// It wrote or changed the test, which has not passed since.
    WroteTest {
        name: String,
    },
    /// It wrote the program that failed.
    WroteProgram,
    /// It added or removed text that the symptom has too.
    SharesWords {
        words: Vec<String>,
        removed: bool,
    },
    /// It changed the project's dependencies, and no edit touched what the error is about.
    ChangedDependencies,
    /// It is the latest change to the file that the symptom names, and these many other steps changed that file too.
    ChangedFile {
        others: usize,
    },
    /// The check passed at this step, and these many other steps have changed something since.
    ChangedSincePass {
        passed: StepId,
        others: usize,
    },
    /// It made the change that the user's words follow, and these many other steps of that episode changed something.
    ChangedLast {
        others: usize,
    },
    /// It started a subagent whose steps are not in the log, and nothing has changed since.
    Delegated,
    /// The user's check passes in a copy of the project before it, and fails in this way after it.
    Replayed,
    /// It gave the answer that the user objects to.
    Answered,
}

impl Cause {
    pub(super) fn new(call: CallId, file: Option<FileKey>, why: Why, quote: &str) -> Self {
        Self { step: call.step, call: Some(call), file, why, quote: quote.trim().to_owned() }
    }

    /// Whether the log leaves no other reading, so that a diagnosis can rest on it.
    pub fn is_shown(&self) -> bool {
        match self.why {
            Why::WroteLine { .. } | Why::WroteTest { .. } | Why::WroteProgram | Why::RemovedFile => true,
            Why::RemovedDefinition { .. } | Why::ChangedDefinition { .. } | Why::AddedDefinition { .. } => true,
            Why::RemovedMention { .. } | Why::Replayed => true,
            Why::ChangedSincePass { others, .. } => others == 0,
            _ => false,
        }
    }
}
