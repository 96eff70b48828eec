//! Two texts compared line by line.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// Texts with little in common take quadratic time. After this long the rest is one hunk, which is still a true diff.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Row<'a> {
    /// `+`, `-` or a space.
    pub sign: char,
    pub text: &'a str,
}

pub fn rows<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> Vec<Row<'a>> {
    let (old, new): (Vec<_>, Vec<_>) = (old.collect(), new.collect());
    let mut rows = Vec::new();
    for change in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE)) {
        let (tag, removed, added) = change.as_tag_tuple();
        if tag != DiffTag::Equal {
            rows.extend(old[removed].iter().map(|text| Row { sign: '-', text }));
        }
        let sign = if tag == DiffTag::Equal { ' ' } else { '+' };
        rows.extend(new[added].iter().map(|text| Row { sign, text }));
    }
    rows
}
