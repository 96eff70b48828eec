//! A file's lines at the moment of an edit, rebuilt from the agent's last look at it and its edits since.

use trajlint_model::{CallId, Run};

use crate::facts::{Action, Edit, EditKind, Facts, FileKey, Status};

/// How many calls back the last look may lie.
const REACH: usize = 40;
const LARGEST_VIEW: usize = 256 * 1024;

pub struct Excerpt {
    /// The call that showed the lines.
    pub seen: CallId,
    /// Each known line with its number now, in order.
    lines: Vec<(usize, String)>,
    /// The edits since then that changed the number of lines: the call, the line after which, and by how many.
    pub shifts: Vec<(CallId, usize, isize)>,
}

impl Excerpt {
    /// `None` if the agent has not looked lately, or has since changed the file in a way that cannot be followed.
    pub fn before(run: &Run, facts: &Facts, call: CallId, file: FileKey) -> Option<Self> {
        let earlier = facts.calls_in(0..call.step.0 + 1).rev().skip_while(|(id, _)| *id >= call).take(REACH);
        let mut since = Vec::new();
        for (id, earlier) in earlier.filter(|(_, earlier)| earlier.status != Status::Rejected) {
            for action in earlier.actions.iter().rev() {
                match action {
                    Action::Edit(edit) if edit.file == file && edit.applied => since.push((id, edit)),
                    Action::Read { file: read, lines, .. } if *read == file => {
                        let shown = run.call(id).result.as_ref()?.output.head(LARGEST_VIEW);
                        let is_alone = earlier.actions.len() == 1
                            && earlier.command.as_ref().is_none_or(|it| !it.stored().contains("tail"));
                        let first = is_alone.then(|| lines.as_ref().map_or(1, |lines| *lines.start()));
                        let mut excerpt = Self { seen: id, lines: numbered(&shown, first), shifts: Vec::new() };
                        return since
                            .iter()
                            .rev()
                            .try_for_each(|&(id, edit)| excerpt.apply(id, edit))
                            .map(|()| excerpt);
                    }
                    Action::Revert { files, .. } if files.is_empty() || files.contains(&file) => return None,
                    // A search prints fresh line numbers too.
                    Action::Explore if !since.is_empty() => {}
                    Action::Explore
                        if earlier
                            .command
                            .as_ref()
                            .is_some_and(|it| it.stored().contains(facts.files[file].base_name())) =>
                    {
                        return None;
                    }
                    _ => {}
                }
            }
        }
        None
    }

    pub fn lines(&self, range: &std::ops::RangeInclusive<usize>) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(|(number, _)| range.contains(number)).map(|(_, line)| line.as_str())
    }

    fn apply(&mut self, call: CallId, edit: &Edit) -> Option<()> {
        let (old, new) = (edit.old.decode(), edit.new.decode());
        let (after, removed) = match &edit.kind {
            EditKind::Lines(lines) => {
                (lines.start().saturating_sub(1), lines.end().saturating_add(1).saturating_sub(*lines.start()))
            }
            EditKind::Insert { after } => (*after, 0),
            EditKind::Replace { all: false } => {
                let opening = old.lines().next().filter(|line| !line.trim().is_empty())?;
                (self.lines.iter().find(|(_, line)| line.contains(opening))?.0.checked_sub(1)?, old.lines().count())
            }
            EditKind::Append => return Some(()),
            _ => return None,
        };
        let added: Vec<_> = (after.checked_add(1)?..u32::MAX as usize).zip(new.lines().map(str::to_owned)).collect();
        let change = added.len() as isize - isize::try_from(removed).ok()?;
        let place = |line: usize| self.lines.partition_point(|(number, _)| *number <= line);
        let (start, end) = (place(after), place(after.saturating_add(removed)));
        self.lines[end..].iter_mut().for_each(|(number, _)| *number = number.saturating_add_signed(change));
        self.lines.splice(start..end, added);
        self.shifts.extend((change != 0).then_some((call, after, change)));
        Some(())
    }
}

/// The lines of a view by the numbers that it prints, or else counted from `first`.
fn numbered(shown: &str, first: Option<usize>) -> Vec<(usize, String)> {
    let with_number = |line: &str| {
        let (number, text) = line.trim_start().split_once(['\t', '→', ':'])?;
        Some((number.parse::<u32>().ok()? as usize, text.to_owned()))
    };
    let mut lines: Vec<_> = shown.lines().filter_map(with_number).collect();
    if lines.len() * 2 < shown.lines().count() {
        let whole = shown.lines().take_while(|line| *line != "[…]").map(str::to_owned);
        lines = (first.unwrap_or(usize::MAX)..u32::MAX as usize).zip(whole).collect();
    }
    lines.sort_by_key(|(number, _)| *number);
    lines
}
