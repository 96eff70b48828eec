//! What is known of each message of a chat.

use std::borrow::Cow;

use trajlint_model::{Step, StepId};

use super::{Statement, Vocabulary};
use crate::speech::Act;

/// Past this, a message is a pasted page or a log.
pub(super) const LONGEST_MESSAGE: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub struct Chat {
    /// Parallel to the run's steps.
    pub turns: Vec<Turn>,
}

impl Chat {
    pub fn turn(&self, step: StepId) -> &Turn {
        &self.turns[step.0]
    }

    pub fn steps_of(&self, kind: TurnKind) -> impl DoubleEndedIterator<Item = StepId> + Clone {
        (0..self.turns.len()).map(StepId).filter(move |&step| self.turn(step).kind == kind)
    }
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub kind: TurnKind,
    pub words: Vocabulary,
    /// What came of the code that it posted, or of its calls.
    pub attempt: Option<Attempt>,
    /// The names and numbers that it states as facts, and that nothing before it had shown.
    pub statement: Option<Statement>,
    pub(super) sentences: Vec<(Act, String)>,
}

impl Turn {
    /// The sentences of its message that do `act`. A runner's output has none.
    pub fn that(&self, act: Act) -> impl Iterator<Item = &str> {
        self.sentences.iter().filter(move |(done, _)| *done == act).map(|(_, sentence)| sentence.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnKind {
    /// The opening message, where it sets the others their task.
    Brief,
    /// The coordinator tells an agent what to do.
    Order,
    /// Anything else that the coordinator says or thinks.
    Deliberation,
    /// From the participant that runs code.
    Output,
    /// The answer to an order, or a pasted page.
    Report,
    /// A few words, such as a sign-off or a notice.
    Remark,
    /// An agent's own work.
    Contribution,
}

/// The step's message, or its thought if it has none.
pub fn said(step: &Step) -> Cow<'_, str> {
    if step.message.is_empty() { &step.thought } else { &step.message }.head(LONGEST_MESSAGE)
}

#[derive(Clone, Debug)]
pub struct Attempt {
    /// The step that shows the result: a later message, or the same step where it made calls.
    pub shown_at: StepId,
    pub result: Yield,
    /// The error, the last line of a value, or else the first line printed.
    pub line: String,
    /// It brought something to work from, even if it then failed.
    pub is_useful: bool,
    /// It failed for lack of the network, or ran out of time.
    pub is_outage: bool,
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
