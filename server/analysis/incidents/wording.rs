//! A cause in words. Only views and explanations use these.

use trajlint_model::{Evidence, counted};

use super::{Cause, Why};
use crate::context::Context;
use crate::facts::Action;
use crate::phrases::code;

impl Context<'_> {
    /// What the cause did, and what ties it to the symptom, as a clause that follows "step 7".
    pub fn why(&self, cause: &Cause) -> String {
        let file = cause.file.map_or_else(|| "a file".to_owned(), |file| self.file_name(file));
        let acted = self.change_made_by(cause, &file);
        match &cause.why {
            Why::WroteLine { number: Some(number) } => format!("wrote line {number} of {file}, {}", code(&cause.quote)),
            Why::WroteLine { number: None } => format!("wrote {} in {file}", code(&cause.quote)),
            Why::RemovedDefinition { name } => format!("removed the definition of {} from {file}", code(name)),
            Why::ChangedDefinition { name } => format!("changed {} in {file} to {}", code(name), code(&cause.quote)),
            Why::AddedDefinition { name } => format!("defined {} in {file}, as {}", code(name), code(&cause.quote)),
            Why::RemovedMention { name } => format!("removed {} from {file}, in {}", code(name), code(&cause.quote)),
            Why::RemovedFile => format!("deleted or moved {file}"),
            Why::WroteTest { name } => format!("wrote the test {} in {file}", code(name)),
            Why::WroteProgram => format!("last changed the program, {file}"),
            Why::SharesWords { words, removed } => {
                let words: Vec<_> = words.iter().map(|word| code(word)).collect();
                let verb = if *removed { "removing" } else { "with" };
                format!("{acted}, {verb} the same words: {}", words.join(", "))
            }
            Why::ChangedDependencies => {
                format!("changed the dependencies with {}, and no edit explains the error", self.command_of(cause))
            }
            Why::ChangedFile { others: 0 } => format!("made the only change to {file}"),
            Why::ChangedFile { others } => format!("was the last of {} to change {file}", counted(others + 1, "step")),
            Why::ChangedSincePass { passed, others: 0 } => {
                format!("{acted}, the only change since the check passed at step {passed}")
            }
            Why::ChangedSincePass { passed, others } => {
                format!("{acted}, one of {} since the check passed at step {passed}", counted(others + 1, "change"))
            }
            Why::ChangedLast { others: 0 } => format!("{acted}, the only change since the request before"),
            Why::ChangedLast { others } => {
                format!("{acted}, the largest of {} since the request before", counted(others + 1, "change"))
            }
            Why::Delegated => format!("{acted}, the last change before this"),
            Why::Replayed => format!("{acted}, and a replay passes before that and fails after it"),
            Why::Answered => "gave the answer that this replies to".to_owned(),
        }
    }

    /// The words of the cause's step that bear it out.
    pub fn evidence_of(&self, cause: &Cause) -> Evidence {
        match cause.call {
            Some(call) => self.did(call, &cause.quote),
            None => self.said(cause.step, ""),
        }
    }

    fn change_made_by(&self, cause: &Cause, file: &str) -> String {
        let delegates = |call| self.facts.call(call).actions.iter().any(|it| matches!(it, Action::Delegate));
        if cause.file.is_some() {
            format!("changed {file}")
        } else if cause.call.is_some_and(delegates) {
            "handed work to a subagent whose own steps are not in the log".to_owned()
        } else {
            format!("ran {}", self.command_of(cause))
        }
    }

    fn command_of(&self, cause: &Cause) -> String {
        code(&cause.call.map(|call| self.call_text(call)).unwrap_or_default())
    }
}
