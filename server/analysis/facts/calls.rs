//! What is known of one call, and of one step.

use std::sync::Arc;

use trajlint_model::{CallId, Text};

use super::{Action, Check, Edit, Execution, Failure, Operation, Purpose, TestReport};

#[derive(Clone, Debug, Default)]
pub struct StepFacts {
    /// Parallel to [`Step::calls`], and shared with the later analyses of a run that grows.
    pub calls: Arc<[CallFacts]>,
}

#[derive(Clone, Debug, Default)]
pub struct CallFacts {
    /// The shell command, if the call runs one.
    pub command: Option<Text>,
    /// What it set out to do, in order, without the commands that its line is known to have skipped.
    /// [`Edit::applied`] and `status` say whether that worked.
    pub actions: Vec<Action>,
    pub operations: Vec<Operation>,
    /// The working folder in which its last program ran, spelled as a [`File::path`] is. Where the log never shows
    /// the run's folder it is relative to that, and may be empty.
    pub folder: Arc<str>,
    /// The folder in which its command line began, spelled alike. `None` for a call that has none.
    pub start_folder: Option<Arc<str>>,
    pub status: Status,
    /// What its output shows to be wrong, the most telling first. Not empty exactly when it failed.
    pub failures: Vec<Failure>,
    /// The kinds of check that its output says have passed. Many tools pass in silence.
    pub passed: Vec<Check>,
    pub tests: Option<Box<TestReport>>,
    /// The earlier call whose output this one reads from a file.
    pub shows_log_of: Option<CallId>,
    /// The corrupted text in its arguments.
    pub garbled: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Ok,
    /// No result is recorded.
    Pending,
    /// The harness or the user refused it, so it never ran.
    Rejected,
    Failed,
}

impl StepFacts {
    pub fn actions(&self) -> impl DoubleEndedIterator<Item = &Action> {
        self.calls.iter().flat_map(|call| &call.actions)
    }

    pub fn edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.calls.iter().flat_map(CallFacts::edits)
    }

    /// The worst status of its calls.
    pub fn status(&self) -> Status {
        self.calls.iter().map(|call| call.status).max().unwrap_or_default()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.calls.iter().find_map(|call| call.failure())
    }
}

impl CallFacts {
    pub fn failure(&self) -> Option<&Failure> {
        self.failures.first()
    }

    pub fn edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.actions.iter().filter_map(|action| if let Action::Edit(edit) = action { Some(edit) } else { None })
    }

    pub fn executions(&self) -> impl DoubleEndedIterator<Item = &Execution> {
        self.actions
            .iter()
            .filter_map(|action| if let Action::Run(execution) = action { Some(execution) } else { None })
    }

    /// Whether it asks a service, the web or another agent for something.
    pub fn looks_up(&self) -> bool {
        self.command.is_none() && matches!(self.actions[..], [Action::Lookup | Action::Fetch | Action::Delegate])
    }

    /// What the call ran to try the work out, preferring tests; `None` if it never ran.
    pub fn check(&self) -> Option<&Execution> {
        let ran = matches!(self.status, Status::Ok | Status::Failed) && self.garbled.is_none();
        self.executions()
            .filter(|execution| ran && execution.purpose.is_check())
            .max_by_key(|execution| execution.purpose == Purpose::Test)
    }
}
