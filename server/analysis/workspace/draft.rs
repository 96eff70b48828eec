//! A file's known lines as they are kept current, through looks at it and edits to it.

use std::ops::Range;

use trajlint_model::CallId;

use super::align::align;
use super::history::News;
use super::swap::Swap;
use super::version::{Extent, LineEnds, LineId, Lines, State, Version};

/// A line number in a log is untrusted, and each costs memory.
pub const MOST_LINES: usize = 50_000;
/// Of the lines whose place is not known, only this many of the latest are kept.
const MOST_UNPLACED: usize = 4_000;

#[derive(Default)]
pub(super) struct Draft {
    pub lines: Lines,
    pub version: Version,
    /// Of the last look or edit.
    pub news: News,
    /// The lines that the file had when it was last deleted.
    pub deleted: Vec<Option<LineId>>,
}

/// The lines that an edit added and removed.
#[derive(Default)]
pub(super) struct Delta {
    pub added: Vec<LineId>,
    pub removed: Vec<LineId>,
    /// In the order in which they were made.
    pub swaps: Vec<Swap>,
    /// It changed more than `swaps` say.
    pub is_incomplete: bool,
}

impl Draft {
    pub fn text_at(&self, slot: usize) -> Option<&str> {
        Some(&self.lines[(*self.version.slots.get(slot)?)?].text)
    }

    /// Takes in the file's very bytes.
    pub fn show_bytes(&mut self, text: &str) {
        let lines: Vec<_> = text.lines().take(MOST_LINES + 1).collect();
        if lines.len() <= MOST_LINES {
            self.show(0, &lines, true);
            self.version.state.line_ends = LineEnds::of(text);
        }
    }

    /// Takes in the lines that a look showed, from the index `first` on.
    pub fn show(&mut self, first: usize, texts: &[&str], is_whole_file: bool) {
        if first.saturating_add(texts.len()) > MOST_LINES {
            return;
        }
        let agrees = self.agrees_with(first, texts, is_whole_file);
        if !agrees && self.version.state.is_exact() {
            self.news = News::Contradiction;
        } else if is_whole_file {
            self.news = News::AllOfIt;
        }
        let shown = self.recognise(first, texts, agrees);
        if is_whole_file {
            let State { line_ends, is_stale, .. } = self.version.state;
            self.version = Version::whole(shown.into_iter().map(Some).collect());
            if agrees && !is_stale {
                self.version.state.line_ends = line_ends;
            }
            return;
        }
        if !agrees {
            self.forget_places();
        }
        let range = first..first + shown.len();
        self.version.number_up_to(range.end);
        self.version.splice(range, shown);
    }

    /// Whether the look bears out the numbers of the lines that are known.
    fn agrees_with(&self, first: usize, texts: &[&str], is_whole_file: bool) -> bool {
        let State { numbered, extent, is_stale, .. } = self.version.state;
        let end = first + texts.len();
        if extent == Extent::Absent || (extent == Extent::Whole && end > numbered) || (is_whole_file && numbered > end)
        {
            return false;
        }
        let mut overlap = 0;
        for (slot, text) in self.version.slots[..numbered].iter().skip(first).zip(texts) {
            let Some(id) = slot else { continue };
            let line = &self.lines[*id];
            if *line.text != **text && !(line.may_be_cut && text.contains(&*line.text)) {
                return false;
            }
            overlap += 1;
        }
        overlap > 0 || !is_stale
    }

    /// A line for each of `texts`: the one that is known already, or a new one with the author of its likeness.
    fn recognise(&mut self, first: usize, texts: &[&str], agrees: bool) -> Vec<LineId> {
        let numbered = self.version.state.numbered;
        // A formatter may have changed their indentation.
        let searched_from = if agrees { numbered } else { 0 };
        let searched = &self.version.slots[searched_from..];
        let mut origins = vec![None; texts.len()];
        if searched.iter().flatten().any(|&id| self.lines[id].author.is_some()) {
            let old: Vec<_> = searched.iter().map(|slot| slot.map(|id| self.lines[id].text.trim())).collect();
            origins = align(&old, &Vec::from_iter(texts.iter().map(|text| text.trim())), false);
        }
        let mut shown = Vec::with_capacity(texts.len());
        for (index, (text, origin)) in texts.iter().zip(origins).enumerate() {
            let in_place = if agrees && first + index < numbered { self.version.slots[first + index] } else { None };
            let known = in_place.or_else(|| self.version.slots[searched_from + origin?].take());
            shown.push(match known {
                Some(id) if *self.lines[id].text == **text && !self.lines[id].may_be_cut => id,
                Some(id) => self.lines.add(text, self.lines[id].author, false),
                None => self.lines.add(text, None, false),
            });
        }
        shown
    }

    /// Keeps only the lines that the run wrote, as fragments, so that a later look can find them again.
    pub fn forget_places(&mut self) {
        let old = std::mem::take(&mut self.version);
        let is_written = |slot: &Option<LineId>| slot.is_some_and(|id| self.lines[id].author.is_some());
        for written in old.slots.split(|slot| !is_written(slot)).filter(|run| !run.is_empty()) {
            self.version.add_fragment(written.iter().flatten().copied());
        }
    }

