//! One execution of an agent, the same whichever format recorded it.

use crate::{Call, CallId, Span, Step, StepId, Text, Usage, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The session's or trace's own id.
    pub id: Option<String>,
    /// The harness's name for the task, which runs of one task share. For grouping, never for analysis.
    pub task_id: Option<String>,
    /// The program that wrote the log. For display and grouping, never for analysis.
    pub producer: Option<String>,
    /// For display and grouping, never for analysis.
    pub model: Option<String>,
    /// The folder that the agent worked in, on its own machine.
    pub cwd: Option<String>,
    /// The name that the user or the agent gave the session. For display, never for analysis.
    pub title: Option<String>,
    /// The branch that it last worked on. For display, never for analysis.
    pub branch: Option<String>,
    /// The part of the main file that holds this run.
    pub span: Span,
    pub system_prompt: Text,
    pub tools: Vec<ToolSpec>,
    /// In order. The first request is the task, which may come from a file beside the run.
    pub prompts: Vec<Prompt>,
    /// In order. A subagent's steps follow the step that started it; replayed history is left out.
    /// Steps that the user went back on stay, since they ran; an [`EventKind::Rewind`] follows them.
    pub steps: Vec<Step>,
    pub events: Vec<Event>,
    pub ending: Ending,
    /// The diff that the run handed in, where the format records one; empty text for an empty patch.
    pub patch: Option<Text>,
    pub verdict: Verdict,
    /// How many of the first steps a fork took over from another log. Totals over many runs leave them out.
    pub inherited_steps: usize,
    /// For the whole run, subagents included. In a fork that the agent made, only what the fork itself used.
    pub usage: Usage,
    pub duration_ms: Option<u64>,
    pub fork: Option<Fork>,
}

impl Run {
    pub fn task(&self) -> Option<&Prompt> {
        self.prompts.iter().find(|prompt| prompt.kind == PromptKind::Request)
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id.0]
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.step(id.step).calls[id.index]
    }

    pub fn numbered_steps(&self) -> impl DoubleEndedIterator<Item = (StepId, &Step)> {
        self.steps.iter().enumerate().map(|(index, step)| (StepId(index), step))
    }

    /// It has a step that it did not take over from another log.
    pub fn has_run(&self) -> bool {
        self.steps.len() > self.inherited_steps
    }

    pub fn forget_usage(&mut self) {
        self.usage = Usage::default();
        self.steps.iter_mut().for_each(|step| step.usage = Usage::default());
    }

    pub fn tool_calls(&self) -> usize {
        self.steps.iter().map(|step| step.calls.len()).sum()
    }
}

#[derive(Clone, Debug, Default)]
pub struct ToolSpec {
    pub name: String,
    /// The JSON schema of its arguments; empty where only the name is recorded.
    pub schema: Text,
}

/// Something said to the main agent that is no tool's result.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub kind: PromptKind,
    pub text: Text,
    pub record: Span,
    /// How many steps came before it.
    pub steps_before: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptKind {
    /// The user's own words.
    Request,
    /// The user stopped the agent.
    Interruption,
    /// Put in by the harness: project notes, reminders, a summary after compaction.
    Context,
    /// What `trajlint hook` said to send the agent back.
    Guard,
}

impl PromptKind {
    /// The words that open what the guard says to an agent. Agents log it in the user's role, so this is how it is known.
    pub const GUARD_MARK: &str = "[trajlint guard]";

    pub fn is_from_user(self) -> bool {
        matches!(self, Self::Request | Self::Interruption)
    }
}

/// Something that happened to the run, between steps.
#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub text: Text,
    pub record: Span,
    /// How many steps came before it.
    pub steps_before: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The history was replaced by a summary.
    Compaction,
    /// The model's API failed, whether or not a retry then worked.
    ApiError,
    /// The user went back to an earlier point.
    Rewind,
}

/// How the agent's loop stopped, which says nothing of whether the task was solved.
#[derive(Clone, Debug, Default)]
pub struct Ending {
    pub kind: EndingKind,
    /// The harness's own words, such as `error_max_turns`.
    pub detail: Text,
    pub record: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EndingKind {
    /// The log does not say: it is still growing, was cut off, or its format records no end.
    #[default]
    Open,
    Finished,
    /// Out of turns, steps, tokens or money.
    BudgetLimit,
    ContextLimit,
    TimeLimit,
    ApiError,
    /// The harness itself failed.
    Crashed,
    Interrupted,
}

/// Marks a log that was made as a fork of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fork {
    /// How many steps it took over from the original.
    pub kept_steps: usize,
}

impl Fork {
    /// The words that open a fork's directive. Every format keeps prompts, so this is how a fork is known.
    pub const MARK: &str = "[trajlint fork]";

    pub fn has_run(self, run: &Run) -> bool {
        run.steps.len() > self.kept_steps
    }
}
