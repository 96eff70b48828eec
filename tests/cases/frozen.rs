//! Files that trajlint 0.1.0 wrote. They are never regenerated: every later trajlint must open them whole.
//!
//! `v1/home` is the user's folder, with a case and a model's answer for each failed run in `v1/project`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use trajlint_analysis::ranker::Weights;
use trajlint_project::config::Config;

use super::{cases, confirmed_step, diagnosis};
use crate::support::Sandbox;

const LOG: &str = include_str!("v1/run.json");
const STORED: &str = include_str!("v1/stored-case.json");
const BUNDLE: &str = include_str!("v1/bundle.jsonl");
const WHOLE_BUNDLE: &str = include_str!("v1/whole-bundle.jsonl");
const CONFIRMED: &str = include_str!("v1/confirmed.jsonl");
const ANSWERED: &str = include_str!("v1/answered.jsonl");
const USER_SETTINGS: &str = include_str!("v1/user-settings.toml");
const PROJECT_SETTINGS: &str = include_str!("v1/project-settings.toml");

/// Any of them can stand in a stored answer.
const MODES: &str = "misread-task misread-output misread-media invented-fact lost-context wrong-approach retreat gave-up \
    missing-deliverable lost-handoff role-drift wrong-code botched-edit botched-call destructive-action lost-process \
    leaked-secret bent-check ignored-failure false-claim unverified loop out-of-budget corrupted-output empty-turn \
    environment-fault verifier-fault unstated-requirement damaged-log";

fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/v1").join(name)
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// The frozen project, with the user's mappings and these other parts of the user's folder.
fn sandbox_with(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_folder(&frozen("project"), &sandbox.project());
    for folder in folders.iter().chain(&["formats"]) {
        copy_folder(&frozen("home").join(folder), &sandbox.home().join("trajlint").join(folder));
    }
    sandbox
}

/// Each line of `expected` is a verdict that 0.1.0 showed.
#[track_caller]
fn assert_shown(sandbox: &Sandbox, expected: &str) {
    for line in expected.lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let file = expected["file"].as_str().unwrap();
        let output = sandbox.run(&["check", file, "--run", &expected["run"].to_string(), "--output-format", "jsonl"]);
        let diagnoses = output.json_lines().remove(0)["diagnoses"].take();
        let stored = diagnoses.as_array().unwrap().iter().find(|it| it["origin"] == expected["diagnosis"]["origin"]);
        let stored = stored.unwrap_or_else(|| panic!("{file} has lost its stored verdict"));
        assert_eq!(stored["candidates"][0]["step"], expected["step"], "{file}");
        for (field, value) in expected["diagnosis"].as_object().unwrap() {
            assert_eq!(&stored[field], value, "{field} of {file}");
        }
    }
}

#[test]
fn a_stored_case_still_finds_its_run() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", LOG);
    sandbox.write(sandbox.home().join("trajlint/cases/3c1a1bca2bb5d28d/e3cd3840e3a6b13d.json"), STORED);
    assert_eq!(confirmed_step(&sandbox, &["run.json"]), Some(2));
    assert!(cases(&sandbox, &["show", "e3cd3840e3a6b13d"]).contains("from step 2: passed"));
}

#[test]
fn cases_still_find_their_runs_in_each_format() {
    let sandbox = sandbox_with(&["cases"]);
    assert_shown(&sandbox, CONFIRMED);
    assert!(cases(&sandbox, &["export", "--all-projects"]).lines().eq(WHOLE_BUNDLE.lines()));
}

#[test]
fn a_bundle_is_still_read_and_written_back_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", LOG);
    sandbox.write("bundle.jsonl", BUNDLE);
    cases(&sandbox, &["import", "bundle.jsonl"]);
    cases(&sandbox, &["accept", "stale-data"]);
    assert_eq!(diagnosis(&sandbox, &["run.json"])["mode"], "stale-data");
    assert!(cases(&sandbox, &["export"]).lines().eq(BUNDLE.lines()));

    let sandbox = sandbox_with(&[]);
    sandbox.write("bundle.jsonl", WHOLE_BUNDLE);
    cases(&sandbox, &["import", "bundle.jsonl"]);
    assert!(cases(&sandbox, &["export"]).lines().eq(WHOLE_BUNDLE.lines()));
}

