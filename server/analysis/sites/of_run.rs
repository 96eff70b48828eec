//! The sites of what a run ended with.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{MOST_ABOVE, MOST_BELOW, MOST_SITES, Site, is_statement, of_diff};
use crate::context::Context;
use crate::facts::{FileKey, Role};
use crate::workspace::{Change, Extent, History, Line};

/// Only so many of a file's latest changes are searched for lines that they removed.
const MOST_CHANGES: usize = 200;

/// From the patch that it handed in, if the log has that. Scratch files are left out.
pub fn of_run(context: &Context) -> Vec<Site> {
    let files = &context.facts.files;
    let Some(patch) = &context.facts.patch else {
        let changed = files.iter().filter(|(_, file)| file.last_changed.is_some() && file.role != Role::Scratch);
        return changed.flat_map(|(file, _)| of_file(context, file)).take(MOST_SITES).collect();
    };
    let mut sites = of_diff(&patch.decode());
    sites.retain(|site| files.find(&site.path).is_none_or(|file| files[file].role != Role::Scratch));
    sites.iter_mut().for_each(|site| site.look_further_up(context));
    sites
}

impl Site {
    /// A diff shows three lines above a change, and the agent has mostly read more.
    pub fn look_further_up(&mut self, context: &Context) {
        let Some(file) = context.facts.files.find(&self.path) else { return };
        let Some(top) = self.above.iter().position(|line| is_statement(line)) else { return };
        let (lines, anchor) = (context.history(file).at_end().texts(), &self.above[top..]);
        let is_anchor = |window: &[Option<&str>]| window.iter().zip(anchor).all(|(known, line)| *known == Some(line));
        let mut places = lines.windows(anchor.len()).enumerate().filter(|(_, window)| is_anchor(window));
        let (Some((at, _)), None) = (places.next(), places.next()) else { return };
        let mut longer = Self { above: lines_above(&lines, at + anchor.len()), ..self.clone() };
        longer.find_definitions("");
        if !longer.functions.is_empty() {
            self.functions = longer.functions;
            self.owner = longer.owner.or(self.owner.take());
        }
    }
}

fn of_file(context: &Context, file: FileKey) -> Vec<Site> {
    let (history, known) = (context.history(file), &context.facts.files[file]);
    let end = history.at_end();
    let blank = Site { path: known.name.clone(), is_in_new_file: known.created.is_some(), ..Site::default() };
    if end.extent() == Extent::Absent {
        return if blank.is_in_new_file { Vec::new() } else { vec![blank] };
    }
    let (texts, mut lines) = (end.texts(), end.known_lines());
    let slots: Vec<_> = texts.iter().map(|text| text.and_then(|_| lines.next()).map(|(_, line)| line)).collect();
    let originals = original_lines(history);
    let is_new = |slot: &Option<&Line>| slot.is_some_and(|line| line.author.is_some());

    let (mut sites, mut start) = (Vec::new(), 0);
    let mut told = FxHashSet::default();
    for run in slots.chunk_by(|one, next| is_new(one) == is_new(next)) {
        let range = start..start + run.len();
        start = range.end;
        if !is_new(&run[0]) || sites.len() == MOST_SITES {
            continue;
        }
        let added: Vec<_> = run.iter().flatten().map(|line| line.text.to_string()).collect();
        let authors = run.iter().flatten().filter_map(|line| line.author).filter(|author| told.insert(*author));
        let changes = authors.flat_map(|author| history.changes_by(author));
        let removed: Vec<_> = changes.flat_map(|change| removed_originals(history, change)).collect();
        // The run has only put back what it had taken out.
        if removed.is_empty() && added.iter().all(|line| originals.contains(line.as_str())) {
            continue;
        }
        let below = lines_below(&texts, range.end);
        sites.push(Site { above: lines_above(&texts, range.start), below, added, removed, ..blank.clone() });
    }
    let standing: FxHashSet<_> = texts.iter().flatten().copied().collect();
    for change in history.changes().iter().rev().take(MOST_CHANGES).filter(|change| !told.contains(&change.call)) {
        sites.extend(removal(history, change, &standing, &blank));
    }
    sites.iter_mut().for_each(|site| site.find_definitions(""));
    // The file was changed, though the log does not show how.
    if end.is_stale() {
        sites.push(blank);
    }
    sites
}

fn original_lines(history: &History) -> FxHashSet<&str> {
    let removed = history.changes().iter().flat_map(|change| &change.removed).map(|&id| history.line(id));
    removed.filter(|line| line.author.is_none()).map(|line| &*line.text).collect()
}

fn removed_originals(history: &History, change: &Change) -> Vec<String> {
    let removed = change.removed.iter().map(|&id| history.line(id));
    removed.filter(|line| line.author.is_none()).map(|line| line.text.to_string()).collect()
}

/// The site of a change that left no line of its own, if what it removed is still gone.
fn removal(history: &History, change: &Change, standing: &FxHashSet<&str>, blank: &Site) -> Option<Site> {
    let removed = removed_originals(history, change);
    if removed.iter().all(|line| standing.contains(line.as_str())) {
        return None;
    }
    let before = history.before(change.call).texts();
    let first = &*history.line(change.removed[0]).text;
    let at = before.iter().position(|text| text.is_some_and(|text| std::ptr::eq(text, first)));
    let Some(at) = at else { return Some(Site { removed, ..blank.clone() }) };
    let below = lines_below(&before, at + change.removed.len());
    Some(Site { above: lines_above(&before, at), below, removed, ..blank.clone() })
}

/// The known lines from the one at `index` on.
fn lines_below(lines: &[Option<&str>], index: usize) -> Vec<String> {
    lines.iter().skip(index).take(MOST_BELOW).map_while(|text| text.map(str::to_owned)).collect()
}

/// The known lines that come just before the one at `index`.
fn lines_above(lines: &[Option<&str>], index: usize) -> Vec<String> {
    let upward = lines[..index].iter().rev().take(MOST_ABOVE).map_while(|text| text.map(str::to_owned));
    let mut above: Vec<_> = upward.collect();
    above.reverse();
    above
}

/// A diff from which [`of_diff`] gives the same sites.
pub fn as_diff(sites: &[Site]) -> String {
    let mut diff = String::new();
    for site in sites {
        let old_path = if site.is_in_new_file { "/dev/null" } else { &site.path };
        _ = write!(diff, "--- {old_path}\n+++ {}\n@@\n", site.path);
        for (mark, lines) in [(' ', &site.above), ('-', &site.removed), ('+', &site.added), (' ', &site.below)] {
            lines.iter().for_each(|line| _ = writeln!(diff, "{mark}{line}"));
        }
    }
    diff
}
