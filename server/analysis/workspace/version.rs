//! What is known of a file at one moment, and a compact record of all such moments.

use std::num::NonZeroU32;
use std::ops::Range;

use trajlint_model::CallId;

/// A line keeps its id for as long as no edit changes it. Ids are in the order in which the log shows the lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineId(NonZeroU32);

#[derive(Clone, Debug)]
pub struct Line {
    /// Without its line end.
    pub text: Box<str>,
    /// The call that wrote it; `None` if it was there before, or came from outside the log.
    pub author: Option<CallId>,
    /// An edit quoted it, and may have left out its start or its end.
    pub may_be_cut: bool,
}

/// Every line that a file has had.
#[derive(Debug, Default)]
pub(super) struct Lines(Vec<Line>);

impl Lines {
    pub fn add(&mut self, text: &str, author: Option<CallId>, may_be_cut: bool) -> LineId {
        let id = LineId(NonZeroU32::MIN.saturating_add(self.0.len() as u32));
        self.0.push(Line { text: text.into(), author, may_be_cut });
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = &Line> {
        self.0.iter()
    }
}

impl std::ops::Index<LineId> for Lines {
    type Output = Line;

    fn index(&self, id: LineId) -> &Line {
        &self.0[id.0.get() as usize - 1]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Version {
    /// First a slot for each line number, empty where the log has not shown that line. Then the fragments whose place
    /// in the file is not known, each after an empty slot.
    pub slots: Vec<Option<LineId>>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    /// How many of the slots stand for line numbers.
    pub numbered: usize,
    pub extent: Extent,
    /// Something that the log does not show in full has changed the file, so its lines may have moved or changed.
    pub is_stale: bool,
    /// A subagent whose steps are not in the log has been at work. Most files are still as they were.
    pub is_in_doubt: bool,
    /// Known only where the log has the file's very bytes. Most looks at a file do not show them.
    pub line_ends: Option<LineEnds>,
}

impl State {
    pub fn is_exact(self) -> bool {
        self.extent != Extent::Part && !self.is_stale && !self.is_in_doubt
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LineEnds {
    pub are_crlf: bool,
    pub last_line_has_one: bool,
}

impl LineEnds {
    /// Every tool keeps these. Each has its own way with the others.
    pub const PLAIN: Self = Self { are_crlf: false, last_line_has_one: true };

    /// `None` where they are mixed.
    pub fn of(text: &str) -> Option<Self> {
        let with_return = text.matches("\r\n").count();
        if with_return > 0 && with_return < text.matches('\n').count() {
            return None;
        }
        Some(Self { are_crlf: with_return > 0, last_line_has_one: text.is_empty() || text.ends_with('\n') })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    /// The file may have more lines than are known.
    #[default]
    Part,
    Whole,
    /// There is no such file.
    Absent,
}

impl Version {
    pub fn whole(slots: Vec<Option<LineId>>) -> Self {
        Self { state: State { numbered: slots.len(), extent: Extent::Whole, ..State::default() }, slots }
    }

    pub fn absent() -> Self {
        Self { slots: Vec::new(), state: State { extent: Extent::Absent, ..State::default() } }
    }

    pub fn known(&self) -> impl Iterator<Item = LineId> {
        self.slots.iter().flatten().copied()
    }

    /// Makes sure that there is a slot for each of the first `count` line numbers.
    pub fn number_up_to(&mut self, count: usize) {
        let numbered = self.state.numbered;
        if count > numbered {
            self.slots.splice(numbered..numbered, std::iter::repeat_n(None, count - numbered));
            self.state.numbered = count;
        }
    }

    /// `range` lies among the numbered slots, or inside one fragment.
    pub fn splice(&mut self, range: Range<usize>, lines: Vec<LineId>) {
        if range.end <= self.state.numbered {
            self.state.numbered = self.state.numbered - range.len() + lines.len();
        }
        self.slots.splice(range, lines.into_iter().map(Some));
    }

    pub fn add_fragment(&mut self, lines: impl IntoIterator<Item = LineId>) {
        self.slots.push(None);
        self.slots.extend(lines.into_iter().map(Some));
    }
}

/// Each version as its difference from the one before, so that a long file that is edited often takes little memory.
#[derive(Debug, Default)]
pub(super) struct Versions {
    differences: Vec<Difference>,
    latest: Vec<Option<LineId>>,
}

#[derive(Debug)]
struct Difference {
    replaced: Range<usize>,
    slots: Vec<Option<LineId>>,
    state: State,
}

impl Versions {
    /// Every so many versions are kept whole, which bounds the work of getting one.
    const STRIDE: usize = 32;

    pub fn push(&mut self, version: &Version) {
        if self.differences.len().is_multiple_of(Self::STRIDE) {
            self.latest.clear();
        }
        let (old, new) = (&self.latest, &version.slots);
        let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = ends.take_while(|(old, new)| old == new).count();
        let (replaced, slots) = (start..old.len() - end, new[start..new.len() - end].to_vec());
        self.differences.push(Difference { replaced, slots, state: version.state });
        self.latest.clone_from(new);
    }

    pub fn state(&self, index: usize) -> State {
        self.differences[index].state
    }

    pub fn get(&self, index: usize) -> Version {
        let mut slots = Vec::new();
        for difference in &self.differences[index - index % Self::STRIDE..=index] {
            slots.splice(difference.replaced.clone(), difference.slots.iter().copied());
        }
        Version { slots, state: self.differences[index].state }
    }
}
