//! From a line of the user's code to the step that wrote it. The file is never opened here, so its own language server
//! is not disturbed.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::{Location, Url};
use serde::{Deserialize, Serialize};
use trajlint_model::StepId;
use trajlint_project::Project;
use trajlint_project::sessions::Sessions;
use trajlint_report::blame::Card;

use crate::protocol::{Form, StepParams, Target};
use crate::requests::{places, runs};
use crate::server::{Server, off_thread};
use crate::uri;

#[derive(Deserialize)]
pub struct Params {
    uri: Url,
    /// From 0.
    line: usize,
    /// The editor's text, which may be unsaved.
    text: String,
}

#[derive(Serialize)]
pub struct Blame {
    step: StepId,
    markdown: String,
    text: String,
    location: Location,
}

pub async fn blame(server: &Arc<Server>, Params { uri, line, text }: Params) -> Result<Option<Blame>> {
    let path = uri::file_path(&uri).context("this is no file on the disk")?;
    let options = server.editor.options();
    let view = if options.plugin.virtual_documents { Form::Transcript } else { Form::Raw };
    let found = off_thread(move || {
        // The file's own project, which a workspace may hold several of.
        let folder = options.folder_for(&path);
        let own = Project::with_defaults(path.parent().unwrap_or(&path));
        let project = if own.root.join(".git").exists() { own } else { Project::with_defaults(&folder) };
        let logs = runs::agent_logs(&options, Some(&project.root));
        let blames = Sessions::found(&project, logs).blame(&path, &text);
        let Some(Some(blamed)) = blames.lines.get(line) else {
            // A log that could not be read may be the one.
            let unread = blames.errors.into_iter().next();
            return unread.map_or(Ok(None), |error| Err(error.context("no log that could be read shows this line")));
        };
        let card = Card::new(&blamed.session.heading, &blamed.author, text.lines().nth(line).unwrap_or_default());
        Ok(Some((blamed.clone(), card)))
    });
    let Some((blamed, card)) = found.await? else { return Ok(None) };
    let log = uri::of_file(&blamed.session.log).context("the log has no absolute path")?;
    let (target, step) = (Target { uri: log, position: None, run: Some(blamed.session.run) }, blamed.author.step);
    let location = places::step(server, StepParams { target, step: Some(step), view: Some(view) }).await?;
    let location = location.context("the log no longer has that step")?;
    Ok(Some(Blame { step, markdown: card.markdown(), text: card.text(), location }))
}
