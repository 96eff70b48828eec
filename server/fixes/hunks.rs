//! How two texts differ, line by line.

use std::path::Path;

use similar::TextDiff;
use trajlint_analysis::diff::{PATIENCE, stretches};

use crate::Replacement;

/// What turns `old` into `new`: one replacement for each stretch of changed lines.
pub fn hunks(old: &str, new: &str) -> Vec<Replacement> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (old_starts, new_starts) = (line_starts(&old_lines), line_starts(&new_lines));
    let mut hunks = Vec::<Replacement>::new();
    for stretch in stretches(&old_lines, &new_lines) {
        let range = old_starts[stretch.old.start]..old_starts[stretch.old.end];
        if stretch.is_equal {
            continue;
        }
        let text = &new[new_starts[stretch.new.start]..new_starts[stretch.new.end]];
        match hunks.last_mut() {
            Some(last) if last.range.end == range.start => {
                last.range.end = range.end;
                last.text += text;
            }
            _ => hunks.push(Replacement { range, text: text.to_owned() }),
        }
    }
    hunks
}

/// With the end of the last line.
fn line_starts(lines: &[&str]) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}

/// `None` stands for no file.
pub fn unified_diff(path: &Path, old: Option<&str>, new: Option<&str>) -> String {
    let name = path.to_string_lossy();
    let [old_name, new_name] = [old, new].map(|text| if text.is_some() { &*name } else { "/dev/null" });
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    // A record can be very long, and its neighbours say nothing of it.
    let context = if old.lines().any(|line| line.len() > 400) { 0 } else { 3 };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    diff.unified_diff().context_radius(context).header(old_name, new_name).to_string()
}

/// `replacements` are in order, and do not overlap.
pub fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut at = 0;
    for replacement in replacements {
        result.extend([&text[at..replacement.range.start], &replacement.text]);
        at = replacement.range.end;
    }
    result + &text[at..]
}
