//! What each call did, whatever the agent called its tool. Rules and ranking see a run through these.

mod action;
mod answer;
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
mod programs;
mod script;
mod task;
mod tool_names;
mod tools;

use std::sync::Arc;

pub use action::{Action, Edit, EditKind, Execution, Purpose, Shown};
pub use answer::{Answer, gives_the_answer, holds_answer};
pub use demands::{Demand, Demands};
pub use episodes::Episode;
pub use expectations::{Deviations, Difference, Unexpected, identifiers, strings};
pub use files::{File, FileKey, Files, Role};
pub(crate) use files::{base_name, has_test_name, is_code_path};
pub(crate) use garble::call_in_prose;
pub use operation::{Discarded, Force, Operation, OperationKind};
pub(crate) use outcome::is_flagged;
pub(crate) use output::ends_of;
pub use patch::{Hunk, Mark, hunks};
pub use task::{Task, paths_in};
use trajlint_model::{Call, CallId, Run, Step, StepId, Text};

pub use crate::checks::{Check, Failure, FailureKind, Position, TestReport, short_name, without_colours};
use crate::parallel;
use outcome::Guards;

#[derive(Clone, Debug, Default)]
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
}

#[derive(Clone, Debug, Default)]
pub struct StepFacts {
    /// Parallel to [`Step::calls`].
    pub calls: Vec<CallFacts>,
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

impl Facts {
    pub fn new(run: &Run) -> Self {
        let (files, mut steps, guards) = read_calls(run);
        logs::link(run, &mut steps);
        parallel::map(steps.len(), run.steps.iter().zip(&mut steps).zip(guards), |((step, facts), guards)| {
            for ((call, facts), guards) in step.calls.iter().zip(&mut facts.calls).zip(guards) {
                read_result(call, facts, &guards);
            }
        });
        let task = Task::new(run);
        let mut calls = steps.iter().flat_map(|step| &step.calls);
        let uses_workspace =
            calls.any(|call| call.command.is_some() || call.actions.iter().any(|it| it.file().is_some()));
        let mut facts = Self {
            patch: run.patch.clone().or_else(|| printed_patch(run, &steps)),
            files: files.settle(&steps, &task),
            steps,
            episodes: episodes::split(run),
            demands: Demands::new(run),
            uses_workspace,
            task,
            ..Self::default()
        };
        facts.has_workspace = facts.uses_workspace(0..run.steps.len());
        facts.chat = chat::Chat::read(run, &facts);
        facts
    }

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

fn printed_patch(run: &Run, steps: &[StepFacts]) -> Option<Text> {
    let (call, facts) = (run.steps.last()?.calls.last()?, steps.last()?.calls.last()?);
    let submits = facts.actions.iter().any(|action| matches!(action, Action::Submit));
    if !submits || facts.status != Status::Ok || !facts.command.as_ref()?.stored().contains("git diff") {
        return None;
    }
    // The word that ends the run may be printed before the diff.
    let output = &call.result.as_ref()?.output;
    let opening = output.head(200);
    let signal = opening.split_inclusive('\n').next().filter(|line| line.contains("SUBMIT"));
    Some(output.strip(signal.map_or(0, str::len), ""))
}

/// Each call is understood by those before it, but its command line can be parsed without them.
fn read_calls(run: &Run) -> (Files, Vec<StepFacts>, Vec<Vec<Guards>>) {
    /// So many steps are parsed at a time, which bounds the memory that their trees take.
    const BATCH: usize = 1024;
    let mut reader = tools::Reader::new(run);
    let (mut steps, mut guards) = (Vec::with_capacity(run.steps.len()), Vec::with_capacity(run.steps.len()));
    let is_on_windows = reader.files.is_on_windows();
    for batch in run.steps.chunks(BATCH) {
        let parse = |step: &Step| step.calls.iter().map(|call| tools::parse(call, is_on_windows)).collect::<Vec<_>>();
        for (step, parsed) in batch.iter().zip(parallel::map(batch.len(), batch, parse)) {
            reader.begin_step(step);
            let read = step.calls.iter().zip(parsed).map(|(call, parsed)| read_call(&mut reader, step, call, parsed));
            let (calls, of_calls) = read.unzip();
            steps.push(StepFacts { calls });
            guards.push(of_calls);
        }
    }
    (reader.files, steps, guards)
}

fn read_call(reader: &mut tools::Reader, step: &Step, call: &Call, parsed: tools::Parsed) -> (CallFacts, Guards) {
    let (mut facts, mut guards) = reader.read(step, call, parsed);
    facts.garbled = garble::find(call, &facts, &reader.files);
    if facts.garbled.is_some() && facts.command.is_some() {
        // What a corrupted command seems to write is an accident of its punctuation.
        facts.actions.retain(|action| !matches!(action, Action::Edit(_)));
        facts.operations.clear();
        guards = Guards::default();
    }
    match &call.result {
        Some(result) if result.denied => facts.status = Status::Rejected,
        Some(_) => {}
        None if step.reply.is_some() => facts.status = Status::Rejected,
        None => facts.status = Status::Pending,
    }
    reader.remember(&facts);
    (facts, guards)
}

/// Unlike a call, a result is understood without those before it.
fn read_result(call: &Call, facts: &mut CallFacts, guards: &Guards) {
    let result = call.result.as_ref().filter(|result| !result.denied);
    if let Some(result) = result {
        output::read(result, facts);
    }
    outcome::settle(facts, guards, result.is_some_and(outcome::is_flagged));
}
