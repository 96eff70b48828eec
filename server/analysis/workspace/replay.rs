//! Playing the calls that bear on one file, in order.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;
use trajlint_model::{CallId, FileChange, Run, Text};

use super::draft::{Delta, Draft};
use super::history::{Change, ChangeKind, History, Moment};
use super::version::Version;
use super::{Workspace, shown, works_unseen};
use crate::facts::{Action, CallFacts, Edit, EditKind, Facts, FileKey, OperationKind, Shown, Status};

/// Between two calls that name a file, only this many of the calls that sweep over all files are played.
const MOST_SWEEPS: usize = 16;
/// How many renamings a file is followed back through.
const MOST_MOVES: usize = 2;
/// A longer output is not read as lines.
const LARGEST_LOOK: usize = 4 << 20;

pub(super) fn history(workspace: &Workspace, run: &Run, facts: &Facts, file: FileKey) -> History {
    let mut replay = Replay::new(workspace, run, facts, file, 0);
    replay.play_until(None);
    History { lines: replay.draft.lines, ..replay.history }
}

struct Replay<'a> {
    workspace: &'a Workspace,
    run: &'a Run,
    facts: &'a Facts,
    file: FileKey,
    moves_followed: usize,
    draft: Draft,
    history: History,
    /// The file before the run's uncommitted changes; `None` while it has none.
    committed: Option<Version>,
    stashed: Option<Version>,
}

impl<'a> Replay<'a> {
    fn new(workspace: &'a Workspace, run: &'a Run, facts: &'a Facts, file: FileKey, moves_followed: usize) -> Self {
        let (draft, history) = Default::default();
        Self { workspace, run, facts, file, moves_followed, draft, history, committed: None, stashed: None }
    }

    /// Plays the calls before `end`, or else all.
    fn play_until(&mut self, end: Option<CallId>) {
        let is_due = |call: &CallId| end.is_none_or(|end| *call < end);
        let (own, sweeping) = (self.workspace.calls_naming(self.file), &self.workspace.sweeping_calls);
        for (index, &call) in own.iter().enumerate().take_while(|(_, call)| is_due(call)) {
            self.play(call);
            let later = sweeping[sweeping.partition_point(|&sweep| sweep <= call)..].iter().copied();
            let mut between =
                later.take_while(|sweep| is_due(sweep) && own.get(index + 1).is_none_or(|next| sweep < next));
            between.by_ref().take(MOST_SWEEPS).for_each(|sweep| self.play(sweep));
            if let Some(sweep) = between.next() {
                self.go_stale(sweep);
            }
        }
    }

    fn play(&mut self, id: CallId) {
        let call = self.facts.call(id);
        let mut recorded = Recorded::default();
        if let Some(change) = self.recorded_change(id) {
            self.take_recorded_original(id, change);
            recorded.first_changed_lines = &change.lines;
            recorded.change = Some(change);
        }
        for action in &call.actions {
            match action {
                Action::Read { file, lines, shown } if *file == self.file => self.read(id, lines.as_ref(), *shown),
                Action::Edit(edit) if edit.file == self.file && edit.applied => {
                    let start = recorded.start_of(edit);
                    self.edit(id, edit, start, recorded.change);
                }
                _ if call.status == Status::Failed && call.actions.len() == 1 => {}
                Action::Delete { file } | Action::Move { from: file, .. } if *file == self.file => {
                    self.draft.deleted.clone_from(&self.draft.version.slots);
                    self.become_version(id, ChangeKind::Delete, Version::absent());
                }
                Action::Move { from, to } => {
                    if let Some(source) = self.moved_from(*from, *to) {
                        self.move_from(id, source);
                    }
                }
                Action::Revert { files, can_be_undone } if self.is_among(files) => self.revert(id, *can_be_undone),
                Action::Rewrite { files, .. } if self.is_among(files) => self.go_stale(id),
                Action::Delegate if works_unseen(self.run, id) => self.doubt(id),
                _ => {}
            }
        }
        self.follow_version_control(id, call);
    }

    /// No files stand for all.
    fn is_among(&self, files: &[FileKey]) -> bool {
        files.is_empty() || files.contains(&self.file)
    }

