//! Every call that changed something, indexed by the words that it added and removed.

use std::hash::Hasher;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHasher};
use trajlint_model::{CallId, Run, Text};

use crate::facts::{Action, CallFacts, Facts, FileKey, OperationKind, Status};
use crate::parallel;
use crate::workspace::{ChangeKind, History, Workspace, works_unseen};

/// Of a longer line, a brief or a command, only this many bytes are indexed.
const LONGEST_LINE: usize = 1024;
const LONGEST_TEXT: usize = 16 * 1024;

/// What one call did to one file, or to files that it does not name.
pub(super) struct Suspect<'a> {
    pub call: CallId,
    pub kind: SuspectKind,
    pub file: Option<FileKey>,
    pub added: Vec<std::borrow::Cow<'a, str>>,
    pub removed: Vec<&'a str>,
    /// What its file is about. This and the next are worked out once, however many incidents are held against it.
    pub subject: OnceLock<String>,
    pub word_counts: OnceLock<WordCounts>,
}

pub(super) struct WordCounts {
    pub by_stem: FxHashMap<Term, u32>,
    pub length: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SuspectKind {
    Edit,
    /// It deleted the file or the folder, or moved it away.
    Removal,
    /// A script over many files; `added` is the script.
    BulkEdit,
    /// `added` is the command.
    Dependencies,
    /// A subagent whose own steps the log lacks; `added` is its brief and its report.
    Delegation,
    /// `added` is the command, with its message. Only a person objects to one.
    Commit,
}

pub(super) struct Suspects<'a> {
    /// In order of time.
    all: Vec<Suspect<'a>>,
    /// For each term, the suspects that have it, in order.
    holders: FxHashMap<Term, Vec<u32>>,
}

/// The hash of a word, or of two words that follow each other, blind to case.
pub(super) type Term = u64;

impl<'a> Suspects<'a> {
    pub fn new(run: &'a Run, facts: &'a Facts, workspace: &'a Workspace) -> Self {
        let steps = run.steps.len();
        let changed = facts.files.iter().filter(|(_, file)| file.last_changed.is_some()).map(|(key, _)| key);
        let edits = parallel::map(steps, changed, |file| edits_of(workspace.history(run, facts, file), file));
        let mut all: Vec<_> = edits.into_iter().flatten().collect();
        for (id, call) in facts.calls().filter(|(_, call)| call.status != Status::Rejected) {
            add_other_changes(&mut all, run, facts, id, call);
        }
        all.sort_by_key(|suspect| (suspect.call, suspect.file));
        let terms = parallel::map(steps, &all, Suspect::terms);
        let mut holders = FxHashMap::<Term, Vec<u32>>::default();
        for (index, terms) in terms.into_iter().enumerate() {
            terms.into_iter().for_each(|term| holders.entry(term).or_default().push(index as u32));
        }
        Self { all, holders }
    }

    pub fn get(&self, index: usize) -> &Suspect<'a> {
        &self.all[index]
    }

    /// The indices of those after `start` and up to `end`, but no more than the latest `most`.
    pub fn between(&self, start: Option<CallId>, end: CallId, most: usize) -> Range<usize> {
        let end = self.all.partition_point(|suspect| suspect.call <= end);
        let start = self.all.partition_point(|suspect| Some(suspect.call) <= start);
        start.clamp(end.saturating_sub(most), end)..end
    }

    pub fn latest_first(&self, among: Range<usize>) -> impl Iterator<Item = &Suspect<'a>> + Clone {
        self.all[among].iter().rev()
    }

    /// The indices of those in `among` that added or removed `term`, in order.
    pub fn holding(&self, term: Term, among: &Range<usize>) -> &[u32] {
        let Some(holders) = self.holders.get(&term) else { return &[] };
        let from = |index: usize| holders.partition_point(|&holder| (holder as usize) < index);
        &holders[from(among.start)..from(among.end)]
    }
}

