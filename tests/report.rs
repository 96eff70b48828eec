use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{DEMO, Sandbox, corpus, fixture};

/// A SWE-bench layout: the run edits `file` and, with a `broken` test, fails.
fn trial(sandbox: &Sandbox, folder: &str, task: &str, file: &str, broken: Option<&str>) {
    let command = format!("Fix it.\n```bash\nsed -i 's/old_value/new_value/' {file}\n```");
    let messages = [
        ("system", "Use bash."),
        ("user", "Fix the bug."),
        ("assistant", &command),
        ("user", "<returncode>0</returncode>\n<output>\n</output>"),
    ];
    let messages = messages.map(|(role, content)| json!({"role": role, "content": content}));
    let log = json!({"info": {"exit_status": "Submitted"}, "messages": messages, "trajectory_format": "mini-swe-agent-1", "instance_id": task});
    sandbox.write(format!("runs/{folder}/trajs/{task}/{task}.traj.json"), log.to_string());
    let tests = json!({"FAIL_TO_PASS": {"success": ["test_fix"], "failure": []}, "PASS_TO_PASS": {"success": [], "failure": Vec::from_iter(broken)}});
    let verdict = json!({task: {"resolved": broken.is_none(), "tests_status": tests}});
    sandbox.write(format!("runs/{folder}/logs/{task}/report.json"), verdict.to_string());
}

fn batch() -> Sandbox {
    let sandbox = Sandbox::new();
    trial(&sandbox, "small", "pool-1", "pool.py", Some("test_dns"));
    trial(&sandbox, "small", "cache-2", "cache.py", Some("test_dns"));
    trial(&sandbox, "large", "pool-1", "pool.py", None);
    trial(&sandbox, "large", "cache-2", "cache.py", Some("test_evict"));
    sandbox
}

fn written(sandbox: &Sandbox, paths: &[&str], name: &str) -> String {
    let output = sandbox.run(&[&["report", "-o", name], paths].concat());
    assert_eq!(output.status, 0, "{}", output.stderr);
    std::fs::read_to_string(sandbox.project().join(name)).unwrap()
}

