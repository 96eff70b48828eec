//! The files that a run touched: one entry each, however their paths were spelled, and what each is for.

use rustc_hash::FxHashMap;
use trajlint_model::StepId;

use super::{Action, EditKind, StepFacts, Task};
use crate::phrases::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileKey(usize);

#[derive(Clone, Debug)]
pub struct File {
    /// Absolute where the run shows its folder, with forward slashes.
    pub path: String,
    /// Relative to the run's folder where it is inside it.
    pub name: String,
    pub role: Role,
    /// The step that made it, if it was not there before.
    pub created: Option<StepId>,
    /// The last step that edited or reverted it.
    pub last_changed: Option<StepId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The work itself: code, configuration, a deliverable.
    Source,
    Test,
    /// Made by the agent for its own use.
    Scratch,
    Prose,
}

#[derive(Clone, Debug, Default)]
pub struct Files {
    root: String,
    files: Vec<File>,
    by_path: FxHashMap<String, FileKey>,
    by_base_name: FxHashMap<String, Vec<FileKey>>,
}

impl std::ops::Index<FileKey> for Files {
    type Output = File;

    fn index(&self, key: FileKey) -> &File {
        &self.files[key.0]
    }
}

impl Files {
    pub(super) fn new(root: Option<&str>) -> Self {
        Self { root: root.map(|root| join("", root)).unwrap_or_default(), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileKey, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileKey(index), file))
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    /// The file that `path` names, or of which it names the end, or that names its end.
    pub fn find(&self, path: &str) -> Option<FileKey> {
        let path = join("", path);
        self.by_path.get(&path).copied().or_else(|| self.with_same_ending(&path))
    }

    /// The file that a program in `folder` means by `path`: the one there, or else the only one that fits.
    pub fn find_from(&self, folder: &str, path: &str) -> Option<FileKey> {
        if let Some(&key) = self.by_path.get(&join(folder, path)) {
            return Some(key);
        }
        let mut candidates = self.named(path);
        let only = candidates.next()?;
        candidates.next().is_none().then_some(only)
    }

    /// Each file whose path ends in `path`, or is relative and ends it; the latest first.
    pub fn named(&self, path: &str) -> impl Iterator<Item = FileKey> + use<'_> {
        let path = join("", path);
        let ends = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        let namesakes = self.by_base_name.get(base_name(&path)).into_iter().flatten().rev().copied();
        namesakes.filter(move |&key| ends(&self[key].path, &path) || ends(&path, &self[key].path))
    }

    pub(super) fn key(&mut self, folder: &str, path: &str) -> FileKey {
        let path = join(folder, path);
        if let Some(&key) = self.by_path.get(&path) {
            return key;
        }
        let key = self.with_same_ending(&path).unwrap_or_else(|| {
            let inside =
                path.strip_prefix(&self.root).filter(|_| !self.root.is_empty()).and_then(|rest| rest.strip_prefix('/'));
            let key = FileKey(self.files.len());
            self.by_base_name.entry(base_name(&path).to_owned()).or_default().push(key);
            self.files.push(File {
                name: inside.unwrap_or(&path).to_owned(),
                path: path.clone(),
                role: Role::Source,
                created: None,
                last_changed: None,
            });
            key
        });
        self.by_path.insert(path, key);
        key
    }

    /// Without a known folder, `src/a.py` and `/repo/src/a.py` are taken for one file.
    fn with_same_ending(&self, path: &str) -> Option<FileKey> {
        const RECENT_NAMESAKES: usize = 32;
        let ends = |long: &str, short: &str| {
            is_absolute(long) && long.strip_suffix(short).is_some_and(|folder| folder.ends_with('/'))
        };
        let namesakes = self.by_base_name.get(base_name(path))?.iter().rev().take(RECENT_NAMESAKES);
        namesakes.copied().find(|&key| ends(path, &self[key].path) || ends(&self[key].path, path))
    }

    /// Decides each file's role, which depends on all that the run did with it.
    pub(super) fn settle(mut self, steps: &[StepFacts], task: &Task) -> Self {
        #[derive(Clone, Default)]
        struct Use {
            seen: bool,
            deleted: bool,
            run: bool,
            edited: bool,
        }
        let mut uses = vec![Use::default(); self.files.len()];
        for (index, step) in steps.iter().enumerate() {
            for (action, key) in step.actions().filter_map(|action| Some((action, action.file()?))) {
                let used = &mut uses[key.0];
                match action {
                    Action::Edit(edit) => {
                        if !used.seen && matches!(edit.kind, EditKind::Write | EditKind::Generated) {
                            self.files[key.0].created = Some(StepId(index));
                        }
                        (used.edited, used.deleted) = (true, false);
                        if edit.applied {
                            self.files[key.0].last_changed = Some(StepId(index));
                        }
                    }
                    Action::Delete { .. } => used.deleted = true,
                    Action::Run(_) => used.run = true,
                    Action::Revert { .. } => self.files[key.0].last_changed = Some(StepId(index)),
                    _ => {}
                }
                used.seen = true;
            }
        }
        let is_mended = |(file, used): (&File, &Use)| used.edited && file.created.is_none() && file.is_code();
        let mends_existing_code = self.files.iter().zip(&uses).any(is_mended);
        for (file, used) in self.files.iter_mut().zip(&uses) {
            let is_new = file.created.is_some();
            let at_top = !file.name.contains('/');
            file.role = if is_new && task.names(&file.path) && !used.deleted {
                Role::Source
            } else if is_new
                && (used.deleted || has_scratch_name(&file.name) || (at_top && mends_existing_code && used.run))
            {
                Role::Scratch
            } else if has_test_name(&file.name) {
                if is_new && at_top { Role::Scratch } else { Role::Test }
            } else if is_prose(&file.name) && !task.names(&file.path) {
                Role::Prose
            } else {
                Role::Source
            };
        }
        self
    }
}

