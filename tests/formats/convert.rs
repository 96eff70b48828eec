//! `trajlint convert`

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use trajlint_formats::write;
use trajlint_model::{Run, Trace};
use trajlint_project::discover;

use super::{checked, load, project};
use crate::support::{DEMO, Sandbox, corpus, fixture, required};

const TARGETS: [&str; 3] = ["atif", "messages", "agentdebugx"];

/// The steps' calls, the findings and the diagnoses, without their places in the file.
/// The confidence is left out: it weighs the length of text as stored, which escapes change a little.
fn judgement(trace: &Trace, index: usize) -> String {
    let analysis = project().analyse(trace, index);
    let steps = analysis
        .run()
        .numbered_steps()
        .map(|(id, step)| (step.calls.len(), step.parent, analysis.facts().step(id).status()));
    let findings = analysis
        .findings()
        .iter()
        .filter(|it| it.rule.id != "damaged-log")
        .map(|it| (it.rule.id, it.step, it.severity));
    let diagnoses = analysis.diagnoses().iter().map(|it| (it.decisive(), it.blame, it.category, it.mode.clone()));
    format!("{:?}\n{:?}\n{:?}", steps.collect::<Vec<_>>(), findings.collect::<Vec<_>>(), diagnoses.collect::<Vec<_>>())
}

#[track_caller]
fn assert_kept(trace: &Trace) {
    for (index, run) in trace.runs.iter().enumerate().take(10) {
        let before = judgement(trace, index);
        for write in [write::atif, write::messages, write::agentdebugx] as [fn(&Run) -> Value; 3] {
            let converted = project().load_text(Path::new("converted"), write(run).to_string()).unwrap();
            assert_eq!(judgement(&converted, 0), before, "{:?} as {}", trace.sources[0].path(), converted.format);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Leaving lines out makes runs with unanswered calls, no task, and other causes.
    #[test]
    fn any_part_of_a_run_keeps_its_steps_and_diagnosis(kept in prop::collection::vec(prop::bool::weighted(0.85), 30)) {
        let text = std::fs::read_to_string(fixture(DEMO)).unwrap();
        let lines = text.lines().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(line, _)| format!("{line}\n"));
        assert_kept(&project().load_text(Path::new(DEMO), lines.collect()).unwrap());
    }
}

#[test]
fn every_fixture_keeps_its_steps_and_diagnosis() {
    discover::traces(&fixture("formats"))
        .iter()
        .filter_map(|path| project().load(path).ok())
        .for_each(|trace| assert_kept(&trace));
    assert_kept(&load(&fixture(DEMO)));
}

#[test]
fn real_runs_keep_their_steps_and_diagnosis() {
    let Some(corpus) = corpus() else { return };
    let paths = discover::traces(&corpus.join("formats"))
        .into_iter()
        .chain(discover::traces(&corpus.join("runs")).into_iter().step_by(12));
    let traces: Vec<_> = paths.filter_map(|path| project().load(&path).ok()).collect();
    assert!(traces.len() > 100);
    traces.iter().for_each(assert_kept);
}

#[test]
fn several_runs_become_a_line_each_and_no_file_is_overwritten() {
    let (sandbox, log) = (Sandbox::new(), fixture("formats/inspect-ai.json"));
    for target in TARGETS {
        let arguments = ["convert", log.to_str().unwrap(), "--to", target, "-o", target];
        assert_eq!(sandbox.run(&arguments).status, 0);
        assert_eq!(checked(&sandbox, &[target]), [(target.to_owned(), 2), (target.to_owned(), 1)]);
        assert!(sandbox.run(&arguments).stderr.contains("already exists"));
    }
}

#[test]
fn secrets_are_redacted_unless_they_are_asked_for() {
    let (sandbox, key) = (Sandbox::new(), ["ghp_", &"a1B2".repeat(9)].concat());
    let text = std::fs::read_to_string(fixture("formats/messages-openai.json")).unwrap();
    let text = text.replace("pytest -q", &format!("TOKEN={key} pytest")).replace("Edited", &format!(r"\n{key}"));
    sandbox.write("run.json", text.replace(r#"\"path\""#, r#"\"password\":\"hunter2-x9Qz\",\"path\""#));
    for target in TARGETS {
        let converted = sandbox.run(&["convert", "run.json", "--to", target]).stdout;
        assert!(
            !converted.contains(&key) && !converted.contains("hunter2") && converted.contains("tax.py"),
            "{converted}"
        );
        assert!(sandbox.run(&["convert", "run.json", "--to", target, "--keep-secrets"]).stdout.contains(&key));
    }
}

#[test]
fn harbor_and_agentdebugx_load_what_is_written() {
    let Some(python) = required("TRAJLINT_PEERS_PYTHON") else { return };
    let models =
        [("atif", "harbor.models.trajectories", "Trajectory"), ("agentdebugx", "agentdebug", "AgentTrajectory")];
    for folder in [fixture("formats")].into_iter().chain(corpus().map(|corpus| corpus.join("formats"))) {
        for (target, module, model) in models {
            let sandbox = Sandbox::new();
            let converted = sandbox.run(&["convert", folder.to_str().unwrap(), "--to", target]).stdout;
            let script = format!(
                "from {module} import {model}\nprint(len([{model}.model_validate_json(line) for line in open(0, 'rb')]))"
            );
            let input = std::fs::File::open(sandbox.write("runs.jsonl", &converted)).unwrap();
            let output = std::process::Command::new(&python).args(["-c", &script]).stdin(input).output().unwrap();
            let loaded = String::from_utf8_lossy(&output.stdout).trim().parse::<usize>();
            assert_eq!(loaded, Ok(converted.lines().count().max(30)), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
}
