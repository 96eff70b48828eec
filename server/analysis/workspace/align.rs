//! Which lines of a new text are lines of an old one.
//!
//! A line that occurs once on each side anchors its neighbours, as in patience diff. Unlike a diff, this follows a
//! block that has moved, and its time is linear however little the texts have in common.

use rustc_hash::FxHashMap;

/// A line shorter than this can occur once on each side by chance, so it needs a neighbour that matches too.
const DISTINCTIVE_LENGTH: usize = 16;

/// For each line of `new`, its index in `old`, where `None` stands for lines that are not known.
/// `same_place` says that both texts start and end at the same points of the file.
pub fn align(old: &[Option<&str>], new: &[&str], same_place: bool) -> Vec<Option<usize>> {
    let mut alignment = Alignment { old, new, origins: vec![None; new.len()], is_taken: vec![false; old.len()] };
    if same_place {
        alignment.extend_down(0, 0);
        alignment.extend_up(old.len(), new.len());
    }
    if alignment.origins.contains(&None) && alignment.is_taken.contains(&false) {
        alignment.anchor_unique_lines(same_place);
    }
    alignment.origins
}

struct Alignment<'a> {
    old: &'a [Option<&'a str>],
    new: &'a [&'a str],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Alignment<'_> {
    fn anchor_unique_lines(&mut self, same_place: bool) {
        let mut in_old = FxHashMap::<&str, Vec<usize>>::default();
        for (index, line) in self.old.iter().enumerate() {
            if let Some(line) = line
                && !self.is_taken[index]
            {
                in_old.entry(line).or_default().push(index);
            }
        }
        let mut times_in_new = FxHashMap::<&str, usize>::default();
        for (line, origin) in self.new.iter().zip(&self.origins) {
            if origin.is_none() && in_old.contains_key(line) {
                *times_in_new.entry(line).or_default() += 1;
            }
        }
        for (to, &line) in self.new.iter().enumerate() {
            let Some(&[from]) = in_old.get(line).map(Vec::as_slice) else { continue };
            if times_in_new.get(line) != Some(&1) || !line.contains(char::is_alphanumeric) {
                continue;
            }
            let has_neighbour =
                self.is_pair(from + 1, to + 1) || (from > 0 && to > 0 && self.is_pair(from - 1, to - 1));
            if self.is_pair(from, to) && (same_place || has_neighbour || line.len() >= DISTINCTIVE_LENGTH) {
                self.extend_down(from, to);
                self.extend_up(from, to);
            }
        }
    }

    /// Whether the two lines are equal, and both still free.
    fn is_pair(&self, from: usize, to: usize) -> bool {
        if from >= self.old.len() || to >= self.new.len() {
            return false;
        }
        !self.is_taken[from] && self.origins[to].is_none() && self.old[from] == Some(self.new[to])
    }

    fn pair(&mut self, from: usize, to: usize) {
        self.is_taken[from] = true;
        self.origins[to] = Some(from);
    }

    fn extend_down(&mut self, mut from: usize, mut to: usize) {
        while self.is_pair(from, to) {
            self.pair(from, to);
            (from, to) = (from + 1, to + 1);
        }
    }

    /// Starts with the lines above these.
    fn extend_up(&mut self, mut from: usize, mut to: usize) {
        while from > 0 && to > 0 && self.is_pair(from - 1, to - 1) {
            (from, to) = (from - 1, to - 1);
            self.pair(from, to);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_block_keeps_its_lines_and_a_common_line_alone_is_not_claimed() {
        let old = ["fn a() {", "}", "fn b() {", "}"].map(Some);
        assert_eq!(
            align(&old, &["fn b() {", "}", "x", "fn a() {", "}"], false),
            [2, 3, 9, 0, 1].map(|it| (it < 9).then_some(it))
        );
        assert_eq!(align(&[Some("return"), None], &["a", "return", "b"], false), [None; 3]);
    }
}
