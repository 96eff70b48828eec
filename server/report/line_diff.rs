//! Two texts compared line by line.

use trajlint_analysis::diff::{Stretch, stretches};

pub struct Row<'a> {
    /// `+`, `-` or a space.
    pub sign: char,
    pub text: &'a str,
}

pub fn rows<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> Vec<Row<'a>> {
    let (old, new): (Vec<_>, Vec<_>) = (old.collect(), new.collect());
    let mut rows = Vec::new();
    for Stretch { is_equal, old: removed, new: added } in stretches(&old, &new) {
        if !is_equal {
            rows.extend(old[removed].iter().map(|text| Row { sign: '-', text }));
        }
        let sign = if is_equal { ' ' } else { '+' };
        rows.extend(new[added].iter().map(|text| Row { sign, text }));
    }
    rows
}
