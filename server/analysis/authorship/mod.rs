//! Which call of a run wrote each line of a file as that file is now.
//!
//! Lines are matched by content against the [workspace](crate::workspace), so the file may have been edited, formatted,
//! committed or renamed since.

mod author;
mod claims;
mod matching;
mod meaning;
mod moved;
mod reflow;
#[cfg(test)]
mod tests;

pub use author::Author;
use trajlint_model::{CallId, Run};

use crate::facts::{Facts, File, FileKey};
use crate::workspace::Workspace;

/// Lines in another file count as moved from there if so many of them are [`LONG_LINE`]s, or if they make up half
/// of the file.
pub const MOVED_LINES: usize = 3;
/// In bytes, without indentation. A line so long is seldom written twice by chance.
pub const LONG_LINE: usize = 24;

/// A file of the user's.
pub struct SourceFile<'a> {
    /// Absolute, and relative to the project's root; both with forward slashes.
    pub path: String,
    pub name: String,
    pub lines: Vec<&'a str>,
    keys: Vec<String>,
    spelled: reflow::Spelled,
}

/// That a call wrote one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub call: CallId,
    /// The file that the call wrote it to.
    pub file: FileKey,
    /// That is another file than the line is in now.
    pub is_moved: bool,
}

/// The text that a file of the project has now, by its name there.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

impl<'a> SourceFile<'a> {
    pub fn new(path: String, name: String, text: &'a str) -> Self {
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
        let keys: Vec<_> = lines.iter().map(|line| matching::key(line)).collect();
        Self { path, name, spelled: reflow::Spelled::of(&keys), keys, lines }
    }

    pub fn base_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// For each line, the call of `run` that wrote it.
    pub fn claims(&self, run: &Run, facts: &Facts, read: ReadFile) -> Vec<Option<Claim>> {
        let workspace = Workspace::new(run, facts);
        let history = |file: FileKey| workspace.history(run, facts, file);
        let own: Vec<_> = facts.files.iter().filter(|(_, file)| self.is(file, facts)).map(|(key, _)| key).collect();
        let mut claims = vec![None; self.lines.len()];
        for &file in &own {
            for (claim, call) in claims.iter_mut().zip(claims::authors(self, history(file))) {
                if call > claim.map(|claim: Claim| claim.call) {
                    *claim = call.map(|call| Claim { call, file, is_moved: false });
                }
            }
        }
        let own_histories: Vec<_> = own.iter().map(|&file| history(file)).collect();
        for file in moved::origins(self, facts, &claims).into_iter().filter(|file| !own.contains(file)) {
            let still_there = read(&facts.files[file].name).unwrap_or_default();
            let authors = moved::authors(self, history(file), &still_there, &own_histories);
            for (claim, call) in claims.iter_mut().zip(authors) {
                *claim = claim.or(call.map(|call| Claim { call, file, is_moved: true }));
            }
        }
        claims
    }

    /// The run may have worked in another checkout, or in a folder inside this one.
    fn is(&self, file: &File, facts: &Facts) -> bool {
        let ends_in = |path: &str, end: &str| path.strip_suffix(end).is_some_and(|folder| folder.ends_with('/'));
        if file.path == self.path || file.name == self.name {
            return true;
        }
        if self.name.contains('/') && ends_in(&file.path, &self.name) {
            return true;
        }
        let folder = facts.files.root().rsplit('/').next().unwrap_or_default();
        ends_in(&self.path, &format!("{folder}/{}", file.name))
    }
}
