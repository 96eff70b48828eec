//! Going back to before a step in the user's own words: with the agent alone, which is a fork, or with the files too.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lsp_types::{Command, MessageType, Url};
use serde::{Deserialize, Serialize};
use trajlint_model::{StepId, counted};
use trajlint_project::Project;
use trajlint_rerun::rewind::{Backup, Exceptions, Exchange, Refused, Rewind, resume_command};

use super::fix::fixer;
use super::{ask, preview};
use crate::protocol::{ChangedOnDisk, Consent, InputParams, Target, Terminal, TerminalParams, UriParams};
use crate::server::{Server, off_thread};
use crate::uri;
use crate::view::View;

pub const FORK: &str = "trajlint.server.fork";
pub const REWIND: &str = "trajlint.server.rewind";
pub const UNDO: &str = "trajlint.server.undoRewind";

#[derive(Serialize, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    step: Option<StepId>,
    /// If there is none, the user is asked.
    correction: Option<String>,
}

#[derive(Deserialize)]
pub struct UndoParams {
    /// Any file of the project.
    uri: Option<Url>,
}

pub fn commands(view: View, step: StepId) -> Vec<Command> {
    let plugin = &view.document.options.plugin;
    if !plugin.prompts || !plugin.previews {
        return Vec::new();
    }
    let params = || Params { target: view.as_target(), step: Some(step), correction: None };
    vec![
        super::command(&format!("Rewind files and agent to before step {step}…"), REWIND, params()),
        super::command(&format!("Fork in your own words before step {step}…"), FORK, params()),
    ]
}

/// The step that is named, or else under the cursor, or else decisive; and a target that stays with its run.
async fn place(server: &Arc<Server>, params: &Params) -> Result<(Target, StepId)> {
    let (named, position) = (params.step, params.target.position);
    let find = move |view: View| {
        let step = named.or_else(|| view.document.cursor(position?)?.step()).or(view.decisive());
        let step = step.context("this run has no decisive step; put the cursor on a step")?;
        fixer(view).fork_point(step)?;
        Ok((view.as_target(), step))
    };
    server.with_run(&params.target, find).await
}

/// `None` if the user cancels.
async fn directive(
    server: &Arc<Server>,
    target: &Target,
    step: StepId,
    given: Option<String>,
) -> Result<Option<String>> {
    let prompt = format!("Your correction for step {step} (empty for trajlint's own)");
    let words = match given {
        None => ask::for_text(server, InputParams { prompt, value: String::new() }).await?,
        given => given,
    };
    match words {
        Some(words) if words.trim().is_empty() => {
            server.with_run(target, move |view| Ok(Some(fixer(view).directive(step)))).await
        }
        words => Ok(words),
    }
}

pub async fn fork(server: &Arc<Server>, params: Params) -> Result<()> {
    let (target, step) = place(server, &params).await?;
    let Some(directive) = directive(server, &target, step, params.correction).await? else { return Ok(()) };
    let write = move |view: View| {
        let plan = fixer(view).fork(step, Some(&directive))?;
        trajlint_project::apply(&plan, false)?;
        Ok(format!("Created {}\n{}", plan.changes[0].path().display(), plan.note))
    };
    server.editor.show_message(MessageType::INFO, &server.with_run(&target, write).await?);
    Ok(())
}

