//! A step as a card that opens in place.

use askama::Template;
use trajlint_analysis::facts::{EditKind, Status};
use trajlint_analysis::{StepKind, Summary};
use trajlint_model::{CallId, Step, StepId, Text, one_line};

use super::changes::ChangedFile;
use super::marks::Mark;
use super::prose::prose;
use super::todos::Todos;
use super::{Html, Reading, listing};
use crate::cost::Spending;
use crate::document::{Tone, linked};

const PREVIEW_WIDTH: usize = 220;
/// More would bury the step.
const OPEN_MARKS: usize = 2;
/// A longer thought starts closed, unless the analysis says something of its step.
const LONGEST_OPEN_THOUGHT: usize = 600;

#[derive(Template)]
#[template(path = "step.html", whitespace = "minimize")]
struct Card<'a> {
    id: StepId,
    summary: Summary,
    speaker: String,
    /// The first words of its message, for when it is closed.
    preview: String,
    marks: &'a [Mark],
    is_open: bool,
    thought: Html,
    thought_preview: String,
    is_thought_open: bool,
    message: Html,
    calls: Vec<Html>,
    /// What its commands did to files, where they do not show that themselves.
    changes: Vec<ChangedFile>,
    reply: Option<Html>,
    spending: String,
}

impl Reading {
    pub(super) fn step(&self, id: StepId, with_subagents: bool) -> String {
        let (run, mut summary) = (self.analysis.run(), self.analysis.summary(id));
        let step = run.step(id);
        let marks = self.marks.get(&id).map_or(&[][..], Vec::as_slice);
        if summary.kind == StepKind::Plan {
            let mut arguments = step.calls.iter().flat_map(|call| &call.args);
            let todos = arguments.find_map(|arg| Todos::parse(&arg.value.decode()));
            summary.subject = todos.map_or(summary.subject, |todos| todos.progress());
        }
        let words = if step.message.is_empty() { &step.thought } else { &step.message };
        if step.calls.is_empty() {
            summary.subject = preview(words);
        }
        let is_read = summary.kind == StepKind::Explore && summary.status <= Status::Pending;
        let card = Card {
            id,
            summary,
            speaker: speaker(step),
            preview: if step.calls.is_empty() { String::new() } else { preview(words) },
            marks,
            is_open: !is_read || !marks.is_empty(),
            thought: prose(&step.thought.decode()),
            thought_preview: preview(&step.thought),
            is_thought_open: !marks.is_empty() || step.thought.size() <= LONGEST_OPEN_THOUGHT,
            message: prose(&step.message.decode()),
            calls: (0..step.calls.len()).map(|index| self.call(CallId { step: id, index }, with_subagents)).collect(),
            changes: if self.edits_by_command(id) { self.changes(id.0..id.0 + 1).0 } else { Vec::new() },
            reply: step.reply.as_ref().map(|reply| listing::output(&reply.text.decode(), "", &[])),
            spending: Spending::of(run, id.0..id.0 + 1).label().unwrap_or_default(),
        };
        card.to_string()
    }

    /// As `sed` or a script does. A command that writes a whole file already shows its text.
    fn edits_by_command(&self, id: StepId) -> bool {
        let commands = self.analysis.facts().step(id).calls.iter().filter(|call| call.command.is_some());
        let mut edits = commands.flat_map(|call| call.edits());
        edits.any(|edit| edit.applied && !matches!(edit.kind, EditKind::Write | EditKind::Append | EditKind::Generated))
    }
}

/// Its first words, without Markdown's commonest marks.
fn preview(text: &Text) -> String {
    one_line(&text.head(1024).replace("**", "").replace("##", "").replace('`', ""), PREVIEW_WIDTH)
}

/// Who speaks to whom, as far as the summary does not say so.
fn speaker(step: &Step) -> String {
    let agent = step.agent.as_deref().filter(|_| !step.calls.is_empty()).unwrap_or_default();
    let addressee = step.addressee.as_deref().map(|name| format!(" to {name}")).unwrap_or_default();
    one_line(&format!("{agent}{addressee}"), 60)
}

impl Card<'_> {
    fn tone(&self) -> Tone {
        self.marks.first().map_or(Tone::Plain, |mark| mark.tone)
    }

    /// The sign for how it came out, its meaning and its colour.
    fn outcome(&self) -> Option<(char, &'static str, Tone)> {
        match self.summary.status {
            Status::Failed => Some(('✗', "failed", Tone::Bad)),
            Status::Rejected => Some(('⊘', "refused", Tone::Warning)),
            Status::Ok if self.summary.kind == StepKind::Test => Some(('✓', "passed", Tone::Good)),
            Status::Ok | Status::Pending => None,
        }
    }
}
