//! Changes of white space that no formatter makes, since they change what a line means.

use super::SourceFile;
use super::matching::key;
use crate::workspace::{History, LineId};

/// Takes from `lines` those of `file` that differ from the log's by such a change.
pub fn drop_changed_lines(file: &SourceFile, history: &History, lines: &mut [Option<LineId>]) {
    // Not those that a formatter has split or joined, or that the log shows only a part of.
    let logged = |index: usize| {
        let line = history.line(lines[index]?);
        (!line.may_be_cut && key(&line.text) == file.keys[index]).then_some((index, &*line.text))
    };
    let pairs: Vec<_> = (0..lines.len()).filter_map(logged).collect();
    let has_kept_its_indent = |&(index, old): &(usize, &str)| indent(old) == indent(file.lines[index]);
    let indented = || pairs.iter().filter(|(_, old)| !indent(old).is_empty() && !old.trim().is_empty());
    // A formatter that changes the depth of a block changes that of all.
    let is_reindented = 2 * indented().filter(|pair| has_kept_its_indent(pair)).count() < indented().count();
    let indent_has_meaning = file.name.ends_with(".py") && !is_reindented;
    for pair @ &(index, old) in pairs.iter().filter(|(index, old)| *old != file.lines[*index]) {
        let is_in_another_block = indent_has_meaning && !has_kept_its_indent(pair) && starts_a_statement(file, index);
        if is_in_another_block || has_other_strings(old, file.lines[index]) {
            lines[index] = None;
        }
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn starts_a_statement(file: &SourceFile, index: usize) -> bool {
    let line = file.lines[index].trim_start();
    let goes_on = index > 0 && file.lines[index - 1].trim_end().ends_with([',', '(', '[', '{', '\\']);
    line.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '@') && !goes_on
}

fn has_other_strings(old: &str, new: &str) -> bool {
    let (old, new) = (strings(old), strings(new));
    old.len() == new.len() && old != new
}

/// The text between each pair of quotes, with any quotes inside it made alike.
fn strings(line: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), line);
    while let Some(start) = rest.find(['"', '\'']) {
        let (before, quote, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
        // An apostrophe or a lifetime.
        if quote == "'" && before.ends_with(|c: char| c.is_alphanumeric() || c == '&' || c == '<') {
            rest = after;
            continue;
        }
        let Some((text, after)) = after.split_once(quote) else { break };
        found.push(text.replace('\'', "\""));
        rest = after;
    }
    found
}
