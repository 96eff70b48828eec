//! One file through the run: its changes, and its known lines at any call.

use std::ops::Range;

use trajlint_model::{CallId, StepId};

use super::swap::Swap;
use super::version::{Extent, Line, LineId, Lines, Version, Versions};
use crate::facts::Edit;

#[derive(Debug, Default)]
pub struct History {
    pub(super) lines: Lines,
    pub(super) versions: Versions,
    /// Parallel to `versions`, in order of time.
    pub(super) moments: Vec<Moment>,
    pub(super) changes: Vec<Change>,
}

/// What gave rise to a version.
#[derive(Debug)]
pub(super) struct Moment {
    pub call: CallId,
    /// The version is the file as the call found it, not as it left it.
    pub is_before: bool,
    /// The indices of the lines that the agent was shown.
    pub seen: Range<usize>,
    pub news: News,
}

/// What a call tells of the versions before its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum News {
    #[default]
    None,
    /// It shows or replaces all of the file, so nothing later bears on them.
    AllOfIt,
    /// The file was not as they say: something outside the log has changed it.
    Contradiction,
}

/// What one edit, deletion or revert did to the file, without the lines that it only quoted.
#[derive(Clone, Debug)]
pub struct Change {
    pub call: CallId,
    pub kind: ChangeKind,
    pub added: Vec<LineId>,
    /// As far as they are known.
    pub removed: Vec<LineId>,
    /// `None` for a deletion or a revert.
    pub edit: Option<Edit>,
    /// In the order in which they were made. `None` unless they are all that it did.
    pub swaps: Option<Vec<Swap>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Edit,
    /// The log shows only the gist of it, such as a pattern, or the program that made it.
    LooseEdit,
    Delete,
    Revert,
}

impl History {
    /// In order.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn changes_by(&self, call: CallId) -> &[Change] {
        let start = self.changes.partition_point(|change| change.call < call);
        &self.changes[start..self.changes.partition_point(|change| change.call <= call)]
    }

    pub fn line(&self, id: LineId) -> &Line {
        &self.lines[id]
    }

    /// Every line that the file is known to have had.
    pub fn all_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter()
    }

    /// The changes of the steps with these indices.
    pub fn changes_in(&self, steps: Range<usize>) -> &[Change] {
        let before = |step: usize| self.changes.partition_point(|change| change.call.step.0 < step);
        &self.changes[before(steps.start)..before(steps.end.max(steps.start))]
    }

    /// The file when so many steps were done.
    pub fn after_steps(&self, steps: usize) -> Snapshot<'_> {
        self.snapshot(self.moments_in(steps))
    }

    /// The first call after so many steps at which all of the file is known, the file then, and the changes till then.
    pub fn next_exact(&self, steps: usize) -> Option<(CallId, Snapshot<'_>, &[Change])> {
        let at = (self.moments_in(steps)..self.moments.len()).find(|&at| self.versions.state(at).is_exact())?;
        let Moment { call, is_before, .. } = self.moments[at];
        let later = self.changes_in(steps..usize::MAX);
        let made = later.partition_point(|change| change.call < call || (change.call == call && !is_before));
        Some((call, self.snapshot(at + 1), &later[..made]))
    }

    /// Whether `call` showed the agent all of the file.
    pub fn was_shown_whole_by(&self, call: CallId) -> bool {
        let since = &self.moments[self.moments.partition_point(|it| it.call < call)..];
        let whole = 0..self.after(call).last_number();
        since.iter().take_while(|it| it.call == call).any(|it| !it.seen.is_empty() && it.seen == whole)
    }

    /// The later call that found the file other than [`Self::after_steps`] and the edits since would have it.
    pub fn contradiction_of(&self, steps: usize) -> Option<CallId> {
        let next = self.moments[self.moments_in(steps)..].iter().find(|it| it.news != News::None)?;
        (next.news == News::Contradiction).then_some(next.call)
    }

    /// Whether one of these steps found that something outside the log had changed the file.
    pub fn is_contradicted_in(&self, steps: Range<usize>) -> bool {
        let moments = &self.moments[self.moments_in(steps.start)..self.moments_in(steps.end.max(steps.start))];
        moments.iter().any(|it| it.news == News::Contradiction)
    }

    fn moments_in(&self, steps: usize) -> usize {
        self.moments.partition_point(|it| it.call.step.0 < steps)
    }

    pub fn before(&self, call: CallId) -> Snapshot<'_> {
        self.snapshot(self.moments.partition_point(|it| it.call < call || (it.call == call && it.is_before)))
    }

    pub fn after(&self, call: CallId) -> Snapshot<'_> {
        self.snapshot(self.moments.partition_point(|it| it.call <= call))
    }

    /// The file as the next look at it shows it, if nothing changed it between `call` and that look.
    /// Agents often read the place of an error only after they have seen the error.
    pub fn after_with_hindsight(&self, call: CallId) -> Snapshot<'_> {
        const MOST_LOOKS: usize = 8;
        let known = self.moments.partition_point(|it| it.call <= call);
        let later = self.moments[known..].iter().take(MOST_LOOKS);
        self.snapshot(known + later.take_while(|it| it.is_before || !it.seen.is_empty()).count())
    }

    /// Whether `call` showed the agent lines of the file.
    pub fn was_shown_by(&self, call: CallId) -> bool {
        let since = &self.moments[self.moments.partition_point(|it| it.call < call)..];
        since.iter().take_while(|it| it.call == call).any(|it| !it.seen.is_empty())
    }

    /// Whether the log shows lines of the file from the step `since` on, and before `call` changes it.
    pub fn was_seen_between(&self, since: StepId, call: CallId) -> bool {
        let later = self.moments[self.moments_in(since.0)..].iter();
        let mut between = later.take_while(|it| it.call < call || (it.call == call && it.is_before));
        between.any(|it| it.is_before || !it.seen.is_empty())
    }

    pub fn at_end(&self) -> Snapshot<'_> {
        self.snapshot(self.moments.len())
    }

    /// The last call before `call` that showed the agent a line under `number`, and that line's number just before `call`.
    pub fn renumbered(&self, call: CallId, number: usize) -> Option<(CallId, usize)> {
        const MOST_MOMENTS: usize = 64;
        let index = number.checked_sub(1)?;
        let earlier = &self.moments[..self.moments.partition_point(|it| it.call < call)];
        let (at, look) =
            earlier.iter().enumerate().rev().take(MOST_MOMENTS).find(|(_, it)| it.seen.contains(&index))?;
        let line = (*self.versions.get(at).slots.get(index)?)?;
        Some((look.call, self.before(call).number_of(line)?))
    }

    /// The file after its first `moments` versions.
    fn snapshot(&self, moments: usize) -> Snapshot<'_> {
        let version = if moments == 0 { Version::default() } else { self.versions.get(moments - 1) };
        Snapshot { lines: &self.lines, version }
    }
}

