//! Giving several of the user's files other texts: all of them or none, and only after a backup.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use trajlint_fixes::unified_diff;
use trajlint_model::one_line;
use trajlint_project::write::{self, Access};

use super::{Backup, Exceptions, Refused};
use crate::changed::{Mode, is_under, named_by_user};
use crate::checkout::{Ignored, list};
use crate::paths::writable;

/// `None` where there is no file.
pub(super) type Bytes = Option<Vec<u8>>;

/// Prints as the list of what changes, and of what does not.
pub struct Exchange {
    pub(super) root: PathBuf,
    pub(super) swaps: Vec<Swap>,
    /// What is not taken back, each as a clause.
    pub(super) gaps: Vec<String>,
    /// What is taken back without the log showing all that it takes, each as a clause.
    doubts: Vec<String>,
    /// Folders that are to go once their files have.
    pub(super) emptied: Vec<PathBuf>,
    /// As places under the root.
    exceptions: Exceptions,
    refused: Vec<(PathBuf, String)>,
}

pub(super) struct Swap {
    /// From the root, through no link.
    pub path: PathBuf,
    pub old: Bytes,
    pub new: Bytes,
    /// For a file that has to be made.
    mode: Mode,
}

impl Exchange {
    pub(super) fn new(root: PathBuf, exceptions: &Exceptions) -> Result<Self> {
        let keep = named_by_user(&root, &exceptions.keep)?;
        let exceptions = Exceptions { keep, overwrite: named_by_user(&root, &exceptions.overwrite)? };
        Ok(Self {
            root,
            swaps: Vec::new(),
            gaps: Vec::new(),
            doubts: Vec::new(),
            emptied: Vec::new(),
            exceptions,
            refused: Vec::new(),
        })
    }

    pub(super) fn keeps(&self, path: &Path) -> bool {
        is_under(&self.exceptions.keep, path)
    }

    pub(super) fn add<T: AsRef<[u8]>>(&mut self, path: &Path, old: &Option<T>, new: &Option<T>, mode: &Mode) {
        let [old, new] = [old, new].map(|content| content.as_ref().map(|it| it.as_ref().to_vec()));
        if old == new {
            return;
        }
        if self.keeps(path) {
            return self.note_kept(path);
        }
        self.swaps.push(Swap { path: path.to_owned(), old, new, mode: mode.clone() });
    }

    /// For a change that loses something, unless the user has asked for just that.
    pub(super) fn add_if_told<T: AsRef<[u8]>>(
        &mut self,
        path: &Path,
        old: &Option<T>,
        new: &Option<T>,
        mode: &Mode,
        loss: &str,
    ) {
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

    /// For the file that was added last, if it changes. `doubt` follows its name.
    pub(super) fn doubt(&mut self, path: &Path, doubt: &str) {
        if self.swaps.last().is_some_and(|swap| swap.path == path) {
            self.doubts.push(format!("{} {doubt}", path.display()));
        }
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
        self.swaps.iter().map(Swap::diff).collect()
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
        for folder in &self.emptied {
            // The deepest first. One that still holds anything stays.
            let inside = list(&self.root.join(folder), Ignored::All).unwrap_or_default();
            inside.iter().rev().for_each(|path| _ = std::fs::remove_dir(path));
        }
        Ok(Some(backup))
    }

    /// Whether `path` still leads through no link, to a file with this content.
    fn has(&self, path: &Path, content: &Bytes) -> bool {
        writable(&self.root, path).as_deref() == Some(path)
            && read_bytes(&self.root.join(path)).is_ok_and(|now| now == *content)
    }

    fn put(&self, swap: &Swap, from: &Bytes, to: &Bytes) -> std::io::Result<()> {
        let path = self.root.join(&swap.path);
        if !self.has(&swap.path, from) {
            return Err(std::io::Error::other("it has changed since it was read"));
        }
        match (from, to) {
            (_, None) => std::fs::remove_file(path),
            (Some(_), Some(bytes)) => write::replace_if(&path, bytes, || Ok(self.has(&swap.path, from))),
            (None, Some(bytes)) => {
                write::folder(&path.with_file_name(""), Access::Shared)?;
                // Until it has its own permissions, which may be narrow.
                let access = if matches!(swap.mode, Mode::Exact(_)) { Access::Private } else { Access::Shared };
                write::create(&path, bytes, access)?;
                // Some file systems have no permissions, and the text is back all the same.
                _ = swap.mode.give_to(&path);
                Ok(())
            }
        }
    }
}

impl Swap {
    fn diff(&self) -> String {
        match [&self.old, &self.new].map(|bytes| bytes.as_deref().map(std::str::from_utf8).transpose()) {
            [Ok(old), Ok(new)] => unified_diff(&self.path, old, new),
            _ => format!("Binary file {} differs\n", self.path.display()),
        }
    }
}

pub(super) fn read_bytes(path: &Path) -> std::io::Result<Bytes> {
    crate::restore::read_with(path, std::fs::read)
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
        for (heading, clauses) in [("Not certain:", &self.doubts), ("Not taken back:", &self.gaps)] {
            if !clauses.is_empty() {
                writeln!(f, "{heading}")?;
                clauses.iter().try_for_each(|clause| writeln!(f, "  * {}", one_line(clause, 400)))?;
            }
        }
        Ok(())
    }
}
