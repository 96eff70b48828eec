//! Where in a file the lines that an edit wrote now stand.
//!
//! Equal text is not enough: the user may have changed the edit's lines, and others may read the same. A place counts
//! only if its neighbours are the edit's too, and the log knows of no other place that looks like it.

use trajlint_analysis::workspace::{Change, History, LineId, Side, Swap};

use super::take_back::Refusal;

pub const BYTE_ORDER_MARK: char = '\u{feff}';
/// How many neighbours have to agree. The start and the end of the file each count as one.
const SURE_NEIGHBOURS: usize = 2;
/// So many lines, the edit's own included, are no likeness by chance.
const SURE_LINES: usize = 4;
/// Each likely place is searched for in each version of the file, so both are bounded. Beyond them nothing is sure.
const MOST_PLACES: usize = 16;
const MOST_VERSIONS: usize = 200;

pub struct Search<'a> {
    history: &'a History,
    own: &'a [Change],
    later: &'a [Change],
}

/// A place with the edit's lines, and as many of its neighbours as agree.
struct Match {
    start: usize,
    above: Agreement,
    below: Agreement,
}

#[derive(Clone, Copy)]
struct Agreement {
    lines: usize,
    reaches_the_edge: bool,
}

impl<'a> Search<'a> {
    /// `own` are the changes of the step, and `later` all that followed.
    pub fn new(history: &'a History, own: &'a [Change], later: &'a [Change]) -> Self {
        Self { history, own, later }
    }

    /// The index in `lines` at which the swap's new lines start.
    pub fn place(&self, swap: &Swap, lines: &[&str]) -> Result<usize, Refusal> {
        let new = self.texts(&swap.new);
        let starts = (0..=lines.len()).filter(|&start| lines[start..].starts_with(&new));
        let (mut likely, mut is_anywhere) = (Vec::new(), false);
        for start in starts {
            is_anywhere |= !new.is_empty();
            let above = self.agreement(&swap.above, lines[..start].iter().rev());
            let below = self.agreement(&swap.below, lines[start + new.len()..].iter());
            let found = Match { start, above, below };
            if is_convincing(swap, &found, lines) {
                likely.push(found);
            }
        }
        if likely.len() <= MOST_PLACES {
            likely.retain(|found| !self.has_twin(swap, found, lines));
        }
        match &likely[..] {
            [only] => Ok(only.start),
            [] if !is_anywhere => Err(Refusal::Gone),
            _ => Err(Refusal::PlaceInDoubt),
        }
    }

    fn text(&self, line: LineId) -> &'a str {
        self.history.line(line).text.trim_start_matches(BYTE_ORDER_MARK)
    }

    fn texts(&self, lines: &[LineId]) -> Vec<&'a str> {
        lines.iter().map(|&line| self.text(line)).collect()
    }

    /// `outward` are the file's lines on that side, the nearest first.
    fn agreement<'b>(&self, side: &Side, outward: impl ExactSizeIterator<Item = &'b &'b str>) -> Agreement {
        let available = outward.len();
        let lines = side.lines.iter().zip(outward).take_while(|(known, line)| self.text(**known) == **line).count();
        Agreement { lines, reaches_the_edge: side.reaches_the_edge && lines == side.lines.len() && lines == available }
    }

    /// Whether the lines that matched also stood in the file without this edit, or have stood in it twice since.
    fn has_twin(&self, swap: &Swap, found: &Match, lines: &[&str]) -> bool {
        let matched = found.lines(swap, lines);
        let times = |version: &[Option<&str>]| found.times_in(version, matched);

        let mut unedited =
            Vec::from_iter(swap.above.lines.iter().rev().chain(&swap.old).map(|&it| Some(self.text(it))));
        unedited.extend(swap.below.lines.iter().map(|&line| Some(self.text(line))));
        if !swap.above.reaches_the_edge {
            unedited.insert(0, None);
        }
        if !swap.below.reaches_the_edge {
            unedited.push(None);
        }
        if times(&unedited) > 0 || times(&self.history.before(self.own[0].call).texts()) > 0 {
            return true;
        }
        let may_make_one = |change: &&Change| {
            !change.removed.is_empty() || change.added.iter().any(|&line| matched.contains(&self.text(line)))
        };
        let versions: Vec<_> = self.own.iter().chain(self.later.iter().filter(may_make_one)).collect();
        versions.len() > MOST_VERSIONS
            || versions.iter().any(|change| times(&self.history.after(change.call).texts()) > 1)
            || times(&self.history.at_end().texts()) > 1
    }
}

impl Match {
    fn lines<'a>(&self, swap: &Swap, lines: &'a [&'a str]) -> &'a [&'a str] {
        &lines[self.start - self.above.lines..self.start + swap.new.len() + self.below.lines]
    }

    /// How often `version` has the `matched` lines, at the same edges of the file.
    fn times_in(&self, version: &[Option<&str>], matched: &[&str]) -> usize {
        let is_at = |start: &usize| {
            let end = start + matched.len();
            (!self.above.reaches_the_edge || *start == 0)
                && (!self.below.reaches_the_edge || end == version.len())
                && version[*start..end].iter().zip(matched).all(|(known, line)| *known == Some(*line))
        };
        (0..(version.len() + 1).saturating_sub(matched.len())).filter(is_at).count()
    }
}

impl Agreement {
    fn is_some(self) -> bool {
        self.lines > 0 || self.reaches_the_edge
    }
}

fn is_convincing(swap: &Swap, found: &Match, lines: &[&str]) -> bool {
    // A blank line or a lone bracket can be anywhere.
    let telling = |lines: &[&str]| lines.iter().filter(|line| line.contains(char::is_alphanumeric)).count();
    let own = telling(&lines[found.start..found.start + swap.new.len()]);
    // Only both sides show where a gap is, and that the lines were numbered as the log says.
    if (own == 0 || !swap.is_by_text) && !(found.above.is_some() && found.below.is_some()) {
        return false;
    }
    let edges = usize::from(found.above.reaches_the_edge) + usize::from(found.below.reaches_the_edge);
    let all = telling(found.lines(swap, lines)) + edges;
    all - own >= SURE_NEIGHBOURS || all >= SURE_LINES
}
