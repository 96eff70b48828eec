//! Applying a fix: a fork, or the repair of a buffer, is an edit that the editor makes. For the others see [`preview`].
//!
//! A code action's edit is applied first and its command second, so the command does only what is left.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{ApplyWorkspaceEditParams, Command, Location, MessageType, Url, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use trajlint_fixes::{Change, Fix, Fixer, Kind, Plan};

use super::{preview, workspace_edit};
use crate::protocol::{Save, Target, UriParams};
use crate::server::{Server, lock, off_thread};
use crate::uri;
use crate::view::View;

pub const APPLY: &str = "trajlint.server.applyFix";
/// Editors resolve actions that the user only looks at.
const MOST_PREPARED: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct Params {
    pub target: Target,
    fix: Fix,
    /// Pairs a resolved edit with the command that follows it.
    ticket: u64,
}

/// What is left to do for the fixes whose edits were handed out, oldest first.
#[derive(Default)]
pub struct Prepared(VecDeque<(u64, Rest)>);

struct Rest {
    /// The changes that the editor cannot make, and the note.
    to_write: Plan,
    /// New files whose text is only in the editor so far.
    to_save: Vec<Url>,
    /// Those of them that hold a log's text, each with that log.
    to_restrict: Vec<(PathBuf, PathBuf)>,
    to_show: Option<Location>,
}

pub fn fixer(view: View<'_>) -> Fixer<'_> {
    Fixer { trace: &view.snapshot().trace, analysis: view.analysis(), workspace: &view.snapshot().project }
}

pub fn command(view: View, fix: Fix) -> Command {
    static TICKETS: AtomicU64 = AtomicU64::new(0);
    let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
    super::command(&fix.title.clone(), APPLY, Params { target: view.as_target(), fix, ticket })
}

/// Plans the fix, and returns the part of it that the editor is to make.
pub fn prepare(server: &Server, view: View, params: &Params) -> Result<Option<WorkspaceEdit>> {
    if preview::is_for(&view.document.options, &params.fix) {
        return Ok(None);
    }
    let (edit, rest) = plan(view, &params.fix)?;
    let prepared = &mut lock(&server.prepared_fixes).0;
    prepared.push_front((params.ticket, rest));
    prepared.truncate(MOST_PREPARED);
    Ok(edit)
}

fn plan(view: View, fix: &Fix) -> Result<(Option<WorkspaceEdit>, Rest)> {
    let plan = fixer(view).plan(fix)?;
    let snapshot = view.snapshot();
    if fix.kind == Kind::Repair {
        trajlint_project::ensure_no_writer(&snapshot.path)?;
    }
    let (in_editor, to_write): (Vec<_>, _) = plan.changes.into_iter().partition(|change| match change {
        Change::Create { path, text, .. } => workspace_edit::can_create(&view.document.options, path, text),
        // A log that the editor does not have open may be too large for it, or compressed.
        Change::Edit { .. } => change.path() == snapshot.path && snapshot.version.is_some(),
    });
    let created = in_editor.iter().filter(|change| matches!(change, Change::Create { .. }));
    let copies = in_editor.iter().filter_map(|change| match change {
        Change::Create { path, original, .. } => Some((path.clone(), original.clone()?)),
        Change::Edit { .. } => None,
    });
    let mut note = plan.note;
    if in_editor.iter().any(|change| matches!(change, Change::Edit { .. })) {
        note = format!("Changed in the editor, and not yet saved. {note}");
    }
    let rest = Rest {
        to_restrict: copies.collect(),
        to_save: created.filter_map(|change| uri::of_file(change.path())).collect(),
        to_show: in_editor.first().and_then(|change| workspace_edit::location(view, change)),
        to_write: Plan { changes: to_write, note },
    };
    Ok(((!in_editor.is_empty()).then(|| workspace_edit::of_changes(view, in_editor)).transpose()?, rest))
}

pub async fn apply(server: &Arc<Server>, Params { target, fix, ticket }: Params) -> Result<()> {
    if preview::is_for(&server.editor.options(), &fix) && preview::apply(server, &target, &fix).await? {
        return Ok(());
    }
    let prepared = {
        let prepared = &mut lock(&server.prepared_fixes).0;
        prepared.iter().position(|(known, _)| *known == ticket).and_then(|index| prepared.remove(index))
    };
    let rest = match prepared {
        Some((_, rest)) => rest,
        None => {
            let label = Some(fix.title.clone());
            let (edit, rest) = server.with_run(&target, move |view| plan(view, &fix)).await?;
            if let Some(edit) = edit {
                let can_edit = server.editor.options().has("/workspace/applyEdit");
                ensure!(can_edit, "this editor takes no edits from a server; use `trajlint fix`");
                let answer = server.editor.ask::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit }).await?;
                if !answer.applied {
                    // With no reason, the user said no.
                    return answer
                        .failure_reason
                        .map_or(Ok(()), |reason| anyhow::bail!("the editor refused the fix: {reason}"));
                }
            }
            rest
        }
    };
    finish(server, rest).await
}

async fn finish(server: &Server, Rest { to_write, to_save, to_restrict, to_show }: Rest) -> Result<()> {
    for (path, original) in to_restrict.iter().filter(|(path, _)| path.exists()) {
        trajlint_project::write::restrict(path, original)?;
    }
    let mut note = to_write.note.clone();
    for backup in off_thread(move || trajlint_project::apply(&to_write, true)).await? {
        note += &format!("\nThe original is kept as {}.", backup.display());
    }
    if !to_save.is_empty() && !server.editor.options().plugin.notifications {
        note = format!("Save the new file. {note}");
    }
    to_save.into_iter().for_each(|uri| server.editor.notify_plugin::<Save>(UriParams { uri }));
    to_show.into_iter().for_each(|location| server.editor.show(location));
    server.editor.show_message(MessageType::INFO, &note);
    Ok(())
}
