//! Asking the user's model. This command is the only thing in the server that sends anything off the machine.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Command, MessageType, ProgressToken};
use trajlint_model::Outcome;
use trajlint_project::Project;

use crate::progress::Progress;
use crate::protocol::Target;
use crate::requests::runs;
use crate::server::Server;
use crate::view::View;

pub const INVESTIGATE: &str = "trajlint.server.investigate";

pub fn command(view: View) -> Option<Command> {
    let is_open_question = view.run().verdict.outcome != Outcome::Passed && !view.run().steps.is_empty();
    is_open_question.then(|| super::command("Investigate with a model", INVESTIGATE, view.as_target()))
}

pub async fn investigate(server: &Arc<Server>, target: Target, token: Option<ProgressToken>) -> Result<()> {
    let (snapshot, run) = server.with_run(&target, |view| Ok((view.document.snapshot.clone(), view.index))).await?;
    // Not the snapshot's, which has the defaults where the settings are invalid.
    let project = Project::open(&snapshot.project.root)?;
    let progress = Progress::begin(server, token, &format!("Investigating {}", snapshot.name(run))).await;
    let report = |news| match news {
        trajlint_llm::Progress::Stage(stage) => progress.report(stage.activity()),
        trajlint_llm::Progress::Warning(warning) => server.editor.show_message(MessageType::WARNING, &warning),
    };
    tokio::select! {
        result = project.investigate(&snapshot.trace, run, None, &report) => result?,
        () = progress.cancelled() => return Ok(()),
    }
    server.analyse_again(|log| log == snapshot.path);
    let verdict =
        server.with_run(&Target { run: Some(run), ..target }, |view| Ok(runs::describe(view).verdict)).await?;
    server.editor.show_message(MessageType::INFO, &verdict);
    Ok(())
}
