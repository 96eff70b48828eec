//! Which steps first proposed and first wrote the code that the run ended with.
//!
//! Code is compared as pairs of neighbouring words, so that it is known again in prose, in a `sed` script or in a
//! program that edits, however it is quoted or indented there.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use trajlint_model::{StepId, bits};

use crate::context::Context;
use crate::facts::{Facts, FileKey, Role, hunks};
use crate::parallel;
use crate::phrases::is_word_byte;
use crate::workspace::Line;

const MOST_LINES: usize = 2000;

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
    /// It spells out a whole line, if only in a scratch script.
    pub holds_a_line: bool,
}

impl Lineage {
    pub fn new(context: &Context, steps: Range<usize>) -> Self {
        let (run, facts) = (context.run, context.facts);
        let submitted = facts
            .patch
            .as_ref()
            .filter(|_| steps.end == run.steps.len())
            .map(|patch| from_patch(&patch.decode(), facts));
        let (mut lines, old) =
            submitted.filter(|(lines, _)| !lines.is_empty()).unwrap_or_else(|| from_workspace(context, steps.clone()));
        // A report on a fix is no part of the fix, even where the task asks for one.
        let is_code = |(file, _): &(FileKey, String)| facts.files[*file].is_code();
        if facts.mends_existing_code() && lines.iter().any(is_code) {
            lines.retain(is_code);
        }
        // A sample of a large body of code tells where it came from as well as all of it.
        let stride = lines.len().div_ceil(MOST_LINES).max(1);
        let lines: Vec<_> = lines.into_iter().step_by(stride).collect();
        let mut owners: FxHashMap<u64, usize> = FxHashMap::default();
        for (index, (_, line)) in lines.iter().enumerate() {
            pairs(line).filter(|pair| !old.contains(pair)).for_each(|pair| _ = owners.entry(pair).or_insert(index));
        }
        let mut sizes = vec![0; lines.len()];
        owners.values().for_each(|&line| sizes[line] += 1);
        let share = |count: usize| count as f32 / owners.len().max(1) as f32;
        let held = parallel::map(steps.len(), steps.map(StepId), |id| {
            let surviving = |found: &mut FxHashSet<u64>, text: &trajlint_model::Text| {
                if !owners.is_empty() {
                    found.extend(pairs(&text.stored()).filter(|pair| owners.contains_key(pair)));
                }
            };
            let (mut prose, mut edits, mut scratch) = Default::default();
            [&run.step(id).thought, &run.step(id).message].into_iter().for_each(|text| surviving(&mut prose, text));
            for edit in facts.step(id).edits() {
                surviving(if facts.is_source_edit(edit) { &mut edits } else { &mut scratch }, &edit.new);
            }
            [prose, edits, scratch]
        });
        let (mut seen, mut written) = (FxHashSet::default(), FxHashSet::default());
        let shares = held.into_iter().map(|[prose, edits, scratch]| {
            let mut per_line: FxHashMap<usize, usize> = FxHashMap::default();
            prose.union(&edits).for_each(|pair| *per_line.entry(owners[pair]).or_default() += 1);
            let mut with_scratch = per_line.clone();
            scratch
                .iter()
                .filter(|pair| !prose.contains(pair) && !edits.contains(pair))
                .for_each(|pair| *with_scratch.entry(owners[pair]).or_default() += 1);
            StepShare {
                holds_a_line: with_scratch.iter().any(|(&line, &count)| count > 1 && count == sizes[line]),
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

fn from_workspace(context: &Context, steps: Range<usize>) -> Survivors {
    let facts = context.facts;
    let (mut lines, mut old) = Survivors::default();
    let Some((last, _)) = facts.calls_in(steps.clone()).next_back() else { return (lines, old) };
    let edits = facts.edits_in(steps.clone()).filter(|(_, edit)| edit.applied && facts.is_source_edit(edit));
    for file in edits.map(|(_, edit)| edit.file).collect::<BTreeSet<_>>() {
        let history = context.history(file);
        let is_new = |line: &Line| line.author.is_some_and(|author| steps.contains(&author.step.0));
        for (_, line) in history.after(last).known_lines() {
            if is_new(line) && is_statement(&line.text) {
                lines.push((file, line.text.trim().to_owned()));
            }
        }
        for change in history.changes().iter().filter(|change| steps.contains(&change.call.step.0)) {
            let removed = change.removed.iter().map(|&line| history.line(line));
            removed.filter(|line| !is_new(line)).for_each(|line| old.extend(pairs(&line.text)));
        }
    }
    (lines, old)
}

fn is_statement(line: &str) -> bool {
    let line = line.trim_start();
    line.len() > 3 && !["# ", "//", "/*", "* ", "\"\"\""].iter().any(|comment| line.starts_with(comment))
}

/// Hashes of each two neighbouring words on a line. An escape is no part of a word and `\n` ends a line, so text gives
/// the same pairs as it is stored and as it is decoded.
fn pairs(text: &str) -> impl Iterator<Item = u64> {
    let bytes = text.as_bytes();
    let (mut carry, mut previous, mut gap_start) = (0, None, 0);
    let edges = bits::offsets(bytes, move |block| {
        let words = bits::mask(block, is_word_byte);
        let edges = words ^ (words << 1 | carry);
        carry = words >> 63;
        edges
    });
    let mut edges = edges.chain([bytes.len()]);
    std::iter::from_fn(move || {
        loop {
            let (mut start, end) = (edges.next()?, edges.next()?);
            let gap = &bytes[std::mem::replace(&mut gap_start, end)..start];
            let escape = (gap.last() == Some(&b'\\')).then(|| bytes[start]);
            if escape == Some(b'n') || gap.contains(&b'\n') {
                previous = None;
            }
            start += match escape {
                Some(b'n' | b'r' | b't') => 1,
                Some(b'u') => 5,
                _ => 0,
            };
            if start < end {
                let word = FxBuildHasher.hash_one(&bytes[start..end]);
                if let Some(before) = previous.replace(word) {
                    return Some(before.rotate_left(17) ^ word);
                }
            }
        }
    })
}
