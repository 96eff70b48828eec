//! The requests in which the user says that earlier work is wrong.

use std::ops::Range;

use trajlint_model::{PromptKind, Run, StepId};

use super::Cause;
use crate::facts::{Action, Facts, Status};
use crate::speech;

/// Whatever a prompt pastes, what the user has to say of it stands near its start.
pub(super) const PROMPT_WINDOW: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub struct Correction {
    /// An index into [`Run::prompts`].
    pub prompt: usize,
    /// The words that object.
    pub sentence: String,
    pub cause: Option<Cause>,
    /// The first step that changed something in answer.
    pub repaired_by: Option<StepId>,
}

pub(super) fn find(run: &Run, facts: &Facts) -> Vec<Correction> {
    // In a conversation with a service agent, what the user complains of is the service.
    if !facts.has_workspace {
        return Vec::new();
    }
    let mut corrections = Vec::new();
    for (index, prompt) in run.prompts.iter().enumerate() {
        if prompt.kind != PromptKind::Request || prompt.steps_before == 0 {
            continue;
        }
        let text = prompt.text.head(PROMPT_WINDOW);
        if let Some(sentence) = speech::correction(&text) {
            let repaired_by = first_change(facts, prompt.steps_before);
            corrections.push(Correction {
                prompt: index,
                sentence: text[with_what_follows(&text, sentence)].trim_end().to_owned(),
                cause: None,
                repaired_by,
            });
        }
    }
    corrections
}

/// "No, that's wrong" or a heading says nothing without the words after it.
fn with_what_follows(text: &str, sentence: Range<usize>) -> Range<usize> {
    const FEWEST_BYTES: usize = 32;
    const MOST_BYTES: usize = 240;
    if sentence.len() >= FEWEST_BYTES {
        return sentence;
    }
    sentence.start..text.floor_char_boundary(sentence.start + MOST_BYTES)
}

/// The first step that changes something, in the episode that starts after `steps_before` steps.
fn first_change(facts: &Facts, steps_before: usize) -> Option<StepId> {
    let episode = facts.episodes.get(facts.episodes.partition_point(|episode| episode.steps.end <= steps_before))?;
    let mut calls = facts.calls_in(episode.steps.clone()).filter(|(_, call)| call.status == Status::Ok);
    let (id, _) = calls.find(|(_, call)| call.actions.iter().any(Action::changes_state))?;
    Some(id.step)
}
