//! What the run deleted or renamed that is no text file: folders, binaries and links.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use trajlint_analysis::facts::{Action, FileKey};
use trajlint_model::StepId;

use super::Exchange;
use super::exchange::read_bytes;
use super::files::Files;
use crate::changed::Mode;
use crate::checkout::{Ignored, list};
use crate::commit::{Commit, Entry};
use crate::paths::writable;

/// A renamed folder goes back file by file, through memory and the backup.
const LARGEST_FOLDER: u64 = 200_000_000;

/// Adds those to `exchange`, and returns the run's files that this has settled.
pub fn add(files: &Files, exchange: &mut Exchange) -> BTreeSet<FileKey> {
    let named = files.analysis.facts().files.iter();
    let named = named.filter_map(|(key, file)| Some((files.paths.relative(&file.path)?, key))).collect();
    let mut removed = Removed { files, exchange, named, settled: BTreeSet::new(), done: BTreeSet::new() };
    for &(call, action) in &files.removals.0 {
        match *action {
            Action::Delete { file } => removed.add(call.step, file, None),
            Action::Move { from, to } => removed.add(call.step, from, Some(to)),
            _ => {}
        }
    }
    removed.settled
}

struct Removed<'a> {
    files: &'a Files<'a>,
    exchange: &'a mut Exchange,
    /// The run's files, by their places.
    named: BTreeMap<PathBuf, FileKey>,
    settled: BTreeSet<FileKey>,
    /// The places that have been given their content.
    done: BTreeSet<PathBuf>,
}

