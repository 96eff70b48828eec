//! Giving several of the user's files other texts: all of them or none, and only after a backup.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use trajlint_fixes::{Content, unified_diff};
use trajlint_model::one_line;
use trajlint_project::write::{self, Access};

use super::{Backup, Exceptions, Refused};
use crate::changed::{Mode, is_under, named_by_user};
use crate::paths::writable;
use crate::restore::read;

/// Prints as the list of what changes, and of what does not.
pub struct Exchange {
    pub(super) root: PathBuf,
    pub(super) swaps: Vec<Swap>,
    /// What is not taken back, each as a clause.
    pub(super) gaps: Vec<String>,
    /// As places under the root.
    exceptions: Exceptions,
    refused: Vec<(PathBuf, String)>,
}

pub(super) struct Swap {
    /// From the root, through no link.
    pub path: PathBuf,
    pub old: Content,
    pub new: Content,
    /// For a file that has to be made.
    mode: Mode,
}

impl Exchange {
    pub(super) fn new(root: PathBuf, exceptions: &Exceptions) -> Result<Self> {
        let keep = named_by_user(&root, &exceptions.keep)?;
        let exceptions = Exceptions { keep, overwrite: named_by_user(&root, &exceptions.overwrite)? };
        Ok(Self { root, swaps: Vec::new(), gaps: Vec::new(), exceptions, refused: Vec::new() })
    }

    pub(super) fn keeps(&self, path: &Path) -> bool {
        is_under(&self.exceptions.keep, path)
    }

    pub(super) fn add(&mut self, path: &Path, old: &Content, new: &Content, mode: &Mode) {
        if old == new {
            return;
        }
        if self.keeps(path) {
            return self.note_kept(path);
        }
        self.swaps.push(Swap { path: path.to_owned(), old: old.clone(), new: new.clone(), mode: mode.clone() });
    }

    /// For a change that loses something, unless the user has asked for just that.
    pub(super) fn add_if_told(&mut self, path: &Path, old: &Content, new: &Content, mode: &Mode, loss: &str) {
        if is_under(&self.exceptions.overwrite, path) {
            self.add(path, old, new, mode);
        } else {
            self.refuse(path, loss.to_owned());
        }
    }

    /// `reason` follows the file's name.
    pub(super) fn refuse(&mut self, path: &Path, reason: String) {
        if self.keeps(path) {
            return self.note_kept(path);
        }
        self.refused.push((self.root.join(path), format!("{} {reason}", path.display())));
    }

    fn note_kept(&mut self, path: &Path) {
        self.gaps.push(format!("{}, which you keep as it is", path.display()));
    }

    pub(super) fn unless_refused(self) -> Result<Self> {
        if !self.refused.is_empty() {
            return Err(Refused { files: self.refused }.into());
        }
        self.ensure_possible()?;
        Ok(self)
    }

    /// The absolute paths of the files that change.
    pub fn files(&self) -> Vec<PathBuf> {
        self.swaps.iter().map(|swap| self.root.join(&swap.path)).collect()
    }

    pub fn diff(&self) -> String {
        self.swaps.iter().map(|swap| unified_diff(&swap.path, swap.old.as_deref(), swap.new.as_deref())).collect()
    }

    pub(super) fn ensure_possible(&self) -> Result<()> {
        for swap in &self.swaps {
            let (path, name) = (self.root.join(&swap.path), swap.path.display());
            ensure!(self.has(&swap.path, &swap.old), "nothing was changed: {name} has changed since it was read");
            if swap.old.is_some() {
                write::ensure_replaceable(&path)
                    .with_context(|| format!("nothing was changed: cannot write {name}"))?;
                trajlint_project::ensure_no_writer(&path).context("nothing was changed")?;
            }
        }
        Ok(())
    }

    /// Returns the backup, if any file had to change.
    pub fn apply(&self) -> Result<Option<Backup>> {
        if self.swaps.is_empty() {
            return Ok(None);
        }
        self.ensure_possible()?;
        let backup = Backup::make(self).context("nothing was changed: cannot make a backup")?;
        // Deletions come last, so that a renamed file is never missing under both names.
        let mut swaps: Vec<_> = self.swaps.iter().collect();
        swaps.sort_by_key(|swap| swap.new.is_none());
        for (done, swap) in swaps.iter().enumerate() {
            let Err(error) = self.put(swap, &swap.old, &swap.new) else { continue };
            let error = anyhow!(error).context(format!("cannot write {}", swap.path.display()));
            let failures = swaps[..done].iter().rev().filter(|swap| self.put(swap, &swap.new, &swap.old).is_err());
            if failures.count() > 0 {
                return Err(
                    error.context(format!("some files were changed; `{}` puts them back", backup.undo_command()))
                );
            }
            backup.discard();
            return Err(error.context("nothing was changed"));
        }
        Ok(Some(backup))
    }

    /// Whether `path` still leads through no link, to a file with this content.
    fn has(&self, path: &Path, content: &Content) -> bool {
        writable(&self.root, path).as_deref() == Some(path)
            && read(&self.root.join(path)).is_ok_and(|now| now == *content)
    }

    fn put(&self, swap: &Swap, from: &Content, to: &Content) -> std::io::Result<()> {
        let path = self.root.join(&swap.path);
        if !self.has(&swap.path, from) {
            return Err(std::io::Error::other("it has changed since it was read"));
        }
        match (from, to) {
            (_, None) => std::fs::remove_file(path),
            (Some(_), Some(text)) => write::replace_if(&path, text.as_bytes(), || Ok(self.has(&swap.path, from))),
            (None, Some(text)) => {
                write::folder(&path.with_file_name(""), Access::Shared)?;
                // Until it has its own permissions, which may be narrow.
                let access = if matches!(swap.mode, Mode::Exact(_)) { Access::Private } else { Access::Shared };
                write::create(&path, text.as_bytes(), access)?;
                // Some file systems have no permissions, and the text is back all the same.
                _ = swap.mode.give_to(&path);
                Ok(())
            }
        }
    }
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.swaps.is_empty() {
            writeln!(f, "No file has to change.")?;
        }
        for Swap { path, old, new, .. } in &self.swaps {
            let verb = match (old, new) {
                (_, None) => "delete ",
                (None, _) => "create ",
                _ => "restore",
            };
            writeln!(f, "  {verb}  {}", path.display())?;
        }
        if !self.gaps.is_empty() {
            writeln!(f, "Not taken back:")?;
            self.gaps.iter().try_for_each(|gap| writeln!(f, "  * {}", one_line(gap, 400)))?;
        }
        Ok(())
    }
}
