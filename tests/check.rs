use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{DEMO, Output, SESSION, Sandbox, fixture};

fn with_demo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    sandbox
}

fn demo() -> String {
    std::fs::read_to_string(fixture(DEMO)).unwrap()
}

fn rules(output: &Output) -> Vec<String> {
    let findings = output.json_lines()[0]["findings"].as_array().unwrap().clone();
    findings.iter().map(|it| format!("{}={}", it["rule"].as_str().unwrap(), it["severity"].as_str().unwrap())).collect()
}

#[test]
fn jsonl_keeps_its_contract() {
    let output = with_demo().run(&["check", DEMO, "--output-format", "jsonl"]);
    let [result] = &output.json_lines()[..] else { panic!("expected one line: {}", output.stdout) };
    assert_eq!(output.status, 1);
    let facts = ["schema", "file", "run", "format", "steps", "outcome"].map(|field| &result[field]);
    assert_eq!(json!(facts), json!([1, DEMO, 0, "claude-code", 9, "unknown"]));
    let diagnosis = &result["diagnoses"][0];
    assert_eq!(
        (&diagnosis["blame"], &diagnosis["confidence"]),
        (&json!("agent"), &diagnosis["candidates"][0]["score"])
    );
    assert!(diagnosis["category"].is_string() && diagnosis["explanation"].is_string() && result["tool_calls"].is_u64());
    // Steps that are only suspected are ranked once the run is known to have failed.
    let failed = with_demo().run(&["check", DEMO, "--output-format", "jsonl", "--outcome", "failed"]).json_lines();
    let candidates = failed[0]["diagnoses"][0]["candidates"].as_array().unwrap();
    assert!(candidates.len() >= 3);
    for candidate in candidates {
        let offset = candidate["location"]["offset"].as_u64().unwrap() as usize;
        let (before, record) = (&demo()[..offset], demo()[offset..].lines().next().unwrap().to_owned());
        assert_eq!(candidate["location"]["line"], before.matches('\n').count() + 1);
        assert!(record.contains(r#""assistant""#) && candidate["agent"] == "main");
    }
}

#[test]
fn jsonl_lists_a_sessions_incidents_in_order() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(SESSION);
    let result = sandbox.run(&["check", SESSION, "--output-format", "jsonl"]).json_lines().remove(0);
    let facts = result["incidents"].as_array().unwrap().iter().map(|it| {
        let cause = &it["cause"];
        json!([it["kind"], it["location"]["line"], cause["step"], cause["location"]["line"]])
    });
    let expected = [
        json!(["failure", 4, null, null]),
        json!(["failure", 16, 4, 10]),
        json!(["failure", 29, 10, 24]),
        json!(["correction", 37, 14, 32]),
        json!(["failure", 49, 20, 44]),
    ];
    assert_eq!(facts.collect::<Vec<_>>(), expected);
    assert_eq!(json!([1, 2, 3, 4].map(|index| &result["incidents"][index]["repaired"])), json!([7, 14, 17, null]));
}

#[test]
fn incidents_are_counted_and_shown_with_the_hints() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(SESSION);
    let quiet = sandbox.run(&["check", SESSION]).stdout;
    assert!(quiet.contains("5 incidents") && !quiet.contains("TestPercent"), "{quiet}");
    let hints = sandbox.run(&["check", SESSION, "--hints"]).stdout;
    for expected in [
        "hint[failure]: step 6: `TestPercent` failed",
        "= caused by step 10 (session.jsonl:24), which changed `Total`",
        "= another error was caused by step 11 ",
        "= repaired by step 14",
        "hint[correction]: the user objected",
    ] {
        assert!(hints.contains(expected), "{expected}: {hints}");
    }
}

#[test]
fn text_gives_the_verdict_its_place_and_the_next_move() {
    let output = with_demo().run(&["check", DEMO]);
    let lines: Vec<_> = output.stdout.lines().collect();
    assert!(lines[0].contains(" of 9: ") && lines[1].starts_with("  --> stale-edit.jsonl:"), "{}", output.stdout);
    assert!(output.stdout.contains("trajlint fix stale-edit.jsonl --apply fork"));
    assert!(lines.last().unwrap().starts_with("Checked 1 run (9 steps, with no verdict): 1 diagnosed"));
}

