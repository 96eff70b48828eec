//! The user's checkout, which is only ever read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use trajlint_project::links;

use crate::environment;
use crate::paths::resolved;

/// They would point Git in the copy back at the user's own repository.
pub const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub struct Checkout {
    pub root: PathBuf,
    /// The last commit before the run started, if the root is a Git repository that has one.
    pub commit: Option<String>,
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
    pub fn open(folder: &Path, started_ms: Option<i64>, with_ignored: bool) -> Result<Self> {
        let root = resolved(folder)?;
        ensure!(root.is_dir(), "{} is not a folder", folder.display());
        let last_commit = |limit: &str| git(&root, &["rev-list", "-1", limit, "HEAD"]).ok().filter(|it| !it.is_empty());
        let at_start = || last_commit(&format!("--min-age={}", started_ms? / 1000));
        let commit = root.join(".git").exists().then(|| at_start().or_else(|| last_commit("-1"))).flatten();

        let mut walk = ignore::WalkBuilder::new(&root);
        walk.standard_filters(!with_ignored)
            .hidden(false)
            .ignore(false)
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut paths = walk.build().map(|entry| Ok(entry?.into_path())).collect::<Result<BTreeSet<_>>>()?;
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
        Ok(Self { root, commit: commit.map(|commit| commit.trim().to_owned()), files, tracked, links, escaping_links })
    }

    /// The file's text in [`Self::commit`].
    pub fn committed(&self, path: &Path) -> Option<String> {
        let name = format!("{}:{}", self.commit.as_ref()?, path.to_str()?.replace('\\', "/"));
        git(&self.root, &["cat-file", "blob", &name]).ok()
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
            git(copy, &["reset", "--quiet", commit, "--"])?;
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

/// Relative to the link, so that one with an absolute target no longer leads into the checkout.
fn from_link(link: &Path, target: &Path) -> PathBuf {
    let shared = link.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = link.iter().skip(shared + 1).map(|_| "..".as_ref());
    let target: PathBuf = up.chain(target.iter().skip(shared)).collect();
    if target.as_os_str().is_empty() { ".".into() } else { target }
}

impl Stamp {
    fn of(metadata: &std::fs::Metadata) -> Self {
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

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    let output = command.current_dir(folder).args(arguments).output().context("cannot run git")?;
    ensure!(output.status.success(), "git {} failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?)
}
