//! Every trial of a benchmark counts once, whatever became of its log.

use serde_json::json;

use crate::support::{Sandbox, fixture};

fn stream() -> String {
    std::fs::read_to_string(fixture("formats/claude-code-stream.jsonl")).unwrap()
}

/// Each run's task, outcome, model and what is wrong with its log.
fn counted(sandbox: &Sandbox) -> Vec<String> {
    let output = sandbox.run(&["check", "runs", "--output-format", "jsonl"]);
    assert_eq!(output.stderr, "");
    let (runs, mut rows) = (output.json_lines(), Vec::new());
    for run in &runs {
        let damage = run["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == "damaged-log");
        let problem = damage.map_or("read", |it| it["message"].as_str().unwrap().split(',').next().unwrap());
        assert_eq!((&run["model"], &run["agent"]), (&runs[0]["model"], &runs[0]["agent"]));
        assert!(damage.is_none() || run["diagnoses"] == json!([]), "{run}");
        rows.push(format!("{} {} {problem}", run["task"].as_str().unwrap(), run["outcome"].as_str().unwrap()));
    }
    rows.sort();
    rows
}

#[test]
fn a_trial_whose_log_is_missing_empty_or_cut_counts_by_its_verdict() {
    let traj = std::fs::read_to_string(fixture("formats/swe-agent.traj")).unwrap();
    let harbor: fn(&str, bool) -> _ = |task, passed| json!({"trial_name": task, "task_name": task, "verifier_result": {"rewards": {"reward": u8::from(passed)}}});
    let terminal_bench: fn(&str, bool) -> _ = |task, passed| json!({"task_id": task, "is_resolved": passed});
    let swe_bench: fn(&str, bool) -> _ = |task, passed| json!({task: {"resolved": passed}});
    let layouts = [
        ("ID/agent/claude-code.txt", stream(), "ID/result.json", harbor),
        ("ID/sessions/agent.jsonl", stream(), "ID/results.json", terminal_bench),
        ("trajs/ID/ID.traj", traj, "logs/ID/report.json", swe_bench),
    ];
    for (log, text, verdict_file, verdict) in layouts {
        let sandbox = Sandbox::new();
        for (task, text) in [("t-1", Some(&*text)), ("t-2", None), ("t-3", Some("")), ("t-4", Some(&text[..9]))] {
            let place = |name: &str| format!("runs/{}", name.replace("ID", task));
            sandbox.write(place(verdict_file), verdict(task, task == "t-1").to_string());
            text.map(|text| sandbox.write(place(log), text));
        }
        sandbox.write("runs/result.json", r#"{"n_total_trials": 4}"#);
        let expected = [
            "t-1 passed read",
            "t-2 failed the trial's log is missing",
            "t-3 failed the trial's log is empty",
            "t-4 failed the trial's log holds no step that can be read",
        ];
        assert_eq!(counted(&sandbox), expected, "{log}");
        let report = sandbox.run(&["report", "runs"]).stdout;
        assert!(report.contains("3 of 4 runs failed") && report.contains("t-2"), "{report}");
    }
}

#[test]
fn test_logs_artifacts_and_shards_are_no_further_runs() {
    let sandbox = Sandbox::new();
    let result = json!({"trial_name": "t", "task_name": "t", "verifier_result": {"rewards": {"reward": 1}}});
    sandbox.write("runs/t/result.json", result.to_string());
    for name in ["agent/claude-code.txt", "verifier/test-stdout.txt", "artifacts/trajectory.json"] {
        sandbox.write(format!("runs/t/{name}"), stream());
    }
    assert_eq!(counted(&sandbox), ["t passed read"]);
    sandbox.write("logs/eval.shards/0/part.json", stream());
    assert_eq!(super::checked(&sandbox, &["logs"]).len(), 1);
    sandbox.write("logs/eval.json", stream());
    assert_eq!(super::checked(&sandbox, &["logs"]).len(), 1);
}

#[test]
fn a_fork_adds_only_its_own_steps_and_tokens_to_the_totals() {
    let (sandbox, folder) = (Sandbox::new(), fixture("formats/codex"));
    let runs = sandbox.run(&["check", folder.to_str().unwrap(), "--output-format", "jsonl"]).json_lines();
    assert_eq!(
        (&runs[0]["steps"], &runs[1]["steps"], &runs[1]["inherited"]["steps"]),
        (&json!(6), &json!(3), &json!(2))
    );
    assert_eq!(runs[1]["usage"]["input_tokens"], 0);
    let report = sandbox.run(&["report", folder.to_str().unwrap()]).stdout;
    assert!(report.contains("**7** steps"), "{report}");
}
