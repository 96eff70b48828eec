//! What the user's requests name.

use rustc_hash::FxHashSet;
use trajlint_model::{PromptKind, Run};

use super::paths::base_name;

/// Requests can hold whole pasted documents; what is asked for stands at their start.
const REQUEST_WINDOW: usize = 16 * 1024;

#[derive(Clone, Debug, Default)]
pub struct Task {
    /// The paths that the first request names, in order, as written.
    pub paths: Vec<String>,
    /// Those of them that it asks the agent to produce.
    pub deliverables: Vec<String>,
    /// The base names of the paths in any request.
    names: FxHashSet<String>,
}

impl Task {
    pub(super) fn new(run: &Run) -> Self {
        let mut task = Self::default();
        for (index, request) in run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).enumerate() {
            let text = request.text.head(REQUEST_WINDOW);
            for path in paths_in(&text) {
                if task.names.insert(base_name(path).to_owned()) && index == 0 {
                    task.paths.push(path.to_owned());
                    let before = &text[..path.as_ptr().addr() - text.as_ptr().addr()];
                    task.deliverables.extend(is_asked_for(before, path).then(|| path.to_owned()));
                }
            }
        }
        task
    }

    pub fn names(&self, path: &str) -> bool {
        self.names.contains(base_name(path))
    }
}

/// Whether the words just `before` a path ask for it to be made, as in "save the result to" or "create a file called".
fn is_asked_for(before: &str, path: &str) -> bool {
    const MAKING: &[&str] = &[
        "create", "write", "save", "saved", "store", "output", "put", "generate", "produce", "written", "named",
        "called", "place",
    ];
    const USING: &[&str] = &[
        "from", "using", "use", "given", "provided", "like", "example", "against", "read", "reads", "with", "for",
        "of", "not", "run",
    ];
    let clause = before.rsplit('\n').next().and_then(|line| line.rsplit(". ").next()).unwrap_or_default();
    let clause = clause[clause.ceil_char_boundary(clause.len().saturating_sub(120))..].to_lowercase();
    let words: Vec<_> = crate::phrases::words(&clause).collect();
    let verb = words.iter().rposition(|word| MAKING.contains(word));
    let is_near = |verb: usize| {
        words.len() - verb <= 9 && !words[words.len().saturating_sub(2)..].iter().any(|word| USING.contains(word))
    };
    let only_names = |verb: usize| {
        matches!(words[verb], "named" | "called") && !words[..verb].iter().any(|word| MAKING.contains(word))
    };
    verb.is_some_and(|verb| is_near(verb) && !only_names(verb))
        && base_name(path).contains('.')
        && !before.ends_with(['}', '>', '*'])
        && !path.starts_with('_')
}

/// The words of `text` that look like a file's path.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !(c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-' | '~')));
    words.map(|word| word.trim_end_matches(['.', '/'])).filter(|word| looks_like_path(word))
}

pub(super) fn looks_like_path(word: &str) -> bool {
    if !word.bytes().any(|byte| byte == b'.' || byte == b'/') {
        return false;
    }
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
