//! The fixes that change a file of the user's: they are shown, agreed to, and then written to the disk.
//!
//! An edit through the editor would go by line numbers into a buffer that the server cannot see, and would be left
//! unsaved. On the disk, a fix applies only to the very bytes that it was planned on.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use lsp_types::request::ShowMessageRequest;
use lsp_types::{MessageActionItem, MessageType, ShowMessageRequestParams};
use trajlint_fixes::{Fix, Fixer, Kind, Plan};

use super::fix::fixer;
use super::workspace_edit;
use crate::editor::inert;
use crate::options::Options;
use crate::protocol::{ChangedOnDisk, Consent, Preview, PreviewParams, Target, UriParams};
use crate::server::{Server, off_thread};
use crate::uri;
use crate::view::View;

/// Editors take seconds to show more.
const LONGEST_DIFF: usize = 1 << 20;
const APPLY: &str = "Apply";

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
    let paths = plan.changes.iter().map(|change| uri::of_file(change.path()));
    let uris = paths.collect::<Option<Vec<_>>>().context("the fix is for a file with no absolute path")?;

    let options = server.editor.options();
    let consent = if options.plugin.previews {
        let params = PreviewParams { title: inert(&fix.title), diff: displayable(&diff), uris: uris.clone() };
        server.editor.ask::<Preview>(params).await.map_err(|error| anyhow!("{}", error.message))?
    } else {
        ask_plainly(server, fix, &plan).await?
    };
    match consent {
        Consent::Given => {}
        Consent::Refused => return Ok(true),
        Consent::Unsaved if is_repair => return Ok(false),
        Consent::Unsaved => {
            let names: Vec<_> = plan.changes.iter().map(|change| change.path().display().to_string()).collect();
            bail!("nothing was changed, as the editor has unsaved changes; save {} first", names.join(" and "));
        }
    }

    let mut note = plan.note.clone();
    for backup in off_thread(move || trajlint_project::apply(&plan, is_repair)).await? {
        note += &format!("\nThe original is kept as {}.", backup.display());
    }
    for uri in uris {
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
    let item = |title: &str| MessageActionItem { title: title.to_owned(), properties: Default::default() };
    let actions = Some(vec![item(APPLY), item("Cancel")]);
    let question = ShowMessageRequestParams { typ: MessageType::INFO, message: inert(&fix.title), actions };
    let answer = server.editor.ask::<ShowMessageRequest>(question).await?;
    Ok(if answer.is_some_and(|item| item.title == APPLY) { Consent::Given } else { Consent::Refused })
}

fn displayable(diff: &str) -> String {
    let shown = &diff[..diff.floor_char_boundary(LONGEST_DIFF)];
    let rest = if shown.len() < diff.len() { "\n[cut short]\n" } else { "" };
    shown.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}") + rest
}
