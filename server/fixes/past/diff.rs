//! What some steps did to the files, in all.

use std::collections::BTreeSet;
use std::ops::Range;

use trajlint_analysis::facts::{Action, FileKey, Role, Status};
use trajlint_analysis::workspace::{Body, ChangeKind, Doubt, FileAt, FileDiff, NetDiff};
use trajlint_model::StepId;

use super::{Past, owned, without};
use crate::undo::in_project;

impl Past<'_> {
    /// `steps` are indices. A file that they left as they found it is not listed.
    pub fn diff(&self, steps: Range<usize>) -> NetDiff {
        let facts = self.analysis.facts();
        let (mut files, mut sweeping_steps) = (BTreeSet::new(), Vec::new());
        for (id, call) in facts.calls_in(steps.clone()).filter(|(_, call)| call.status != Status::Rejected) {
            for action in &call.actions {
                match action {
                    Action::Edit(edit) if edit.applied => files.extend([edit.file]),
                    Action::Delete { file } => files.extend([*file]),
                    Action::Move { from, to } => files.extend([*from, *to]),
                    Action::Rewrite { files: named, .. } | Action::Revert { files: named, .. } => files.extend(named),
                    _ => {}
                }
            }
            if self.may_change(id, None) && sweeping_steps.last() != Some(&id.step) {
                sweeping_steps.push(id.step);
            }
        }
        // Plans and trials outside the project are no part of the work.
        let is_aside = |file: &FileKey| {
            let about = &facts.files[*file];
            about.is_outside() && matches!(about.role, Role::Scratch | Role::Prose)
        };
        let diffs = files.into_iter().filter(|file| !is_aside(file)).map(|file| self.file_diff(file, steps.clone()));
        let is_change =
            |diff: &FileDiff| diff.before != diff.after || matches!(diff.doubt, Some(Doubt::WithoutStep(_)));
        NetDiff { files: diffs.filter(is_change).collect(), sweeping_steps }
    }

    fn file_diff(&self, file: FileKey, steps: Range<usize>) -> FileDiff {
        let history = self.analysis.history(file);
        let (before, after) = (self.file(file, steps.start), self.file(file, steps.end));
        let is_disturbed = history.is_contradicted_in(steps.clone());
        let lacking = self.unspelled_step(file, steps.clone()).map(Doubt::WithoutStep);
        let diff = |before, after, doubt| FileDiff { file, before, after, doubt };

        if before.doubt.is_none() && after.doubt.is_none() && !is_disturbed {
            return diff(before.body, after.body, None);
        }
        if before.body == Body::Absent && after.body == Body::Absent {
            return diff(before.body, after.body, None);
        }
        if before.body == Body::Absent || after.body == Body::Absent {
            return diff(before.body, after.body, after.doubt.or(before.doubt));
        }
        // Two ends that are known in different ways would differ by more than these steps did.
        if let Body::Whole(text) = &after.body
            && let Some(Some(earlier)) = without(history, history.changes_in(steps.clone()), text.clone())
        {
            return diff(Body::Whole(earlier), after.body, lacking.or(after.doubt));
        }
        let is_logged = |end: &FileAt| matches!(end.body, Body::Whole(_)) && end.doubt != Some(Doubt::FromDisk);
        if is_logged(&before) && is_logged(&after) {
            let outside = is_disturbed.then_some(Doubt::WithOutsideChanges);
            return diff(before.body, after.body, outside.or(after.doubt).or(before.doubt));
        }
        let [before, after] = history.net_change(steps).map(|lines| Body::Parts { lines: owned(lines), numbered: 0 });
        diff(before, after, lacking.or(Some(Doubt::Gaps)))
    }

    /// The first of `steps` that names the file and changes it without the log showing how.
    fn unspelled_step(&self, file: FileKey, steps: Range<usize>) -> Option<StepId> {
        let (history, about) = (self.analysis.history(file), &self.analysis.facts().files[file]);
        let changes = history.changes_in(steps.clone());
        let loose = changes.iter().find(|change| change.kind == ChangeKind::LooseEdit).map(|change| change.call);
        // A discard is taken to undo the run's edits. It also costs the file what it had besides, which is in no call.
        let may_have_lost_more =
            || in_project(self.workspace, about).is_some_and(|(_, now)| !history.at_end().agrees_with(&now));
        let rewrites_it = |action: &Action| match action {
            Action::Rewrite { files, .. } => files.contains(&file),
            Action::Revert { files, can_be_undone: false } => {
                files.contains(&file) && (changes.is_empty() || may_have_lost_more())
            }
            _ => false,
        };
        let mut calls = self.analysis.facts().calls_in(steps);
        let rewrite = calls.find(|(_, call)| call.actions.iter().any(rewrites_it)).map(|(id, _)| id);
        loose.or(rewrite).map(|call| call.step)
    }
}
