//! `--reference`: what it adds to a diagnosis, and where it must never go.

use serde_json::{Value, json};

use crate::llm::mock::Bench;
use crate::support::{Sandbox, fixture};

/// What the real fix calls its parameter, and the failed run does not.
const SECRET: &str = "pickup";
const TASK: &str = "Let `Cart.total` leave out the shipping fee on request, for customers who collect their order.";

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["failed.json", "passed.json", "rows.jsonl"] {
        sandbox.write(name, text_of(name));
    }
    sandbox
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture("reference").join(name)).unwrap()
}

fn diagnosis(sandbox: &Sandbox, reference: &str) -> Value {
    let output = sandbox.run(&["check", "failed.json", "--reference", reference, "--output-format", "jsonl"]);
    assert_eq!(output.status, 1, "{}", output.stderr);
    output.json_lines()[0]["diagnoses"][0].take()
}

#[test]
fn a_row_shows_what_the_tests_demand_and_the_evidence_points_into_it() {
    let diagnosis = diagnosis(&sandbox(), "rows.jsonl");
    assert_eq!([&diagnosis["basis"], &diagnosis["blame"]], ["shown", "task"]);
    assert!(diagnosis["headline"].as_str().unwrap().contains("the parameter `pickup`"), "{diagnosis}");
    let evidence = &diagnosis["chain"][0]["evidence"];
    assert_eq!([&evidence["location"]["file"], &evidence["location"]["line"]], [&json!("rows.jsonl"), &json!(2)]);
    let offset = evidence["location"]["offset"].as_u64().unwrap() as usize;
    assert!(text_of("rows.jsonl")[offset..].starts_with(evidence["quote"].as_str().unwrap()));
}

#[test]
fn rows_are_read_however_they_were_saved() {
    let (sandbox, rows) = (sandbox(), text_of("rows.jsonl"));
    let list: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let variants = [
        format!("\u{feff}{}", rows.replace('\n', "\r\n\r\n")),
        format!("Downloading…\n{rows}{{\"instance_id\": \"sho"),
        serde_json::to_string_pretty(&list).unwrap(),
    ];
    for text in variants {
        sandbox.write("saved.json", &text);
        assert_eq!(diagnosis(&sandbox, "saved.json")["blame"], "task", "{text}");
    }
}

#[test]
fn a_run_that_it_does_not_cover_is_diagnosed_without_it() {
    let sandbox = sandbox();
    sandbox.write("other.jsonl", text_of("rows.jsonl").lines().next().unwrap());
    let without = sandbox.run(&["check", "failed.json", "--output-format", "jsonl"]).json_lines();
    assert_eq!(diagnosis(&sandbox, "other.jsonl"), without[0]["diagnoses"][0]);
}

#[test]
fn a_task_folder_or_a_passing_run_says_how_the_task_was_solved() {
    let sandbox = sandbox();
    let script =
        "#!/bin/sh\ncat > shop/fees.py <<'EOF'\ndef fee(cart, pickup):\n    return 0 if pickup else cart.fee\nEOF\n";
    sandbox.write("harbor/cart/instruction.md", format!("<!-- canary -->\n{TASK}\n"));
    sandbox.write("harbor/cart/solution/solve.sh", script);
    sandbox.write("bench/task.yaml", format!("instruction: |-\n  {TASK}\nauthor: nobody\n"));
    sandbox.write("bench/solution.sh", script);
    for (reference, words) in [
        ("harbor", "the reference solution is in `fee` in `shop/fees.py`"),
        ("harbor/cart", "the reference solution is in `fee` in `shop/fees.py`"),
        ("bench", "the reference solution is in `fee` in `shop/fees.py`"),
        ("passed.json", "the passing run replaces `def total(self):` with `def total(self, pickup=False):`"),
    ] {
        let diagnosis = diagnosis(&sandbox, reference);
        assert!(diagnosis.to_string().contains(words), "{reference}: {diagnosis}");
    }
}

#[test]
fn what_is_no_reference_is_refused_with_the_reason() {
    let sandbox = sandbox();
    sandbox.write("notes/todo.txt", "milk");
    for (reference, reason) in [
        ("gone", "there is no such file"),
        ("notes", "it is no task folder"),
        ("notes/todo.txt", "it has no SWE-bench row"),
        ("failed.json", "that run failed"),
    ] {
        let output = sandbox.run(&["check", "failed.json", "--reference", reference]);
        assert!(output.status == 2 && output.stderr.contains(reason), "{reference}: {}", output.stderr);
    }
}

#[test]
fn it_reaches_no_fork_and_no_case() {
    let sandbox = sandbox();
    let with_reference = |arguments: &[&str]| {
        let output = sandbox.run(&[arguments, &["failed.json", "--reference", "rows.jsonl"]].concat());
        assert_eq!(output.status, 0, "{}", output.stderr);
        output.stdout
    };
    assert!(!with_reference(&["convert", "--to", "atif"]).contains(SECRET));
    with_reference(&["cases", "confirm"]);
    let confirmed = sandbox.run(&["check", "failed.json", "--output-format", "jsonl"]);
    assert_eq!(confirmed.json_lines()[0]["diagnoses"][0]["mode"], "unstated-requirement");
    assert!(!confirmed.stdout.contains(SECRET), "{}", confirmed.stdout);

    with_reference(&["fix", "--apply", "fork"]);
    let files = std::fs::read_dir(sandbox.project())
        .unwrap()
        .filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    let forks: Vec<_> = files.filter(|text| text.contains("[trajlint fork]")).collect();
    assert!(forks.len() == 1 && !forks[0].contains(SECRET), "{forks:?}");
}

#[test]
fn a_fork_is_not_told_what_the_verifier_expected() {
    let sandbox = sandbox();
    sandbox.write(
        "tests.log",
        "___ test_it ___\n>       assert total == 4711\nE       assert 5 == 4711\n== 1 failed in 0.1s ==\n",
    );
    let with_log = |command| sandbox.run(&[command, "failed.json", "--test-output", "tests.log"]).stdout;
    assert!(with_log("check").contains("4711"));
    assert!(with_log("fix").contains("You are about to take step") && !with_log("fix").contains("4711"));
}

#[test]
fn a_model_is_shown_it_and_its_answer_is_found_only_with_it() {
    let bench = Bench::agreeable();
    let run = std::fs::read_to_string(bench.sandbox.project().join("run.json")).unwrap();
    let messages: Value = serde_json::from_str(&run).unwrap();
    let task = messages
        .get("messages")
        .unwrap_or(&messages)
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["role"] == "user")
        .unwrap();
    let row = json!({"problem_statement": task["content"], "patch": format!("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = {SECRET}\n"), "test_patch": ""});
    bench.sandbox.write("rows.jsonl", row.to_string());
    bench.investigate(&["--outcome", "failed", "--reference", "rows.jsonl"]);
    assert!(String::from_utf8_lossy(&bench.requests()[0].body).contains(SECRET));
    let check =
        |flags: &[&str]| bench.sandbox.run(&[&["check", "run.json", "--outcome", "failed"], flags].concat()).stdout;
    assert!(check(&["--reference", "rows.jsonl"]).contains("says mock"));
    assert!(!check(&[]).contains("says mock"));
}
