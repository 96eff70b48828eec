//! What each text file that the run changed goes back to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::FileKey;
use trajlint_fixes::{Committed, Content, Obstacle, Removals, Restored, Rewind, StandIn, Wipe, WipeKind};
use trajlint_model::StepId;

use super::existence::{self, Existence};
use super::{Exchange, removed};
use crate::changed::{ChangedFile, ChangedFiles};
use crate::commit::Commit;
use crate::paths::{PathMap, writable};
use crate::restore::read;

pub struct Files<'a> {
    pub analysis: &'a Analysis,
    /// The first that is taken back.
    pub step: StepId,
    pub root: &'a Path,
    pub paths: &'a PathMap,
    pub removals: Removals<'a>,
    /// Of each file that the run changed, at any step.
    pub histories: BTreeMap<FileKey, Rewind<'a>>,
    /// The one that the run started from.
    start: Option<Commit>,
}

impl<'a> Files<'a> {
    pub fn new(analysis: &'a Analysis, step: StepId, root: &'a Path, paths: &'a PathMap) -> Self {
        let histories = Rewind::of_each_file(analysis).into_iter().map(|history| (history.file, history)).collect();
        let (removals, start) = (Removals::since(analysis, step), Commit::before(analysis.run(), root));
        Self { analysis, step, root, paths, removals, histories, start }
    }

    pub fn commit_before(&self, step: StepId) -> Option<Commit> {
        Some(self.start.as_ref()?.last_before(self.analysis.run(), step))
    }

    /// Whether Git had such a file or folder before the first step that is taken back.
    pub fn was_committed(&self, path: &Path) -> bool {
        self.commit_before(self.step).is_some_and(|commit| !commit.entries(path).is_empty())
    }

    pub fn add_to(&self, exchange: &mut Exchange) {
        let settled = removed::add(self, exchange);
        let open = self.histories.values().filter(|history| !settled.contains(&history.file)).cloned().collect();
        let mut changed = ChangedFiles::among(open, self.step.., self.root, self.start.as_ref(), self.paths);
        self.add_swept_files(&mut changed, &settled);
        for (path, reason) in &changed.unusable {
            exchange.refuse(path, format!("cannot go back, since {reason}"));
        }
        let outcomes: Vec<_> = changed.files.iter().map(|file| self.restored(file)).collect();
        let brought_back: Vec<&Content> = (changed.files.iter().zip(&outcomes))
            .filter(|(file, _)| file.current.is_none() && !exchange.keeps(&file.path))
            .filter_map(|(_, outcome)| outcome.content.as_ref().ok())
            .collect();
        for (file, outcome) in changed.files.iter().zip(&outcomes) {
            self.add(exchange, file, outcome, &brought_back);
        }
        let outside = changed.outside.iter();
        exchange.gaps.extend(outside.map(|name| format!("{name}, which is outside the project or holds settings")));
    }

    /// Those that no later step edited, but whose folder or whose uncommitted changes one threw away.
    fn add_swept_files(&self, changed: &mut ChangedFiles<'a>, settled: &BTreeSet<FileKey>) {
        let mut listed: BTreeSet<_> = changed.files.iter().map(|file| file.path.clone()).collect();
        listed.extend(changed.unusable.iter().map(|(path, _)| path.clone()));
        for (key, file) in self.analysis.facts().files.iter().filter(|(key, _)| !settled.contains(key)) {
            let history = self.histories.get(&key).cloned().unwrap_or_else(|| Rewind::of_unchanged(self.analysis, key));
            if history.wipes(self.step, &self.removals).is_empty() {
                continue;
            }
            let Some(path) = self.paths.relative(&file.path).and_then(|path| writable(self.root, &path)) else {
                continue;
            };
            let Ok(current) = read(&self.root.join(&path)) else { continue };
            if listed.insert(path.clone()) {
                let file = ChangedFile::new(self.root, path, history, current, self.start.as_ref());
                if self.is_hit(&file) {
                    changed.files.push(file);
                }
            }
        }
    }

