//! A Harbor trial: `agent/` holds the logs; `result.json` and `verifier/` lie beside it.
//!
//! A trial of several steps has an `agent/` and a `verifier/` for each under `steps/<name>/`, and one `result.json`.

use std::path::Path;

use trajlint_model::{Ending, EndingKind, Run, TestResult, Text, Verdict};

use crate::chat::content;
use crate::json::{Document, Node};
use crate::log::Log;

pub fn add(log: &Log, run: &mut Run) -> Option<()> {
    // Other files under `artifacts/` are the agent's work, which may be chats too.
    let is_trajectory = log.source().path().file_name()?.to_string_lossy().starts_with("trajectory");
    let folder = super::trial_folder(log, if is_trajectory { &["agent", "artifacts"] } else { &["agent"] })?;
    let (document, step) = match open_result(log, folder) {
        Some(document) => (Some(document), None),
        None => {
            let trial = folder.parent().filter(|steps| steps.ends_with("steps")).and_then(Path::parent);
            (trial.and_then(|trial| open_result(log, trial)), folder.file_name().and_then(|name| name.to_str()))
        }
    };
    let trial = document.as_ref().map(Document::root);
    let result = match step {
        Some(name) => trial.and_then(|it| it.get("step_results").items().find(|it| it.get("step_name").word() == name)),
        None => trial,
    };
    let stated = result.map(|result| result.at("verifier_result.rewards")).filter(|rewards| rewards.is_set());
    let verdict = stated.map_or_else(|| written_by_verifier(log, folder), of_rewards);
    if trial.is_none() && verdict.is_none() {
        return None;
    }
    run.verdict = verdict.unwrap_or_default();
    run.verdict.output = log.open_text(&folder.join("verifier/test-stdout.txt"));
    run.verdict.tests = tests(log, folder);
    super::add_task(run, || {
        let trajectory = log.open_json(&folder.join("agent/trajectory.json"))?;
        let prompt = trajectory.root().get("steps").items().find(|step| step.get("source").word() == "user")?;
        Some((content::text(prompt.get("message")), prompt.span()))
    });
    if let Some(trial) = trial {
        let task = trial.get("task_name").owned();
        run.task_id = task.map(|task| step.map_or(task.clone(), |step| format!("{task}/{step}")));
        run.model = run.model.take().or(trial.at("config.agent.model_name").owned());
    }
    if let Some(result) = result {
        add_exception(run, result.get("exception_info"));
    }
    Some(())
}

fn open_result(log: &Log, trial: &Path) -> Option<Document> {
    let document = log.open_json(&trial.join("result.json"))?;
    (document.root().has("trial_name") || document.root().has("verifier_result")).then_some(document)
}

fn of_rewards(rewards: Node) -> Option<Verdict> {
    let plain = rewards.get("reward").or(rewards);
    match plain.number() {
        Some(reward) => Some(super::rewarded(reward, plain.span())),
        None => super::of_named_scores(rewards, super::share),
    }
}

fn written_by_verifier(log: &Log, folder: &Path) -> Option<Verdict> {
    if let Some(rewards) = log.open_json(&folder.join("verifier/reward.json")) {
        return of_rewards(rewards.root());
    }
    let reward = log.open_text(&folder.join("verifier/reward.txt"));
    Some(super::rewarded(reward.decode().trim_start_matches('\u{feff}').trim().parse().ok()?, reward.span()?))
}

fn tests(log: &Log, folder: &Path) -> Vec<TestResult> {
    let Some(report) = log.open_json(&folder.join("verifier/ctrf.json")) else { return Vec::new() };
    let tests = report.root().at("results.tests").items().filter(|test| test.get("status").word() != "skipped");
    let result = |test: Node| {
        let (name, passed) = (test.get("name").owned()?, test.get("status").word() == "passed");
        Some(TestResult { name, passed, passed_before: false, record: Some(test.span()) })
    };
    tests.filter_map(result).collect()
}

/// An exception says why the agent or the verifier stopped. It is no verdict.
fn add_exception(run: &mut Run, exception: Node) {
    let detail = Text::lines([exception.get("exception_type").text(), exception.get("exception_message").text()]);
    let kind = match exception.get("exception_type").word() {
        "" => return,
        "AgentTimeoutError" => EndingKind::TimeLimit,
        name if name.starts_with("Context") => EndingKind::ContextLimit,
        name if name.starts_with("Output") => EndingKind::BudgetLimit,
        name if name.contains("Api") => EndingKind::ApiError,
        // An agent that stops at a limit exits with an error too, and its own log says which.
        "NonZeroAgentExitCodeError" if !matches!(run.ending.kind, EndingKind::Open | EndingKind::Finished) => {
            run.ending.kind
        }
        name if name.contains("AddTestsDir") || name.contains("Verifier") || name.contains("Reward") => {
            return run.verdict.output.push_line(detail);
        }
        _ => EndingKind::Crashed,
    };
    run.ending = Ending { kind, detail, record: Some(exception.span()) };
}