fn edits_of(history: &History, file: FileKey) -> Vec<Suspect<'_>> {
    let mut suspects = Vec::new();
    for changes in history.changes().chunk_by(|a, b| a.call == b.call) {
        let text = |line| &*history.line(line).text;
        let added: Vec<_> = changes.iter().flat_map(|it| &it.added).map(|&line| text(line).into()).collect();
        let removed: Vec<_> = changes.iter().flat_map(|it| &it.removed).map(|&line| text(line)).collect();
        let is_deleted = changes[changes.len() - 1].kind == ChangeKind::Delete;
        let changes_nothing =
            added.is_empty() && removed.is_empty() && changes.iter().all(|it| it.kind == ChangeKind::Edit);
        if !changes_nothing {
            let kind = if is_deleted { SuspectKind::Removal } else { SuspectKind::Edit };
            suspects.push(Suspect {
                call: changes[0].call,
                kind,
                file: Some(file),
                added,
                removed,
                subject: OnceLock::new(),
                word_counts: OnceLock::new(),
            });
        }
    }
    suspects
}

fn add_other_changes<'a>(all: &mut Vec<Suspect<'a>>, run: &'a Run, facts: &Facts, id: CallId, call: &CallFacts) {
    let mut add = |kind, file, texts: &[&Text]| {
        let mut added = Vec::new();
        for text in texts {
            added.extend(text.head(LONGEST_TEXT).lines().map(|line| line.to_owned().into()));
        }
        all.push(Suspect {
            call: id,
            kind,
            file,
            added,
            removed: Vec::new(),
            subject: OnceLock::new(),
            word_counts: OnceLock::new(),
        });
    };
    for action in &call.actions {
        match action {
            Action::Delete { file } | Action::Move { from: file, .. } if facts.files[*file].last_changed.is_none() => {
                add(SuspectKind::Removal, Some(*file), &[]);
            }
            Action::Rewrite { script, .. } if !script.is_empty() => add(SuspectKind::BulkEdit, None, &[script]),
            Action::Delegate if works_unseen(run, id) => {
                let call = run.call(id);
                let brief = call.args.iter().map(|arg| &arg.value);
                add(
                    SuspectKind::Delegation,
                    None,
                    &Vec::from_iter(brief.chain(call.result.iter().map(|it| &it.output))),
                );
            }
            _ => {}
        }
    }
    let Some(command) = &call.command else { return };
    if call.operations.iter().any(|it| it.kind == OperationKind::AddDependency) {
        add(SuspectKind::Dependencies, None, &[command]);
    } else if call.operations.iter().any(|it| matches!(it.kind, OperationKind::Commit { .. })) {
        add(SuspectKind::Commit, None, &[command]);
    }
}

impl Suspect<'_> {
    pub fn added(&self) -> impl Iterator<Item = &str> {
        self.added.iter().map(|line| &**line)
    }

    /// Whether it can make a check fail.
    pub fn changes_files(&self) -> bool {
        self.kind != SuspectKind::Commit
    }

    fn terms(&self) -> Vec<Term> {
        let mut found = Vec::new();
        for line in self.added().chain(self.removed.iter().copied()) {
            for_each_term(line, |term, _, _| found.push(term));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

pub(super) fn term(word: &str) -> Term {
    let mut hasher = FxHasher::default();
    for chunk in word.as_bytes().chunks(8) {
        let mut bytes = [0; 8];
        bytes[..chunk.len()].copy_from_slice(chunk);
        hasher.write_u64(u64::from_le_bytes(bytes) | 0x2020_2020_2020_2020);
    }
    hasher.finish()
}

/// Calls `found` with each word of a line and each pair of neighbouring words: the term, its text, and whether it is a pair.
pub(super) fn for_each_term<'a>(line: &'a str, mut found: impl FnMut(Term, &'a str, bool)) {
    let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
    let mut previous: Option<(Term, usize)> = None;
    for word in crate::phrases::words(line) {
        let (hash, start) = (term(word), word.as_ptr().addr() - line.as_ptr().addr());
        found(hash, word, false);
        if let Some((before, its_start)) = previous.replace((hash, start)) {
            found(before.rotate_left(17) ^ hash, &line[its_start..start + word.len()], true);
        }
    }
}