#[test]
fn answers_still_find_their_runs_in_each_format() {
    let sandbox = sandbox_with(&["answers"]);
    assert_shown(&sandbox, ANSWERED);
    let shown = diagnosis(&sandbox, &["logs/turns.json"]).to_string();
    for part in [
        "It took the first result for noise.",
        "So it changed the rounding.",
        "Reading it would have shown the rate.",
        "Read the failure again.",
        "Have the agent quote a failure before it edits.",
        "See how it fails",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn every_mode_that_an_answer_can_name_is_still_known() {
    for mode in MODES.split_whitespace() {
        assert!(trajlint_analysis::taxonomy::mode(mode).is_some(), "{mode}");
    }
}

#[test]
fn mappings_still_read_their_logs() {
    let sandbox = sandbox_with(&[]);
    for (log, format, steps, calls) in [("logs/events.jsonl", "events", 3, 3), ("logs/turns.json", "turns", 2, 2)] {
        let run = sandbox.run(&["check", log, "--output-format", "jsonl"]).json_lines().remove(0);
        assert_eq!((&run["format"], &run["steps"], &run["tool_calls"]), (&format.into(), &steps.into(), &calls.into()));
    }
}

#[test]
fn weights_are_still_read_and_still_move_the_guess() {
    let text = std::fs::read_to_string(frozen("project/weights.tsv")).unwrap();
    assert_eq!(text.parse::<Weights>().unwrap().to_string(), text);

    let sandbox = sandbox_with(&[]);
    let guess = || diagnosis(&sandbox, &["unclear.json", "--outcome", "failed"])["candidates"][0]["step"].take();
    assert_ne!(guess(), 1);
    sandbox.write("trajlint.toml", "weights = \"weights.tsv\"");
    assert_eq!(guess(), 1);
}

#[test]
fn settings_with_every_key_and_rule_still_apply() {
    let sandbox = sandbox_with(&[]);
    sandbox.write("trajlint.toml", PROJECT_SETTINGS);
    sandbox.write(sandbox.home().join("trajlint/trajlint.toml"), USER_SETTINGS);
    let output = sandbox.run(&["check", "logs/mini-swe-agent-1.traj.json", "--output-format", "jsonl"]);
    assert_eq!(output.stderr, "");
    let findings = output.json_lines().remove(0)["findings"].take();
    let claim = findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "false-success-claim");
    assert_eq!(claim.unwrap()["severity"], "hint");

    let Config { model, rerun, .. } = toml::from_str(USER_SETTINGS).unwrap();
    assert_eq!((model.name.unwrap(), model.api_key_env.unwrap()), ("local-model".into(), "LOCAL_MODEL_KEY".into()));
    assert_eq!(model.base_url.unwrap(), "http://localhost:11434/v1");
    assert_eq!((model.context_tokens, model.max_output_tokens), (32_000, 4000));
    assert_eq!((model.token_cap, model.timeout_seconds), (100_000, 120));
    assert_eq!(rerun.agents["messages"][0], "my-agent");
}

/// 0.1.0 missed a result that was written before its call, so its fingerprint is of a shorter story.
#[test]
fn a_case_outlives_a_change_in_how_its_log_is_read() {
    let sandbox = Sandbox::new();
    let log = include_str!("v1/early-result.jsonl");
    sandbox.write("bundle.jsonl", include_str!("v1/early-result-bundle.jsonl"));
    cases(&sandbox, &["import", "bundle.jsonl"]);
    sandbox.write("run.jsonl", log);
    assert_eq!(confirmed_step(&sandbox, &["run.jsonl"]), Some(2));
    sandbox.write("run.jsonl", log.replace("rm prices.csv", "cat prices.csv"));
    assert_eq!(confirmed_step(&sandbox, &["run.jsonl"]), None);
}
