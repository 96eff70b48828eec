//! One model turn: what it thought, what it called and what came back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Span, Text};

/// An index into [`crate::Run::steps`]. It prints and serialises as the step's number, which counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "usize", try_from = "usize")]
pub struct StepId(pub usize);

impl StepId {
    pub fn number(self) -> usize {
        self.0 + 1
    }
}

impl From<StepId> for usize {
    fn from(step: StepId) -> usize {
        step.number()
    }
}

impl TryFrom<usize> for StepId {
    type Error = &'static str;

    fn try_from(number: usize) -> Result<Self, Self::Error> {
        number.checked_sub(1).map(Self).ok_or("steps are numbered from 1")
    }
}

impl std::fmt::Display for StepId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.number().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId {
    pub step: StepId,
    /// An index into [`Step::calls`].
    pub index: usize,
}

/// One model turn with its results; in a multi-agent chat, one message.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The speaker in a chat or the subagent's name; `None` for the main agent.
    pub agent: Option<Arc<str>>,
    /// Whom the message is for, where a chat says so.
    pub addressee: Option<Arc<str>>,
    /// The call that started this step's subagent.
    pub parent: Option<CallId>,
    /// The records that the agent emitted, in file order, without results. Never empty.
    pub records: Vec<Span>,
    /// The folder that its shell was in when it began, where the log records that.
    pub cwd: Text,
    /// Private reasoning.
    pub thought: Text,
    /// What it said. Where actions are written as text, the prose around them.
    pub message: Text,
    pub calls: Vec<Call>,
    /// What the harness answered when it ran no call, such as a complaint about the reply's form.
    pub reply: Option<Reply>,
    pub usage: Usage,
    pub billing: Billing,
    /// Milliseconds since the Unix epoch.
    pub time: Option<i64>,
}

impl Step {
    /// The step's first record, where diagnostics and jumps land.
    pub fn span(&self) -> Span {
        self.records.first().copied().unwrap_or_default()
    }

    pub fn agent_name(&self) -> &str {
        self.agent.as_deref().unwrap_or("main")
    }

    /// What it thought and said, its calls' inputs, and then their outputs.
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        let inputs = self
            .calls
            .iter()
            .flat_map(|call| call.args.iter().map(|arg| &arg.value).chain(call.args.is_empty().then_some(&call.input)));
        let outputs = self.calls.iter().filter_map(|call| Some(&call.result.as_ref()?.output));
        [&self.thought, &self.message].into_iter().chain(inputs).chain(outputs)
    }

    /// The records that answer this step.
    pub fn result_records(&self) -> impl Iterator<Item = Span> {
        let results = self.calls.iter().filter_map(|call| Some(call.result.as_ref()?.record));
        results.chain(self.reply.as_ref().map(|reply| reply.record))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: Text,
    pub record: Span,
}

/// A use of a tool. A shell command written as text is a call of `bash` with the argument `command`.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// Not unique, and empty where the format has none.
    pub id: Text,
    pub tool: String,
    /// The top-level arguments. Empty when the input is free text or is no JSON object.
    pub args: Vec<Arg>,
    /// The whole input as the model wrote it: a JSON object, a patch, a command.
    pub input: Text,
    /// The record that holds the call.
    pub record: Span,
    /// `None` while the call is pending, or when it was never run.
    pub result: Option<CallResult>,
}

impl Call {
    pub fn arg(&self, name: &str) -> Option<&Text> {
        self.args.iter().find(|arg| arg.name == name).map(|arg| &arg.value)
    }
}

#[derive(Clone, Debug)]
pub struct Arg {
    pub name: String,
    /// A string's content; for any other value, its JSON.
    pub value: Text,
    pub is_string: bool,
}

#[derive(Clone, Debug, Default)]
pub struct CallResult {
    /// What the tool printed, without the harness's wrapping. An image is the placeholder `[image]`.
    pub output: Text,
    pub record: Span,
    /// The format's own error flag. A command can fail without it.
    pub is_error: bool,
    pub exit_code: Option<i32>,
    /// The user or a permission rule refused the call, so it never ran.
    pub denied: bool,
    /// What the harness itself recorded of the files that the call changed. Empty where it records nothing.
    pub changes: Vec<FileChange>,
}

#[derive(Clone, Debug, Default)]
pub struct FileChange {
    /// For a file that was moved, its earlier path.
    pub path: Text,
    /// The whole earlier text, where it is recorded. `None` does not mean that the file is new. Its CRLFs may have been
    /// recorded as line feeds.
    pub before: Option<Text>,
    pub created: bool,
    /// For each hunk, the first line of the earlier text that it changes or inserts above, from 1.
    pub lines: Vec<usize>,
    /// How many more lines the file has afterwards, where that is recorded.
    pub growth: Option<isize>,
    /// The tool also gave the file's last line the line feed that it lacked.
    pub ends_last_line: bool,
    /// The user altered the edit before accepting it, so the call's arguments are not what was written.
    pub user_modified: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Cached tokens included, whatever the provider's convention.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

/// What the price of a step depends on besides its [`Usage`], where the log records that.
#[derive(Clone, Debug, Default)]
pub struct Billing {
    /// It can differ from the run's, as a subagent's often does.
    pub model: Option<Arc<str>>,
    /// The input tokens that were written to the cache, and those of them that are kept there for an hour.
    pub cache_writes: u64,
    pub long_cache_writes: u64,
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |total, usage| Self {
            input_tokens: total.input_tokens.saturating_add(usage.input_tokens),
            cached_tokens: total.cached_tokens.saturating_add(usage.cached_tokens),
            output_tokens: total.output_tokens.saturating_add(usage.output_tokens),
            cost_usd: total.cost_usd.into_iter().chain(usage.cost_usd).reduce(|a, b| a + b),
        })
    }
}
