//! Making each kind of edit on a file's known lines.

use std::ops::{Range, RangeInclusive};

use trajlint_model::CallId;

use super::draft::{Delta, Draft, MOST_LINES};
use super::history::News;
use super::version::{Extent, LineEnds, State};
use crate::facts::{Edit, EditKind};

/// An edit's texts, and what the log says of its place.
struct Replacement<'a> {
    old: &'a str,
    new: &'a str,
    all: bool,
    /// The index of the line at which `old` starts.
    recorded_start: Option<usize>,
    author: CallId,
}

impl Draft {
    pub fn edit(&mut self, edit: &Edit, recorded_start: Option<usize>, author: CallId) -> Delta {
        let (old, new) = (edit.old.decode(), edit.new.decode());
        let (before, written_ends) = (self.version.state, LineEnds::of(&new));
        let has_returns = (old.contains('\r'), new.contains('\r'));
        let [old, new] =
            [old, new].map(|text| if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text });
        let lines: Vec<_> = new.lines().take(MOST_LINES).collect();
        let mut delta = match &edit.kind {
            EditKind::Write => self.overwrite(&lines, author),
            EditKind::Append => self.append(&lines, author),
            EditKind::Replace { .. } if old.is_empty() => self.append(&lines, author),
            EditKind::Replace { all } => {
                self.replace(&Replacement { old: &old, new: &new, all: *all, recorded_start, author })
            }
            EditKind::Lines(numbers) => {
                self.splice_numbered(numbers.start().saturating_sub(1)..*numbers.end(), &lines, author)
            }
            EditKind::Insert { after } => self.splice_numbered(*after..*after, &lines, author),
            EditKind::Substitute { all, lines } => self.substitute(&old, &new, *all, lines.as_ref(), author),
            EditKind::Pattern | EditKind::Script => {
                self.splice_unplaced(&Vec::from_iter(old.lines()), &lines, author, true)
            }
            EditKind::Generated => {
                self.version = Default::default();
                Delta::default()
            }
        };
        if !edit.exact || lines.len() == MOST_LINES {
            self.version.state.is_stale = true;
        }
        let appends = edit.kind == EditKind::Append || matches!(edit.kind, EditKind::Replace { .. }) && old.is_empty();
        let is_whole = edit.kind == EditKind::Write || (appends && before.extent == Extent::Absent);
        if appends && before.line_ends.is_some_and(|ends| !ends.last_line_has_one) {
            // The first of the new lines joins the last of the old.
            self.version.state.is_stale = true;
        }
        let is_plain = before.line_ends == Some(LineEnds::PLAIN);
        self.version.state.line_ends = match written_ends {
            _ if is_whole => written_ends,
            Some(ends) if appends && is_plain && !ends.are_crlf => Some(ends),
            _ if is_plain && has_returns == (false, false) => before.line_ends,
            _ => None,
        };

