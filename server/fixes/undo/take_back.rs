//! A file's text without what one step did to it.

use trajlint_analysis::facts::EditKind;
use trajlint_analysis::workspace::{Change, Extent, History, Snapshot, Swap};
use trajlint_model::StepId;

use super::place::{BYTE_ORDER_MARK, Search};
use crate::Content;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The log does not show all that the step replaced.
    NotShown,
    /// What the step wrote is not in the file.
    Gone,
    /// Lines like those that the step wrote are in the file, but they may be others.
    PlaceInDoubt,
    /// The lines are known, but not how they ended.
    LineEnds,
}

/// `now` is `None` where there is no file.
pub fn take_back(history: &History, step: StepId, now: Option<&str>) -> Result<Content, Refusal> {
    let all = history.changes();
    let since = &all[all.partition_point(|change| change.call.step < step)..];
    let (own, later) = since.split_at(since.partition_point(|change| change.call.step == step));
    let (Some(first), Some(last)) = (own.first(), own.last()) else { return Err(Refusal::NotShown) };

    let is_as_left = content(&history.after(last.call)).is_some_and(|left| left.as_deref() == now);
    if is_as_left && let Some(before) = content(&history.before(first.call)) {
        return Ok(before);
    }
    let swaps = own.iter().map(|change| change.swaps.as_ref()).collect::<Option<Vec<_>>>().ok_or(Refusal::NotShown)?;
    let mut file = Lines::of(now.ok_or(Refusal::Gone)?)?;
    let earlier = &all[..all.len() - since.len()];
    if file.line_end == Some("\r\n") && earlier.iter().any(may_add_bare_line_feeds) {
        return Err(Refusal::LineEnds);
    }
    let search = Search::new(history, own, later);
    for swap in swaps.into_iter().flatten().rev() {
        let start = search.place(swap, &file.lines)?;
        file.put_back(history, swap, start)?;
    }
    Ok(Some(file.text()))
}

/// `None` unless the log shows the file's very bytes, or that there was no file.
pub fn content(snapshot: &Snapshot) -> Option<Content> {
    if snapshot.is_exact() && snapshot.extent() == Extent::Absent {
        return Some(None);
    }
    Some(Some(snapshot.bytes()?))
}

/// A text whose lines all end alike.
struct Lines<'a> {
    has_mark: bool,
    lines: Vec<&'a str>,
    /// `None` if the text has none to go by.
    line_end: Option<&'static str>,
    has_final_line_end: bool,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Result<Self, Refusal> {
        let line_end = match (text.matches("\r\n").count(), text.matches('\n').count()) {
            (_, 0) => None,
            (0, _) => Some("\n"),
            (with_return, all) if with_return == all => Some("\r\n"),
            _ => return Err(Refusal::LineEnds),
        };
        let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let has_final_line_end = body.is_empty() || body.ends_with('\n');
        Ok(Self { has_mark: body.len() < text.len(), lines: body.lines().collect(), line_end, has_final_line_end })
    }

    fn put_back(&mut self, history: &'a History, swap: &Swap, start: usize) -> Result<(), Refusal> {
        let range = start..start + swap.new.len();
        if range.end == self.lines.len() && !swap.keeps_final_line_feed {
            return Err(Refusal::LineEnds);
        }
        let needs_line_end = self.lines.len() - swap.new.len() + swap.old.len() > 1 || self.has_final_line_end;
        if needs_line_end && self.line_end.is_none() {
            return Err(Refusal::LineEnds);
        }
        self.lines.splice(range, swap.old.iter().map(|&line| &*history.line(line).text));
        Ok(())
    }

    fn text(&self) -> String {
        let line_end = self.line_end.unwrap_or_default();
        let mut text = self.lines.join(line_end);
        if self.has_final_line_end && !self.lines.is_empty() {
            text += line_end;
        }
        if self.has_mark && !text.starts_with(BYTE_ORDER_MARK) {
            text.insert(0, BYTE_ORDER_MARK);
        }
        text
    }
}

/// An edit tool gives new lines the file's line ends, and a shell does not.
fn may_add_bare_line_feeds(change: &Change) -> bool {
    let Some(edit) = &change.edit else { return false };
    matches!(edit.kind, EditKind::Append | EditKind::Lines(_) | EditKind::Insert { .. }) && !edit.new.is_empty()
}
