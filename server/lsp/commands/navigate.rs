//! Commands that show something: the other view, a step, the flow picture.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::request::ShowDocument;
use lsp_types::{Command, Location, MessageType, Position, ShowDocumentParams};
use trajlint_project::{config, write};

use super::command;
use crate::cursor::Cursor;
use crate::protocol::{Form, StepParams, Target};
use crate::requests::{links, places, runs};
use crate::server::Server;
use crate::uri;
use crate::view::View;

pub const SHOW_COUNTERPART: &str = "trajlint.server.showCounterpart";
pub const SHOW_STEP: &str = "trajlint.server.showStep";
pub const SHOW_FLOW: &str = "trajlint.server.showFlow";
pub const SHOW_FILE: &str = "trajlint.server.showFile";
const CLIENT_SHOW_FLOW: &str = "trajlint.showFlow";
const CLIENT_SHOW_INCIDENTS: &str = "trajlint.showIncidents";

/// Leads to the decisive step where it is easiest to read.
pub fn to_cause(view: View, title: String) -> Command {
    let form = view.document.options.plugin.virtual_documents.then_some(Form::Transcript);
    command(&title, SHOW_STEP, StepParams { target: view.as_target(), step: None, view: form })
}

pub fn to_counterpart(view: View, position: Option<Position>) -> Option<Command> {
    let options = &view.document.options;
    let title = if view.form == Form::Raw { "Open the transcript" } else { "Open the raw log" };
    (options.plugin.virtual_documents && options.shows_documents())
        .then(|| command(title, SHOW_COUNTERPART, Target { position, ..view.as_target() }))
}

pub fn to_flow(view: View) -> Option<Command> {
    let name = if view.document.options.implements(CLIENT_SHOW_FLOW) { CLIENT_SHOW_FLOW } else { SHOW_FLOW };
    (!view.run().steps.is_empty()).then(|| command("Show the flow", name, view.as_target()))
}

pub fn to_incidents(view: View) -> Option<Command> {
    if !view.document.options.implements(CLIENT_SHOW_INCIDENTS) || view.analysis().incidents().is_empty() {
        return None;
    }
    Some(command("List the incidents", CLIENT_SHOW_INCIDENTS, view.as_target()))
}

pub fn to_file(cursor: Cursor) -> Option<Command> {
    let view = cursor.view;
    let (name, _) = links::file_of(view, cursor.step()?).filter(|_| view.document.options.shows_documents())?;
    Some(command(
        &format!("Open {name}"),
        SHOW_FILE,
        StepParams { target: view.as_target(), step: cursor.step(), view: None },
    ))
}

pub async fn show_file(server: &Arc<Server>, StepParams { target, step, .. }: StepParams) -> Result<()> {
    let find = move |view: View| {
        let step = step.filter(|step| step.0 < view.run().steps.len()).context("there is no such step")?;
        Ok(links::file_of(view, step).context("the project has no file that this step names")?.1)
    };
    server.editor.show(Location::new(server.with_run(&target, find).await?, Default::default()));
    Ok(())
}

pub async fn show_counterpart(server: &Arc<Server>, target: Target) -> Result<()> {
    server.editor.show(places::counterpart(server, target).await?);
    Ok(())
}

/// With no step to show, or no way to show it, shows the verdict.
pub async fn show_step(server: &Arc<Server>, params: StepParams) -> Result<()> {
    let (target, form) = (params.target.clone(), params.view);
    let can_show = server.editor.options().shows_documents();
    match places::step(server, params).await?.filter(|_| can_show) {
        Some(location) => server.editor.show(location),
        None => {
            let top =
                move |view: View| Ok((view.with_form(form.unwrap_or(view.form)).top(), runs::describe(view).verdict));
            let (top, verdict) = server.with_run(&target, top).await?;
            if top.uri == target.uri || !can_show {
                server.editor.show_message(MessageType::INFO, &verdict)
            } else {
                server.editor.show(top)
            }
        }
    }
    Ok(())
}

pub async fn show_flow(server: &Arc<Server>, target: Target) -> Result<()> {
    let save = |view: View| {
        // One file, written over each time, so that trace text does not pile up.
        let path = config::user_folder()?.join("flow.html");
        write::replace(&path, runs::page(view).html().as_bytes(), write::Access::Private)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    };
    let path = server.with_run(&target, save).await?;
    let uri = uri::of_file(&path).context("the page has no absolute path")?;
    let params = ShowDocumentParams { uri, external: Some(true), take_focus: None, selection: None };
    let is_shown = server.editor.options().shows_documents()
        && server.editor.ask::<ShowDocument>(params).await.is_ok_and(|result| result.success);
    if !is_shown {
        server.editor.show_message(MessageType::INFO, &format!("The flow picture is in {}", path.display()));
    }
    Ok(())
}
