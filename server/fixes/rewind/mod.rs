//! A file's text at an earlier point of the run, from its text now and in the commit that the run started from.

mod wipe;

use std::collections::{BTreeMap, BTreeSet};

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, EditKind, File, FileKey, Status};
use trajlint_analysis::workspace::{Change, ChangeKind, History};
use trajlint_model::StepId;
pub use wipe::{Committed, Removals, Restored, StandIn, Wipe, WipeKind};

use crate::redo::reversed;
use crate::undo::take_back::{Refusal, content, take_back};
use crate::{Content, redo};

/// One file that the run changed.
#[derive(Clone)]
pub struct Rewind<'a> {
    pub analysis: &'a Analysis,
    pub file: FileKey,
    /// The first step that changed it.
    pub first: StepId,
    history: &'a History,
    is_new: bool,
    /// The last step that renamed another file to it. The history's changes do not lead across that.
    moved_in: Option<StepId>,
}

/// Why a file cannot go back without loss.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The change of this step can be neither made again nor taken back.
    NotShown(StepId),
    /// The file has text that the run is not known to have written, which this earlier text would replace.
    OtherChanges(Content),
}

impl<'a> Rewind<'a> {
    pub fn of_each_file(analysis: &'a Analysis) -> Vec<Self> {
        let mut moves = BTreeMap::new();
        for (id, call) in analysis.facts().calls().filter(|(_, call)| call.status == Status::Ok) {
            for action in &call.actions {
                if let Action::Move { to, .. } = action {
                    moves.entry(*to).or_insert((id.step, id.step)).1 = id.step;
                }
            }
        }
        let rewind = |(file, about): (FileKey, &File)| {
            let (history, (first_move, moved_in)) = (analysis.history(file), moves.get(&file).copied().unzip());
            let first = history.changes().first().map(|change| change.call.step).into_iter().chain(first_move).min()?;
            // A file that is first met as it is written may have been there, and the harness may have recorded it.
            let was_there = history.changes().first().is_some_and(|it| history.before(it.call).last_number() > 0);
            let is_new = (about.created.is_some() && !was_there) || first_move == Some(first);
            Some(Self { analysis, file, first, history, is_new, moved_in })
        };
        analysis.facts().files.iter().filter_map(rewind).collect()
    }

    /// For a file that the run only read, or lost with its folder.
    pub fn of_unchanged(analysis: &'a Analysis, file: FileKey) -> Self {
        let first = StepId(analysis.run().steps.len());
        Self { analysis, file, first, history: analysis.history(file), is_new: false, moved_in: None }
    }

