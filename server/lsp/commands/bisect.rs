//! Proving which step broke a check. The work is done by `trajlint bisect` in a process of its own, which can answer
//! for all that the check starts.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use lsp_types::{Command, MessageType, ProgressToken, Url};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader};
use trajlint_model::{Outcome, StepId};

use super::ask;
use crate::cursor::Cursor;
use crate::progress::Progress;
use crate::protocol::{InputParams, Target};
use crate::server::Server;
use crate::view::View;

pub const BISECT: &str = "trajlint.server.bisect";
const TITLE: &str = "Find the step that broke this, by replay…";

#[derive(Serialize, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    /// The step after which the check fails.
    until: Option<StepId>,
    /// Given only by a client that has asked the user for it.
    check: Option<String>,
}

/// What `trajlint bisect` prints.
#[derive(Deserialize)]
struct Found {
    step: Option<StepId>,
    message: String,
    warnings: Vec<String>,
}

struct Job {
    log: PathBuf,
    run: usize,
    root: PathBuf,
    until: Option<StepId>,
    /// The check that the log shows failing.
    suggestion: Option<String>,
}

/// Offered on a failure, and outside the steps of a run that failed, if any file was changed before that.
pub fn command(cursor: Cursor) -> Option<Command> {
    let (view, until) = (cursor.view, failing_step(cursor));
    let is_on_verdict = cursor.step().is_none() && view.run().verdict.outcome == Outcome::Failed;
    if until.is_none() && !is_on_verdict {
        return None;
    }
    let mut earlier = view.analysis().facts().edits_in(0..until.map_or(view.run().steps.len(), StepId::number));
    let can_ask = view.document.options.plugin.prompts || suggestion(view, until).is_some();
    if !can_ask || earlier.next().is_none() {
        return None;
    }
    Some(super::command(TITLE, BISECT, Params { target: view.as_target(), until, check: None }))
}

fn failing_step(cursor: Cursor) -> Option<StepId> {
    cursor.step().filter(|&step| cursor.view.analysis().incidents_at(step).next().is_some())
}

/// The check that fails at `until`, or else the last that was left failing.
fn suggestion(view: View, until: Option<StepId>) -> Option<String> {
    let analysis = view.analysis();
    let mut open = analysis.incidents().into_iter().rev().filter(|incident| incident.repaired_by().is_none());
    analysis.failed_check(until.or_else(|| open.find_map(|incident| incident.step()))?)
}

pub async fn bisect(server: &Arc<Server>, params: Params, token: Option<ProgressToken>) -> Result<()> {
    let Params { target, until, check } = params;
    let position = target.position;
    let job = server.with_run(&target, move |view| {
        let until = until.or_else(|| failing_step(view.document.cursor(position?)?));
        let (log, root) = (view.snapshot().path.clone(), view.snapshot().project.root.clone());
        Ok(Job { log, run: view.index, root, until, suggestion: suggestion(view, until) })
    });
    let job = job.await?;
    let check = match check {
        None => ask_for_check(server, &job).await?,
        given => given,
    };
    let Some(check) = check.filter(|check| !check.trim().is_empty()) else { return Ok(()) };

    let version = server.transcript_version(&target.uri);
    let progress = Progress::begin(server, token, "Bisecting").await;
    let found = tokio::select! {
        found = run(&job, &check, &progress) => found?,
        () = progress.cancelled() => return Ok(()),
    };
    drop(progress);
    server.analyse_again(|log| log == job.log);
    let kind = if found.step.is_some() { MessageType::INFO } else { MessageType::WARNING };
    if let Some(step) = found.step {
        await_refresh(server, &target.uri, version).await;
        let place = move |view: View| Ok((step.0 < view.run().steps.len()).then(|| view.step(step)));
        let place = server.with_run(&Target { run: Some(job.run), ..target }, place).await?;
        place.into_iter().for_each(|place| server.editor.show(place));
    }
    let warnings: String = found.warnings.iter().map(|warning| format!("\nWarning: {warning}.")).collect();
    server.editor.show_message(kind, &(found.message + &warnings));
    Ok(())
}

/// The proof adds lines to a transcript, so a jump must wait until the editor has them. It may have had them already.
async fn await_refresh(server: &Server, uri: &Url, version: Option<i32>) {
    let refreshed = async {
        while version.is_some() && server.transcript_version(uri) == version {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    _ = tokio::time::timeout(Duration::from_secs(3), refreshed).await;
}

async fn ask_for_check(server: &Server, job: &Job) -> Result<Option<String>> {
    let place = format!("in a copy of {}, with your rights", job.root.file_name().unwrap_or_default().display());
    if server.editor.options().plugin.prompts {
        let value = job.suggestion.clone().unwrap_or_default();
        return ask::for_text(server, InputParams { prompt: format!("Check to run {place}"), value }).await;
    }
    let check = job.suggestion.clone().context("the log shows no check to run; use `trajlint bisect`")?;
    Ok(ask::whether(server, &format!("Run `{check}` {place}?"), "Run").await?.then_some(check))
}

/// Stops the process when the user cancels, so that it stops the check and removes the copy.
struct Running(Option<u32>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.into_iter().for_each(trajlint_rerun::ask_to_stop);
    }
}

async fn run(job: &Job, check: &str, progress: &Progress<'_>) -> Result<Found> {
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    command.args([
        "bisect",
        "--yes",
        "--output-format=jsonl",
        &format!("--check={check}"),
        &format!("--run={}", job.run),
    ]);
    command.args(job.until.map(|step| format!("--until={step}"))).arg(&job.log).current_dir(&job.root);
    #[cfg(unix)]
    command.process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot run trajlint bisect")?;
    let mut running = Running(child.id());

    let mut news = BufReader::new(child.stderr.take().context("no pipe")?).lines();
    let follow = async {
        let mut latest = String::new();
        while let Ok(Some(line)) = news.next_line().await {
            progress.report(&line);
            latest = line;
        }
        latest
    };
    let (latest, output) = tokio::join!(follow, child.wait_with_output());
    running.0 = None;
    let output = output?;
    if let Some(error) = latest.strip_prefix("error: ") {
        bail!("{error}");
    }
    ensure!(output.status.success(), "trajlint bisect failed ({}): {latest}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