/// Deals the results out to three files, one of them twice, and compares their report with that of the logs.
fn assert_shards_agree(sandbox: &Sandbox, folder: &str) {
    let results = sandbox.run(&["check", folder, "--output-format", "jsonl"]).stdout;
    for (name, first) in [("a", 2), ("b", 0), ("c", 1), ("again", 1)] {
        let lines: String = results.split_inclusive('\n').skip(first).step_by(3).collect();
        sandbox.write(format!("shards/{name}.jsonl"), lines);
    }
    // Only the logs can give the runs' pages their steps.
    let without_pages = |path: &str, name: &str| {
        let report = written(sandbox, &[path], name);
        report.lines().filter(|line| !line.starts_with(r#"<script type="application/gzip""#)).collect::<String>()
    };
    for name in ["report.html", "report.md"] {
        assert!(without_pages("shards", name) == without_pages(folder, name), "{name} differs");
    }
}

#[test]
fn one_run_has_its_verdict_fixes_and_transcript() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let report = sandbox.run(&["report", DEMO]).stdout;
    for part in [
        "of 9: ",
        "What would have helped",
        "==> ",
        "trajlint fix stale-edit.jsonl --apply fork",
        "## Transcript",
        "Step 9",
    ] {
        assert!(report.contains(part), "{part:?} is missing from {report}");
    }
}

#[test]
fn many_runs_are_counted_and_compared() {
    let report = batch().run(&["report", "runs"]).stdout;
    for part in [
        "3 of 4 runs failed",
        "**25%** pass rate",
        "| large",
        "50% (1 of 2)",
        "break in unrelated tasks",
        "**2 runs:** `test_dns`",
    ] {
        assert!(report.contains(part), "{part:?} is missing from {report}");
    }
    let cited = report.split("](#case-").skip(1).map(|rest| rest.split(')').next().unwrap());
    assert!(cited.into_iter().all(|number| report.contains(&format!("### Case {number}\n"))));
}

#[test]
fn other_runs_change_a_verdict_only_on_request() {
    let sandbox = batch();
    let excused = |flags: &[&str]| {
        let output = sandbox.run(&[&["check", "runs", "--output-format", "jsonl"], flags].concat());
        output.stdout.lines().filter(|line| line.contains("also fails in runs of unrelated tasks")).count()
    };
    assert_eq!((excused(&[]), excused(&["--across-runs"])), (0, 2));
}

#[test]
fn shards_give_the_same_report_as_the_logs() {
    assert_shards_agree(&batch(), "runs");
}

#[test]
fn saved_results_that_cannot_be_used_are_errors() {
    let sandbox = batch();
    let results = sandbox.run(&["check", "runs", "--output-format", "jsonl"]).stdout;
    sandbox.write("cut.jsonl", &results[..results.len() - 20]);
    sandbox.write("later.jsonl", results.replace(r#"{"schema":1,"#, r#"{"schema":2,"#));
    let cut = sandbox.run(&["report", "cut.jsonl"]);
    assert!(
        cut.status == 2 && cut.stderr.contains("cut.jsonl: line 4 is no result") && cut.stdout.contains("of 3 runs")
    );
    assert!(sandbox.run(&["report", "later.jsonl"]).stderr.contains("has schema 2"));
    assert!(
        sandbox.run(&["report", "cut.jsonl", "--outcome", "failed"]).stderr.contains("pass these flags to `check`")
    );
}

#[test]
fn only_an_earlier_report_is_overwritten_unasked() {
    let sandbox = batch();
    let notes = sandbox.write("README.md", "My notes");
    assert_eq!(sandbox.run(&["report", "runs", "-o", "README.md"]).status, 2);
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "My notes");
    assert_eq!(written(&sandbox, &["runs", "--force"], "README.md"), written(&sandbox, &["runs"], "README.md"));
    assert!(sandbox.run(&["report", "runs", "-o", "report.pdf"]).stderr.contains(".html or .md"));
}

#[test]
fn secrets_are_redacted_even_where_a_line_is_cut_through_one() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let log = std::fs::read_to_string(fixture(DEMO)).unwrap();
    sandbox.write(DEMO, log.replace("Exit code 1", &format!(r"Exit code 1\n{} {key}", "x".repeat(385))));
    for name in ["report.html", "report.md"] {
        assert!(written(&sandbox, &[DEMO, "--no-redact"], name).contains("ghp_a1B2"));
        assert!(!written(&sandbox, &[DEMO], name).contains("ghp_"));
    }
}

#[test]
fn whole_runs_are_redacted_and_only_stale_pages_are_removed() {
    let sandbox = Sandbox::new();
    let log =
        std::fs::read_to_string(fixture(DEMO)).unwrap().replace("Exit code 1", &format!("ghp_{}", "a1B2".repeat(9)));
    for name in ["a", "b", "c"] {
        sandbox.write(format!("runs/{name}.jsonl"), &log);
    }
    let pages = || {
        let entries = std::fs::read_dir(sandbox.project().join("all.runs")).unwrap();
        entries.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect::<Vec<_>>()
    };
    written(&sandbox, &["runs", "--no-redact"], "all.html");
    assert_eq!(pages().iter().filter(|page| page.contains("ghp_a1B2")).count(), 3);

    sandbox.write("all.runs/notes-0123456789ab.html", "My notes");
    written(&sandbox, &["runs/a.jsonl", "runs/b.jsonl"], "all.html");
    assert!(pages().len() == 3 && pages().iter().all(|page| !page.contains("ghp_")));
    assert!(pages().contains(&"My notes".to_owned()));

    written(&sandbox, &["runs/a.jsonl"], "one.html");
    assert!(!sandbox.project().join("one.runs").exists());
}

#[test]
fn guesses_are_counted_apart_and_give_no_advice() {
    let sandbox = Sandbox::new();
    for task in ["one", "two"] {
        sandbox.write(format!("runs/{task}.json"), std::fs::read(fixture("reference/failed.json")).unwrap());
    }
    let report = sandbox.run(&["report", "runs", "--outcome", "failed"]).stdout;
    assert!(report.contains("## Failures with no shown cause\n\n2 of 2 failures."), "{report}");
    assert!(!report.contains("What to fix first") && !report.contains("How far the runs got"), "{report}");
}

#[test]
fn the_advice_names_the_download_that_kept_the_tests_from_running() {
    let sandbox = batch();
    let log = "curl: (7) Failed to connect to example.org port 443\ntest.sh: line 9: uvx: command not found\n";
    sandbox.write("tests.txt", log);
    let report = sandbox.run(&["report", "runs", "--outcome", "failed", "--test-output", "tests.txt"]).stdout;
    let advice = report.split("\n## ").find(|section| section.starts_with("What to fix first")).unwrap();
    assert!(advice.contains("### 1: Install the test runner beforehand"), "{advice}");
    assert!(advice.contains("a download of the verifier's failed") && !advice.contains("Repair `"), "{advice}");
}

#[test]
fn trace_text_stays_text_in_markdown() {
    let sandbox = Sandbox::new();
    let log = std::fs::read(fixture("planted-markup.jsonl")).unwrap();
    sandbox.write("runs/[a](b) `.jsonl", &log);
    sandbox.write("runs/![PLANTED](d).jsonl", &log);
    for path in ["runs", "runs/[a](b) `.jsonl"] {
        let report = sandbox.run(&["report", path]).stdout;
        assert!(report.contains("PLANTED") && !report.contains('\u{1b}'));
        for event in Parser::new_ext(&report, Options::ENABLE_TABLES) {
            match &event {
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("#case-"), "{event:?}"),
                Event::Start(Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => panic!("{event:?}"),
                _ => {}
            }
        }
    }
}

#[test]
fn a_real_batch_gives_the_same_report_from_shards() {
    let Some(corpus) = corpus() else { return };
    assert_shards_agree(&Sandbox::new(), corpus.join(Path::new("runs/harbor")).to_str().unwrap());
}

fn compared(sandbox: &Sandbox, before: &str, after: &str) -> Value {
    let output = sandbox.run(&["diff", before, after, "--output-format", "json"]);
    assert_eq!(output.status, 0, "{}", output.stderr);
    serde_json::from_str(&output.stdout).unwrap()
}

fn tasks(changes: &Value) -> Vec<&str> {
    changes.as_array().unwrap().iter().map(|change| change["task"].as_str().unwrap()).collect()
}

#[test]
fn a_regression_is_explained_against_the_run_that_passed() {
    let sandbox = Sandbox::new();
    // They name no task, so their place in the folder pairs them.
    for (folder, log) in [("old", "reference/passed.json"), ("new", "reference/failed.json")] {
        sandbox.write(format!("{folder}/cart.json"), std::fs::read(fixture(log)).unwrap());
    }
    let text = sandbox.run(&["diff", "old", "new"]).stdout;
    assert!(text.contains("the passing run replaces `def total(self):`"), "{text}");
}

#[test]
fn two_sweeps_are_compared_task_by_task() {
    let sandbox = batch();
    trial(&sandbox, "small", "queue-3", "queue.py", None);
    trial(&sandbox, "large", "queue-3", "stack.py", Some("test_push"));
    trial(&sandbox, "large", "heap-4", "heap.py", None);
    let json = compared(&sandbox, "runs/small", "runs/large");
    assert_eq!((tasks(&json["regressed"]), tasks(&json["fixed"])), (vec!["queue-3"], vec!["pool-1"]));
    assert_eq!((&json["shared_tasks"], &json["after"]["unpaired"]), (&json!(3), &json!(["heap-4"])));
    assert_eq!((&json["p_value"], &json["significant"]), (&json!(1.0), &json!(false)));

    let text = sandbox.run(&["diff", "runs/small", "runs/large"]).stdout;
    for part in ["1 regressed and 1 was fixed", "Chance alone", "only the passing run edited `queue.py`", "test_push"] {
        assert!(text.contains(part), "{part:?} is missing from {text}");
    }
    let command = text.lines().find_map(|line| line.split_once(": trajlint ")).unwrap().1;
    assert_eq!(sandbox.run(&command.split(' ').collect::<Vec<_>>()).status, 0);
}

#[test]
fn six_regressions_are_more_than_chance_and_their_mode_grew() {
    let sandbox = Sandbox::new();
    for (folder, passed) in [("old", true), ("new", false)] {
        for task in 0..6 {
            let results = json!({"task_id": format!("task-{task}"), "is_resolved": passed});
            sandbox.write(format!("runs/{folder}/{task}/results.json"), results.to_string());
            sandbox.write(format!("runs/{folder}/{task}/sessions/log.jsonl"), std::fs::read(fixture(DEMO)).unwrap());
        }
    }
    let json = compared(&sandbox, "runs/old", "runs/new");
    assert!((json["p_value"].as_f64().unwrap() - 2.0 / 64.0).abs() < 1e-9 && json["significant"] == true);
    assert_eq!(json["modes"], json!([{"mode": json["regressed"][0]["diagnosis"]["mode"], "before": 0, "after": 6}]));
}

#[test]
fn a_task_that_was_tried_twice_regresses_when_its_pass_rate_falls() {
    let sandbox = Sandbox::new();
    for (folder, broken) in [("old/1", None), ("old/2", None), ("new/1", None), ("new/2", Some("test_dns"))] {
        trial(&sandbox, folder, "pool-1", "pool.py", broken);
    }
    let after = &compared(&sandbox, "runs/old", "runs/new")["regressed"][0]["after"];
    assert_eq!((&after["passed"], &after["runs"]), (&json!(1), &json!(2)));
    assert!(after["file"].as_str().unwrap().starts_with("runs/new/2/"));
}

#[test]
fn sweeps_that_cannot_be_compared_are_errors() {
    let sandbox = batch();
    trial(&sandbox, "other", "heap-4", "heap.py", None);
    sandbox.copy_fixture(DEMO);
    sandbox.write("mine.html", "My page");
    for (arguments, complaint) in [
        (&["runs/other"][..], "no task has a verdict both in"),
        (&[DEMO], "is no folder"),
        (&["runs/large", "--run-a", "0"], "are for two logs"),
        (&["runs/large", "-o", "mine.html"], "is no report of trajlint"),
    ] {
        let output = sandbox.run(&[&["diff", "runs/small"], arguments].concat());
        assert!(output.status == 2 && output.stderr.contains(complaint), "{}", output.stderr);
    }
}

#[test]
fn real_regressions_agree_with_the_verdict_files() {
    let Some(corpus) = corpus() else { return };
    let [before, after] = ["coder", "gpt5"].map(|model| corpus.join("runs/terminal-bench").join(model));
    let verdicts = |folder: &Path| -> std::collections::BTreeMap<String, bool> {
        let trials = std::fs::read_dir(folder).unwrap().map(|trial| trial.unwrap().path().join("results.json"));
        let results = trials.map(|file| serde_json::from_slice::<Value>(&std::fs::read(file).unwrap()).unwrap());
        results.map(|it| (it["task_id"].as_str().unwrap().to_owned(), it["is_resolved"] == true)).collect()
    };
    let (earlier, later) = (verdicts(&before), verdicts(&after));
    let changed = |from: bool| {
        let changed = earlier.iter().filter(|(task, passed)| **passed == from && later.get(*task) == Some(&!from));
        changed.map(|(task, _)| task.as_str()).collect::<Vec<_>>()
    };
    let json = compared(&Sandbox::new(), before.to_str().unwrap(), after.to_str().unwrap());
    assert!(!changed(true).is_empty());
    assert_eq!((tasks(&json["regressed"]), tasks(&json["fixed"])), (changed(true), changed(false)));
}