impl Removed<'_> {
    fn add(&mut self, step: StepId, file: FileKey, renamed_to: Option<FileKey>) {
        let Some(path) = self.place(file) else { return };
        let commit = self.files.commit_before(step);
        let entries = commit.as_ref().map(|commit| commit.entries(&path)).unwrap_or_default();
        let target = renamed_to.and_then(|to| Some((to, self.real_target(&path, self.place(to)?, &entries))));
        let is_folder = entries.iter().any(|entry| entry.path != path)
            || self.is_folder(target.as_ref().map_or(&path, |(_, place)| place));
        let is_text = |entry: &Entry| commit.as_ref().is_some_and(|commit| commit.text(&entry.path).is_some());
        if !is_folder && entries.iter().all(is_text) {
            return;
        }
        self.settled.insert(file);
        self.settled.extend(target.as_ref().map(|(to, _)| *to));
        let is_left = |place: &PathBuf| {
            self.files.root.join(place).symlink_metadata().is_ok() || self.is_renamed_again(step, place)
        };
        if let Some(place) = target.map(|(_, place)| place).filter(is_left) {
            self.rename_back(step, &path, place);
        } else if is_folder {
            self.exchange.gaps.push(format!("whatever {} held that is neither in Git nor in the log", path.display()));
        }
        let Some(commit) = commit else { return };
        for entry in entries {
            self.restore(&commit, &entry);
        }
    }

    /// `None` outside the project. A link is its own place.
    fn place(&self, file: FileKey) -> Option<PathBuf> {
        let named = self.files.paths.relative(&self.files.analysis.facts().files[file].path)?;
        let path = writable(self.files.root, named.parent()?)?.join(named.file_name()?);
        (writable(self.files.root, &path).is_some() || self.files.root.join(&path).is_symlink()).then_some(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.files.root.join(path).symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    fn restore(&mut self, commit: &Commit, entry: &Entry) {
        let (root, path) = (self.files.root, &entry.path);
        let bytes = commit.bytes(entry);
        let key = self.named.get(path).copied();
        // The log may know more of a text than the commit does.
        let is_text = bytes.as_ref().is_some_and(|bytes| std::str::from_utf8(bytes).is_ok());
        if (is_text && key.is_some()) || !self.done.insert(path.clone()) {
            return;
        }
        self.settled.extend(key);
        if bytes.is_none() {
            if root.join(path).symlink_metadata().is_err() {
                self.exchange.refuse(path, commit.way_back(path));
            }
            return;
        }
        if writable(root, path).as_ref() != Some(path) {
            return self.exchange.gaps.push(format!("{}, which holds settings or has become a link", path.display()));
        }
        let mode = if entry.is_executable() { Mode::Executable } else { Mode::Plain };
        match read_bytes(&root.join(path)) {
            Ok(now) if now.is_none() || now == bytes => self.exchange.add(path, &now, &bytes, &mode),
            Ok(now) => self.exchange.add_if_told(path, &now, &bytes, &mode, "is there again, and would be replaced"),
            Err(_) => self.exchange.refuse(path, "cannot go back, since something else has its place".to_owned()),
        }
    }

    /// `mv a b` makes `b/a` where there is a folder `b`, and the log seldom shows whether there is. `entries` are `from`'s.
    fn real_target(&self, from: &Path, to: PathBuf, entries: &[Entry]) -> PathBuf {
        let (root, name) = (self.files.root, from.file_name().unwrap_or_default());
        let has_its_namesake = entries.iter().any(|entry| entry.path.starts_with(from.join(name)));
        if self.is_folder(&to) && root.join(&to).join(name).exists() && !has_its_namesake {
            return to.join(name);
        }
        let parent = to.parent().unwrap_or(&to);
        let is_in_parent = |entry: &Entry| match entry.path.strip_prefix(from) {
            Ok(rest) => root.join(parent).join(rest).is_file(),
            Err(_) => false,
        };
        let is_parent_new = !parent.as_os_str().is_empty() && !self.files.was_committed(parent);
        if to.ends_with(name) && !root.join(&to).exists() && is_parent_new && entries.iter().any(is_in_parent) {
            return parent.to_owned();
        }
        to
    }

    /// The files go back as they are now but for the run's edits, so that what was never committed survives.
    fn rename_back(&mut self, step: StepId, from: &Path, to: PathBuf) {
        let Some(inside) = self.movable(&to).filter(|_| !self.is_renamed_again(step, &to)) else {
            let (from_name, to_name) = (from.display(), to.display());
            let reason = format!(
                "was renamed to {to_name} at step {step}, which cannot be taken back: it was renamed again, holds a link \
                 or is too large. Rename it back to {from_name} yourself, or rewind to a later step"
            );
            return self.exchange.refuse(from, reason);
        };
        for path in inside {
            self.move_back(step, &path, &|path| match path.strip_prefix(&to) {
                Ok(rest) => from.iter().chain(rest).collect(),
                Err(_) => path.to_owned(),
            });
        }
        self.exchange.emptied.push(to);
    }

    fn is_renamed_again(&self, step: StepId, folder: &Path) -> bool {
        self.files.removals.0.iter().any(|&(call, action)| match *action {
            Action::Move { from, .. } if call.step >= step => self.place(from).is_some_and(|it| folder.starts_with(it)),
            _ => false,
        })
    }

    /// The place of the file that the run renamed to one of `keys`.
    fn renamed_from(&self, keys: [Option<FileKey>; 2]) -> Option<PathBuf> {
        self.files.removals.0.iter().find_map(|&(_, action)| match *action {
            Action::Move { from, to } if keys.contains(&Some(to)) => self.place(from),
            _ => None,
        })
    }

    /// The files at or under `path`, if all are plain ones.
    fn movable(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let (root, mut found, mut size) = (self.files.root, Vec::new(), 0);
        for place in list(&root.join(path), Ignored::All).ok()? {
            let (metadata, path) = (place.symlink_metadata().ok()?, place.strip_prefix(root).ok()?);
            size += metadata.len();
            if size > LARGEST_FOLDER || place.join(".git").exists() || writable(root, path).as_deref() != Some(path) {
                return None;
            }
            if !metadata.is_dir() {
                found.push(path.to_owned());
            }
        }
        Some(found)
    }

    /// `old_name` gives a path as it was before the folder was renamed.
    fn move_back(&mut self, moved_at: StepId, path: &Path, old_name: &dyn Fn(&Path) -> PathBuf) {
        let (root, origin) = (self.files.root, &old_name(path));
        let keys = [path, origin].map(|path| self.named.get(path).copied());
        let [here, there] = keys.map(|key| key.and_then(|key| self.files.histories.get(&key)));
        // What the run made after the renaming goes as any other new file does.
        if here.is_some_and(|history| history.is_new_since(moved_at)) {
            return;
        }
        self.settled.extend(keys.into_iter().flatten());
        self.done.insert(origin.to_owned());
        let (Ok(now), Ok(in_the_way)) = (read_bytes(&root.join(path)), read_bytes(&root.join(origin))) else {
            return self.exchange.refuse(path, format!("cannot go back to {}", origin.display()));
        };
        let mut earlier = now.clone();
        let since = self.files.step;
        let edited = [(here, moved_at), (there, since)];
        for (history, step) in edited.into_iter().filter_map(|(history, step)| Some((history?, step))) {
            let Some(text) = earlier.as_ref().and_then(|bytes| String::from_utf8(bytes.clone()).ok()) else { break };
            let committed = self.files.commit_before(since).and_then(|commit| commit.text(origin));
            let Some(text) = history.without_edits_since(step, &Some(text), &committed) else {
                let reason = "cannot go back, since the run's edits to it cannot be taken back".to_owned();
                return self.exchange.refuse(path, reason);
            };
            earlier = text.map(String::into_bytes);
        }
        // A file that was also renamed by itself comes back under its first name.
        let first_name = self.renamed_from(keys).map(|place| old_name(&place)).filter(|name| name != origin);
        let first_text = first_name.and_then(|name| self.files.commit_before(since)?.text(&name));
        if first_text.is_some() && first_text.map(String::into_bytes) == earlier {
            earlier = None;
        }
        let mode = Mode::of(root, path, None);
        if in_the_way.is_none() || in_the_way == earlier {
            self.exchange.add(origin, &in_the_way, &earlier, &mode);
        } else {
            self.exchange.add_if_told(origin, &in_the_way, &earlier, &mode, "is there again, and would be replaced");
        }
        // Else it would be gone under both names.
        if !self.exchange.keeps(origin) {
            self.exchange.add(path, &now, &None, &mode);
        }
    }
}
