//! Which edits the log shows exactly.

use trajlint_analysis::facts::{Edit, EditKind};

use super::rewrite::Forward;

pub fn exactly(edit: &Edit) -> Option<Forward> {
    let (old, new) = (edit.old.decode().into_owned(), edit.new.decode().into_owned());
    match &edit.kind {
        _ if !edit.exact => None,
        EditKind::Replace { all } | EditKind::Substitute { all, lines: None } => {
            Some(Forward::Replace { old, new, all: *all })
        }
        EditKind::Write => Some(Forward::Whole(Some(new))),
        EditKind::Append => Some(Forward::Append(new)),
        EditKind::Insert { after } => Some(Forward::Lines { range: *after..*after, new }),
        EditKind::Lines(lines) => {
            let start = lines.start().checked_sub(1).filter(|start| start <= lines.end())?;
            Some(Forward::Lines { range: start..*lines.end(), new })
        }
        _ => None,
    }
}
