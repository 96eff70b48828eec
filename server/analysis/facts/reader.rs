//! What the earlier calls did to the workspace, as far as reading the next one needs it.

use super::folder::Folders;
use super::script::{self, Written};
use super::{Action, CallFacts, Edit, EditKind, FileKey, Files, Status, hunks};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use trajlint_model::{Run, Step, Text};

/// A file that the agent wrote whole.
#[derive(Clone)]
struct Draft {
    text: Text,
    /// It was written exactly, and has not been edited since.
    is_as_written: bool,
    /// What it writes when it is run, found once however often that is.
    writes: Option<Arc<[Written]>>,
}

/// Reads calls in order, carrying what the earlier ones did to the workspace.
#[derive(Clone)]
pub(super) struct Reader {
    pub files: Files,
    pub open_file: Option<FileKey>,
    pub folders: Folders,
    drafts: FxHashMap<FileKey, Draft>,
    read: FxHashSet<FileKey>,
}

impl Reader {
    pub fn new(run: &Run) -> Self {
        Self {
            files: Files::new(run.cwd.as_deref()),
            open_file: None,
            folders: Folders::default(),
            drafts: FxHashMap::default(),
            read: FxHashSet::default(),
        }
    }

    pub fn begin_step(&mut self, step: &Step) {
        self.folders.begin_step(step, &self.files);
    }

    /// `target` is the file to change, if not the one that the patch names.
    pub fn patch_actions(&mut self, folder: &str, patch: &Text, target: Option<&str>) -> Vec<Action> {
        let mut actions = Vec::new();
        let mut hunks = hunks(&patch.decode()).into_iter().peekable();
        while let Some(hunk) = hunks.next() {
            let file = self.files.key(folder, target.unwrap_or(&hunk.path));
            let kind = match hunk.line {
                _ if hunk.creates_file => EditKind::Write,
                Some(after) if hunk.old.is_empty() => EditKind::Insert { after },
                _ => EditKind::Replace { all: false },
            };
            if hunk.deletes_file {
                actions.push(Action::Delete { file });
            } else if hunk.creates_file || !hunk.added.is_empty() || !hunk.removed.is_empty() {
                // With neither context nor a line number, nothing says where the new lines go.
                let exact = hunk.creates_file || hunk.line.is_some() || !hunk.old.is_empty();
                let line = if hunk.old.is_empty() { None } else { hunk.line };
                let (old, new) = (Text::derived(hunk.old, patch.span()), Text::derived(hunk.new, patch.span()));
                actions.push(Action::Edit(Edit { exact, line, ..Edit::new(file, kind, old, new) }));
            }
            if let Some(path) = hunk.moved_to
                && hunks.peek().is_none_or(|next| next.path != hunk.path)
            {
                actions.push(Action::Move { from: file, to: self.files.key(folder, &path) });
            }
        }
        actions
    }

    /// Notes a whole file's text at once, because the same call may go on to run it.
    pub fn draft(&mut self, edit: &Edit) {
        if edit.kind == EditKind::Write {
            self.drafts.insert(edit.file, Draft { text: edit.new.clone(), is_as_written: edit.exact, writes: None });
        } else if let Some(draft) = self.drafts.get_mut(&edit.file) {
            draft.is_as_written = false;
        }
    }

    pub fn copy_draft(&mut self, from: FileKey, to: FileKey) {
        if let Some(draft) = self.drafts.get(&from) {
            self.drafts.insert(to, draft.clone());
        }
    }

    pub fn remember(&mut self, call: &CallFacts) {
        if call.status == Status::Rejected {
            return;
        }
        for action in &call.actions {
            if let Action::Read { file, .. } = action {
                self.read.insert(*file);
            }
            if matches!(action, Action::Read { .. } | Action::Edit(_)) {
                self.open_file = action.file();
            }
        }
    }

    /// The text that the agent last wrote whole to `file`.
    pub fn content(&self, file: FileKey) -> Option<Text> {
        self.drafts.get(&file).map(|draft| draft.text.clone())
    }

    /// Whether [`Self::content`] is still just what the file holds.
    pub fn is_as_written(&self, file: FileKey) -> bool {
        self.drafts.get(&file).is_some_and(|draft| draft.is_as_written)
    }

    pub fn was_read(&self, file: FileKey) -> bool {
        self.read.contains(&file)
    }

    /// What `program` writes when `interpreter` runs it. `file` is where it is kept, if anywhere.
    pub fn writes_of(&mut self, program: &Text, file: Option<FileKey>, interpreter: &str) -> Arc<[Written]> {
        let find = || script::writes(&program.decode(), interpreter).into();
        match file.and_then(|file| self.drafts.get_mut(&file)) {
            Some(draft) => draft.writes.get_or_insert_with(find).clone(),
            None => find(),
        }
    }
}
