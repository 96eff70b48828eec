//! Which steps first proposed and first wrote the code that the run ended with.
//!
//! Code is compared as pairs of neighbouring words, so that it is known again in prose, in a `sed` script or in a
//! program that edits, however it is quoted or indented there.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use trajlint_model::{Run, StepId};

use crate::facts::{Action, EditKind, Facts, FileKey, Role, hunks};
use crate::phrases::is_word_byte;

#[derive(Clone, Debug, Default)]
pub struct Lineage {
    /// The new lines that stand at the end, each with its file.
    pub lines: Vec<(FileKey, String)>,
    /// One for each step of the range.
    pub shares: Vec<StepShare>,
}

/// Shares of the surviving code, from 0 to 1.
#[derive(Clone, Debug, Default)]
pub struct StepShare {
    /// What no earlier step had in its prose or its calls.
    pub introduced: f32,
    pub in_prose: f32,
    /// In edits to the work, whether or not they were applied.
    pub in_edits: f32,
    /// What no earlier step had tried to write.
    pub first_written: f32,
    /// The index in [`Lineage::lines`] of the line that it has most of.
    pub line: Option<usize>,
}

impl Lineage {
    pub fn new(run: &Run, facts: &Facts, steps: Range<usize>) -> Self {
        let submitted =
            run.patch.as_ref().filter(|_| steps.end == run.steps.len()).map(|patch| from_patch(&patch.decode(), facts));
        let (lines, old) =
            submitted.filter(|(lines, _)| !lines.is_empty()).unwrap_or_else(|| from_edits(facts, steps.clone()));
        let mut owners: FxHashMap<u64, usize> = FxHashMap::default();
        for (index, (_, line)) in lines.iter().enumerate() {
            pairs(line).filter(|pair| !old.contains(pair)).for_each(|pair| _ = owners.entry(pair).or_insert(index));
        }
        let share = |count: usize| count as f32 / owners.len().max(1) as f32;
        let (mut seen, mut written) = (FxHashSet::default(), FxHashSet::default());
        let shares = steps.map(StepId).map(|id| {
            let surviving = |found: &mut FxHashSet<u64>, text: &trajlint_model::Text| {
                if !owners.is_empty() {
                    found.extend(pairs(&text.decode()).filter(|pair| owners.contains_key(pair)));
                }
            };
            let (mut prose, mut edits) = Default::default();
            [&run.step(id).thought, &run.step(id).message].into_iter().for_each(|text| surviving(&mut prose, text));
            facts
                .step(id)
                .edits()
                .filter(|edit| facts.is_source_edit(edit))
                .for_each(|edit| surviving(&mut edits, &edit.new));
            let mut per_line: FxHashMap<usize, usize> = FxHashMap::default();
            prose.union(&edits).for_each(|pair| *per_line.entry(owners[pair]).or_default() += 1);
            StepShare {
                introduced: share(prose.union(&edits).filter(|pair| seen.insert(**pair)).count()),
                in_prose: share(prose.len()),
                in_edits: share(edits.len()),
                first_written: share(edits.iter().filter(|pair| written.insert(**pair)).count()),
                line: per_line
                    .into_iter()
                    .max_by_key(|&(line, count)| (count, std::cmp::Reverse(line)))
                    .map(|(line, _)| line),
            }
        });
        Self { shares: shares.collect(), lines }
    }
}

/// The surviving lines, and the word pairs that were there before.
type Survivors = (Vec<(FileKey, String)>, FxHashSet<u64>);

fn from_patch(patch: &str, facts: &Facts) -> Survivors {
    let (mut lines, mut old) = Survivors::default();
    for hunk in hunks(patch) {
        if let Some(file) = facts.files.find(&hunk.path).filter(|&file| facts.files[file].role == Role::Source) {
            old.extend(pairs(&hunk.old));
            lines
                .extend(hunk.added.iter().filter(|line| is_statement(line)).map(|line| (file, line.trim().to_owned())));
        }
    }
    (lines, old)
}

fn from_edits(facts: &Facts, steps: Range<usize>) -> Survivors {
    // Each file's standing lines, with a serial number to restore their order.
    let mut standing: FxHashMap<FileKey, FxHashMap<String, usize>> = FxHashMap::default();
    let (mut old, mut serial) = (FxHashSet::default(), 0..);
    for action in facts.calls_in(steps).flat_map(|(_, call)| &call.actions) {
        match action {
            Action::Edit(edit) if edit.applied && facts.is_source_edit(edit) => {
                let lines = standing.entry(edit.file).or_default();
                if edit.kind == EditKind::Write {
                    lines.clear();
                }
                for line in edit.old.decode().lines() {
                    if lines.remove(line.trim()).is_none() {
                        old.extend(pairs(line));
                    }
                }
                lines.extend(
                    edit.new
                        .decode()
                        .lines()
                        .filter(|line| is_statement(line))
                        .map(|line| line.trim().to_owned())
                        .zip(&mut serial),
                );
            }
            Action::Revert { files, can_be_undone: false } if files.is_empty() => standing.clear(),
            Action::Revert { files, can_be_undone: false } => files.iter().for_each(|file| _ = standing.remove(file)),
            _ => {}
        }
    }
    let mut lines: Vec<_> = standing
        .into_iter()
        .flat_map(|(file, lines)| lines.into_iter().map(move |(line, at)| (at, file, line)))
        .collect();
    lines.sort_unstable();
    (lines.into_iter().map(|(_, file, line)| (file, line)).collect(), old)
}

fn is_statement(line: &str) -> bool {
    let line = line.trim_start();
    line.len() > 3 && !["# ", "//", "/*", "* ", "\"\"\""].iter().any(|comment| line.starts_with(comment))
}

/// Hashes of each two neighbouring words on a line. A written `\n` ends a line too.
fn pairs(text: &str) -> impl Iterator<Item = u64> {
    let bytes = text.as_bytes();
    let (mut at, mut previous) = (0, None);
    std::iter::from_fn(move || {
        loop {
            let length = bytes.get(at..)?.iter().take_while(|&&byte| is_word_byte(byte)).count();
            if length == 0 {
                let is_written_break = bytes[at..].starts_with(br"\n");
                previous = previous.filter(|_| !is_written_break && bytes.get(at) != Some(&b'\n'));
                at += 1 + usize::from(is_written_break);
                continue;
            }
            let word = FxBuildHasher.hash_one(&bytes[at..at + length]);
            at += length;
            if let Some(before) = previous.replace(word) {
                return Some(before.rotate_left(17) ^ word);
            }
        }
    })
}
