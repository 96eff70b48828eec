//! The definitions in a text of any language, by their opening lines and their indentation.

use super::line::{Opening, opening};
use super::{Definition, has_test_name, marks_test};

struct Open {
    /// Into the definitions found.
    index: usize,
    indentation: usize,
    is_function: bool,
}

pub(super) fn definitions(text: &str) -> Vec<Definition> {
    let (mut found, mut open) = (Vec::<Definition>::new(), Vec::<Open>::new());
    let (mut first_attribute, mut is_marked_test) = (None, false);
    // Just past the last line that is not blank.
    let mut end = 0;
    for (number, whole) in text.lines().enumerate() {
        let line = whole.trim();
        if line.is_empty() {
            continue;
        }
        let indentation = whole.len() - whole.trim_start().len();
        while let Some(last) = open.last().filter(|last| indentation <= last.indentation) {
            let is_level = indentation == last.indentation;
            if is_level && continues(line) {
                break;
            }
            found[last.index].lines.end = if is_level && closes(line) { number + 1 } else { end };
            open.pop();
        }
        end = number + 1;

        if is_attribute(line) {
            first_attribute = first_attribute.or(Some(number));
            is_marked_test |= marks_test(line);
            continue;
        }
        let is_in_function = open.last().is_some_and(|last| last.is_function);
        let opened = match opening(line) {
            Some(Opening::Test(name)) => Some((name, true, true)),
            Some(Opening::Function(name)) => Some((name, is_marked_test || has_test_name(name), true)),
            Some(Opening::Type(name)) => Some((name, has_test_name(name), false)),
            Some(Opening::Value(name)) if !is_in_function && (indentation == 0 || !open.is_empty()) => {
                Some((name, false, true))
            }
            _ => None,
        };
        if let Some((name, is_test, is_function)) = opened {
            open.push(Open { index: found.len(), indentation, is_function });
            found.push(Definition { name: name.to_owned(), lines: first_attribute.unwrap_or(number)..end, is_test });
        }
        (first_attribute, is_marked_test) = (None, false);
    }
    for unclosed in open {
        found[unclosed.index].lines.end = end;
    }
    found
}

/// A line that belongs to a definition though it is indented no further.
fn continues(line: &str) -> bool {
    let ends_parameters = line.starts_with([')', '}']) && line.ends_with(['{', ':']);
    let is_clause = matches!(line.split(' ').next(), Some("where" | "rescue" | "ensure" | "public:" | "private:"));
    line == "{" || ends_parameters || is_clause
}

fn closes(line: &str) -> bool {
    line.starts_with(['}', ')', ']']) || line == "end"
}

fn is_attribute(line: &str) -> bool {
    let is_bracketed = (line.starts_with("#[") || line.starts_with('[')) && line.ends_with(']');
    is_bracketed || line.starts_with('@') && opening(line.split_once(' ').map_or("", |(_, rest)| rest)).is_none()
}
