//! What came of the code that an agent posted for another participant to run, or of its own calls.

use trajlint_model::{CallId, Run, StepId};

use super::{Turn, TurnKind, said};
use crate::facts::{Action, Facts, Failure, Status, ends_of};
use crate::phrases::Phrases;

#[derive(Clone, Debug)]
pub struct Attempt {
    /// The step that shows the result: a later message, or the same step where it made calls.
    pub shown_at: StepId,
    pub result: Yield,
    /// The error, the last line of a value, or else the first line printed.
    pub line: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    Error,
    /// It ran, and printed nothing or only that it found nothing.
    Nothing,
    /// A few lines, as a computed result is.
    Value,
    /// Pages of text, as a search gives.
    Material,
}

impl Attempt {
    /// `None` if the call has no result.
    pub fn of_call(run: &Run, facts: &Facts, call: CallId) -> Option<Self> {
        let output = ends_of(&run.call(call).result.as_ref()?.output);
        Some(read(call.step, facts.call(call).status >= Status::Rejected, &output))
    }
}

pub(super) fn attach(run: &Run, facts: &Facts, turns: &mut [Turn]) {
    let mut posted = None;
    for (id, step) in run.numbered_steps() {
        let only_organises = facts.step(id).actions().all(|action| matches!(action, Action::Delegate | Action::Plan));
        let last_call = (!only_organises).then(|| CallId { step: id, index: step.calls.len() - 1 });
        if let Some(attempt) = last_call.and_then(|call| Attempt::of_call(run, facts, call)) {
            turns[id.0].attempt = Some(attempt);
        } else if turns[id.0].kind != TurnKind::Output {
            posted = posts_code(&said(step)).then_some(id).or(posted);
        } else if let Some(code) = exit_code(&step.message.head(200))
            && let Some(author) = posted.take()
        {
            let text = ends_of(&step.message);
            turns[author.0].attempt = Some(read(id, code != 0, printed(&text)));
        }
    }
}

fn posts_code(text: &str) -> bool {
    text.split("```").skip(1).step_by(2).any(|block| block.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// The status that the first line of `text` reports.
pub(super) fn exit_code(text: &str) -> Option<u32> {
    static STATUS: Phrases = Phrases::new(&["exitcode", "exit code"]);
    let line = text.lines().next()?;
    crate::phrases::words(&line[STATUS.find(line)?.end..]).next()?.parse().ok()
}

/// Without the line that gives the status and the label before the output.
fn printed(text: &str) -> &str {
    static LABELS: Phrases = Phrases::new(&["output:", "output was:"]);
    let rest = text.split_once('\n').map_or("", |(_, rest)| rest);
    &rest[LABELS.find(rest).filter(|label| label.start < 40).map_or(0, |label| label.end)..]
}

fn read(shown_at: StepId, failed: bool, output: &str) -> Attempt {
    const LONGEST_VALUE: usize = 400;
    static NOT_FOUND: Phrases = Phrases::new(&["error", "failed", "not found", "could not", "unable", "no", "none"]);
    let output = output.trim();
    let result = match output.len() {
        _ if failed => Yield::Error,
        LONGEST_VALUE.. => Yield::Material,
        _ if !output.contains(char::is_alphanumeric) || NOT_FOUND.occur_in(output) => Yield::Nothing,
        _ => Yield::Value,
    };
    let error = failed.then(|| Failure::find(output)).flatten().map(|failure| failure.line);
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.ends_with(':'));
    let line = if result == Yield::Value { lines.next_back() } else { lines.next() };
    Attempt { shown_at, result, line: error.unwrap_or_else(|| line.unwrap_or_default().to_owned()) }
}

impl Yield {
    pub fn is_useful(self) -> bool {
        matches!(self, Self::Value | Self::Material)
    }
}
