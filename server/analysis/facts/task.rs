//! What the user's requests name.

use rustc_hash::FxHashSet;
use trajlint_model::{PromptKind, Run};

use super::files::base_name;

/// Requests can hold whole pasted documents; what is asked for stands at their start.
const REQUEST_WINDOW: usize = 16 * 1024;

#[derive(Clone, Debug, Default)]
pub struct Task {
    /// The paths that the first request names, in order, as written.
    pub paths: Vec<String>,
    /// The base names of the paths in any request.
    names: FxHashSet<String>,
}

impl Task {
    pub(super) fn new(run: &Run) -> Self {
        let mut task = Self::default();
        for (index, request) in run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).enumerate() {
            for path in paths_in(&request.text.head(REQUEST_WINDOW)) {
                if task.names.insert(base_name(path).to_owned()) && index == 0 {
                    task.paths.push(path.to_owned());
                }
            }
        }
        task
    }

    pub fn names(&self, path: &str) -> bool {
        self.names.contains(base_name(path))
    }
}

/// The words of `text` that look like a file's path.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !(c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-' | '~')));
    words.map(|word| word.trim_end_matches(['.', '/'])).filter(|word| looks_like_path(word))
}

pub(super) fn looks_like_path(word: &str) -> bool {
    let has_extension = base_name(word).rsplit_once('.').is_some_and(|(stem, extension)| {
        // "e.g" and "i.e" are no files.
        !stem.is_empty()
            && word.len() > 3
            && extension.len() <= 7
            && extension.starts_with(char::is_alphabetic)
            && extension.chars().all(char::is_alphanumeric)
    });
    let is_absolute = word.starts_with('/') && word[1..].contains('/');
    (has_extension || is_absolute)
        && !word.starts_with("//")
        && !word.starts_with('-')
        && !word.contains(char::is_whitespace)
}
