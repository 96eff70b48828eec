//! Tells the work itself from tests, notes and scratch files.

use trajlint_model::StepId;

use super::paths::{has_scratch_name, has_test_name, is_prose, relative_to};
use super::{Action, EditKind, File, Files, Role, StepFacts, Task};

impl Files {
    /// Decides each file's role, which depends on all that the run did with it.
    pub(super) fn settle(mut self, steps: &[StepFacts], task: &Task) -> Self {
        #[derive(Clone, Default)]
        struct Use {
            seen: bool,
            deleted: bool,
            run: bool,
            edited: bool,
        }
        for file in &mut self.files {
            file.name = relative_to(&self.root, &file.path).unwrap_or(&file.path).to_owned();
        }
        let mut uses = vec![Use::default(); self.files.len()];
        for (index, step) in steps.iter().enumerate() {
            for (action, key) in step.actions().filter_map(|action| Some((action, action.file()?))) {
                if let Action::Move { from, .. } = action {
                    uses[key.0] = uses[from.0].clone();
                    self.files[key.0].created = self.files[from.0].created;
                }
                let used = &mut uses[key.0];
                match action {
                    Action::Edit(edit) => {
                        if !used.seen && matches!(edit.kind, EditKind::Write | EditKind::Generated) {
                            self.files[key.0].created = Some(StepId(index));
                        }
                        (used.edited, used.deleted) = (true, false);
                        if edit.applied {
                            self.files[key.0].last_changed = Some(StepId(index));
                        }
                    }
                    Action::Delete { .. } => used.deleted = true,
                    Action::Run(_) => used.run = true,
                    Action::Revert { .. } | Action::Move { .. } => self.files[key.0].last_changed = Some(StepId(index)),
                    _ => {}
                }
                used.seen = true;
            }
        }
        let is_mended = |(file, used): (&File, &Use)| used.edited && file.created.is_none() && file.is_code();
        let mends_existing_code = self.files.iter().zip(&uses).any(is_mended);
        for (file, used) in self.files.iter_mut().zip(&uses) {
            let is_new = file.created.is_some();
            let at_top = !file.name.contains('/');
            file.role = if is_new && task.names(&file.path) && !used.deleted {
                Role::Source
            } else if is_new
                && (used.deleted || has_scratch_name(&file.name) || (at_top && mends_existing_code && used.run))
            {
                Role::Scratch
            } else if has_test_name(&file.name) {
                if is_new && at_top { Role::Scratch } else { Role::Test }
            } else if is_prose(&file.name) && !task.names(&file.path) {
                Role::Prose
            } else {
                Role::Source
            };
        }
        self
    }
}
