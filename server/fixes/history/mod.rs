//! What a run did to one file, as rewrites that can be made again or taken back.

mod rewrite;
mod sheet;
mod shown;
mod state;

use std::collections::BTreeMap;

use rewrite::Forward;
pub use rewrite::{Content, Rewrite};
pub(crate) use sheet::Sheet;
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, CallFacts, Edit, EditKind, FileKey, Status};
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
            Action::Edit(edit) if edit.applied => exactly(edit, call, facts),
            Action::Delete { .. } if facts.status != Status::Failed => Some(Forward::Whole(None)),
            Action::Revert { .. } => None,
            _ => return,
        };
        if self.rewrites.is_empty() {
            self.original = self.latest.clone();
        }
        let back = self.latest.follow(forward.as_ref());
        self.rewrites.push(Rewrite { call: id, forward, back });
    }
}

/// The edit, if the facts hold all of it. They keep only the gist of what a shell command writes.
fn exactly(edit: &Edit, call: &Call, facts: &CallFacts) -> Option<Forward> {
    let (old, new) = (edit.old.decode().into_owned(), edit.new.decode().into_owned());
    let command = facts.command.as_ref().map(|command| command.decode());
    let command = command.as_deref();
    let is_literal = command.is_none_or(|command| is_literal_here_document(command, &new));
    let whole_lines = |text: String| if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" };
    let text = |text: String| if command.is_some() { whole_lines(text) } else { text };
    match &edit.kind {
        _ if call.input.stored().contains("*** Move to: ") => None,
        EditKind::Replace { all } => Some(Forward::Replace { old, new, all: *all }),
        EditKind::Write if is_literal || command?.contains("*** Add File: ") => Some(Forward::Whole(Some(text(new)))),
        EditKind::Append if is_literal => Some(Forward::Append(text(new))),
        EditKind::Insert { after } if command.is_none() => {
            Some(Forward::Lines { range: *after..*after, new: whole_lines(new) })
        }
        EditKind::Lines(lines) => {
            let (first, last) = (*lines.start(), *lines.end());
            let scripts = [format!("{first},{last}d"), format!("{first}d")];
            let only_deletes = |command: &str| {
                let mut words = command.split([' ', '\'', '"']);
                facts.edits().count() == 1 && words.any(|word| scripts.iter().any(|script| script == word))
            };
            let range = first.checked_sub(1).filter(|&start| start <= last)?..last;
            command.is_none_or(only_deletes).then(|| Forward::Lines { range, new: whole_lines(new) })
        }
        _ => None,
    }
}

/// Whether `body` is a here-document of `command` in which the shell expands nothing.
fn is_literal_here_document(command: &str, body: &str) -> bool {
    let Some(before) = command.find(&format!("\n{body}")).map(|at| &command[..at]) else { return false };
    let opening = before.lines().next_back().and_then(|line| line.split_once("<<"));
    opening.is_some_and(|(_, delimiter)| {
        !delimiter.starts_with(['-', '<'])
            && (delimiter.trim_start().starts_with(['\'', '"']) || !body.contains(['$', '`', '\\']))
    })
}
