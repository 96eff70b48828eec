//! A step in a few words.

use trajlint_model::{CallId, StepId, one_line};

use crate::Analysis;
use crate::facts::{Action, Purpose, Status};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub kind: StepKind,
    pub status: Status,
    /// The tool's name; for a step without calls, the speaker's.
    pub tool: String,
    /// The command, the file or the first words, on one line.
    pub subject: String,
}

/// What a step chiefly does. A step with several calls takes the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StepKind {
    Message,
    Plan,
    Explore,
    Setup,
    Delegate,
    Run,
    Test,
    Edit,
    Finish,
}

impl StepKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Plan => "plan",
            Self::Explore => "explore",
            Self::Setup => "setup",
            Self::Delegate => "delegate",
            Self::Run => "run",
            Self::Test => "test",
            Self::Edit => "edit",
            Self::Finish => "finish",
        }
    }

    fn of(action: &Action) -> Self {
        match action {
            Action::AskUser => Self::Message,
            Action::Plan => Self::Plan,
            Action::Read { .. } | Action::Explore | Action::Lookup | Action::Fetch | Action::Wait => Self::Explore,
            Action::Install | Action::Change | Action::Kill => Self::Setup,
            Action::Delegate => Self::Delegate,
            Action::Run(execution) if matches!(execution.purpose, Purpose::Test | Purpose::Build) => Self::Test,
            Action::Run(_) => Self::Run,
            Action::Edit(_)
            | Action::Delete { .. }
            | Action::Move { .. }
            | Action::Rewrite { .. }
            | Action::Revert { .. } => Self::Edit,
            Action::Submit => Self::Finish,
        }
    }
}

impl Summary {
    /// Such as `Bash pytest ✗`, in at most `width` characters.
    pub fn label(&self, width: usize) -> String {
        let mark = match self.status {
            Status::Failed => " ✗",
            Status::Rejected => " ⊘",
            Status::Ok if self.kind == StepKind::Test => " ✓",
            Status::Ok | Status::Pending => "",
        };
        one_line(&format!("{} {}", self.tool, self.subject), width.saturating_sub(mark.chars().count())) + mark
    }
}

impl Analysis {
    pub fn summary(&self, id: StepId) -> Summary {
        let (step, facts) = (self.run.step(id), self.facts().step(id));
        let kinds = facts.calls.iter().map(|call| call.actions.iter().map(StepKind::of).max().unwrap_or(StepKind::Run));
        let chief = kinds.enumerate().max_by_key(|&(index, kind)| (kind, std::cmp::Reverse(index)));
        let (kind, tool, subject) = match chief {
            Some((index, kind)) => {
                let (tool, text) = (&step.calls[index].tool, self.context().call_text(CallId { step: id, index }));
                let subject =
                    text.strip_prefix(tool.as_str()).filter(|_| facts.calls[index].command.is_none()).unwrap_or(&text);
                (kind, tool.as_str(), one_line(subject, 120))
            }
            None => {
                let prose = if step.message.is_empty() { &step.thought } else { &step.message };
                (StepKind::Message, step.agent.as_deref().unwrap_or("says"), one_line(&prose.head(400), 120))
            }
        };
        let status = if step.reply.is_some() && step.calls.is_empty() { Status::Rejected } else { facts.status() };
        Summary { kind, status, tool: one_line(tool, 40), subject }
    }
}