    /// What the harness itself recorded of the call's change to this file.
    fn recorded_change(&self, id: CallId) -> Option<&'a FileChange> {
        let changes = &self.run.call(id).result.as_ref()?.changes;
        changes.iter().find(|change| self.facts.files.find(&change.path.decode()) == Some(self.file))
    }

    fn take_recorded_original(&mut self, id: CallId, change: &FileChange) {
        let Some(before) = change.before.as_ref().filter(|before| before.size() <= LARGEST_LOOK) else { return };
        let text = before.decode();
        self.draft.show_bytes(&text);
        if self.facts.files.is_on_windows() && !text.contains('\r') {
            // There a file is as likely to have had CRLFs, which a record may leave out.
            self.draft.version.state.line_ends = None;
        }
        self.history.versions.push(&self.draft.version);
        let news = std::mem::take(&mut self.draft.news);
        self.history.moments.push(Moment { call: id, is_before: true, seen: 0..0, news });
    }

    fn read(&mut self, id: CallId, asked: Option<&RangeInclusive<usize>>, shown: Shown) {
        let call = self.facts.call(id);
        let Some(result) = &self.run.call(id).result else { return };
        if call.status != Status::Ok || shown == Shown::No || result.output.size() > LARGEST_LOOK {
            return;
        }
        let output = result.output.decode();
        if let Some(look) = shown::look(&output, shown, asked, call.command.is_none()) {
            // A harness that trims an output leaves no line feed at its end, and a terminal adds carriage returns.
            if look.is_whole_file && shown == Shown::Plain && output.ends_with('\n') && !output.contains('\r') {
                self.draft.show_bytes(&output);
            } else {
                self.draft.show(look.first, &look.lines, look.is_whole_file);
            }
            self.record(id, look.first..look.first + look.lines.len());
        }
    }

    fn edit(&mut self, id: CallId, edit: &Edit, recorded_start: Option<usize>, recorded: Option<&FileChange>) {
        self.remember_committed();
        let is_alone = self.facts.call(id).actions.len() == 1;
        let longer = recorded.filter(|_| is_alone).and_then(|change| with_its_line_feed(edit, change));
        let edit = longer.as_ref().unwrap_or(edit);
        let mut delta = self.draft.edit(edit, recorded_start, id);
        if let Some(change) = recorded {
            delta.is_incomplete |= change.ends_last_line || change.user_modified;
            self.draft.version.state.is_stale |= change.user_modified;
        }
        self.record_change(id, if edit.exact { ChangeKind::Edit } else { ChangeKind::LooseEdit }, Some(edit), delta);
    }

    /// The file that became this one, if this one is `to` or lies in that folder.
    fn moved_from(&self, from: FileKey, to: FileKey) -> Option<FileKey> {
        if to == self.file {
            return Some(from);
        }
        let files = &self.facts.files;
        let inside = files[self.file].path.strip_prefix(&files[to].path)?.strip_prefix('/')?;
        files.find(&format!("{}/{inside}", files[from].path))
    }

    fn move_from(&mut self, id: CallId, from: FileKey) {
        self.remember_committed();
        let mut version = Version::default();
        if self.moves_followed < MOST_MOVES {
            let mut source = Replay::new(self.workspace, self.run, self.facts, from, self.moves_followed + 1);
            source.play_until(Some(id));
            version = source.draft.version;
            for slot in version.slots.iter_mut().flatten() {
                let line = &source.draft.lines[*slot];
                *slot = self.draft.lines.add(&line.text, line.author, line.may_be_cut);
            }
        }
        self.draft.version = version;
        self.record(id, 0..0);
    }

    fn revert(&mut self, id: CallId, is_stash: bool) {
        // Version control leaves alone a file that it has never seen.
        let is_untracked = self.facts.files[self.file].created.is_some() && self.committed == Some(Version::default());
        if is_untracked {
            return;
        }
        if is_stash {
            self.stashed = Some(self.draft.version.clone());
        }
        let mut version = self.committed.take().unwrap_or_else(|| self.draft.version.clone());
        // The user's own uncommitted changes are gone as well.
        version.state.is_stale = true;
        if is_stash {
            self.draft.version = version;
            self.record(id, 0..0);
        } else {
            self.become_version(id, ChangeKind::Revert, version);
            self.committed = None;
        }
    }

    fn follow_version_control(&mut self, id: CallId, call: &CallFacts) {
        for operation in &call.operations {
            match operation.kind {
                OperationKind::Commit { .. } if call.status == Status::Ok => self.committed = None,
                OperationKind::Unstash => {
                    let Some(stashed) = self.stashed.take() else { continue };
                    self.remember_committed();
                    self.draft.version = stashed;
                    self.record(id, 0..0);
                }
                _ => {}
            }
        }
    }

    fn remember_committed(&mut self) {
        if self.committed.is_none() {
            self.committed = Some(self.draft.version.clone());
        }
    }

    fn become_version(&mut self, id: CallId, kind: ChangeKind, version: Version) {
        self.remember_committed();
        let old = std::mem::replace(&mut self.draft.version, version);
        let (was, is): (FxHashSet<_>, FxHashSet<_>) = (old.known().collect(), self.draft.version.known().collect());
        let removed: Vec<_> = old.known().filter(|line| !is.contains(line)).collect();
        let added = self.draft.version.known().filter(|line| !was.contains(line)).collect();
        if kind == ChangeKind::Revert && removed.is_empty() {
            return self.record(id, 0..0);
        }
        self.record_change(id, kind, None, Delta { added, removed, swaps: Vec::new(), is_incomplete: true });
    }

    fn go_stale(&mut self, id: CallId) {
        if !self.draft.version.state.is_stale {
            self.draft.version.state.is_stale = true;
            self.record(id, 0..0);
        }
    }

    fn doubt(&mut self, id: CallId) {
        if !self.draft.version.state.is_in_doubt {
            self.draft.version.state.is_in_doubt = true;
            self.record(id, 0..0);
        }
    }

    fn record_change(&mut self, call: CallId, kind: ChangeKind, edit: Option<&Edit>, delta: Delta) {
        let Delta { added, removed, swaps, is_incomplete } = delta;
        let swaps = if is_incomplete { None } else { Some(swaps) };
        self.history.changes.push(Change { call, kind, added, removed, edit: edit.cloned(), swaps });
        self.record(call, 0..0);
    }

    fn record(&mut self, call: CallId, seen: Range<usize>) {
        self.history.versions.push(&self.draft.version);
        let news = std::mem::take(&mut self.draft.news);
        self.history.moments.push(Moment { call, is_before: false, seen, news });
    }
}

