//! The user's checkout, which is only ever read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use trajlint_model::Run;
use trajlint_project::links;

use crate::commit::{Commit, git};
use crate::environment;
use crate::paths::resolved;

/// Which of the files that Git ignores count as the checkout's. An active virtualenv always does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    None,
    /// All but the folders that are marked as caches, such as Cargo's `target`.
    NoCaches,
    All,
}

pub struct Checkout {
    pub root: PathBuf,
    pub commit: Option<Commit>,
    /// Relative to the root, as are all paths here.
    pub files: Vec<(PathBuf, Stamp)>,
    /// Those that Git tracks.
    tracked: BTreeSet<PathBuf>,
    /// Each with the place that it leads to: one in the checkout, or by its absolute path a virtualenv's interpreter.
    links: Vec<(PathBuf, PathBuf)>,
    /// Links that lead out of the checkout, or nowhere. They are not copied.
    pub escaping_links: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub struct Stamp {
    pub bytes: u64,
    modified: Option<SystemTime>,
}

impl Checkout {
    pub fn open(folder: &Path, run: &Run, ignored: Ignored) -> Result<Self> {
        let root = resolved(folder)?;
        ensure!(root.is_dir(), "{} is not a folder", folder.display());
        let commit = Commit::before(run, &root);
        let mut paths = list(&root, ignored)?;
        if ignored == Ignored::NoCaches {
            paths.extend(list(&root, Ignored::None)?);
        }
        // The user's commands need it, though Git ignores it.
        let python = environment::active_python().filter(|folder| folder.starts_with(&root) && *folder != root);
        for entry in python.iter().flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).build()) {
            paths.insert(entry?.into_path());
        }
        let mut tracked = BTreeSet::new();
        if commit.is_some() {
            tracked.extend(git(&root, &["ls-files", "-z"])?.split_terminator('\0').map(PathBuf::from));
        }
        // A tracked file belongs to the checkout even if an ignore rule matches it.
        paths.extend(tracked.iter().map(|path| root.join(path)));
        let (mut files, mut links, mut escaping_links) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let (Ok(metadata), Ok(relative)) = (path.symlink_metadata(), path.strip_prefix(&root)) else { continue };
            if metadata.is_file() {
                files.push((relative.to_owned(), Stamp::of(&metadata)));
            } else if metadata.is_symlink() {
                match links::inside(&root, &path) {
                    Some(target) => links.push((relative.to_owned(), target)),
                    None if environment::is_interpreter(&path) => links.push((relative.to_owned(), resolved(&path)?)),
                    None => escaping_links.push(relative.to_owned()),
                }
            }
        }
        Ok(Self { root, commit, files, tracked, links, escaping_links })
    }

    /// The file's text in [`Self::commit`].
    pub fn committed(&self, path: &Path) -> Option<String> {
        self.commit.as_ref()?.text(path)
    }

    pub fn copy_to(&self, copy: &Path) -> Result<()> {
        std::fs::create_dir_all(copy)?;
        if let Some(commit) = &self.commit {
            // A clone, since a worktree would be registered in the user's repository. With no remote, a push cannot reach it.
            git(
                copy,
                &[
                    "clone",
                    "--quiet",
                    "--no-checkout",
                    "--no-hardlinks",
                    "--origin=origin",
                    "--",
                    &self.root.to_string_lossy(),
                    ".",
                ],
            )?;
            git(copy, &["reset", "--quiet", &commit.id, "--"])?;
            git(copy, &["remote", "remove", "origin"])?;
        }
        for (path, _) in &self.files {
            let copied = std::fs::copy(self.root.join(path), with_folder(copy.join(path))?);
            copied.with_context(|| format!("cannot copy {}", path.display()))?;
        }
        for (path, target) in &self.links {
            let target = if target.is_absolute() { target.clone() } else { from_link(path, target) };
            link(&target, &with_folder(copy.join(path))?).with_context(|| format!("cannot copy {}", path.display()))?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, stamp)| stamp.bytes).sum()
    }

    /// The files that Git does not track, such as installed packages and local settings.
    pub fn untracked(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, _)| path.as_path()).filter(|path| !self.tracked.contains(*path))
    }

    /// The files that are no longer as they were when the checkout was opened.
    pub fn changed_files(&self) -> Vec<PathBuf> {
        let is_changed = |(path, stamp): &&(PathBuf, Stamp)| {
            !self.root.join(path).metadata().is_ok_and(|now| Stamp::of(&now) == *stamp)
        };
        self.files.iter().filter(is_changed).map(|(path, _)| path.clone()).collect()
    }
}

/// The absolute paths of all that is under `root`, but for Git's own files.
pub fn list(root: &Path, ignored: Ignored) -> Result<BTreeSet<PathBuf>> {
    // Some tools mark a virtualenv as a cache too, but a check cannot make it anew.
    let is_cache = |folder: &Path| folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists();
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(ignored == Ignored::None).hidden(false).ignore(false);
    walk.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git" && !(ignored == Ignored::NoCaches && is_folder && is_cache(entry.path()))
    });
    walk.build().map(|entry| Ok(entry?.into_path())).collect()
}

/// Relative to the link, so that one with an absolute target no longer leads into the checkout.
fn from_link(link: &Path, target: &Path) -> PathBuf {
    let shared = link.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = link.iter().skip(shared + 1).map(|_| "..".as_ref());
    let target: PathBuf = up.chain(target.iter().skip(shared)).collect();
    if target.as_os_str().is_empty() { ".".into() } else { target }
}

impl Stamp {
    pub fn of(metadata: &std::fs::Metadata) -> Self {
        Self { bytes: metadata.len(), modified: metadata.modified().ok() }
    }
}

pub fn with_folder(path: PathBuf) -> std::io::Result<PathBuf> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map(|()| path)
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.with_file_name(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}
