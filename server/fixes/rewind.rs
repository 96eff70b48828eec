//! A file's text at an earlier point of the run, from its text now and in the commit that the run started from.

use std::collections::BTreeMap;

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, EditKind, File, FileKey, Status};
use trajlint_analysis::workspace::{Change, ChangeKind, History};
use trajlint_model::StepId;

use crate::undo::take_back::{Refusal, content, take_back};
use crate::{Content, redo};

/// One file that the run changed.
pub struct Rewind<'a> {
    pub file: FileKey,
    /// The first step that changed it.
    pub first: StepId,
    history: &'a History,
    is_new: bool,
    /// The last step that renamed another file to it. The history's changes do not lead across that.
    moved_in: Option<StepId>,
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
            Some(Self { file, first, history, is_new: about.created.is_some() || first_move == Some(first), moved_in })
        };
        analysis.facts().files.iter().filter_map(rewind).collect()
    }

    /// In order.
    pub fn changes(&self) -> &'a [Change] {
        self.history.changes()
    }

    /// The file just before `step`. The error is the step whose change could neither be made again nor taken back.
    pub fn before(&self, step: StepId, current: &Content, committed: &Content) -> Result<Content, StepId> {
        let (earlier, later) = self.changes().split_at(self.changes().partition_point(|it| it.call.step < step));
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
        if let Some(content) = self.replayed(earlier, current, committed) {
            return Ok(content);
        }
        let cannot_be_made = earlier.iter().find(|it| matches!(it.kind, ChangeKind::LooseEdit | ChangeKind::Revert));
        let unknown = cannot_be_made.or(later.iter().rfind(|it| it.swaps.is_none()));
        Err(unknown.map_or(self.first, |change| change.call.step))
    }

    fn rewound(&self, earlier: &[Change], later: &[Change], current: &Content, committed: &Content) -> Option<Content> {
        let mut content = current.clone();
        for of_one_step in later.chunk_by(|a, b| a.call.step == b.call.step).rev() {
            content = take_back(self.history, of_one_step[0].call.step, content.as_deref()).ok()?;
        }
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

fn replay(changes: &[Change], start: &Content) -> Option<Content> {
    changes.iter().try_fold(start.clone(), |content, change| redo(change, &content))
}
