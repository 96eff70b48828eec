//! The fixes that change a file of the user's: they are shown, agreed to, and then written to the disk.
//!
//! An edit through the editor would go by line numbers into a buffer that the server cannot see, and would be left
//! unsaved. On the disk, a fix applies only to the very bytes that it was planned on.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use lsp_types::MessageType;
use trajlint_fixes::{Fix, Fixer, Kind, Plan};

use super::fix::fixer;
use super::{ask, workspace_edit};
use crate::editor::inert;
use crate::options::Options;
use crate::protocol::{ChangedOnDisk, Consent, Preview, PreviewParams, Target, UriParams};
use crate::server::{Server, off_thread};
use crate::uri;
use crate::view::View;

/// Editors take seconds to show more.
const LONGEST_DIFF: usize = 1 << 20;

pub fn is_for(options: &Options, fix: &Fix) -> bool {
    fix.kind.needs_confirmation() || (fix.kind == Kind::Repair && options.plugin.previews)
}

/// Returns `false` for the repair of a log that has unsaved changes, which only the editor can make.
pub async fn apply(server: &Arc<Server>, target: &Target, fix: &Fix) -> Result<bool> {
    let (is_repair, chosen) = (fix.kind == Kind::Repair, fix.clone());
    let planned = server.with_run(target, move |view| {
        let plan = plan(view, &chosen)?;
        let place = plan.changes.first().and_then(|change| workspace_edit::location(view, change));
        Ok((plan.diff(), plan, place))
    });
    let (diff, plan, place) = match planned.await {
        Err(_) if is_repair => return Ok(false),
        planned => planned?,
    };
    let files: Vec<_> = plan.changes.iter().map(|change| change.path().to_owned()).collect();

    let options = server.editor.options();
    let consent = if options.plugin.previews {
        show(server, &fix.title, &diff, &files).await?
    } else {
        ask_plainly(server, fix, &plan).await?
    };
    match consent {
        Consent::Given => {}
        Consent::Refused => return Ok(true),
        Consent::Unsaved if is_repair => return Ok(false),
        Consent::Unsaved => return Err(unsaved(&files)),
    }

    let mut note = plan.note.clone();
    for backup in off_thread(move || trajlint_project::apply(&plan, is_repair)).await? {
        note += &format!("\nThe original is kept as {}.", backup.display());
    }
    for uri in files.iter().filter_map(|file| uri::of_file(file)) {
        server.editor.notify_plugin::<ChangedOnDisk>(UriParams { uri });
    }
    if let Some(place) = place.filter(|_| !is_repair) {
        server.editor.show(place);
    }
    if !options.plugin.notifications {
        note += " Reload the file if it is open.";
    }
    server.editor.show_message(MessageType::INFO, &note);
    Ok(true)
}

/// Only for a client that has `previews`.
pub async fn show(server: &Server, title: &str, diff: &str, files: &[PathBuf]) -> Result<Consent> {
    let uris = files.iter().map(|file| uri::of_file(file)).collect::<Option<_>>();
    let uris = uris.context("the fix is for a file with no absolute path")?;
    let params = PreviewParams { title: inert(title), diff: displayable(diff), uris };
    server.editor.ask::<Preview>(params).await.map_err(|error| anyhow!("{}", error.message))
}

pub fn unsaved(files: &[PathBuf]) -> anyhow::Error {
    let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    anyhow!("nothing was changed, as the editor has unsaved changes; save {} first", names.join(" and "))
}

fn plan(view: View, fix: &Fix) -> Result<Plan> {
    if fix.kind != Kind::Repair {
        return Ok(fixer(view).plan(fix)?);
    }
    // An editor shows a damaged file with other bytes than it has.
    let snapshot = view.snapshot();
    trajlint_project::ensure_no_writer(&snapshot.path)?;
    let trace = snapshot.project.load(&snapshot.path)?;
    Ok(Fixer { trace: &trace, ..fixer(view) }.plan(fix)?)
}

/// For an editor without our plugin.
async fn ask_plainly(server: &Server, fix: &Fix, plan: &Plan) -> Result<Consent> {
    if plan.changes.iter().any(|change| server.has_unsaved_changes(change)) {
        return Ok(Consent::Unsaved);
    }
    let options = server.editor.options();
    // Where the editor can put no question, choosing the action is the answer.
    if !options.has("/window/showMessage") && !options.has("/workspace/workspaceEdit/changeAnnotationSupport") {
        return Ok(Consent::Given);
    }
    Ok(if ask::whether(server, &fix.title, "Apply").await? { Consent::Given } else { Consent::Refused })
}

fn displayable(diff: &str) -> String {
    let shown = &diff[..diff.floor_char_boundary(LONGEST_DIFF)];
    let rest = if shown.len() < diff.len() { "\n[cut short]\n" } else { "" };
    shown.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}") + rest
}
