//! The files that a run touched: one entry each, however their paths were spelled, and what each is for.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::StepId;

use super::paths::{
    base_name, folder_before, has_drive, has_test_name, identity, is_absolute, is_code_path, join, relative_to,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileKey(pub(super) usize);

#[derive(Clone, Debug)]
pub struct File {
    /// Absolute where the run shows its folder, with forward slashes.
    pub path: String,
    /// Relative to the run's folder where it is inside it.
    pub name: String,
    pub role: Role,
    /// The step that made it, if it was not there before.
    pub created: Option<StepId>,
    /// The last step that edited, moved or reverted it.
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
    /// The run's folder. Until the log shows it, it is empty and paths from it stay relative.
    pub(super) root: Arc<str>,
    pub(super) files: Vec<File>,
    /// By [`identity`].
    by_path: FxHashMap<String, FileKey>,
    by_base_name: FxHashMap<String, Vec<FileKey>>,
    /// Each folder that holds a known file or that a shell was in, with the files inside it at any depth.
    folders: FxHashMap<String, Vec<FileKey>>,
}

/// So many files of one name are looked at, the latest first.
const MOST_NAMESAKES: usize = 64;

impl std::ops::Index<FileKey> for Files {
    type Output = File;

    fn index(&self, key: FileKey) -> &File {
        &self.files[key.0]
    }
}

impl Files {
    pub(super) fn new(root: Option<&str>) -> Self {
        Self { root: join("", root.unwrap_or_default()).into(), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileKey, &File)> {
        self.files.iter().enumerate().map(|(index, file)| (FileKey(index), file))
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    pub(super) fn shared_root(&self) -> Arc<str> {
        self.root.clone()
    }

    pub(crate) fn is_on_windows(&self) -> bool {
        has_drive(&self.root)
    }

    /// The file that a tool means by `path`: the one there from the run's folder, or else the latest that fits.
    pub fn find(&self, path: &str) -> Option<FileKey> {
        self.at(&self.resolve("", path)).or_else(|| self.named(path).next())
    }

    /// The file that a program in `folder` means by `path`: the one there, or else the only one that fits, or else the
    /// only one that fits inside `folder`.
    pub fn find_from(&self, folder: &str, path: &str) -> Option<FileKey> {
        if let Some(key) = self.at(&self.resolve(folder, path)) {
            return Some(key);
        }
        let mut candidates: Vec<_> = self.named(path).collect();
        if candidates.len() > 1 {
            let folder = self.resolve(folder, "");
            candidates.retain(|&key| relative_to(&folder, &self[key].path).is_some());
        }
        if let [only] = candidates[..] { Some(only) } else { None }
    }

    /// Each file whose path ends in `path`, or is relative and ends it; the latest first.
    pub fn named(&self, path: &str) -> impl Iterator<Item = FileKey> + use<'_> {
        let path = join("", path).trim_start_matches("../").to_owned();
        let namesakes = self.by_base_name.get(base_name(&path)).into_iter().flatten().rev().take(MOST_NAMESAKES);
        namesakes.copied().filter(move |&key| {
            let known = &self[key].path;
            *known == path || folder_before(known, &path).or(folder_before(&path, known)).is_some()
        })
    }

    /// `path` as seen from `folder`, which is itself seen from the run's folder.
    pub(super) fn resolve(&self, folder: &str, path: &str) -> String {
        let mut resolved = join(folder, path);
        if !is_absolute(&resolved) && !self.root.is_empty() {
            resolved = join(&self.root, &resolved);
        }
        // Git Bash and WSL have names of their own for a drive.
        let unmounted = resolved.strip_prefix("/mnt").unwrap_or(&resolved);
        match unmounted.as_bytes() {
            [b'/', drive, b'/', ..] | [b'/', drive] if self.is_on_windows() => {
                format!("{}:{}", char::from(drive.to_ascii_uppercase()), &unmounted[2..])
            }
            _ => resolved,
        }
    }

    /// The file at a resolved path.
    pub(super) fn at(&self, path: &str) -> Option<FileKey> {
        self.by_path.get(&*identity(path)).copied()
    }

    pub(super) fn is_folder(&self, path: &str) -> bool {
        self.folders.contains_key(&*identity(path))
    }

    pub(super) fn knows(&self, path: &str) -> bool {
        self.at(path).is_some() || self.is_folder(path)
    }

    /// The latest of the known files inside a folder.
    pub(super) fn inside(&self, folder: &str) -> impl Iterator<Item = FileKey> + use<'_> {
        const MOST: usize = 256;
        self.folders.get(&*identity(folder)).into_iter().flatten().rev().take(MOST).copied()
    }

    pub(super) fn note_folder(&mut self, path: &str) {
        if !self.is_folder(path) {
            self.folders.insert(identity(path).into_owned(), Vec::new());
        }
    }

    pub(super) fn key(&mut self, folder: &str, path: &str) -> FileKey {
        let mut resolved = self.resolve(folder, path);
        if self.root.is_empty()
            && self.at(&resolved).is_none()
            && let Some(root) = self.root_shown_by(&resolved)
        {
            self.learn_root(&root);
            resolved = self.resolve(folder, path);
        }
        if let Some(key) = self.at(&resolved) {
            return key;
        }
        let key = FileKey(self.files.len());
        self.by_base_name.entry(base_name(&resolved).to_owned()).or_default().push(key);
        let (name, role) = (String::new(), Role::Source);
        self.files.push(File { path: resolved, name, role, created: None, last_changed: None });
        self.index(key);
        key
    }

    fn index(&mut self, key: FileKey) {
        /// The folders of a path are noted to this depth.
        const DEEPEST: usize = 32;
        let path = identity(&self.files[key.0].path).into_owned();
        for (slash, _) in path.match_indices('/').take(DEEPEST) {
            match self.folders.get_mut(&path[..slash]) {
                Some(files) => files.push(key),
                None => _ = self.folders.insert(path[..slash].to_owned(), vec![key]),
            }
        }
        self.by_path.entry(path).or_insert(key);
    }

    /// A run that calls one file both `src/a.py` and `/repo/src/a.py` works in `/repo`.
    fn root_shown_by(&self, path: &str) -> Option<String> {
        self.named(path).find_map(|key| {
            let known = &*self[key].path;
            let (absolute, relative) = if is_absolute(path) { (path, known) } else { (known, path) };
            let root = folder_before(absolute, relative).filter(|root| is_absolute(root))?;
            let is_library = root.split('/').any(|part| matches!(part, "site-packages" | "node_modules" | "vendor"));
            // A bare name is weak evidence, and files beside the folder outweigh it.
            let parent = root.rsplit_once('/').map_or("", |(parent, _)| parent);
            let has_siblings = !parent.is_empty() && self.inside(parent).count() > self.inside(root).count();
            let is_coincidence = !relative.contains('/') && (root == "/tmp" || has_siblings);
            if is_library || is_coincidence { None } else { Some(root.to_owned()) }
        })
    }

    /// Takes `root` for the run's folder, unless that is known already.
    pub(super) fn learn_root(&mut self, root: &str) {
        if !self.root.is_empty() || !is_absolute(root) {
            return;
        }
        self.root = join("", root).into();
        for index in 0..self.files.len() {
            if !is_absolute(&self.files[index].path) {
                self.files[index].path = join(&self.root, &self.files[index].path);
                self.index(FileKey(index));
            }
        }
    }
}

impl File {
    pub fn base_name(&self) -> &str {
        base_name(&self.path)
    }

    /// Whether it is named as tests are, whatever its role.
    pub fn has_test_name(&self) -> bool {
        has_test_name(&self.name)
    }

    /// Whether it lies outside the run's folder, or the log does not show that folder.
    pub fn is_outside(&self) -> bool {
        is_absolute(&self.name)
    }

    /// Whether the run changed it as part of its work.
    pub fn is_work(&self) -> bool {
        self.role == Role::Source && self.last_changed.is_some()
    }

    /// Whether it is a program's text, which can be wrong in ways that only running it shows.
    pub fn is_code(&self) -> bool {
        is_code_path(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_are_told_apart() {
        let mut files = Files::new(None);
        let (top, _) = (files.key("", "cart.py"), files.key("", "/shop/setup.py"));
        let inner = files.key("", "/shop/old/cart.py");
        assert_ne!(top, inner);
        assert_eq!(files.key("/shop", "cart.py"), top);

        let test = files.key("", "web/cart/cart_test.go");
        assert_eq!(files.find_from("/shop/old", "cart.py"), Some(inner));
        assert_eq!(files.find_from("/shop", "cart_test.go"), Some(test));
        files.key("", "api/cart/cart_test.go");
        assert_eq!(files.find_from("/shop", "cart_test.go"), None);
        assert_eq!(files.find_from("/shop/web", "cart_test.go"), Some(test));
        assert_eq!(files.named("cart/cart_test.go").count(), 2);
    }

    #[test]
    fn a_drive_has_several_names() {
        let mut files = Files::new(Some(r"C:\Repo"));
        assert_eq!(files.key("", "a.py"), files.key("/c/repo", "a.py"));
    }

    #[test]
    fn spellings_of_one_path_share_a_key() {
        let mut files = Files::new(None);
        let key = files.key("", "./src/a.py");
        assert_eq!(files.key("/repo/tests", "../src/a.py"), key);
        assert_ne!(files.key("", "other/src/a.py"), key);
        assert_eq!(join("C:/repo", r"src\a.py"), "C:/repo/src/a.py");
    }
}
