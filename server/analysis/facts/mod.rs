//! What each call did, whatever the agent called its tool. Rules and ranking see a run through these.

mod action;
mod answer;
mod bookmark;
mod calls;
pub mod chat;
mod commands;
mod demands;
mod episodes;
mod expectations;
mod files;
mod folder;
mod formatters;
mod garble;
mod logs;
mod operation;
mod outcome;
mod output;
mod patch;
mod paths;
mod programs;
mod reader;
mod reading;
mod roles;
mod script;
mod task;
mod task_runners;
mod tool_names;
mod tools;

pub use action::{Action, Edit, EditKind, Execution, Purpose, Shown};
pub use answer::{Answer, gives_the_answer, holds_answer};
pub use calls::{CallFacts, Status, StepFacts};
pub use demands::{Demand, Demands};
pub use episodes::Episode;
pub use expectations::{Deviations, Difference, Unexpected, identifiers, strings};
pub use files::{File, FileKey, Files, Role};
pub(crate) use garble::call_in_prose;
pub use operation::{Discarded, Force, Operation, OperationKind};
pub(crate) use outcome::is_flagged;
pub(crate) use output::ends_of;
pub use patch::{Hunk, Mark, hunks};
pub(crate) use paths::{base_name, has_test_name, is_code_path};
pub use task::{Task, paths_in};
use trajlint_model::{CallId, StepId, Text};

pub use crate::checks::{Check, Failure, FailureKind, Position, TestReport, short_name, without_colours};

#[derive(Clone, Debug)]
pub struct Facts {
    /// Parallel to [`Run::steps`].
    pub steps: Vec<StepFacts>,
    pub files: Files,
    pub episodes: Vec<Episode>,
    pub task: Task,
    /// The diff that the run handed in: as the log records it, or as the command that ended the run printed it.
    pub patch: Option<Text>,
    pub demands: Demands,
    /// The agent has a shell or files to work on, as opposed to only a service or other agents.
    pub uses_workspace: bool,
    /// Some step runs a command or touches a file.
    pub has_workspace: bool,
    /// Present where several agents talk and none has a workspace.
    pub chat: Option<chat::Chat>,
    bookmark: bookmark::Bookmark,
}

impl Facts {
    pub fn step(&self, step: StepId) -> &StepFacts {
        &self.steps[step.0]
    }

    pub fn call(&self, call: CallId) -> &CallFacts {
        &self.step(call.step).calls[call.index]
    }

    /// The calls of `steps`, in order.
    pub fn calls_in(&self, steps: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = (CallId, &CallFacts)> {
        steps.flat_map(|step| {
            self.steps[step]
                .calls
                .iter()
                .enumerate()
                .map(move |(index, call)| (CallId { step: StepId(step), index }, call))
        })
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = (CallId, &CallFacts)> {
        self.calls_in(0..self.steps.len())
    }

    /// The edits that `steps` attempted, applied or not.
    pub fn edits_in(&self, steps: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = (CallId, &Edit)> {
        self.calls_in(steps).flat_map(|(id, call)| call.edits().map(move |edit| (id, edit)))
    }

    /// Whether the run changes code that was there before, as opposed to building something new.
    pub fn mends_existing_code(&self) -> bool {
        self.files.iter().any(|(_, file)| {
            file.role == Role::Source && file.created.is_none() && file.last_changed.is_some() && file.is_code()
        })
    }

    /// Whether the edit is to the work itself, not to a test, a note or a scratch file.
    pub fn is_source_edit(&self, edit: &Edit) -> bool {
        self.files[edit.file].role == Role::Source
    }
}
