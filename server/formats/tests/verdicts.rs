//! The files that harnesses put around a log.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trajlint_model::{EndingKind, FileId, Outcome, Run, Source};

use crate::Files;

/// Paths with their text.
struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        self.0.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.to_string())
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        path.starts_with(folder)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let held =
            self.0.iter().filter_map(|(name, _)| Path::new(name).ancestors().find(|it| it.parent() == Some(folder)));
        let mut paths: Vec<_> = held.map(Path::to_owned).collect();
        paths.dedup();
        paths
    }
}

/// The runs of the first file.
fn runs(files: &[(&str, &str)]) -> Vec<Arc<Run>> {
    crate::read(Source::new(FileId::MAIN, files[0].0, files[0].1.to_owned()), &Folder(files)).unwrap().runs
}

const TRAJ: &str = r#"{"trajectory": [{"action": "submit", "observation": "", "response": ""}],
    "info": {"exit_status": "submitted", "submission": "+ours\n"}}"#;

#[test]
fn of_several_swe_bench_evaluations_the_one_of_the_same_patch_counts() {
    let files = [
        ("/w/trajectories/me/batch/tax-1/tax-1.traj", TRAJ),
        ("/w/logs/run_evaluation/a/m/tax-1/patch.diff", "+theirs\n"),
        ("/w/logs/run_evaluation/a/m/tax-1/report.json", r#"{"tax-1": {"resolved": true}}"#),
        ("/w/logs/run_evaluation/b/m/tax-1/patch.diff", "+ours\n"),
        ("/w/logs/run_evaluation/b/m/tax-1/report.json", r#"{"tax-1": {"resolved": false}}"#),
    ];
    assert_eq!(runs(&files)[0].verdict.outcome, Outcome::Failed);
    assert_eq!(runs(&files[..3])[0].verdict.outcome, Outcome::Unknown);
}

#[test]
fn a_summary_gives_each_listed_instance_its_outcome() {
    let summary = r#"{"resolved_ids": ["a"], "unresolved_ids": ["b"], "error_ids": ["c"]}"#;
    assert_eq!(runs(&[("/w/b/b.traj", TRAJ), ("/w/results.json", summary)])[0].verdict.outcome, Outcome::Failed);
    let line = |id| format!(r#"{{"instance_id": "{id}", "instruction": "Go", "history": [{{"action": "finish"}}]}}"#);
    let log = ["a", "b", "c"].map(line).join("\n");
    for name in ["/w/report.json", "/w/output.report.json"] {
        let outcomes: Vec<_> =
            runs(&[("/w/output.jsonl", &log), (name, summary)]).iter().map(|it| it.verdict.outcome).collect();
        assert_eq!(outcomes, [Outcome::Passed, Outcome::Failed, Outcome::Unknown], "{name}");
    }
}

#[test]
fn a_trial_says_why_its_agent_stopped() {
    let harbor = |error| {
        (
            "/w/agent/a.traj",
            "/w/result.json",
            format!(r#"{{"trial_name": "t", "exception_info": {{"exception_type": "{error}"}}}}"#),
        )
    };
    let terminal_bench = |mode| {
        ("/w/agent-logs/a.traj", "/w/results.json", format!(r#"{{"is_resolved": null, "failure_mode": "{mode}"}}"#))
    };
    let cases = [
        (harbor("ApiRateLimitError"), EndingKind::ApiError),
        (harbor("ContextWindowExceededError"), EndingKind::ContextLimit),
        (harbor("NonZeroAgentExitCodeError"), EndingKind::Crashed),
        (terminal_bench("output_length_exceeded"), EndingKind::BudgetLimit),
    ];
    for ((log, name, result), kind) in cases {
        assert_eq!(runs(&[(log, TRAJ), (name, &result)])[0].ending.kind, kind, "{result}");
    }
    let ((log, name, result), spent) = (harbor("NonZeroAgentExitCodeError"), TRAJ.replace("submitted", "exit_cost"));
    assert_eq!(runs(&[(log, &spent), (name, &result)])[0].ending.kind, EndingKind::BudgetLimit);
}

#[test]
fn an_openhands_conversation_takes_its_totals_and_status_from_its_state() {
    let event = r#"{"kind": "MessageEvent", "source": "user", "llm_message": {"content": "Go"}}"#;
    let state = r#"{"execution_status": "stuck", "stats": {"usage_to_metrics": {"agent": {"accumulated_cost": 0.5}}}}"#;
    let run = &runs(&[("/w/events/event-00000-a.json", event), ("/w/base_state.json", state)])[0];
    assert_eq!((run.ending.kind, run.usage.cost_usd), (EndingKind::BudgetLimit, Some(0.5)));
}

#[test]
fn langfuse_counts_every_kind_of_token() {
    let log = r#"{"traceId": "t", "startTime": 1, "type": "GENERATION", "level": "DEFAULT", "output": "Hi",
        "usageDetails": {"input": 1, "input_cache_read": 2, "input_cache_creation": 4, "output": 8, "output_reasoning": 16}}"#;
    let usage = runs(&[("/w/trace.json", log)])[0].usage;
    assert_eq!((usage.input_tokens, usage.cached_tokens, usage.output_tokens), (7, 2, 24));
}

fn outcome(files: &[(&str, &str)]) -> Outcome {
    runs(files)[0].verdict.outcome
}

#[test]
fn harbor_gives_a_verdict_only_where_it_has_a_reward_that_is_one() {
    let with = |log: &str, result: &str| {
        outcome(&[(log, TRAJ), ("/w/result.json", &format!(r#"{{"trial_name": "t", {result}}}"#))])
    };
    let rewarded = |rewards: &str| with("/w/agent/a.traj", &format!(r#""verifier_result": {{"rewards": {rewards}}}"#));
    assert_eq!(rewarded(r#"{"seconds": 31, "accuracy": 0}"#), Outcome::Failed);
    assert_eq!(rewarded(r#"{"builds": 1, "lints": 1, "seconds": 31}"#), Outcome::Passed);
    assert_eq!(rewarded(r#"{"builds": 1, "lints": 0}"#), Outcome::Unknown);
    assert_eq!(rewarded(r#"{"seconds": 31}"#), Outcome::Unknown);
    assert_eq!(with("/w/agent/a.traj", r#""exception_info": {"exception_type": "CancelledError"}"#), Outcome::Unknown);
    let full = r#""verifier_result": {"rewards": {"reward": 1}}"#;
    assert_eq!(with("/w/artifacts/logs/trajectory.json", full), Outcome::Passed);
    assert_eq!(with("/w/artifacts/chat.json", full), Outcome::Unknown);
    let steps =
        format!(r#"{full}, "step_results": [{{"step_name": "a", {}}}, {{"step_name": "b"}}]"#, full.replace('1', "0"));
    assert_eq!(with("/w/steps/a/agent/a.traj", &steps), Outcome::Failed);
    assert_eq!(with("/w/steps/b/agent/a.traj", &steps), Outcome::Unknown);
    assert_eq!(outcome(&[("/w/agent/a.traj", TRAJ), ("/w/verifier/reward.json", r#"{"reward": 1}"#)]), Outcome::Passed);
}

#[test]
fn a_submission_lists_only_what_it_resolved() {
    let summary = ("/w/results/results.json", r#"{"resolved": ["a"], "no_generation": ["b"], "no_logs": ["c"]}"#);
    let outcomes = ["a", "b", "c", "d"].map(|id| outcome(&[(&format!("/w/trajs/{id}.traj"), TRAJ), summary]));
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Failed, Outcome::Unknown, Outcome::Failed]);
}

#[test]
fn inspect_is_judged_by_its_headline_score() {
    let judged = |headline: &str, results: &str| {
        let scores = r#"{"form": {"value": "C"}, "marks": {"value": {"tidy": 1, "right": "I"}}}"#;
        let sample =
            format!(r#"{{"id": 1, "epoch": 1, "input": "Sum", "target": "4", "messages": [], "scores": {scores}}}"#);
        let eval = format!(r#"{{"task": "t", "headline_metric": {headline}}}"#);
        outcome(&[(
            "/w/a.json",
            &format!(r#"{{"eval": {eval}, "samples": [{sample}], "results": {{"scores": {results}}}}}"#),
        )])
    };
    let (form, right) =
        (r#"{"name": "form", "scorer": "form"}"#, r#"{"name": "right", "scorer": "marks", "metrics": {"mean": {}}}"#);
    assert_eq!(judged("null", &format!("[{form}, {right}]")), Outcome::Passed);
    assert_eq!(judged("null", &format!("[{right}, {form}]")), Outcome::Failed);
    assert_eq!(judged(r#"{"scorer": "marks"}"#, &format!("[{form}, {right}]")), Outcome::Failed);
    assert_eq!(judged(r#"{"metric": "mean"}"#, &format!("[{form}, {right}]")), Outcome::Failed);
    assert_eq!(judged(r#"{"scorer": "gone"}"#, &format!("[{form}, {right}]")), Outcome::Passed);
    assert_eq!(judged(r#"{"scorer": "marks", "score": "right"}"#, "[]"), Outcome::Failed);
    assert_eq!(judged(r#"{"scorer": "marks"}"#, "[]"), Outcome::Unknown);
}
