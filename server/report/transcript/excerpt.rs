//! Choosing which lines of a long text to show.

use std::ops::Range;

use super::Style;

/// In a hover, prose is wrapped at about this many bytes.
const PROSE_WIDTH: usize = 110;
const MOST_QUOTED_LINES: usize = 6;
/// A model that has gone astray can write thousands.
const MOST_BLANKS_IN_A_ROW: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    /// Our own words before the text, such as a diff's sign.
    pub prefix: &'a str,
    pub text: &'a str,
    pub style: Option<Style>,
    pub passage: usize,
    /// Where `text` starts in the passage.
    pub decoded: usize,
}

pub(super) enum Line<'a> {
    Whole(Row<'a>),
    /// The row goes on for so many characters.
    Cut(Row<'a>, usize),
    LeftOut(usize),
}

/// The lines of `text`. A carriage return ends one too, since progress bars are drawn with it.
pub(super) fn rows(text: &str, passage: usize) -> impl Iterator<Item = Row<'_>> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    lines.map(move |line| Row { prefix: "", text: line, style: None, passage, decoded: offset_in(text, line) })
}

/// Where `part`, a slice of `whole`, starts in it.
pub(super) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

impl<'a> Row<'a> {
    fn part(&self, range: Range<usize>) -> Self {
        Self { text: &self.text[range.clone()], decoded: self.decoded + range.start, ..self.clone() }
    }

    pub fn wrapped(self) -> impl Iterator<Item = Row<'a>> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next.take()?;
            let mut end = self.text.floor_char_boundary(start + PROSE_WIDTH);
            if end < self.text.len() {
                let space = self.text[start..end].rfind(' ').filter(|&space| space > PROSE_WIDTH / 3);
                end = space.map_or(end, |space| start + space);
                next = Some(end + usize::from(space.is_some()));
            }
            Some(self.part(start..end))
        })
    }
}

/// The first and last rows, `limit` in all, and between them those that hold one of the `quotes`. None has over `width` bytes.
pub(super) fn choose<'a>(mut rows: Vec<Row<'a>>, limit: usize, width: usize, quotes: &[&str]) -> Vec<Line<'a>> {
    let is_blank = |row: &Row| row.prefix.is_empty() && row.text.trim().is_empty();
    rows.truncate(rows.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1));
    rows.drain(..rows.iter().take_while(|row| is_blank(row)).count());
    // A note that one or two lines are left out would be no shorter than they are.
    let middle = if rows.len() > limit.saturating_add(2) { limit.div_ceil(2)..rows.len() - limit / 2 } else { 0..0 };
    let (mut lines, mut quoted, mut blanks) = (Vec::new(), 0, 0);
    for (index, row) in rows.into_iter().enumerate() {
        blanks = if is_blank(&row) { blanks + 1 } else { 0 };
        let is_spare_blank = blanks > MOST_BLANKS_IN_A_ROW && !middle.is_empty();
        if middle.contains(&index) || is_spare_blank {
            if quoted == MOST_QUOTED_LINES || !quotes.iter().any(|quote| row.text.contains(quote)) {
                match lines.last_mut() {
                    Some(Line::LeftOut(count)) => *count += 1,
                    _ => lines.push(Line::LeftOut(1)),
                }
                continue;
            }
            quoted += 1;
        }
        let end = row.text.floor_char_boundary(width);
        let rest = row.text[end..].chars().count();
        lines.push(if rest > 0 { Line::Cut(row.part(0..end), rest) } else { Line::Whole(row) });
    }
    lines
}