/// A file's known lines at one moment.
#[derive(Debug)]
pub struct Snapshot<'a> {
    lines: &'a Lines,
    version: Version,
}

impl<'a> Snapshot<'a> {
    pub fn extent(&self) -> Extent {
        self.version.state.extent
    }

    /// Whether something that the log does not show in full has changed the file since its lines were seen.
    pub fn is_stale(&self) -> bool {
        self.version.state.is_stale
    }

    /// Whether the log shows all of the file as it then was. A change from outside the log can still make this untrue.
    pub fn is_exact(&self) -> bool {
        self.version.state.is_exact()
    }

    /// The file's very bytes, where the log shows its line ends as well as its lines.
    pub fn bytes(&self) -> Option<String> {
        let ends = self.version.state.line_ends.filter(|_| self.is_exact())?;
        let line_end = if ends.are_crlf { "\r\n" } else { "\n" };
        let mut text = String::new();
        for slot in self.numbered() {
            text.extend([&*self.lines[(*slot)?].text, line_end]);
        }
        if !ends.last_line_has_one {
            text.truncate(text.len().saturating_sub(line_end.len()));
        }
        Some(text)
    }

    /// Whether `text` has each known line under its number, and no more lines where all are known. A look does not show
    /// white space at the end of a file.
    pub fn agrees_with(&self, text: &str) -> bool {
        let mut lines = text.lines();
        for (index, slot) in self.numbered().iter().enumerate() {
            let line = lines.next().unwrap_or_default();
            let Some(known) = slot.map(|id| &self.lines[id]) else { continue };
            let is_last = index + 1 == self.last_number();
            let is_same = line == &*known.text || (is_last && line.trim_end() == known.text.trim_end());
            if !(is_same || known.may_be_cut && line.contains(&*known.text)) {
                return false;
            }
        }
        match self.extent() {
            Extent::Part => true,
            Extent::Whole => lines.all(|line| line.trim().is_empty()),
            Extent::Absent => false,
        }
    }

    /// The known lines in order, with a `None` wherever others may come between them.
    pub fn texts(&self) -> Vec<Option<&'a str>> {
        self.version.slots.iter().map(|slot| slot.map(|id| &*self.lines[id].text)).collect()
    }

    /// As [`Self::texts`].
    pub fn ids(&self) -> &[Option<LineId>] {
        &self.version.slots
    }

    /// The number of the last line whose place is known.
    pub fn last_number(&self) -> usize {
        self.version.state.numbered
    }

    /// `number` counts from 1.
    pub fn line(&self, number: usize) -> Option<&'a Line> {
        let id = (*self.numbered().get(number.checked_sub(1)?)?)?;
        Some(&self.lines[id])
    }

    /// `None` if the line is gone, or its place is not sure.
    pub fn number_of(&self, line: LineId) -> Option<usize> {
        if self.is_stale() {
            return None;
        }
        Some(self.numbered().iter().position(|slot| *slot == Some(line))? + 1)
    }

    /// Every known line, with its number where it has one.
    pub fn known_lines(&self) -> impl Iterator<Item = (Option<usize>, &'a Line)> {
        let lines = self.lines;
        self.version.slots.iter().enumerate().filter_map(move |(index, slot)| {
            let number = (index < self.last_number()).then_some(index + 1);
            Some((number, &lines[(*slot)?]))
        })
    }

    pub fn has(&self, line: LineId) -> bool {
        self.version.slots.contains(&Some(line))
    }

    /// The numbered lines, each ended by a line feed; those that are not known are empty.
    pub fn text_with_gaps(&self) -> String {
        let mut text = String::new();
        for slot in self.numbered() {
            text += slot.map_or("", |id| &self.lines[id].text);
            text.push('\n');
        }
        text
    }

    fn numbered(&self) -> &[Option<LineId>] {
        &self.version.slots[..self.last_number()]
    }
}