        let is_by_text = appends || matches!(edit.kind, EditKind::Replace { .. } | EditKind::Substitute { .. });
        for swap in &mut delta.swaps {
            swap.is_by_text = is_by_text;
            swap.keeps_final_line_feed |= is_by_text;
        }
        let changes_line_ends = match edit.kind {
            EditKind::Write => written_ends.is_none() || written_ends != before.line_ends,
            _ => has_returns.0 != has_returns.1 || (appends && !new.ends_with('\n')),
        };
        delta.is_incomplete |= !edit.exact || changes_line_ends || !self.shows_all_replaced(edit, before, &delta);
        delta
    }

    /// Whether the swaps in `delta` hold all the text that `edit` replaced in a file that was in the state `before`.
    fn shows_all_replaced(&self, edit: &Edit, before: State, delta: &Delta) -> bool {
        let knows_the_lines = !before.is_stale && !before.is_in_doubt && !self.version.state.is_stale;
        let knows_the_file = knows_the_lines && before.extent == Extent::Whole;
        let has_cut_lines = delta.swaps.iter().flat_map(|swap| &swap.old).any(|&line| self.lines[line].may_be_cut);
        match &edit.kind {
            EditKind::Replace { all: false } | EditKind::Append => true,
            EditKind::Insert { .. } => knows_the_lines,
            EditKind::Lines(_) => knows_the_lines && !has_cut_lines,
            EditKind::Substitute { lines: Some(numbers), .. } if !knows_the_file => {
                let is_known = |slot: &Option<_>| slot.is_some_and(|line| !self.lines[line].may_be_cut);
                let slots = &self.version.slots[..self.version.state.numbered];
                let addressed = slots.get(numbers.start().saturating_sub(1)..*numbers.end());
                knows_the_lines && addressed.is_some_and(|slots| slots.iter().all(is_known))
            }
            EditKind::Write | EditKind::Replace { all: true } | EditKind::Substitute { .. } => knows_the_file,
            EditKind::Pattern | EditKind::Script | EditKind::Generated => false,
        }
    }

    fn append(&mut self, lines: &[&str], author: CallId) -> Delta {
        let State { numbered, extent, is_stale, .. } = self.version.state;
        match extent {
            Extent::Absent => self.overwrite(lines, author),
            Extent::Whole => self.splice(numbered..numbered, lines, author),
            Extent::Part => {
                let delta = self.splice_unplaced(&[], lines, author, false);
                // Lines at the end move no others.
                self.version.state.is_stale = is_stale;
                delta
            }
        }
    }

    fn splice_numbered(&mut self, range: Range<usize>, lines: &[&str], author: CallId) -> Delta {
        let State { numbered, extent, .. } = self.version.state;
        let end = if extent == Extent::Whole { range.end.min(numbered) } else { range.end };
        if end > MOST_LINES || range.start > end {
            let delta = self.splice_unplaced(&[], lines, author, false);
            self.version.state.is_stale = true;
            return delta;
        }
        self.version.number_up_to(end);
        self.splice(range.start..end, lines, author)
    }

    fn substitute(
        &mut self,
        old: &str,
        new: &str,
        all: bool,
        numbers: Option<&RangeInclusive<usize>>,
        author: CallId,
    ) -> Delta {
        let mut delta = Delta::default();
        for slot in (0..self.version.slots.len()).rev() {
            let is_addressed = numbers.is_none_or(|it| slot < self.version.state.numbered && it.contains(&(slot + 1)));
            let Some(text) = self.text_at(slot) else { continue };
            if is_addressed && !old.is_empty() && text.contains(old) && self.version.slots.len() < 2 * MOST_LINES {
                let text = text.replacen(old, new, if all { usize::MAX } else { 1 });
                delta.extend(self.splice(slot..slot + 1, &Vec::from_iter(text.split('\n')), author));
            }
        }
        let may_match_unseen_lines = self.version.state.extent == Extent::Part;
        if delta.added.is_empty() && may_match_unseen_lines {
            return self.splice_unplaced(&[old], &Vec::from_iter(new.split('\n')), author, true);
        }
        if new.contains('\n') && may_match_unseen_lines {
            self.version.state.is_stale = true;
        }
        delta
    }

    fn replace(&mut self, replacement: &Replacement) -> Delta {
        let Replacement { old, new, all, recorded_start, author } = *replacement;
        // A patch's hunk ends with its last line, and says nothing of the next.
        let ends_a_line = old.ends_with('\n') && (new.is_empty() || new.ends_with('\n'));
        let wanted: Vec<_> = if ends_a_line { old.lines().collect() } else { old.split('\n').collect() };
        let mut starts: Vec<_> =
            (0..self.version.slots.len()).filter(|&at| self.holds(at, &wanted, ends_a_line)).collect();
        if starts.is_empty() || self.is_recorded_elsewhere(&starts, replacement) {
            if self.version.state.is_exact() {
                self.news = News::Contradiction;
            }
            let Some(start) = recorded_start.or_else(|| self.partly_known_start(&wanted, ends_a_line)) else {
                let lines: Vec<_> = if ends_a_line { new.lines().collect() } else { new.split('\n').collect() };
                return self.splice_unplaced(&wanted, &lines, author, !ends_a_line);
            };
            if start + wanted.len() > MOST_LINES {
                self.version.state.is_stale = true;
                return Delta { is_incomplete: true, ..Delta::default() };
            }
            self.fill_in(start, &wanted, ends_a_line);
            starts = vec![start];
        }
        if !all && starts.len() > 1 {
            starts = vec![self.choose(&starts, wanted[0], recorded_start)];
        }
        let mut delta = Delta::default();
        let mut free_up_to = usize::MAX;
        for start in starts.into_iter().rev() {
            let range = start..start + wanted.len();
            if range.end > free_up_to {
                // Two matches share a line, which is rare enough not to follow.
                self.version.state.is_stale = true;
                continue;
            }
            let mut text: String =
                range.clone().flat_map(|slot| [self.text_at(slot).unwrap_or_default(), "\n"]).collect();
            text = text.replacen(old, new, if all { usize::MAX } else { 1 });
            if !text.is_empty() && !text.ends_with('\n') {
                // What is left of the line joins the next one.
                delta.is_incomplete = true;
                self.version.state.is_stale = true;
            }
            delta.extend(self.splice(range, &Vec::from_iter(text.lines()), author));
            free_up_to = start;
        }
        let adds_or_removes_lines = old.matches('\n').count() != new.matches('\n').count();
        if all && adds_or_removes_lines && self.version.state.extent == Extent::Part {
            self.version.state.is_stale = true;
        }
        delta
    }

    /// Whether `wanted` stands at the slot `start`.
    fn holds(&self, start: usize, wanted: &[&str], ends_a_line: bool) -> bool {
        (0..wanted.len())
            .all(|index| self.text_at(start + index).is_some_and(|text| fits(text, wanted, index, ends_a_line)))
    }

    /// The one place at which some lines of `wanted` are known, and the others are not.
    fn partly_known_start(&mut self, wanted: &[&str], ends_a_line: bool) -> Option<usize> {
        /// Less text than this can stand at the edge of the known lines by chance.
        const CONVINCING: usize = 16;
        let State { numbered, extent, .. } = self.version.state;
        let matched_at = |start: usize| {
            let mut matched = 0;
            for index in 0..wanted.len().min(numbered - start) {
                match self.text_at(start + index) {
                    Some(text) if fits(text, wanted, index, ends_a_line) => matched += wanted[index].trim().len(),
                    Some(_) => return None,
                    None => {}
                }
            }
            (matched > 1).then_some((start, matched))
        };
        // The text has to take in an edge of the known lines, or it would have been found.
        let is_edge =
            |slot: &usize| self.text_at(*slot).is_some() != (slot + 1 < numbered && self.text_at(slot + 1).is_some());
        let mut starts: Vec<_> =
            (0..numbered).filter(is_edge).flat_map(|edge| (edge + 1).saturating_sub(wanted.len())..=edge).collect();
        starts.sort_unstable();
        starts.dedup();
        let found: Vec<_> = starts.into_iter().filter_map(matched_at).collect();
        match found[..] {
            [] => None,
            [(start, matched)] if extent == Extent::Part && matched >= CONVINCING => Some(start),
            _ => {
                self.version.state.is_stale = true;
                None
            }
        }
    }

    /// Takes the lines that an edit quotes for a look at them.
    fn fill_in(&mut self, start: usize, wanted: &[&str], ends_a_line: bool) {
        let (numbered, end) = (self.version.state.numbered, start + wanted.len());
        let differs = |index: usize| {
            let known = self.version.slots[..numbered].get(start + index).copied().flatten().map(|id| &self.lines[id]);
            known.is_some_and(|line| !line.may_be_cut && !fits(&line.text, wanted, index, ends_a_line))
        };
        if (0..wanted.len()).any(differs) || (self.version.state.extent != Extent::Part && end > numbered) {
            // Something that the log does not show has changed the file.
            self.forget_places();
        }
        let mut quoted = self.quoted(wanted, !ends_a_line);
        if ends_a_line && self.lines[quoted[0]].author.is_none() {
            // The text may still begin inside a line.
            quoted[0] = self.lines.add(wanted[0], None, true);
        }
        self.version.number_up_to(end);
        for (index, line) in quoted.into_iter().enumerate() {
            if !self.text_at(start + index).is_some_and(|text| fits(text, wanted, index, ends_a_line)) {
                self.version.slots[start + index] = Some(line);
            }
        }
    }

    /// Whether the text is known only as a fragment, while the log records its place.
    fn is_recorded_elsewhere(&self, starts: &[usize], replacement: &Replacement) -> bool {
        let is_unauthored = |slot: usize| self.version.slots[slot].is_none_or(|id| self.lines[id].author.is_none());
        let length = replacement.old.lines().count();
        replacement.recorded_start.is_some()
            && starts.iter().all(|&at| at >= self.version.state.numbered && (at..at + length).all(is_unauthored))
    }

    /// The one of several matches that the edit meant.
    fn choose(&mut self, starts: &[usize], first_line: &str, recorded_start: Option<usize>) -> usize {
        if let Some(recorded) = recorded_start {
            return starts.iter().copied().min_by_key(|start| start.abs_diff(recorded)).unwrap_or(recorded);
        }
        let whole_lines: Vec<_> = starts.iter().copied().filter(|&at| self.text_at(at) == Some(first_line)).collect();
        if whole_lines.len() != 1 {
            self.version.state.is_stale = true;
        }
        whole_lines.first().copied().unwrap_or(starts[0])
    }
}

/// Whether `text` can be the line at `index` of `wanted`, which may begin inside a line, and unless `ends_a_line` end inside one.
fn fits(text: &str, wanted: &[&str], index: usize, ends_a_line: bool) -> bool {
    let part = wanted[index];
    match (index == 0, index + 1 == wanted.len() && !ends_a_line) {
        (true, true) => text.contains(part),
        (true, false) => text.ends_with(part),
        (false, true) => text.starts_with(part),
        (false, false) => text == part,
    }
}
