//! Naming runs and streams: in arguments, and in the commands that are printed for the user to paste.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::llm::mock::run_with;
use crate::support::{DEMO, Output, Sandbox, fixture};

/// Runs the `trajlint fix` that `output` proposes, and returns what that prints.
#[track_caller]
fn follow(sandbox: &Sandbox, output: &Output) -> String {
    let (_, proposed) = output.stdout.rsplit_once(": trajlint ").expect(&output.stdout);
    let words = shlex::split(proposed.lines().next().unwrap()).unwrap();
    let output = Output::from(sandbox.command().args(&words).output().unwrap());
    assert_eq!(output.status, 0, "{words:?}: {}", output.stderr);
    output.stdout
}

fn with_stdin(sandbox: &Sandbox, file: &str, arguments: &[&str]) -> Output {
    let stdin = std::fs::File::open(sandbox.project().join(file)).unwrap();
    sandbox.command().args(arguments).stdin(stdin).output().unwrap().into()
}

#[test]
fn a_printed_command_works_for_an_odd_path() {
    for name in ["-x.jsonl", "a  b'c é $HOME.jsonl"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, std::fs::read(fixture(DEMO)).unwrap());
        for command in ["check", "fix"] {
            assert!(follow(&sandbox, &sandbox.run(&[command, "--", name])).starts_with("Created"));
        }
    }
}

#[test]
fn a_printed_command_keeps_the_run_the_verdict_and_the_step() {
    let sandbox = Sandbox::new();
    let quiet =
        run_with(&[]).replace("FAILED test_limits.py::test_timeout - assert 6 == 600", "").replace("failed", "passed");
    sandbox.write("runs.jsonl", format!("{quiet}\n{quiet}\n"));
    sandbox.write("my tests.log", "FAILED test_limits.py::test_timeout - assert 6 == 600");
    for verdict in [["--outcome", "failed"], ["--test-output", "my tests.log"]] {
        for command in ["check", "fix"] {
            let output = sandbox.run(&[&[command, "runs.jsonl", "--run", "1"], &verdict[..]].concat());
            assert!(follow(&sandbox, &output).contains("runs.fork-2-"));
        }
    }
    assert!(follow(&sandbox, &sandbox.run(&["fix", "runs.jsonl", "--run", "0", "--step", "3"])).contains("fork-3-"));
    // `fix` sees no other runs, so it may choose another step.
    let across = sandbox.run(&["check", "runs.jsonl", "--outcome", "failed", "--across-runs"]);
    assert!(across.stdout.contains("--step 2 --apply fork"), "{}", across.stdout);
}

#[test]
fn the_command_under_a_later_diagnosis_forks_at_its_own_step() {
    let (sandbox, run) = (Sandbox::new(), run_with(&[]));
    let messages = |run: &str| serde_json::from_str::<Value>(run).unwrap()["messages"].as_array().unwrap().clone();
    let other = run.replace("limits", "sizes").replace("timeout", "size");
    let other = other.replace("pytest", "tox");
    sandbox.write("run.json", json!([messages(&run), messages(&other)].concat()).to_string());
    let output = sandbox.run(&["check", "run.json"]);
    let steps: Vec<_> =
        output.stdout.split("fork before step ").skip(1).map(|rest| rest.split_once(':').unwrap().0).collect();
    assert_eq!(steps.len(), 2, "{}", output.stdout);
    assert!(follow(&sandbox, &output).contains(&format!("fork-{}-", steps[1])));
}

#[test]
fn a_log_that_is_named_twice_counts_once_and_an_id_of_two_runs_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    assert_eq!(sandbox.run(&["check", DEMO, ".", "--output-format", "jsonl"]).json_lines().len(), 1);

    let run: Value = serde_json::from_str(&sandbox.run(&["convert", DEMO, "--to", "atif", "-o", "-"]).stdout).unwrap();
    sandbox.write("twins.jsonl", format!("{run}\n{run}\n"));
    let output = sandbox.run(&["show", "twins.jsonl", "--run", run["session_id"].as_str().unwrap()]);
    assert!(output.status == 2 && output.stderr.contains("runs 0 and 1 are both"), "{}", output.stderr);
}

#[test]
fn a_dash_is_standard_input_for_a_test_log_and_for_learning() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", run_with(&[]));
    sandbox.write("tests.log", "=== 3 passed in 0.1s ===");
    let check =
        |log| with_stdin(&sandbox, "tests.log", &["check", log, "--test-output", "-", "--output-format", "jsonl"]);
    assert_eq!(check("run.json").json_lines()[0]["outcome"], "passed");
    assert!(check("-").stderr.contains("cannot be both"));
    assert!(with_stdin(&sandbox, "run.json", &["format", "learn", "-", "--dry-run"]).stdout.contains("3 tool calls"));
}

#[test]
fn saved_results_may_be_compressed() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let saved = sandbox.run(&["check", DEMO, "--output-format", "jsonl"]).stdout;
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packed, saved.as_bytes()).unwrap();
    sandbox.write("saved.jsonl.gz", packed.finish().unwrap());
    assert!(sandbox.run(&["report", "saved.jsonl.gz"]).stdout.starts_with("# Decisive step 5"));
}

#[test]
fn a_closed_standard_error_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    for arguments in [&["report", DEMO, "-o", "run.html"][..], &["cases", "list"], &["cases", "similar", DEMO]] {
        let (_, closed) = std::io::pipe().unwrap();
        assert!(sandbox.command().args(arguments).stdout(Stdio::null()).stderr(closed).status().unwrap().success());
    }
}