pub async fn rewind(server: &Arc<Server>, params: Params) -> Result<()> {
    let (target, step) = place(server, &params).await?;
    let plan = |keep: Vec<PathBuf>| {
        server
            .with_run(&target, move |view| Rewind::plan(fixer(view), step, &Exceptions { keep, overwrite: Vec::new() }))
    };
    let Some(rewind) = around_refusals(server, plan).await? else { return Ok(()) };
    let Some(directive) = directive(server, &target, step, params.correction).await? else { return Ok(()) };
    let words = directive.clone();
    let fork = server.with_run(&target, move |view| Ok(fixer(view).forked_log(step, &words)?)).await?;

    let resume = if server.editor.options().plugin.prompts { resume_command(&fork) } else { Vec::new() };
    let done = format!("{} to before step {}", counted(rewind.exchange.files().len(), "file"), rewind.step);
    let then = resume.first().map_or("fork".to_owned(), |agent| format!("resume with {agent}"));
    let summary = rewind.summary(&directive, resume.first());
    if !agrees(server, &format!("Rewind {done}, and {then}"), &summary, &rewind.exchange).await? {
        return Ok(());
    }
    let (files, folder) = (rewind.exchange.files(), rewind.folder.to_string_lossy().into_owned());
    let rewound = off_thread(move || rewind.apply(fork)).await?;
    announce(server, &files);

    let mut note = format!("Rewound {done}.");
    note.extend(rewound.backup.map(|backup| format!(" To put back what was there: {}", backup.undo_command())));
    let terminal = TerminalParams { command: resume, folder };
    if terminal.command.is_empty() || !server.editor.ask::<Terminal>(terminal).await.unwrap_or(false) {
        note += &format!("\nCreated {}\n{}", rewound.fork.display(), rewound.note);
    }
    server.editor.show_message(MessageType::INFO, &note);
    Ok(())
}

pub async fn undo(server: &Arc<Server>, UndoParams { uri }: UndoParams) -> Result<()> {
    let file = uri.as_ref().and_then(uri::file_path).unwrap_or_default();
    let root = Project::with_defaults(&server.editor.options().folder_for(&file)).root;
    let backup = Arc::new(off_thread(move || Backup::find(&root, None)).await?);
    let plan = |keep: Vec<PathBuf>| {
        let backup = backup.clone();
        off_thread(move || backup.undo(&Exceptions { keep, overwrite: Vec::new() }))
    };
    let Some(exchange) = around_refusals(server, plan).await? else { return Ok(()) };
    let (title, files) = (format!("Undo rewind {}", backup.id), exchange.files());
    if agrees(server, &title, &format!("{title}\n{exchange}"), &exchange).await? {
        off_thread(move || exchange.apply()).await?;
        announce(server, &files);
        server.editor.show_message(MessageType::INFO, &format!("Put back {}.", counted(files.len(), "file")));
    }
    Ok(())
}

/// Where files stand in the way, offers to leave them out. Only the command line can give up the user's changes.
async fn around_refusals<T, F: Future<Output = Result<T>>>(
    server: &Server,
    plan: impl Fn(Vec<PathBuf>) -> F,
) -> Result<Option<T>> {
    let refused = match plan(Vec::new()).await {
        Ok(planned) => return Ok(Some(planned)),
        Err(error) => error.downcast::<Refused>()?,
    };
    let reasons: Vec<_> = refused.files.iter().map(|(_, reason)| reason.as_str()).collect();
    let question = format!("Nothing was changed: {}.", reasons.join("; "));
    if !ask::whether(server, &question, "Leave these files as they are, and go on").await? {
        return Ok(None);
    }
    plan(refused.files.into_iter().map(|(path, _)| path).collect()).await.map(Some)
}

async fn agrees(server: &Server, title: &str, summary: &str, exchange: &Exchange) -> Result<bool> {
    ensure!(server.editor.options().plugin.previews, "this editor cannot show the change; use `trajlint rewind`");
    let files = exchange.files();
    match preview::show(server, title, &format!("{summary}\n{}", exchange.diff()), &files).await? {
        Consent::Given => Ok(true),
        Consent::Refused => Ok(false),
        Consent::Unsaved => Err(preview::unsaved(&files)),
    }
}

fn announce(server: &Server, files: &[PathBuf]) {
    for uri in files.iter().filter_map(|file| uri::of_file(file)) {
        server.editor.notify_plugin::<ChangedOnDisk>(UriParams { uri });
    }
}
