//! Files as they were: what the workspace knows of them, completed by taking later edits back.

mod diff;

use std::ops::Range;
use std::path::{Path, PathBuf};

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, FileKey};
use trajlint_analysis::workspace::{Body, Change, Doubt, Extent, FileAt, History, Snapshot, works_unseen};
use trajlint_model::{CallId, PromptKind, StepId};

use crate::undo::take_back::take_back;
use crate::undo::{in_project, place_in_project};
use crate::{Content, Error, Workspace};

#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub analysis: &'a Analysis,
    pub workspace: &'a dyn Workspace,
}

impl Past<'_> {
    /// The file when so many steps were done.
    pub fn file(&self, file: FileKey, steps: usize) -> FileAt {
        let history = self.analysis.history(file);
        let snapshot = history.after_steps(steps);
        if snapshot.is_exact() {
            return FileAt { body: body(&snapshot), doubt: self.contradiction(history, steps) };
        }
        if let Some(found) = self.before_creation(file, steps).or_else(|| self.by_later_look(file, steps)) {
            return found;
        }
        if snapshot.extent() != Extent::Part && snapshot.ids().len() == snapshot.last_number() {
            return FileAt { body: body(&snapshot), doubt: Some(Doubt::UnseenChange) };
        }
        self.by_disk(file, steps).unwrap_or_else(|| FileAt { body: parts(&snapshot), doubt: Some(Doubt::Gaps) })
    }

    /// The one file of the run that is called `path`, or whose path ends so if the project has no `path` of its own.
    pub fn find(&self, path: &str) -> Result<FileKey, Error> {
        let files = &self.analysis.facts().files;
        let found = files.find_from("", path).ok_or_else(|| {
            let names: Vec<_> = files.named(path).map(|file| files[file].name.as_str()).collect();
            match names[..] {
                [] => Error(format!("the run touches no file {path}")),
                _ => Error(format!("{path} may be any of {}", names.join(", "))),
            }
        })?;
        let (file, named) = (&files[found], self.workspace.root().join(path));
        let is_that_file = file.name == path || place_in_project(self.workspace, file).as_ref() == Some(&named);
        if !is_that_file && self.workspace.read(&named).is_some() {
            return Err(Error(format!("the run does not touch {path}, only {}", file.name)));
        }
        Ok(found)
    }

    /// The run's file that has the place `path` in this project.
    pub fn find_at(&self, path: &Path) -> Option<FileKey> {
        let mut files = self.analysis.facts().files.iter();
        files.find(|(_, file)| place_in_project(self.workspace, file).is_some_and(|it| it == path)).map(|(key, _)| key)
    }

    /// Where the file is in this project, if it is.
    pub fn place(&self, file: FileKey) -> Option<PathBuf> {
        in_project(self.workspace, &self.analysis.facts().files[file]).map(|(path, _)| path)
    }

    /// The files that the run shows or changes, the changed ones first.
    pub fn files(&self) -> Vec<FileKey> {
        let histories = self.analysis.facts().files.iter().map(|(file, _)| (file, self.analysis.history(file)));
        let mut known: Vec<_> = histories.filter(|(_, history)| history.all_lines().next().is_some()).collect();
        known.sort_by_key(|(_, history)| history.changes().is_empty());
        known.into_iter().map(|(file, _)| file).collect()
    }

    /// Something outside the log changed the file before a later step looked, and that may have been at once.
    fn contradiction(&self, history: &History, steps: usize) -> Option<Doubt> {
        let later = history.contradiction_of(steps)?.step;
        let mut last_calls = self.analysis.facts().calls_in(steps.saturating_sub(1)..steps);
        let was_just_shown = last_calls.any(|(call, _)| history.was_shown_whole_by(call));
        let was_just_written = !history.changes_in(steps.saturating_sub(1)..steps).is_empty();
        let is_sure = was_just_shown || (was_just_written && self.has_prompt(steps..later.0));
        if is_sure { None } else { Some(Doubt::Contradicted(later)) }
    }

    fn before_creation(&self, file: FileKey, steps: usize) -> Option<FileAt> {
        let (facts, history) = (self.analysis.facts(), self.analysis.history(file));
        let created = facts.files[file].created.filter(|created| created.0 >= steps)?;
        let call = history.changes().first().map(|change| change.call).filter(|call| call.step == created)?;
        if history.before(call).is_exact() {
            return None;
        }
        let mut recorded = self.analysis.run().call(call).result.iter().flat_map(|result| &result.changes);
        match recorded.find(|change| facts.files.find(&change.path.decode()) == Some(file)) {
            Some(change) if change.created => Some(FileAt { body: Body::Absent, doubt: None }),
            _ => Some(FileAt { body: Body::Absent, doubt: Some(Doubt::MayHaveExisted) }),
        }
    }

    fn by_later_look(&self, file: FileKey, steps: usize) -> Option<FileAt> {
        let history = self.analysis.history(file);
        let (look, later, changes) = history.next_exact(steps)?;
        let Body::Whole(text) = body(&later) else { return None };
        let text = without(history, changes, text)??;
        let is_moved = |action: &Action| matches!(action, Action::Move { to, .. } if *to == file);
        let calls = || self.analysis.facts().calls_in(steps..look.step.0 + 1).take_while(|(call, _)| *call <= look);
        if calls().any(|(_, call)| call.actions.iter().any(is_moved)) {
            return Some(FileAt { body: Body::Absent, doubt: Some(Doubt::MayHaveExisted) });
        }
        let is_sure =
            !self.has_prompt(steps + 1..look.step.0) && !calls().any(|(call, _)| self.may_change(call, Some(file)));
        Some(FileAt { body: Body::Whole(text), doubt: (!is_sure).then_some(Doubt::FromLaterLook(look.step)) })
    }

    /// The project's file without the later edits, if that has all the lines that the log shows.
    fn by_disk(&self, file: FileKey, steps: usize) -> Option<FileAt> {
        let history = self.analysis.history(file);
        let (_, now) = in_project(self.workspace, &self.analysis.facts().files[file])?;
        let text = without(history, history.changes_in(steps..usize::MAX), now)??;
        let snapshot = history.after_steps(steps);
        let mut written = snapshot.known_lines().filter(|(_, line)| line.author.is_some());
        let fits =
            (snapshot.is_stale() || snapshot.agrees_with(&text)) && written.all(|(_, it)| text.contains(&*it.text));
        fits.then_some(FileAt { body: Body::Whole(text), doubt: Some(Doubt::FromDisk) })
    }

    /// Whether the user spoke just before one of the steps from the index `steps.start` to `steps.end`, both included.
    fn has_prompt(&self, steps: Range<usize>) -> bool {
        let mut spoken = self.analysis.run().prompts.iter().filter(|prompt| prompt.kind != PromptKind::Context);
        spoken.any(|prompt| (steps.start..=steps.end).contains(&prompt.steps_before))
    }

    /// Whether the call may have changed `file`, or else files that it does not name, without the log showing how.
    fn may_change(&self, call: CallId, file: Option<FileKey>) -> bool {
        self.analysis.facts().call(call).actions.iter().any(|action| match action {
            Action::Rewrite { files, .. } | Action::Revert { files, .. } => {
                files.is_empty() || file.is_some_and(|file| files.contains(&file))
            }
            Action::Delegate => works_unseen(self.analysis.run(), call),
            _ => false,
        })
    }
}

/// `text` with `changes` taken back; `None` if one of them cannot be.
fn without(history: &History, changes: &[Change], text: String) -> Option<Content> {
    let mut steps: Vec<StepId> = changes.iter().map(|change| change.call.step).collect();
    steps.dedup();
    steps.into_iter().rev().try_fold(Some(text), |content, step| take_back(history, step, content.as_deref()).ok())
}

/// For a snapshot that has all of the file. Line ends that the log does not show are taken for line feeds.
fn body(snapshot: &Snapshot) -> Body {
    match snapshot.extent() {
        Extent::Absent => Body::Absent,
        _ => Body::Whole(snapshot.bytes().unwrap_or_else(|| snapshot.text_with_gaps())),
    }
}

fn parts(snapshot: &Snapshot) -> Body {
    let numbered = if snapshot.is_stale() { 0 } else { snapshot.last_number() };
    Body::Parts { lines: owned(snapshot.texts()), numbered }
}

fn owned(lines: Vec<Option<&str>>) -> Vec<Option<String>> {
    lines.into_iter().map(|line| line.map(str::to_owned)).collect()
}
