//! `trajlint hook`. Agents take the exit status 2 as an order to go on working, so this command never ends with it.

mod event;
mod lag;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use event::Stop;
use serde_json::Value;
use trajlint_analysis::Analysis;
use trajlint_model::{PromptKind, Run, Verdict};
use trajlint_project::Project;
use trajlint_project::config::Audience;
use trajlint_project::told::Told;
use trajlint_report::guard;

use crate::dialogue;

/// Answer an agent's end-of-turn hook: send it back once for a false claim, a bent check and the like
///
/// Reads the event of Claude Code, Codex or Gemini CLI on standard input. `trajlint plugin install` sets it up.
#[derive(clap::Args)]
pub struct Args {
    // Left to the parser, a wrong argument would end with the status 2.
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    unexpected: Vec<OsString>,
}

/// Less than the plugin's own time-out, so that the agent has no failed hook to report.
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub fn run(args: Args) -> Result<ExitCode> {
    if !args.unexpected.is_empty() {
        dialogue::note("error: `trajlint hook` takes no arguments; `trajlint plugin` installs and removes it");
        return Ok(ExitCode::FAILURE);
    }
    match answer_in_time() {
        Ok(Some(answer)) => _ = writeln!(io::stdout(), "{answer}"),
        Ok(None) => {}
        Err(error) => dialogue::note(&format!("trajlint did not check this turn: {error:#}")),
    }
    Ok(ExitCode::SUCCESS)
}

/// On a thread of its own, so that neither a panic nor a read that never ends holds the agent up.
fn answer_in_time() -> Result<Option<Value>> {
    let (sender, receiver) = mpsc::channel();
    // As much stack as the main thread has in the other commands.
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || sender.send(answer()))?;
    receiver.recv_timeout(TIME_LIMIT).context("it crashed or ran out of time")?
}

fn answer() -> Result<Option<Value>> {
    let Some(stop) = Stop::read(io::stdin().lock())? else { return Ok(None) };
    let project = match &stop.cwd {
        Some(folder) => Project::open(folder)?,
        None => crate::input::project()?,
    };
    let analysis = analyse(&project, &stop)?;
    let objections = analysis.objections();
    if objections.findings.is_empty() {
        return Ok(None);
    }

    // What cannot be noted is not said: it might be said for ever.
    let told = Told::open(&stop.session_id, &stop.log)?;
    let mut findings = Vec::new();
    for finding in objections.findings {
        if told.insert(&finding.id())? {
            findings.push(finding);
        }
    }
    if findings.is_empty() {
        return Ok(None);
    }

    // The agent's own flag has been seen stuck at false, and a claim that is repeated has a new id.
    let was_sent_back = stop.was_sent_back || log_shows_sending_back(analysis.run());
    let is_for_agent = project.config.guard.tell == Audience::Agent && !objections.admits_failure && !was_sent_back;
    let requests = analysis.run().prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).count();
    if is_for_agent && told.insert(&format!("request-{requests}"))? {
        return Ok(Some(stop.send_back(&guard::to_agent(&analysis, &findings))));
    }
    Ok(Some(stop.tell_user(&guard::to_user(&analysis, &findings))))
}

fn analyse(project: &Project, stop: &Stop) -> Result<Analysis> {
    let log = &stop.log;
    ensure!(log.is_file(), "there is no file {}", log.display());
    let mut trace = project.load(log).with_context(|| log.display().to_string())?;
    let own = trace.runs.iter().rposition(|run| run.id.as_ref() == Some(&stop.session_id));
    let index = own.or(trace.runs.len().checked_sub(1)).context("the log holds no run")?;
    let run = Arc::make_mut(&mut trace.runs[index]);
    // What a verifier knows must not reach a running agent.
    run.verdict = Verdict::default();
    lag::catch_up(run, stop)?;
    Ok(project.analyse_offline(&trace, index))
}

fn log_shows_sending_back(run: &Run) -> bool {
    let mut since_the_request = run.prompts.iter().rev().take_while(|prompt| prompt.kind != PromptKind::Request);
    since_the_request.any(|prompt| prompt.kind == PromptKind::Guard)
}
