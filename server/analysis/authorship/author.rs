//! What a reader wants to know of the call that wrote a line. It outlives the log's text.

use trajlint_model::{PromptKind, Run, StepId, one_line};

use super::Claim;
use crate::facts::Facts;
use crate::heading::gist;

const LONGEST_REASONING: usize = 600;
/// An agent often explains itself once, and then makes several edits without a word.
const MOST_SILENT_STEPS: usize = 12;

#[derive(Clone, Debug)]
pub struct Author {
    pub step: StepId,
    /// Milliseconds since the Unix epoch.
    pub time: Option<i64>,
    /// A fork took the step over from another log.
    pub is_inherited: bool,
    pub tool: String,
    /// The number of the request that it answers, from 1, and its words.
    pub request: Option<(usize, String)>,
    /// What the agent last thought or said, and at which step.
    pub reasoning: Option<(StepId, String)>,
    /// The old and the new text of each of the call's edits to the file.
    pub edits: Vec<(String, String)>,
    /// The file that it wrote to, if the line has been moved from there.
    pub moved_from: Option<String>,
}

impl Author {
    pub fn new(run: &Run, facts: &Facts, Claim { call, file, is_moved }: Claim) -> Self {
        let number = facts.episodes.partition_point(|episode| episode.steps.end <= call.step.0);
        let episode = &facts.episodes[number];
        let request = episode.request.map(|index| &run.prompts[index]).filter(|it| it.kind == PromptKind::Request);
        let mut edits: Vec<_> = facts.call(call).edits().collect();
        // A file that the run renamed was edited under its old name.
        if edits.iter().any(|edit| edit.file == file) {
            edits.retain(|edit| edit.file == file);
        }
        Self {
            step: call.step,
            time: run.step(call.step).time,
            is_inherited: call.step.0 < run.inherited_steps,
            tool: one_line(&run.call(call).tool, 40),
            request: request.map(|prompt| (number + 1, gist(&prompt.text.head(16 * 1024)))),
            reasoning: reasoning(run, episode.steps.start, call.step),
            edits: edits.iter().map(|edit| (edit.old.decode().into(), edit.new.decode().into())).collect(),
            moved_from: is_moved.then(|| facts.files[file].name.clone()),
        }
    }
}

/// The same agent's last words at or before `step`, and no earlier than the index `first`.
fn reasoning(run: &Run, first: usize, step: StepId) -> Option<(StepId, String)> {
    let is_same_agent = |id: &StepId| run.step(*id).parent == run.step(step).parent;
    let mut earlier = (first..=step.0).rev().take(MOST_SILENT_STEPS).map(StepId).filter(is_same_agent);
    earlier.find_map(|id| {
        let step = run.step(id);
        let said = one_line(&step.message.head(4 * LONGEST_REASONING), LONGEST_REASONING);
        // A long thought comes to its decision at the end.
        let room = LONGEST_REASONING.saturating_sub(said.len());
        let is_cut = step.thought.size() > room && room > 0;
        let words = format!("{}{} {said}", if is_cut { "…" } else { "" }, step.thought.tail(room));
        let words = one_line(&words, 2 * LONGEST_REASONING);
        (!words.is_empty()).then_some((id, words))
    })
}
