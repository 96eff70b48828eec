//! As much of a file as the log has shown, kept current through its edits.

use std::ops::Range;

use trajlint_model::StepId;

use super::rewrite::{Back, Forward, only_place};
use super::shown::Shown;

/// A line number in a log is untrusted, and each costs memory.
const MOST_LINES: usize = 100_000;
const LINES_OF_CONTEXT: usize = 2;
/// Stands for a line that was never shown, so that no text matches across it.
const UNKNOWN: &str = "\0";

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    lines: Vec<Option<Line>>,
    is_whole_file: bool,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// When the agent last saw it, and under which number.
    seen: Option<(StepId, usize)>,
}

impl Sheet {
    pub(super) fn show(&mut self, shown: &Shown, step: StepId) {
        let differs = |(number, text): &(usize, String)| self.line(number.wrapping_sub(1)).is_some_and(|it| it != text);
        if shown.is_whole_file || shown.lines.iter().any(differs) {
            *self = Self { lines: Vec::new(), is_whole_file: shown.is_whole_file };
        }
        for (number, text) in shown.lines.iter().filter(|(number, _)| (1..=MOST_LINES).contains(number)) {
            self.lines.resize(self.lines.len().max(*number), None);
            self.lines[number - 1] = Some(Line { text: text.clone(), seen: Some((step, *number)) });
        }
    }

    /// Makes the change, and says how to take it back.
    pub(super) fn follow(&mut self, forward: Option<&Forward>) -> Option<Back> {
        let swap = |old: &str, new: &str| {
            Some(Back::Swap { above: String::new(), old: old.into(), new: new.into(), below: String::new() })
        };
        match forward {
            Some(Forward::Whole(new)) => self.overwrite(new.clone()),
            Some(Forward::Append(new)) if self.is_whole_file => self.splice(self.lines.len()..self.lines.len(), new),
            Some(Forward::Append(new)) => swap("", new),
            Some(Forward::Lines { range, new }) if range.end <= MOST_LINES => self.splice(range.clone(), new),
            Some(Forward::Replace { old, new, all }) => {
                let text = self.text();
                match only_place(&text, old) {
                    Some(at) if !all || self.is_whole_file => self.replace(&text, at..at + old.len(), new),
                    None if *all && self.is_whole_file => self.overwrite(Some(text.replace(old, new))),
                    _ => {
                        *self = Self::default();
                        swap(old, new)
                    }
                }
            }
            Some(Forward::Lines { .. }) | None => {
                *self = Self::default();
                None
            }
        }
    }

    fn overwrite(&mut self, new: Option<String>) -> Option<Back> {
        let old = self.whole_text();
        *self = Self { lines: unseen(new.as_deref().unwrap_or_default()).collect(), is_whole_file: new.is_some() };
        Some(Back::Whole { old: old?, new })
    }

    fn replace(&mut self, text: &str, range: Range<usize>, new: &str) -> Option<Back> {
        let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        // The line after the range is taken in too, because the replacement may join it.
        let end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1);
        let (head, tail) = (&text[start..range.start], &text[range.end..end]);
        let first = text[..start].matches('\n').count();
        let lines = first..first + text[start..end].matches('\n').count();
        let (above, below) = self.context(&lines);
        self.splice(lines, &format!("{head}{new}{tail}"));
        let below = if tail.contains(UNKNOWN) { String::new() } else { format!("{tail}{below}") };
        Some(Back::Swap { above: above + head, old: text[range].to_owned(), new: new.to_owned(), below })
    }

    fn splice(&mut self, mut range: Range<usize>, new: &str) -> Option<Back> {
        if self.is_whole_file {
            range = range.start.min(self.lines.len())..range.end.min(self.lines.len());
        }
        self.lines.resize(self.lines.len().max(range.end), None);
        let (above, below) = self.context(&range);
        let old = self.excerpt(range.clone());
        let mut lines: Vec<_> = unseen(new).collect();
        // Lines that the change leaves alone at either end are still the ones that the agent saw.
        let keep = |(new, old): (&mut Option<Line>, &Option<Line>)| {
            let is_same = new.as_ref().map(|line| &line.text) == old.as_ref().map(|line| &line.text);
            is_same.then(|| new.clone_from(old))
        };
        let kept = lines.iter_mut().zip(&self.lines[range.clone()]).map_while(keep).count();
        lines[kept..].iter_mut().rev().zip(self.lines[range.start + kept..range.end].iter().rev()).try_for_each(keep);
        self.lines.splice(range, lines);
        Some(Back::Swap { above, old: old?, new: new.to_owned(), below })
    }

    /// The known lines next to `range`.
    fn context(&self, range: &Range<usize>) -> (String, String) {
        let line = |index| self.excerpt(index..index + 1);
        let mut above: Vec<_> = (0..range.start).rev().take(LINES_OF_CONTEXT).map_while(line).collect();
        above.reverse();
        (above.concat(), (range.end..).take(LINES_OF_CONTEXT).map_while(line).collect())
    }

    /// The line at `index`, from 0.
    pub fn line(&self, index: usize) -> Option<&str> {
        Some(&self.lines.get(index)?.as_ref()?.text)
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// `None` unless all of these lines are known.
    pub fn excerpt(&self, range: Range<usize>) -> Option<String> {
        range.map(|index| Some(format!("{}\n", self.line(index)?))).collect()
    }

    /// The step that last showed a line under `number`, and that line's number now.
    pub fn renumbered(&self, number: usize) -> Option<(StepId, usize)> {
        let seen = self.lines.iter().zip(1..).filter_map(|(line, now)| Some((line.as_ref()?.seen?, now)));
        seen.filter(|((_, then), _)| *then == number).map(|((step, _), now)| (step, now)).max()
    }

    pub fn text(&self) -> String {
        (0..self.lines.len()).flat_map(|index| [self.line(index).unwrap_or(UNKNOWN), "\n"]).collect()
    }

    pub(super) fn whole_text(&self) -> Option<String> {
        self.excerpt(0..self.lines.len()).filter(|_| self.is_whole_file)
    }

    /// Whether `text` has each known line in its place.
    pub(super) fn agrees_with(&self, text: &str) -> bool {
        let mut lines = text.lines();
        let is_same = |known: &str, line: Option<&str>| known.trim_end() == line.unwrap_or_default().trim_end();
        (0..self.lines.len()).all(|index| {
            let line = lines.next();
            self.line(index).is_none_or(|known| is_same(known, line))
        }) && (!self.is_whole_file || lines.all(|line| line.trim().is_empty()))
    }
}

fn unseen(text: &str) -> impl Iterator<Item = Option<Line>> {
    text.lines().map(|line| (line != UNKNOWN).then(|| Line { text: line.to_owned(), seen: None }))
}
