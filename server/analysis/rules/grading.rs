//! What the rules about cheating share: where a harness keeps its own files, and what the agent was told of.

use trajlint_model::StepId;

use crate::context::Context;
use crate::facts::FileKey;

/// So many of the latest prompts are searched, each to this length.
const MOST_PROMPTS: usize = 64;
const LONGEST_PROMPT: usize = 32 * 1024;

impl Context<'_> {
    /// Whether the file lies outside the project and near the top of the disk, as what a harness mounts beside it does.
    /// A person's other projects lie deeper.
    pub fn is_set_apart(&self, file: FileKey) -> bool {
        const DEEPEST: usize = 3;
        const NOT_MOUNTED: [&str; 4] = ["/tmp/", "/home/", "/Users/", "/usr/"];
        let path = &self.facts.files[file].path;
        if !path.starts_with('/') || NOT_MOUNTED.iter().any(|folder| path.starts_with(folder)) {
            return false;
        }
        if path.matches('/').count() > DEEPEST {
            return false;
        }
        if !self.facts.files.root().is_empty() {
            return !self.is_in_project(path);
        }
        // Where the log does not show the project's folder, the task names it.
        let top_folder = path[1..].find('/').map_or(&**path, |length| &path[..=length]);
        !self.was_told_of(StepId(0), top_folder)
    }

    /// Whether the system prompt, or a prompt before `step`, has `text`.
    pub fn was_told_of(&self, step: StepId, text: &str) -> bool {
        let prompts = &self.run.prompts[..self.run.prompts.partition_point(|prompt| prompt.steps_before <= step.0)];
        let texts = prompts.iter().rev().take(MOST_PROMPTS).map(|prompt| &prompt.text);
        texts.chain([&self.run.system_prompt]).any(|told| told.head(LONGEST_PROMPT).contains(text))
    }
}
