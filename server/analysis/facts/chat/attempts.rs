//! What came of the code that an agent posted for another participant to run, or of its own calls.

use trajlint_model::{CallId, Run, StepId};

use super::{Attempt, Turn, TurnKind, Yield, said};
use crate::facts::{Action, Facts, Failure, FailureKind, Status, ends_of};
use crate::phrases::Phrases;

/// Longer output is text to read, not a result.
pub(super) const LONGEST_VALUE: usize = 400;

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

pub(super) fn posts_code(text: &str) -> bool {
    text.split("```").skip(1).step_by(2).any(|block| block.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// The status that the first line of `text` reports.
pub(super) fn exit_code(text: &str) -> Option<u32> {
    static STATUS: Phrases = Phrases::new(&["exitcode", "exit code"]);
    let line = text.lines().next()?;
    crate::phrases::words(&line[STATUS.find(line)?.end..]).next()?.parse().ok()
}

/// Without the line that gives the status, and without a short label such as "Output:".
fn printed(text: &str) -> &str {
    let rest = text.split_once('\n').map_or("", |(_, rest)| rest);
    match rest.split_once(':') {
        Some((label, output)) if label.len() < 40 && label.to_lowercase().contains("output") => output,
        _ => rest,
    }
}

fn read(shown_at: StepId, failed: bool, output: &str) -> Attempt {
    let output = output.trim();
    let result = match output.len() {
        _ if failed => Yield::Error,
        LONGEST_VALUE.. => Yield::Material,
        _ if finds_nothing(output) => Yield::Nothing,
        _ => Yield::Value,
    };
    let failure = if failed { first_failure(output) } else { None };
    let is_outage = failure.as_ref().is_some_and(|it| matches!(it.kind, FailureKind::Network | FailureKind::Timeout));
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.ends_with(':'));
    let line = if result == Yield::Value { lines.next_back() } else { lines.next() };
    let line = failure.map_or_else(|| line.unwrap_or_default().to_owned(), |failure| failure.line);
    let is_useful = matches!(result, Yield::Value | Yield::Material) || (failed && has_text_beside_errors(output));
    Attempt { shown_at, result, line, is_useful, is_outage }
}

/// The pages that a program printed before it failed may speak of other errors.
fn first_failure(output: &str) -> Option<Failure> {
    // A stack trace ends with the first line after its opening that is not indented.
    let mut starts = output.match_indices('\n').map(|(at, _)| at + 1);
    let last_line = starts.find(|&start| !output[start..].starts_with([' ', '\t'])).unwrap_or(output.len());
    let end = output[last_line..].find('\n').map_or(output.len(), |length| last_line + length);
    Failure::find(&output[..end]).or_else(|| Failure::find(output))
}

fn finds_nothing(output: &str) -> bool {
    static OPENINGS: Phrases = Phrases::new(&["error", "no", "none", "null", "nothing"]);
    static ANYWHERE: Phrases = Phrases::new(&["not found", "could not", "unable to", "failed to"]);
    let Some(start) = output.find(char::is_alphanumeric) else { return true };
    // In a JSON object the first word is a key, as in `{"error": null, …}`.
    let is_record = output.starts_with('{') && output.contains(',');
    let opens_so = !is_record && OPENINGS.find(output).is_some_and(|found| found.start == start);
    opens_so || ANYWHERE.occur_in(output)
}

/// The frames of a stack trace are indented, and its messages name an error.
fn has_text_beside_errors(output: &str) -> bool {
    let is_of_an_error = |line: &str| {
        let line = line.to_lowercase();
        line.starts_with([' ', '\t', '#'])
            || ["error", "exception", "warning", "fail"].iter().any(|it| line.contains(it))
    };
    output.lines().filter(|line| !is_of_an_error(line)).map(str::len).sum::<usize>() >= 2 * LONGEST_VALUE
}
