//! The authors of a file's lines, by the history of one file of a run.

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::matching::{self, Known, has_substance, key};
use super::{LONG_LINE, SourceFile, meaning};
use crate::workspace::{Change, Extent, History, LineId};

/// So many of the latest changes are looked for on their own.
const MOST_CHANGES: usize = 256;

pub fn authors(file: &SourceFile, history: &History) -> Vec<Option<CallId>> {
    if history.all_lines().all(|line| line.author.is_none()) {
        return vec![None; file.lines.len()];
    }
    let end = history.at_end();
    let mut lines = find(file, history, end.ids(), end.extent() == Extent::Whole);
    find_earlier_lines(file, history, &mut lines);
    drop_restored_lines(file, history, &mut lines);
    meaning::drop_changed_lines(file, history, &mut lines);
    let mut authors: Vec<_> = lines.iter().map(|line| history.line((*line)?).author).collect();
    drop_lone_punctuation(file, history, &mut authors);
    authors
}

/// For each line of `file`, the one of `slots` that it is.
fn find(file: &SourceFile, history: &History, slots: &[Option<LineId>], is_whole: bool) -> Vec<Option<LineId>> {
    let known: Vec<_> = slots.iter().map(|slot| slot.map(|id| Known::of(history.line(id)))).collect();
    matching::origins(&known, file, is_whole).into_iter().map(|origin| slots[origin?]).collect()
}

/// Lines that the run took out again may be back, and those that a formatter changed have lost their author in the
/// workspace.
fn find_earlier_lines(file: &SourceFile, history: &History, lines: &mut [Option<LineId>]) {
    let is_written = |line: &Option<LineId>| line.is_some_and(|id| history.line(id).author.is_some());
    let found = lines.iter().flatten().map(|&id| history.line(id));
    let found: FxHashSet<_> = found.map(|line| (line.author, key(&line.text))).collect();
    // Looking for a change takes a pass over the file, and most are not there.
    let may_be_back = |change: &&Change| {
        let added = change.added.iter().map(|&id| history.line(id)).filter(|line| has_substance(&line.text));
        let missing = added.map(|line| (line.author, key(&line.text))).filter(|line| !found.contains(line));
        let (there, gone): (Vec<_>, Vec<_>) = missing.map(|(_, key)| key).partition(|key| file.spelled.holds(key));
        there.iter().any(|key| gone.is_empty() || key.len() >= LONG_LINE)
    };
    let changes = history.changes().iter().rev().filter(may_be_back);
    let removed: FxHashSet<_> = history.changes().iter().flat_map(|change| &change.removed).collect();
    for change in changes.take(MOST_CHANGES) {
        if lines.iter().all(is_written) {
            return;
        }
        let found = find(file, history, &with_context(change), false);
        for (index, (line, &earlier)) in lines.iter_mut().zip(&found).enumerate() {
            // A line that the run took out is back only beside one of its neighbours. Elsewhere someone typed it.
            if earlier.is_some_and(|id| removed.contains(&id)) && !has_neighbour(file, &found, index) {
                continue;
            }
            // A line that was seen before the change is not the change's.
            if is_written(&earlier) && !is_written(line) && line.is_none_or(|seen| Some(seen) > earlier) {
                *line = earlier;
            }
        }
    }
}

/// Whether the nearest line with substance above or below `index` is `found` too, or there is none.
fn has_neighbour(file: &SourceFile, found: &[Option<LineId>], index: usize) -> bool {
    const FARTHEST: usize = 8;
    let is_telling = |at: &usize| has_substance(file.lines[*at]);
    let above = (0..index).rev().take(FARTHEST).find(is_telling);
    let below = (index + 1..found.len()).take(FARTHEST).find(is_telling);
    above.or(below).is_none() || [above, below].into_iter().flatten().any(|at| found[at].is_some())
}

/// What the change wrote, between the lines that then stood around it.
fn with_context(change: &Change) -> Vec<Option<LineId>> {
    let Some(swaps) = &change.swaps else { return change.added.iter().copied().map(Some).collect() };
    swaps.iter().flat_map(|swap| swap.between_its_sides(&swap.new).map(Some).chain([None])).collect()
}

/// Where the run changed only a line's layout, and the old layout is back, the line is not the run's.
fn drop_restored_lines(file: &SourceFile, history: &History, lines: &mut [Option<LineId>]) {
    let removed = history.changes().iter().flat_map(|change| &change.removed).map(|&id| history.line(id));
    let original: FxHashSet<_> = removed.filter(|line| line.author.is_none()).map(|line| &*line.text).collect();
    for (line, text) in lines.iter_mut().zip(&file.lines) {
        if line.is_some_and(|id| *history.line(id).text != **text) && original.contains(text) {
            *line = None;
        }
    }
}

/// A brace or a blank line fits in many places. It counts only with other lines of its call, if the call has any.
fn drop_lone_punctuation(file: &SourceFile, history: &History, authors: &mut [Option<CallId>]) {
    let written = history.all_lines().filter(|line| has_substance(&line.text));
    let mut unfound: FxHashSet<_> = written.map(|line| line.author).collect();
    for (author, _) in authors.iter().zip(&file.lines).filter(|(_, text)| has_substance(text)) {
        unfound.remove(author);
    }
    for author in authors.iter_mut().filter(|author| unfound.contains(author)) {
        *author = None;
    }
}
