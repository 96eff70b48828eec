//! The files of a run: each one's known lines at each step, and the call that wrote each line.
//!
//! Tracing, rules and fixes all ask this one model. A file's history is replayed from the facts when it is first asked
//! for, so files that nobody asks about cost nothing.

mod align;
mod delegation;
mod draft;
mod edits;
mod history;
mod kept;
mod net;
mod past;
mod replay;
mod shown;
mod swap;
#[cfg(test)]
mod tests;
mod version;

use std::sync::{Arc, OnceLock};

pub(crate) use align::align;
pub use delegation::works_unseen;
pub use history::{Change, ChangeKind, History, Snapshot};
pub use past::{Body, Doubt, FileAt, FileDiff, NetDiff};
use rustc_hash::FxHashMap;
pub use swap::{Side, Swap};
use trajlint_model::{CallId, Run};
pub use version::{Extent, Line, LineId};

use crate::facts::{Action, Facts, FileKey, OperationKind, Status};

#[derive(Debug, Default)]
pub struct Workspace {
    files: FxHashMap<FileKey, Tracked>,
    /// The calls that can change any file, or that decide what a revert goes back to.
    sweeping_calls: Vec<CallId>,
    untouched: History,
}

#[derive(Debug, Default)]
struct Tracked {
    /// The calls that name the file, in order.
    calls: Vec<CallId>,
    history: OnceLock<Arc<History>>,
}

impl Workspace {
    pub(crate) fn new(run: &Run, facts: &Facts) -> Self {
        let (mut workspace, mut moves) = (Self::default(), FxHashMap::default());
        for (id, call) in facts.calls().filter(|(_, call)| call.status != Status::Rejected) {
            let mut is_sweeping = call
                .operations
                .iter()
                .any(|operation| matches!(operation.kind, OperationKind::Commit { .. } | OperationKind::Unstash));
            for action in &call.actions {
                let files = match action {
                    Action::Read { file, .. } | Action::Delete { file } => std::slice::from_ref(file),
                    Action::Edit(edit) => std::slice::from_ref(&edit.file),
                    Action::Move { from, to } => &[*from, *to],
                    Action::Rewrite { files, .. } | Action::Revert { files, .. } => files,
                    Action::Delegate if works_unseen(run, id) => &[],
                    _ => continue,
                };
                is_sweeping |= files.is_empty();
                if let Action::Move { to, .. } = action {
                    moves.insert(facts.files[*to].path.as_str(), id);
                }
                for file in files {
                    let calls = &mut workspace.files.entry(*file).or_default().calls;
                    if calls.last() != Some(&id) {
                        calls.push(id);
                    }
                }
            }
            if is_sweeping {
                workspace.sweeping_calls.push(id);
            }
        }
        if !moves.is_empty() {
            workspace.follow_moved_folders(facts, &moves);
        }
        workspace
    }

    /// A folder that is moved takes its files along. `moves` has the last move to each path.
    fn follow_moved_folders(&mut self, facts: &Facts, moves: &FxHashMap<&str, CallId>) {
        for (key, file) in facts.files.iter() {
            let mut folders = file.path.match_indices('/').map(|(end, _)| &file.path[..end]);
            let Some(&call) = folders.find_map(|folder| moves.get(folder)) else { continue };
            let calls = &mut self.files.entry(key).or_default().calls;
            if let Err(at) = calls.binary_search(&call) {
                calls.insert(at, call);
            }
        }
    }

    pub(crate) fn history(&self, run: &Run, facts: &Facts, file: FileKey) -> &History {
        match self.files.get(&file) {
            Some(tracked) => tracked.history.get_or_init(|| replay::history(self, run, facts, file).into()),
            None => &self.untouched,
        }
    }

    fn calls_naming(&self, file: FileKey) -> &[CallId] {
        self.files.get(&file).map_or(&[], |tracked| &tracked.calls)
    }
}
