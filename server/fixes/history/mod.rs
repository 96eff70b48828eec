//! What a run did to one file, as rewrites that can be made again or taken back.

mod exact;
mod rewrite;
mod sheet;
mod shown;
mod state;

use std::collections::BTreeMap;

use rewrite::Forward;
pub use rewrite::{Content, Rewrite};
pub(crate) use sheet::Sheet;
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, CallFacts, FileKey, Status};
use trajlint_model::{Call, CallId};

#[derive(Clone, Debug, Default)]
pub struct History {
    /// In order. Edits that were refused are left out.
    pub rewrites: Vec<Rewrite>,
    /// What the log shows of the file before the first rewrite.
    original: Sheet,
    /// What the log shows of the file after the last.
    pub(crate) latest: Sheet,
    is_new: bool,
}

impl History {
    /// The history of each wanted file, from the calls that `goes_on` accepts.
    pub fn of(
        analysis: &Analysis,
        wanted: impl Fn(FileKey) -> bool,
        goes_on: impl Fn(CallId) -> bool,
    ) -> BTreeMap<FileKey, Self> {
        let mut histories = BTreeMap::<FileKey, Self>::new();
        for (id, facts) in analysis.facts().calls().take_while(|&(id, _)| goes_on(id)) {
            let call = analysis.run().call(id);
            for action in facts.actions.iter().filter(|_| facts.status != Status::Rejected) {
                let files = match action {
                    // A stash is nearly always popped again; where it is not, later rewrites fail to match.
                    Action::Revert { can_be_undone: true, .. } => Vec::new(),
                    Action::Revert { files, .. } if files.is_empty() => histories.keys().copied().collect(),
                    Action::Revert { files, .. } => files.clone(),
                    Action::Move { from, to } => vec![*from, *to],
                    action => action.file().into_iter().collect(),
                };
                for file in files.into_iter().filter(|&file| wanted(file)) {
                    let is_new = analysis.facts().files[file].created.is_some();
                    histories
                        .entry(file)
                        .or_insert_with(|| Self { is_new, ..Self::default() })
                        .add(id, call, facts, action);
                }
            }
        }
        histories
    }

    fn add(&mut self, id: CallId, call: &Call, facts: &CallFacts, action: &Action) {
        let forward = match action {
            Action::Read { lines, .. } => {
                shown::lines(call, facts, lines.as_ref())
                    .into_iter()
                    .for_each(|shown| self.latest.show(&shown, id.step));
                return;
            }
            Action::Edit(edit) if edit.applied => exact::exactly(edit),
            Action::Delete { .. } if facts.status != Status::Failed => Some(Forward::Whole(None)),
            Action::Revert { .. } | Action::Move { .. } => None,
            _ => return,
        };
        if self.rewrites.is_empty() {
            self.original = self.latest.clone();
        }
        let back = self.latest.follow(forward.as_ref());
        self.rewrites.push(Rewrite { call: id, forward, back });
    }
}