/// An edit tool that is to replace a text with nothing may take the line feed after it too. Its record shows that.
fn with_its_line_feed(edit: &Edit, recorded: &FileChange) -> Option<Edit> {
    if edit.kind != (EditKind::Replace { all: false }) || !edit.new.is_empty() {
        return None;
    }
    let old = edit.old.decode() + "\n";
    if recorded.growth != Some(-(old.matches('\n').count() as isize)) {
        return None;
    }
    Some(Edit { old: Text::derived(old, edit.old.span()), ..edit.clone() })
}

/// What the log says of the places of one call's edits to a file. It counts lines as they were before the first of them.
#[derive(Default)]
struct Recorded<'a> {
    first_changed_lines: &'a [usize],
    change: Option<&'a FileChange>,
    edits_made: usize,
    shift: isize,
}

impl Recorded<'_> {
    /// The index of the line at which the next edit's old text starts.
    fn start_of(&mut self, edit: &Edit) -> Option<usize> {
        if edit.line.is_none() && self.first_changed_lines.is_empty() {
            return None;
        }
        let (old, new) = (edit.old.decode(), edit.new.decode());
        let unchanged = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
        // The harness may join or split hunks in its record, so only its first is sure to be an edit's.
        let by_harness = self.first_changed_lines.first().filter(|_| self.edits_made == 0);
        let number = edit.line.or_else(|| by_harness?.checked_sub(unchanged));
        let start = number.and_then(|number| number.checked_sub(1)?.checked_add_signed(self.shift));
        self.edits_made += 1;
        self.shift += new.lines().count() as isize - old.lines().count() as isize;
        start
    }
}
