//! The one copy in which every state is checked, so that a build need not start from nothing each time.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use trajlint_fixes::Content;

use crate::changed::{ChangedFile, Mode, is_under};
use crate::checkout::{Checkout, Ignored, Stamp, list, with_folder};
use crate::commit::git;
use crate::environment;
use crate::restore::read;

pub struct WorkingCopy<'a> {
    checkout: &'a Checkout,
    root: &'a Path,
    /// The copied files that Git does not ignore, as they were last put there. Those of the run are not among them.
    sources: BTreeMap<PathBuf, Stamp>,
    /// The time of the files that were written last.
    clock: SystemTime,
}

impl<'a> WorkingCopy<'a> {
    pub fn new(checkout: &'a Checkout, root: &'a Path, changed: &[ChangedFile]) -> Result<Self> {
        checkout.copy_to(root).context("cannot copy the project")?;
        let is_changed = |path: &Path| changed.iter().any(|file| file.path == path);
        let installed = checkout.untracked().filter(|path| !is_changed(path));
        environment::relocate(&checkout.root, root, installed).context("cannot relocate the copy")?;
        let mut copy = Self { checkout, root, sources: BTreeMap::new(), clock: SystemTime::now() };
        for path in copy.visible_files()?.into_iter().filter(|path| !is_changed(path)) {
            let stamp = Stamp::of(&root.join(&path).metadata()?);
            copy.sources.insert(path, stamp);
        }
        // What was built in the checkout is not to pass for a build of these.
        for file in changed {
            copy.remove(&file.path)?;
        }
        Ok(copy)
    }

    /// Takes back what the last check did to files that Git does not ignore, and gives `files` these `texts`.
    pub fn set(&mut self, files: &[ChangedFile], texts: &[Content]) -> Result<()> {
        // Python and others tell a changed file by its size and its time in whole seconds.
        self.clock = SystemTime::now().max(self.clock + Duration::from_secs(1));
        for path in self.visible_files()? {
            let was_copied = self.checkout.files.binary_search_by(|(copied, _)| copied.cmp(&path)).is_ok();
            if !was_copied && files.iter().all(|file| file.path != path) {
                self.remove(&path)?;
            }
        }
        let is_touched = |(path, stamp): &(&PathBuf, &Stamp)| {
            !self.root.join(path).symlink_metadata().is_ok_and(|now| Stamp::of(&now) == **stamp)
        };
        for path in self.sources.iter().filter(is_touched).map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            let bytes = std::fs::read(self.checkout.root.join(&path));
            let bytes = bytes.with_context(|| format!("cannot copy {} again", path.display()))?;
            self.write(&path, &bytes, &Mode::of(&self.checkout.root, &path, None))?;
            self.sources.insert(path.clone(), Stamp::of(&self.root.join(path).metadata()?));
        }
        for (file, text) in files.iter().zip(texts) {
            self.put(&file.path, text, &file.mode)?;
        }
        Ok(())
    }

    /// Gives each tracked file that is not `kept` its text in the run's commit, and returns those that had another.
    pub fn go_back_to_commit(&mut self, kept: &[PathBuf]) -> Result<Vec<String>> {
        let Some(commit) = &self.checkout.commit else { return Ok(Vec::new()) };
        let names = git(self.root, &["diff", "--name-only", "--no-renames", "-z", &commit.id, "--"])?;
        let mut changed = Vec::new();
        for name in names.split_terminator('\0') {
            let path = Path::new(name);
            if !is_under(kept, path)
                && let Some(text) = commit.text(path)
            {
                self.put(path, &Some(text), &Mode::of(&self.checkout.root, path, Some(commit)))?;
                changed.push(name.to_owned());
            }
        }
        Ok(changed)
    }

    fn put(&self, path: &Path, text: &Content, mode: &Mode) -> Result<()> {
        if read(&self.root.join(path)).is_ok_and(|now| now == *text) {
            return Ok(());
        }
        match text {
            Some(text) => self.write(path, text.as_bytes(), mode),
            None => self.remove(path),
        }
    }

    fn write(&self, path: &Path, bytes: &[u8], mode: &Mode) -> Result<()> {
        self.remove(path)?;
        let write = |file: PathBuf| {
            std::fs::write(&file, bytes)?;
            File::options().write(true).open(&file)?.set_modified(self.clock)?;
            mode.give_to(&file)
        };
        with_folder(self.root.join(path)).and_then(write).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The folder is checked each time, since the check may have put a link in its place.
    fn remove(&self, path: &Path) -> Result<()> {
        let folder = self.root.join(path).with_file_name("");
        let is_inside = trajlint_project::links::inside(self.root, &folder).is_some();
        anyhow::ensure!(is_inside, "{} leads outside the copy", path.display());
        match std::fs::remove_file(self.root.join(path)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot remove {} from the copy", path.display()))
            }
            _ => Ok(()),
        }
    }

    /// From the root, without links and without what Git ignores.
    fn visible_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in list(self.root, Ignored::None)? {
            if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                files.push(path.strip_prefix(self.root)?.to_owned());
            }
        }
        Ok(files)
    }
}