impl File {
    pub fn base_name(&self) -> &str {
        base_name(&self.path)
    }

    /// Whether it is a program's text, which can be wrong in ways that only running it shows.
    pub fn is_code(&self) -> bool {
        const EXTENSIONS: &str = "py pyx rs go js jsx mjs cjs ts tsx vue svelte c h cc cpp hpp cu java kt scala swift cs rb php sh pl lua r R jl ml hs ex f90 cbl v scm sql";
        self.path.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.split(' ').any(|known| known == extension))
    }
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || path.get(1..3) == Some(":/")
}

/// `path` as seen from `folder`, with `.` and `..` resolved.
pub fn join(folder: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let folder = if is_absolute(&path) { "" } else { folder };
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    joined.push_str(if path.starts_with('/') { "/" } else { folder });
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && !matches!(base_name(&joined), "" | "..") {
            joined.truncate(joined.rfind('/').map_or(0, |slash| slash.max(1)));
        } else {
            if !joined.is_empty() && !joined.ends_with('/') {
                joined.push('/');
            }
            joined.push_str(part);
        }
    }
    joined
}

fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    words(name).flat_map(|word| word.split('_'))
}

pub(super) fn has_test_name(path: &str) -> bool {
    let name = base_name(path);
    let in_test_folder = path
        .split('/')
        .rev()
        .skip(1)
        .any(|folder| matches!(folder, "test" | "tests" | "testing" | "__tests__" | "spec"));
    in_test_folder
        || name_parts(name).any(|part| {
            matches!(part, "test" | "tests" | "spec" | "conftest") || part.ends_with("Test") || part.ends_with("Tests")
        })
}

fn has_scratch_name(path: &str) -> bool {
    const STARTS: [&str; 9] = ["repro", "debug", "verify", "scratch", "tmp", "temp", "demo", "bak", "backup"];
    let name = base_name(path);
    let is_scratch_word = |part: &str| STARTS.contains(&part) || part.starts_with("reproduc");
    path.starts_with("/tmp/")
        || name.ends_with(".log")
        || name.ends_with(".orig")
        || name_parts(name).any(is_scratch_word)
        || path.split_once('/').is_some_and(|(folder, _)| name_parts(folder).any(is_scratch_word))
}

fn is_prose(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        matches!(extension, "md" | "mdx" | "rst" | "adoc")
            || (extension == "txt" && (stem.contains("docs/") || stem.contains("README")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_share_a_key() {
        let mut files = Files::new(None);
        let key = files.key("", "./src/a.py");
        assert_eq!(files.key("/repo/tests", "../src/a.py"), key);
        assert_ne!(files.key("", "other/src/a.py"), key);
        assert_eq!(join("C:/repo", r"src\a.py"), "C:/repo/src/a.py");
    }
}
