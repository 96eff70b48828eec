//! What some steps did to a file in all, where only parts of the file are known.

use std::ops::Range;

use super::history::{Change, ChangeKind, History};
use super::swap::Swap;
use super::version::LineId;

type Slots = Vec<Option<LineId>>;

impl History {
    /// The known lines before and after `steps`, which differ only by the edits that the log spells out. A `None`
    /// stands wherever other lines may come.
    pub fn net_change(&self, steps: Range<usize>) -> [Vec<Option<&str>>; 2] {
        let after = self.after_steps(steps.end).ids().to_vec();
        let mut sides = Sides { before: after.clone(), after };
        for change in self.changes_in(steps).iter().rev() {
            match &change.swaps {
                Some(swaps) => swaps.iter().rev().for_each(|swap| sides.take_back(swap)),
                None if change.kind == ChangeKind::LooseEdit => {}
                None => sides.take_back_roughly(change),
            }
        }
        [sides.before, sides.after].map(|slots| slots.iter().map(|slot| slot.map(|id| &*self.line(id).text)).collect())
    }
}

struct Sides {
    before: Slots,
    after: Slots,
}

impl Sides {
    fn take_back(&mut self, swap: &Swap) {
        match self.start_of(swap) {
            Some(start) => _ = self.before.splice(start..start + swap.new.len(), slots(&swap.old)),
            None => {
                for (side, lines) in [(&mut self.before, &swap.old), (&mut self.after, &swap.new)] {
                    side.push(None);
                    side.extend(swap.between_its_sides(lines).map(Some));
                }
            }
        }
    }

    /// Where the swap's new lines stand.
    fn start_of(&self, swap: &Swap) -> Option<usize> {
        let position =
            |line: Option<&LineId>| self.before.iter().position(|slot| slot.is_some() && slot.as_ref() == line);
        if swap.new.is_empty() {
            let under_the_line_above = position(swap.above.lines.first()).map(|above| above + 1);
            return under_the_line_above.or_else(|| position(swap.below.lines.first()));
        }
        let start = position(swap.new.first())?;
        self.before[start..].iter().copied().take(swap.new.len()).eq(slots(&swap.new)).then_some(start)
    }

    /// For a change of which the lines are known, but not the place of each.
    fn take_back_roughly(&mut self, change: &Change) {
        let added: rustc_hash::FxHashSet<_> = slots(&change.added).collect();
        let start = self.before.iter().position(|slot| added.contains(slot));
        if start.is_none() {
            self.before.push(None);
            self.after.push(None);
            self.after.extend(slots(&change.added));
        }
        self.before.retain(|slot| !added.contains(slot));
        let start = start.unwrap_or(self.before.len());
        self.before.splice(start..start, slots(&change.removed));
    }
}

fn slots(lines: &[LineId]) -> impl Iterator<Item = Option<LineId>> {
    lines.iter().copied().map(Some)
}
