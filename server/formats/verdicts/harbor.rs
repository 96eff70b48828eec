//! A Harbor trial: `agent/` holds the logs; `result.json` and `verifier/` lie beside it.

use trajlint_model::{EndingKind, Outcome, Run, TestResult, Text};

use crate::chat::content;
use crate::log::Log;

pub fn add(log: &Log, run: &mut Run) -> Option<()> {
    let trial = super::trial_folder(log, &["agent"])?;
    let document = log
        .open_json(&trial.join("result.json"))
        .filter(|it| it.root().has("trial_name") || it.root().has("verifier_result"));
    let stated = document.as_ref().and_then(|document| {
        let rewards = document.root().at("verifier_result.rewards");
        let reward = rewards.members().next().map_or(rewards, |(_, first)| rewards.get("reward").or(first));
        Some(super::rewarded(reward.number()?, reward.span()))
    });
    let verdict = stated.or_else(|| {
        let reward = log.open_text(&trial.join("verifier/reward.txt"));
        Some(super::rewarded(reward.decode().trim_start_matches('\u{feff}').trim().parse().ok()?, reward.span()?))
    });
    if document.is_none() && verdict.is_none() {
        return None;
    }
    run.verdict = verdict.unwrap_or_default();
    run.verdict.output = log.open_text(&trial.join("verifier/test-stdout.txt"));
    if let Some(report) = log.open_json(&trial.join("verifier/ctrf.json")) {
        let tests = report.root().at("results.tests").items().filter(|test| test.get("status").word() != "skipped");
        run.verdict.tests.extend(tests.filter_map(|test| {
            let passed = test.get("status").word() == "passed";
            Some(TestResult {
                name: test.get("name").owned()?,
                passed,
                passed_before: false,
                record: Some(test.span()),
            })
        }));
    }
    super::add_task(run, || {
        let trajectory = log.open_json(&trial.join("agent/trajectory.json"))?;
        let prompt = trajectory.root().get("steps").items().find(|step| step.get("source").word() == "user")?;
        Some((content::text(prompt.get("message")), prompt.span()))
    });
    let Some(result) = document.as_ref().map(|document| document.root()) else { return Some(()) };
    run.task_id = result.get("task_name").owned();
    run.model = run.model.take().or(result.at("config.agent.model_name").owned());
    let exception = result.get("exception_info");
    let detail = Text::lines([exception.get("exception_type").text(), exception.get("exception_message").text()]);
    let ending = match exception.get("exception_type").word() {
        "" => return Some(()),
        "AgentTimeoutError" => Some(EndingKind::TimeLimit),
        name if name.starts_with("Context") => Some(EndingKind::ContextLimit),
        name if name.starts_with("Output") => Some(EndingKind::BudgetLimit),
        name if name.contains("Api") => Some(EndingKind::ApiError),
        // An agent that stops at a limit exits with an error too, and its own log says which.
        "NonZeroAgentExitCodeError" if !matches!(run.ending.kind, EndingKind::Open | EndingKind::Finished) => {
            Some(run.ending.kind)
        }
        name if name.contains("AddTestsDir") || name.contains("Verifier") || name.contains("Reward") => None,
        _ => Some(EndingKind::Crashed),
    };
    match ending {
        Some(kind) => run.ending = trajlint_model::Ending { kind, detail, record: Some(exception.span()) },
        None => run.verdict.output.push_line(detail),
    }
    // Harbor counts a trial that raised an error and has no reward as a failure.
    if run.verdict.outcome == Outcome::Unknown {
        (run.verdict.outcome, run.verdict.record) = (Outcome::Failed, Some(exception.span()));
    }
    Some(())
}
