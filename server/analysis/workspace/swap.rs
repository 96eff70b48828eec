//! Just which lines an edit replaced, and between which others: what it takes to find them again and put them back.

use std::ops::Range;

use super::version::{Extent, LineEnds, LineId, Version};

/// So many of the known lines on each side are kept.
const CONTEXT: usize = 8;

/// `old` became `new`. The two differ in their first lines and in their last.
#[derive(Clone, Debug)]
pub struct Swap {
    pub above: Side,
    pub old: Vec<LineId>,
    pub new: Vec<LineId>,
    pub below: Side,
    /// The edit itself says what it replaced. Otherwise only an earlier look at the file does.
    pub is_by_text: bool,
    /// It did not change whether the file ends in a line feed.
    pub keeps_final_line_feed: bool,
}

#[derive(Clone, Debug)]
pub struct Side {
    /// The nearest first.
    pub lines: Vec<LineId>,
    /// The file has no line beyond them.
    pub reaches_the_edge: bool,
}

impl Swap {
    /// `lines` with the lines above and below the swap, in order.
    pub(crate) fn between_its_sides<'a>(&'a self, lines: &'a [LineId]) -> impl Iterator<Item = LineId> + 'a {
        self.above.lines.iter().rev().chain(lines).chain(&self.below.lines).copied()
    }

    /// For `new` in place of the slots in `range`. `None` if one of those is not known.
    pub(super) fn of(version: &Version, range: Range<usize>, new: &[LineId]) -> Option<Self> {
        let old: Vec<_> = version.slots[range.clone()].iter().copied().collect::<Option<_>>()?;
        let same_at_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same_at_start..], &new[same_at_start..]);
        let same_at_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let (start, end) = (range.start + same_at_start, range.end - same_at_end);

        let above: Vec<_> = version.slots[..start].iter().rev().take(CONTEXT).map_while(|slot| *slot).collect();
        let below: Vec<_> = version.slots[end..].iter().take(CONTEXT).map_while(|slot| *slot).collect();
        let is_last = version.state.extent == Extent::Whole && end + below.len() == version.state.numbered;
        Some(Self {
            above: Side { reaches_the_edge: above.len() == start, lines: above },
            old: old[..old.len() - same_at_end].to_vec(),
            new: new[..new.len() - same_at_end].to_vec(),
            below: Side { reaches_the_edge: is_last, lines: below },
            is_by_text: false,
            keeps_final_line_feed: version.state.line_ends == Some(LineEnds::PLAIN),
        })
    }
}
