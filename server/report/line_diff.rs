//! Two texts compared line by line.

use std::ops::Range;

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

/// The part of each line between the words that both start and end with. `None` if they have little in common.
pub fn changed_words(old: &str, new: &str) -> Option<[Range<usize>; 2]> {
    let is_of_word = |character: char| character.is_alphanumeric() || character == '_';
    let same_start = shared_length(old.chars().zip(new.chars()));
    let splits_a_word = [old, new].iter().any(|line| line[same_start..].starts_with(is_of_word));
    let start = if splits_a_word { old[..same_start].trim_end_matches(is_of_word).len() } else { same_start };
    let same_end = shared_length(old[start..].chars().rev().zip(new[start..].chars().rev()));
    let splits_a_word = [old, new].iter().any(|line| line[start..line.len() - same_end].ends_with(is_of_word));
    let end = if splits_a_word { old[old.len() - same_end..].trim_start_matches(is_of_word).len() } else { same_end };

    let shared = old[..start].trim_start().len() + end;
    if shared == 0 || shared * 3 < old.trim_start().len().max(new.trim_start().len()) {
        return None;
    }
    Some([start..old.len() - end, start..new.len() - end])
}

fn shared_length(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_or_white_space_are_what_changed() {
        let changed = |old: &'static str, new: &'static str| changed_words(old, new).map(|[a, b]| (&old[a], &new[b]));
        assert_eq!(changed("let total = größe;", "let total = grüße;"), Some(("größe", "grüße")));
        assert_eq!(changed("the end. ", "the end."), Some((" ", "")));
        assert_eq!(changed("  x = 1", "    x = 1"), Some(("", "  ")));
        assert_eq!(changed("        import os", "        return"), None);
    }
}
