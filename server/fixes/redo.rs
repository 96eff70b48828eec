//! Making a recorded change again, on a file's very bytes.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use trajlint_analysis::facts::{Edit, EditKind};
use trajlint_analysis::workspace::{Change, ChangeKind};

/// A file's text; `None` where there is no file.
pub type Content = Option<String>;

/// The file after `change`; `None` if the log does not show the change exactly, or it does not fit.
pub fn redo(change: &Change, content: &Content) -> Option<Content> {
    match change.kind {
        ChangeKind::Delete => Some(None),
        ChangeKind::Edit => Some(Some(edited(change.edit.as_ref()?, content.as_deref())?)),
        ChangeKind::LooseEdit | ChangeKind::Revert => None,
    }
}

/// `text` with what `change` wrote, if that stands in it just once, turned into what it replaced.
pub(crate) fn reversed(change: &Change, text: &str) -> Option<String> {
    let edit = change.edit.as_ref()?;
    if change.kind != ChangeKind::Edit || edit.kind != (EditKind::Replace { all: false }) {
        return None;
    }
    replaced(text, &edit.new.decode(), &edit.old.decode(), false)
}

fn edited(edit: &Edit, text: Option<&str>) -> Option<String> {
    let (old, new) = (edit.old.decode(), edit.new.decode());
    match &edit.kind {
        EditKind::Write => Some(new.into_owned()),
        EditKind::Append => Some(format!("{}{new}", text.unwrap_or_default())),
        EditKind::Replace { .. } if old.is_empty() && text.is_none_or(str::is_empty) => Some(new.into_owned()),
        EditKind::Replace { all } => replaced(text?, &old, &new, *all),
        EditKind::Lines(numbers) => spliced(text?, numbers.start().checked_sub(1)?..*numbers.end(), &new),
        EditKind::Insert { after } => spliced(text?, *after..*after, &new),
        EditKind::Substitute { all, lines } => substituted(text?, &old, &new, *all, lines.as_ref()),
        EditKind::Pattern | EditKind::Script | EditKind::Generated => None,
    }
}

fn replaced(text: &str, old: &str, new: &str, all: bool) -> Option<String> {
    let old = with_line_ends_of(text, old);
    let first = text.find(&*old)?;
    if old.is_empty() || (!all && text.rfind(&*old) != Some(first)) {
        return None;
    }
    Some(text.replace(&*old, &with_line_ends_of(text, new)))
}

/// Agents write line feeds, and their edit tools convert them for a file that uses CRLF.
fn with_line_ends_of<'a>(text: &str, part: &'a str) -> Cow<'a, str> {
    let uses_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    if uses_crlf && !part.contains('\r') { part.replace('\n', "\r\n").into() } else { part.into() }
}

fn spliced(text: &str, range: Range<usize>, new: &str) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let above = lines.get(..range.start)?.concat();
    // Tools differ in how they end the lines that they add to such a file.
    let is_in_doubt = text.contains('\r') || (!above.is_empty() && !above.ends_with('\n'));
    if range.start > range.end || (is_in_doubt && !new.is_empty()) {
        return None;
    }
    Some(above + new + &lines.get(range.end..).unwrap_or_default().concat())
}

fn substituted(text: &str, old: &str, new: &str, all: bool, numbers: Option<&RangeInclusive<usize>>) -> Option<String> {
    if old.is_empty() {
        return None;
    }
    let mut result = String::with_capacity(text.len());
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        match numbers {
            Some(numbers) if !numbers.contains(&number) => result += line,
            _ => result += &line.replacen(old, new, if all { usize::MAX } else { 1 }),
        }
    }
    Some(result)
}
