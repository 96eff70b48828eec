//! A Terminal-Bench trial: `results.json` and `panes/` lie beside the folder of logs.

use trajlint_model::{Ending, EndingKind, Outcome, Run, TestResult, Verdict};

use crate::log::Log;

pub fn add(log: &Log, run: &mut Run) -> Option<()> {
    let trial = super::trial_folder(log, &["sessions", "agent-logs"])?;
    let document = log.open_json(&trial.join("results.json")).filter(|it| it.root().has("is_resolved"))?;
    let results = document.root();
    let (resolved, mode) = (results.get("is_resolved"), results.get("failure_mode"));
    let tests = results.get("parser_results").members().map(|(name, status)| TestResult {
        name: trajlint_model::unescape(name).into_owned(),
        passed: status.word() == "passed",
        passed_before: false,
        record: Some(status.span()),
    });
    let broke = !matches!(mode.word(), "" | "unset" | "none");
    run.verdict = Verdict {
        outcome: if resolved.is_set() || broke { super::outcome(resolved.is_true()) } else { Outcome::Unknown },
        record: Some(resolved.span()),
        tests: tests.collect(),
        output: log.open_text(&trial.join("panes/post-test.txt")),
        ..Verdict::default()
    };
    let ending = |kind| Ending { kind, detail: mode.text(), record: Some(mode.span()) };
    match mode.word() {
        "agent_timeout" => run.ending = ending(EndingKind::TimeLimit),
        "context_length_exceeded" => run.ending = ending(EndingKind::ContextLimit),
        "output_length_exceeded" | "fatal_llm_parse_error" => run.ending = ending(EndingKind::BudgetLimit),
        "unknown_agent_error" | "agent_installation_failed" => run.ending = ending(EndingKind::Crashed),
        "test_timeout" | "parse_error" => run.verdict.output.push_line(mode.text()),
        _ => {}
    }
    run.task_id = results.get("task_id").owned();
    super::add_task(run, || Some((results.get("instruction").text(), results.get("instruction").span())));
    Some(())
}