    /// A discard that cost the file nothing, as far as is known, leaves it out of the rewind.
    fn is_hit(&self, file: &ChangedFile) -> bool {
        let wipes = file.history.wipes(self.step, &self.removals);
        let is_known =
            file.committed.is_some() || self.analysis.history(file.history.file).all_lines().next().is_some();
        let is_removed = wipes.iter().any(|wipe| wipe.kind == WipeKind::FolderRemoval);
        is_known && (is_removed || file.history.is_shown_before(wipes[0]))
    }

    fn restored(&self, file: &ChangedFile) -> Restored {
        let wipes = file.history.wipes(self.step, &self.removals);
        file.history.restored(self.step, &file.current, &file.committed, &wipes, |wipe| self.committed(file, wipe))
    }

    fn committed(&self, file: &ChangedFile, wipe: Wipe) -> Committed {
        let (Some(start), Some(mut commit)) = (&self.start, self.commit_before(wipe.call.step)) else {
            return Committed { text: None, since: None };
        };
        // A deletion that was never committed leaves Git with the last text, whatever the clocks say.
        let is_last = file.history.changes().last().is_some_and(|change| change.call == wipe.call);
        if is_last && file.current.is_none() && wipe.kind == WipeKind::Deletion && start.head().has(&file.path) {
            commit = start.head();
        }
        let text = commit.text(&file.path);
        if commit.id == start.id || text == start.text(&file.path) {
            return Committed { text, since: None };
        }
        Committed { text, since: Some(commit.first_step_with(&file.path, self.analysis.run())) }
    }

    /// `brought_back` has the texts of the deleted files that come back.
    fn add(&self, exchange: &mut Exchange, file: &ChangedFile, outcome: &Restored, brought_back: &[&Content]) {
        let ChangedFile { path, current, mode, .. } = file;
        match &outcome.content {
            Ok(None) if current.is_some() => self.delete(exchange, file),
            Ok(earlier) => exchange.add(path, current, earlier, mode),
            Err(Obstacle::OtherChanges(earlier)) => {
                let moved = file.history.as_moved_since(self.step, current);
                if moved.is_some() && brought_back.contains(&&moved) {
                    exchange.add(path, current, earlier, mode);
                } else {
                    let reason = "has changes that the log does not show the run making, and they would be lost";
                    exchange.add_if_told(path, current, earlier, mode, reason);
                }
            }
            // Nobody has it any more, so a refusal would save nothing.
            Err(Obstacle::NotShown(_)) if current.is_none() && file.committed.is_none() => {
                exchange.gaps.push(format!("{}, which is gone, and whose text the log does not show", path.display()));
            }
            Err(Obstacle::NotShown(at)) => {
                let reason = format!("cannot go back, since the log does not show exactly what step {at} did to it");
                exchange.refuse(path, reason);
            }
        }
        match outcome.stand_in {
            Some(StandIn::Look) => {
                exchange.doubt(path, "gets the text that the agent last saw, with guessed line ends")
            }
            Some(StandIn::Commit) => {
                exchange.doubt(path, "is rebuilt from Git, so it lacks any uncommitted changes of yours that it had");
            }
            None => {}
        }
    }

    fn delete(&self, exchange: &mut Exchange, file: &ChangedFile) {
        let ChangedFile { path, current, mode, history, .. } = file;
        let first = history.changes().first().filter(|_| history.is_new_since(self.step));
        let Some(write) = first.map(|change| change.call) else { return exchange.add(path, current, &None, mode) };
        let existence = existence::before(self.analysis, write, history.file, &self.root.join(path));
        let commit = self.commit_before(write.step).filter(|commit| commit.has(path));
        if let Some(commit) = commit.filter(|_| existence != Existence::New) {
            return exchange.refuse(path, commit.way_back(path));
        }
        if existence == Existence::WasThere {
            let reason = format!(
                "was there before step {} overwrote it, and neither the log nor Git has its text. It would be deleted",
                write.step
            );
            return exchange.add_if_told(path, current, &None, mode, &reason);
        }
        exchange.add(path, current, &None, mode);
        if existence == Existence::Unknown {
            let doubt = format!("may have been there before step {}; the backup keeps it as it is now", write.step);
            exchange.doubt(path, &doubt);
        }
    }
}