    /// Puts `texts` in place of the slots in `range`.
    pub fn splice(&mut self, range: Range<usize>, texts: &[&str], author: CallId) -> Delta {
        let old = self.version.slots[range.clone()].to_vec();
        let may_be_cut = old.iter().flatten().any(|&id| self.lines[id].may_be_cut);
        let (lines, mut delta) = self.rewrite(&old, texts, author, may_be_cut);
        delta.note(Swap::of(&self.version, range.clone(), &lines));
        let State { numbered, .. } = self.version.state;
        if range.end > numbered && range.len() != texts.len() {
            self.lines_moved_somewhere();
        }
        self.version.splice(range, lines);
        delta
    }

    pub fn overwrite(&mut self, texts: &[&str], author: CallId) -> Delta {
        let old = std::mem::take(&mut self.version);
        self.news = News::AllOfIt;
        let (lines, mut delta) = match old.state.extent {
            Extent::Absent => self.recreate(texts, author),
            _ => self.rewrite(&old.slots, texts, author, false),
        };
        delta.note(Swap::of(&old, 0..old.state.numbered, &lines));
        self.version = Version::whole(lines.into_iter().map(Some).collect());
        delta
    }

    /// Deleting a file and adding it again is one way to rewrite it, so the lines that come back keep their authors.
    fn recreate(&mut self, texts: &[&str], author: CallId) -> (Vec<LineId>, Delta) {
        let deleted = std::mem::take(&mut self.deleted);
        let old: Vec<_> = deleted.iter().map(|slot| slot.map(|id| &*self.lines[id].text)).collect();
        let mut lines = Vec::with_capacity(texts.len());
        for (text, origin) in texts.iter().zip(align(&old, texts, true)) {
            let earlier = origin.and_then(|origin| deleted[origin]);
            lines.push(self.lines.add(text, earlier.map_or(Some(author), |id| self.lines[id].author), false));
        }
        (lines.clone(), Delta { added: lines, ..Delta::default() })
    }

    /// An edit whose place in the file is not known.
    pub fn splice_unplaced(&mut self, old: &[&str], new: &[&str], author: CallId, may_be_cut: bool) -> Delta {
        let quoted: Vec<_> = self.quoted(old, may_be_cut).into_iter().map(Some).collect();
        let (lines, mut delta) = self.rewrite(&quoted, new, author, may_be_cut);
        let fragment = Version { slots: [&[None], &quoted[..]].concat(), state: State::default() };
        delta.note(Swap::of(&fragment, 1..fragment.slots.len(), &lines));
        if self.version.state.extent != Extent::Part {
            // All of the file was thought to be known, so something else has changed it.
            self.version.state.is_stale = true;
        }
        if old.len() != new.len() {
            self.lines_moved_somewhere();
        }
        self.version.add_fragment(lines);
        self.drop_oldest_fragments();
        delta
    }

    /// Lines for the text that an edit quotes. Those that a fragment has are taken out of it.
    pub fn quoted(&mut self, texts: &[&str], may_be_cut: bool) -> Vec<LineId> {
        let mut lines = self.recognise(self.version.state.numbered, texts, true);
        if may_be_cut && !lines.is_empty() {
            for end in [0, lines.len() - 1] {
                lines[end] = self.lines.add(texts[end], self.lines[lines[end]].author, true);
            }
        }
        lines
    }

    /// Lines were added or removed outside the known ones. That moves none of them if they all stand at the top.
    fn lines_moved_somewhere(&mut self) {
        if self.version.slots[..self.version.state.numbered].contains(&None) {
            self.version.state.is_stale = true;
        }
    }

    fn drop_oldest_fragments(&mut self) {
        let first_fragment = self.version.state.numbered + 1;
        let excess = self.version.slots.len().saturating_sub(first_fragment + MOST_UNPLACED);
        self.version.slots.drain(first_fragment..first_fragment + excess);
    }

    /// The lines for `texts`. Those that `old` has already keep their authors.
    fn rewrite(
        &mut self,
        old: &[Option<LineId>],
        texts: &[&str],
        author: CallId,
        may_be_cut: bool,
    ) -> (Vec<LineId>, Delta) {
        let old_texts: Vec<_> = old.iter().map(|slot| slot.map(|id| &*self.lines[id].text)).collect();
        let origins = align(&old_texts, texts, true);
        let mut left = old.to_vec();
        let (mut lines, mut added) = (Vec::with_capacity(texts.len()), Vec::new());
        for (index, (text, origin)) in texts.iter().zip(origins).enumerate() {
            let kept = origin.and_then(|origin| left[origin].take());
            let is_at_an_end = index == 0 || index + 1 == texts.len();
            let line = kept.unwrap_or_else(|| self.lines.add(text, Some(author), may_be_cut && is_at_an_end));
            if kept.is_none() {
                added.push(line);
            }
            lines.push(line);
        }
        (lines, Delta { added, removed: left.into_iter().flatten().collect(), ..Delta::default() })
    }
}

impl Delta {
    pub fn extend(&mut self, other: Self) {
        self.added.extend(other.added);
        self.removed.extend(other.removed);
        self.is_incomplete |= other.is_incomplete;
        other.swaps.into_iter().for_each(|swap| self.note(Some(swap)));
    }

    fn note(&mut self, swap: Option<Swap>) {
        /// Each is searched for in the whole file when the edit is taken back.
        const MOST_SWAPS: usize = 200;
        match swap {
            Some(swap) if swap.old.is_empty() && swap.new.is_empty() => {}
            Some(swap) if self.swaps.len() < MOST_SWAPS => self.swaps.push(swap),
            _ => self.is_incomplete = true,
        }
    }
}