    /// In order.
    pub fn changes(&self) -> &'a [Change] {
        self.history.changes()
    }

    /// The steps that changed it, in order.
    pub fn steps(&self) -> Vec<StepId> {
        let steps = self.changes().iter().map(|change| change.call.step).chain([self.first]).chain(self.moved_in);
        BTreeSet::from_iter(steps).into_iter().collect()
    }

    /// Whether it was there before the run, and was neither deleted nor renamed.
    pub fn is_only_edited(&self) -> bool {
        !self.is_new && self.moved_in.is_none() && self.changes().iter().all(|it| it.kind != ChangeKind::Delete)
    }

    /// Whether the run first met it at `step` or later, by writing all of it.
    pub fn is_new_since(&self, step: StepId) -> bool {
        let is_written = self.changes().first().is_some_and(|change| change.call.step == self.first);
        self.is_new && is_written && step <= self.first && self.moved_in != Some(self.first)
    }

    /// Whether the log shows all of the file as `wipe` found it.
    pub fn is_shown_before(&self, wipe: Wipe) -> bool {
        self.history.before(wipe.call).is_exact()
    }

    /// Its very bytes once so many steps were done, where the log alone shows them. `like` has its line ends.
    pub fn as_logged(&self, steps: usize, like: &Content) -> Option<Content> {
        content(&self.history.after_steps(steps)).filter(|text| !lacks_returns(text, like))
    }

    /// For a file that has changed its name: `text` without the edits that it got under this one from `step` on.
    pub fn without_edits_since(&self, step: StepId, text: &Content, committed: &Content) -> Option<Content> {
        let later = self.split_at(step).1;
        // The renaming itself.
        let edits = &later[..later.iter().position(|it| it.kind == ChangeKind::Delete).unwrap_or(later.len())];
        if self.is_new_since(step) {
            return (replay(edits, &None).as_ref() == Some(text)).then_some(None);
        }
        let is_accounted_for = committed.is_some() && replay(edits, committed).as_ref() == Some(text);
        self.taken_back_by_text(edits, text).or_else(|| is_accounted_for.then(|| committed.clone()))
    }

    /// `content` with the changes of `step` alone. `None` if the log does not show them exactly, or they do not fit.
    pub fn with_only(&self, step: StepId, content: &Content) -> Option<Content> {
        if self.moved_in == Some(step) {
            return None;
        }
        let (_, since) = self.split_at(step);
        replay(&since[..since.partition_point(|change| change.call.step == step)], content)
    }

    /// The text that came with its name, if the run renamed another file to it at `step` or later.
    pub fn as_moved_since(&self, step: StepId, current: &Content) -> Option<String> {
        let moved = self.moved_in.filter(|&moved| moved >= step)?;
        self.taken_back(self.split_at(moved).1, current)?
    }

    /// As [`Self::before`], for a file that is to be overwritten: only what the run wrote may go.
    fn sparing(&self, step: StepId, current: &Content, committed: &Content) -> Result<Content, Obstacle> {
        let (earlier, later) = self.split_at(step);
        if self.moved_in.is_none()
            && let Some(start) = [committed, &None].into_iter().find(|start| self.leads_to(start, current))
            && let Some(content) = replay(earlier, start)
        {
            return Ok(content);
        }
        let is_to_go = self.is_new && step <= self.first;
        if !is_to_go
            && self.moved_in.is_none_or(|moved| moved < step)
            && let Some(content) = self.rewound(earlier, later, current, committed)
        {
            let overwrite = later.iter().find(|change| starts_afresh(change));
            return match overwrite {
                Some(change) if lacks_returns(&content, committed) => Err(Obstacle::NotShown(change.call.step)),
                _ => Ok(content),
            };
        }
        let content = self.before(step, current, committed).map_err(Obstacle::NotShown)?;
        // With the run's changes thrown away, nothing in the file is new.
        let is_untouched = current == committed && self.could_start_as(committed);
        let is_all_written = is_to_go && self.moved_in.is_none() && self.leads_to(&None, current);
        if content == *current || current.is_none() || is_untouched || is_all_written {
            return Ok(content);
        }
        Err(Obstacle::OtherChanges(content))
    }

    /// Whether the run's changes alone turn `start` into `end`, by way of every line that the log shows.
    fn leads_to(&self, start: &Content, end: &Content) -> bool {
        if start.is_none() && !self.is_new {
            return false;
        }
        let mut content = start.clone();
        for of_one_call in self.changes().chunk_by(|a, b| a.call == b.call) {
            let known = self.history.before(of_one_call[0].call);
            let agrees = content.as_ref().map_or(known.last_number() == 0, |text| known.agrees_with(text));
            match replay(of_one_call, &content) {
                Some(next) if agrees => content = next,
                _ => return false,
            }
        }
        content == *end
    }

    /// The changes before `step`, and the others.
    fn split_at(&self, step: StepId) -> (&'a [Change], &'a [Change]) {
        self.changes().split_at(self.changes().partition_point(|change| change.call.step < step))
    }

    /// The file just before `step`. The error is the step whose change could neither be made again nor taken back.
    pub fn before(&self, step: StepId, current: &Content, committed: &Content) -> Result<Content, StepId> {
        let (earlier, later) = self.split_at(step);
        if self.is_new && step <= self.first {
            return Ok(committed.clone());
        }
        match self.moved_in {
            Some(moved) if moved >= step => return Err(moved),
            Some(moved) => return self.rewound(earlier, later, current, committed).ok_or(moved),
            None => {}
        }
        // The surest case: the commit and the log together account for the file as it is now.
        let is_accounted_for = current == committed || replay(self.changes(), committed).as_ref() == Some(current);
        if is_accounted_for
            && self.could_start_as(committed)
            && let Some(content) = replay(earlier, committed)
        {
            return Ok(content);
        }
        // Going back keeps the user's own changes.
        if let Some(content) = self.rewound(earlier, later, current, committed) {
            return Ok(content);
        }
        if current != committed
            && !later.is_empty()
            && let Some(content) = self.taken_back_by_text(later, current)
        {
            return Ok(content);
        }
        if let Some(content) = self.replayed(earlier, current, committed) {
            return Ok(content);
        }
        // A harness may record the whole file with an edit, and so show what a script had made of it.
        let recorded = later.first().and_then(|next| content(&self.history.before(next.call)));
        if let Some(content) = recorded.filter(|text| !lacks_returns(text, current) && !lacks_returns(text, committed))
        {
            return Ok(content);
        }
        let cannot_be_made = earlier.iter().find(|it| matches!(it.kind, ChangeKind::LooseEdit | ChangeKind::Revert));
        let unknown = cannot_be_made.or(later.iter().rfind(|it| it.swaps.is_none()));
        Err(unknown.map_or(self.first, |change| change.call.step))
    }

    fn taken_back(&self, later: &[Change], current: &Content) -> Option<Content> {
        let mut content = current.clone();
        for of_one_step in later.chunk_by(|a, b| a.call.step == b.call.step).rev() {
            content = take_back(self.history, of_one_step[0].call.step, content.as_deref()).ok()?;
        }
        Some(content)
    }

    /// Where the log shows too few of an edit's neighbours to be sure of its place, its text has to do.
    fn taken_back_by_text(&self, later: &[Change], current: &Content) -> Option<Content> {
        let mut content = current.clone();
        for of_one_step in later.chunk_by(|a, b| a.call.step == b.call.step).rev() {
            content = match take_back(self.history, of_one_step[0].call.step, content.as_deref()) {
                Ok(earlier) => earlier,
                Err(_) => Some(of_one_step.iter().try_rfold(content?, |text, change| reversed(change, &text))?),
            };
        }
        Some(content)
    }

    fn rewound(&self, earlier: &[Change], later: &[Change], current: &Content, committed: &Content) -> Option<Content> {
        let content = self.taken_back(later, current)?;
        // The user may have thrown the run's changes away, or never had them.
        let has_the_earlier_ones = match earlier.last() {
            None => self.moved_in.is_none() || content.is_some(),
            Some(last) if starts_afresh(last) => redo(last, &None).as_ref() == Some(&content),
            Some(last) => match take_back(self.history, last.call.step, content.as_deref()) {
                Ok(_) => true,
                Err(Refusal::Gone) => false,
                Err(_) => content.is_some() && content != *committed,
            },
        };
        has_the_earlier_ones.then_some(content)
    }

    fn replayed(&self, earlier: &[Change], current: &Content, committed: &Content) -> Option<Content> {
        if let Some(at) = earlier.iter().rposition(starts_afresh) {
            return replay(&earlier[at..], &None);
        }
        let first = self.changes().first()?;
        let original = self.history.before(first.call);
        let lacks_the_first = match (&first.edit, current) {
            (Some(edit), Some(text)) if matches!(edit.kind, EditKind::Replace { .. }) => {
                text.contains(&*edit.old.decode()) && !text.contains(&*edit.new.decode())
            }
            _ => false,
        };
        let mut starts = vec![committed.clone()];
        if original.is_exact() || lacks_the_first {
            starts.insert(0, current.clone());
        }
        starts.extend(content(&original));
        starts.iter().filter(|start| self.could_start_as(start)).find_map(|start| replay(earlier, start))
    }

    fn could_start_as(&self, content: &Content) -> bool {
        let (Some(first), Some(text)) = (self.changes().first(), content) else { return false };
        self.history.before(first.call).agrees_with(text)
    }
}

/// Whether the file after `change` owes nothing to the file before it.
fn starts_afresh(change: &Change) -> bool {
    match change.kind {
        ChangeKind::Delete => true,
        ChangeKind::Edit => change.edit.as_ref().is_some_and(|edit| edit.kind == EditKind::Write),
        ChangeKind::LooseEdit | ChangeKind::Revert => false,
    }
}

/// Claude Code records the earlier text of a CRLF file with line feeds.
fn lacks_returns(recorded: &Content, real: &Content) -> bool {
    let (Some(recorded), Some(real)) = (recorded, real) else { return false };
    real.contains("\r\n") && !recorded.contains('\r')
}

fn replay(changes: &[Change], start: &Content) -> Option<Content> {
    changes.iter().try_fold(start.clone(), |content, change| redo(change, &content))
}
