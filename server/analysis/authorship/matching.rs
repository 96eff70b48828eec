//! Which of a file's lines are lines that a log shows, whatever a formatter has done to them.

use std::ops::Range;

use super::{SourceFile, reflow};
use crate::workspace::{Line, align};

/// Less text than this stands in a file once by chance.
const SHORTEST_FRAGMENT: usize = 6;
/// Each of these bounds a search that is not linear.
const MOST_FRAGMENTS: usize = 256;
const WIDEST_GAP: usize = 200;

/// A line that a log shows.
pub struct Known {
    pub key: String,
    may_be_cut: bool,
}

impl Known {
    pub fn of(line: &Line) -> Self {
        Self { key: key(&line.text), may_be_cut: line.may_be_cut }
    }

    fn fits(&self, key: &str) -> bool {
        self.key == key || (self.may_be_cut && has_substance(&self.key) && key.contains(&self.key))
    }
}

/// A line without what formatters change: white space, the kind of quotes, a comma or semicolon at the end.
pub fn key(line: &str) -> String {
    let line = line.trim_end().trim_end_matches([',', ';']);
    let mut key = String::with_capacity(line.len());
    key.extend(line.split_ascii_whitespace());
    if key.contains('\'') { key.replace('\'', "\"") } else { key }
}

pub fn has_substance(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// For each line of `file`, its index in `known`, where `None` stands for lines that the log does not show.
pub fn origins(known: &[Option<Known>], file: &SourceFile, is_whole: bool) -> Vec<Option<usize>> {
    let keys = &file.keys;
    let mut matching = Matching { known, keys, origins: vec![None; keys.len()], is_taken: vec![false; known.len()] };
    matching.align(0..known.len(), 0..keys.len(), is_whole);
    matching.place_fragments();
    reflow::pair_wrapped_lines(&mut matching, &file.spelled);
    matching.spread();
    matching.fill_gaps();
    matching.origins
}

pub struct Matching<'a> {
    pub known: &'a [Option<Known>],
    keys: &'a [String],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Matching<'a> {
    pub fn pair(&mut self, from: usize, to: usize) {
        self.is_taken[from] = true;
        self.origins[to] = Some(from);
    }

    /// The known line at `from`, unless it has been found.
    pub fn unfound(&self, from: usize) -> Option<&'a Known> {
        if *self.is_taken.get(from)? { None } else { self.known[from].as_ref() }
    }

    /// The file's line at `to`, unless it has an origin.
    pub fn open(&self, to: usize) -> Option<&'a str> {
        if self.origins.get(to)?.is_some() { None } else { Some(&self.keys[to]) }
    }

    fn can_pair(&self, from: usize, to: usize) -> bool {
        self.unfound(from).zip(self.open(to)).is_some_and(|(known, key)| known.fits(key))
    }

    fn align(&mut self, from: Range<usize>, to: Range<usize>, same_place: bool) {
        let old: Vec<_> = from.clone().map(|from| Some(self.unfound(from)?.key.as_str())).collect();
        let new: Vec<_> = self.keys[to.clone()].iter().map(String::as_str).collect();
        for (to, origin) in to.zip(align(&old, &new, same_place)) {
            if let Some(origin) = origin {
                self.pair(from.start + origin, to);
            }
        }
    }

    /// The lines that an edit quotes may each be common, or be parts of lines, and still stand only once as a whole.
    fn place_fragments(&mut self) {
        let (mut start, mut tried) = (0, 0);
        for fragment in self.known.split(Option::is_none) {
            let range = start..start + fragment.len();
            start = range.end + 1;
            let size: usize = fragment.iter().flatten().map(|line| line.key.len()).sum();
            if size < SHORTEST_FRAGMENT || self.is_taken[range.clone()].contains(&true) || tried == MOST_FRAGMENTS {
                continue;
            }
            tried += 1;
            let stands_at = |&to: &usize| range.clone().zip(to..).all(|(from, to)| self.can_pair(from, to));
            let places: Vec<_> = (0..self.keys.len()).filter(stands_at).take(2).collect();
            if let [to] = places[..] {
                range.zip(to..).for_each(|(from, to)| self.pair(from, to));
            }
        }
    }

    /// Pairs the neighbours of pairs, downwards and then upwards.
    fn spread(&mut self) {
        for to in 1..self.keys.len() {
            if let Some(above) = self.origins[to - 1]
                && self.can_pair(above + 1, to)
            {
                self.pair(above + 1, to);
            }
        }
        for to in (1..self.keys.len()).rev() {
            if let Some(below @ 1..) = self.origins[to]
                && self.can_pair(below - 1, to - 1)
            {
                self.pair(below - 1, to - 1);
            }
        }
    }

    /// A line that is common in the file may be the only one of its kind between two pairs.
    fn fill_gaps(&mut self) {
        let pairs: Vec<_> = self.origins.iter().enumerate().filter_map(|(to, from)| Some(((*from)?, to))).collect();
        for (above, below) in pairs.iter().zip(pairs.iter().skip(1)) {
            let (from, to) = (above.0 + 1..below.0, above.1 + 1..below.1);
            let is_narrow = !to.is_empty() && (1..=WIDEST_GAP).contains(&from.len());
            if is_narrow && self.known[from.clone()].iter().all(Option::is_some) {
                self.align(from, to, true);
            }
        }
    }
}