#[test]
fn the_user_can_replace_the_verdict() {
    let sandbox = with_demo();
    let passed = sandbox.run(&["check", DEMO, "--outcome", "passed", "--select", "loop"]);
    let summary = "Checked 1 run (9 steps, passed): 1 incident (--hints shows hints and incidents).\n";
    assert_eq!((passed.status, passed.stdout.as_str()), (0, summary));
    sandbox.write("tests.log", "FAILED tests/test_pool.py::test_drain - assert 1\n=== 1 failed in 0.1s ===\n");
    assert!(sandbox.run(&["check", DEMO, "--test-output", "tests.log"]).stdout.contains("test_drain"));
}

#[test]
fn a_bad_file_stops_nothing() {
    let sandbox = with_demo();
    sandbox.write("package.json", r#"{"name": "pool"}"#);
    let output = sandbox.run(&["check", "gone.jsonl", "package.json", DEMO, "--output-format", "jsonl"]);
    assert_eq!((output.status, output.json_lines().len()), (2, 1));
    assert!(output.stderr.contains("error: gone.jsonl: ") && output.stderr.contains("error: package.json: "));
}

#[test]
fn a_folder_is_checked_in_order_and_its_other_files_are_passed_over() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (100..170).map(|number| std::path::Path::new("runs").join(format!("{number}.jsonl"))).collect();
    names.iter().for_each(|name| drop(sandbox.write(name, demo())));
    sandbox.write("runs/package.json", r#"{"name": "pool"}"#);
    let output = sandbox.run(&["check", "runs", "--output-format", "jsonl"]);
    assert_eq!((output.status, output.stderr.as_str()), (1, ""));
    assert_eq!(json!(output.json_lines().iter().map(|result| &result["file"]).collect::<Vec<_>>()), json!(names));
}

#[test]
fn a_folder_without_logs_is_no_success() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/package.json", r#"{"name": "pool"}"#);
    let output = sandbox.run(&["check", "runs"]);
    assert_eq!((output.status, output.stderr.as_str()), (2, "error: runs holds no agent log\n"));
}

#[test]
fn reads_standard_input() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.command().args(["check", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(demo().as_bytes()).unwrap();
    assert!(Output::from(child.wait_with_output().unwrap()).stdout.contains("--> <stdin>:"));
}

#[test]
fn flags_choose_rules_and_go_over_the_settings() {
    let sandbox = with_demo();
    sandbox.write("trajlint.toml", "[rules]\ndismissed-failure = \"off\"\n");
    let check = |flags: &[&str]| sandbox.run(&[&["check", DEMO, "--output-format", "jsonl"], flags].concat());
    assert!(!rules(&check(&[])).concat().contains("dismissed-failure"));
    assert!(!rules(&check(&["--ignore", "false-success-claim"])).concat().contains("false-success-claim"));
    assert_eq!(
        rules(&check(&["--select", "dismissed-failure", "--level", "dismissed-failure=hint"])),
        ["dismissed-failure=hint"]
    );
    assert_eq!(check(&["--outcome", "passed", "--level", "false-success-claim=error"]).status, 1);
    assert_eq!((check(&["--select", "lop"]).status, check(&["--level", "lop=error"]).status), (2, 2));
}

#[test]
fn every_format_hides_secrets_and_control_codes() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "a1B2".repeat(9));
    sandbox.write("a, b.jsonl", demo().replace("pytest -q", &format!(r"pytest -q \u001b[2J {key}")));
    for format in ["text", "jsonl", "sarif", "github"] {
        let check =
            |flags: &[&str]| sandbox.run(&[&["check", "a, b.jsonl", "--output-format", format], flags].concat());
        assert!(check(&["--no-redact"]).stdout.contains(&key), "{format}");
        assert!(!check(&[]).stdout.contains(&key) && !check(&[]).stdout.contains('\u{1b}'), "{format}");
    }
    let annotations = sandbox.run(&["check", "a, b.jsonl", "--output-format", "github"]).stdout;
    assert!(annotations.lines().all(|line| line.starts_with("::") && line.contains(" file=a%2C b.jsonl,line=")));
}

#[test]
fn every_sarif_rule_has_the_texts_that_code_scanning_requires() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let sarif = sandbox.run(&["check", DEMO, "--output-format", "sarif"]).stdout;
    let sarif: serde_json::Value = serde_json::from_str(&sarif).unwrap();
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        for field in ["shortDescription", "fullDescription"] {
            assert!((1..=1024).contains(&rule[field]["text"].as_str().unwrap().len()), "{field} of {rule}");
        }
    }
}
