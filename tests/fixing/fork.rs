use std::path::Path;

use serde_json::json;
use trajlint_fixes::Fixer;
use trajlint_model::{Outcome, Run, StepId};
use trajlint_project::{Project, discover};

use super::session::Session;
use super::{assert_has, checked, damage, fork, read, records};
use crate::support::{DEMO, Sandbox, corpus, fixture};

#[test]
fn a_fork_has_the_history_a_new_id_and_the_directive() {
    let sandbox = Sandbox::new();
    let log = sandbox.copy_fixture(DEMO);
    let path = fork(&sandbox, &log, &["--outcome", "failed", "--step", "5"]);
    let (old, new) = (records(&read(&log)), records(&read(&path)));
    let (directive, kept) = new.split_last().unwrap();
    assert!(kept.iter().zip(&old).all(|(new, old)| new["message"] == old["message"]));
    assert!(new.iter().all(|record| record["sessionId"] == path.file_stem().unwrap().to_str().unwrap()));
    assert_eq!(directive["parentUuid"], kept.last().unwrap()["uuid"]);
    assert_has(directive["message"]["content"].as_str().unwrap(), "sed -i '26,28d'");
    let run = checked(&sandbox, &path);
    assert_eq!((&run["steps"], &run["outcome"], &run["diagnoses"]), (&json!(4), &json!("unknown"), &json!([])));
    assert_eq!(read(log), read(fixture(DEMO)));
}

#[test]
fn signed_blocks_keep_their_bytes_and_damage_is_left_behind() {
    let sandbox = Sandbox::new();
    let signed = r#"{ "signature":"c2ln",  "type":"thinking","thinking":"caf\u00e9 \/ 1.50"}"#;
    let session = Session::new("/repo", "Go")
        .reply(json!(["SIGNED", { "type": "text", "text": "Hm" }]))
        .unanswered("Bash", json!({ "command": "ls" }))
        .user(json!("Go on"))
        .say("Done");
    let log = sandbox.write("run.jsonl", format!("A banner\n{}", session.text().replace("\"SIGNED\"", signed)));
    let path = fork(&sandbox, &log, &["--step", "3", "--directive", "Use rg."]);
    assert_has(&read(&path), signed);
    assert_has(&read(&path), r#""content":"[trajlint fork] Use rg.""#);
    assert_eq!((damage(&checked(&sandbox, &log)).len(), damage(&checked(&sandbox, &path)).len()), (1, 0));
}

#[test]
fn a_fork_of_messages_loses_the_verdict_and_the_answer() {
    let sandbox = Sandbox::new();
    let turn = |role, content| json!({ "role": role, "content": content });
    let messages =
        [turn("user", "Add 2 and 3"), turn("assistant", "Which?"), turn("user", "Those"), turn("assistant", "6")];
    let log =
        sandbox.write("run.json", json!({ "messages": messages, "reward": 0, "ground_truth": "five" }).to_string());
    let text = read(fork(&sandbox, &log, &["--step", "2", "--directive", "Count."]));
    let forked: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        forked["messages"],
        json!([messages[0], messages[1], messages[2], turn("user", "[trajlint fork] Count.")])
    );
    assert!(!text.contains("reward") && !text.contains("five"));
}

#[test]
fn a_step_that_is_not_there_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let output = sandbox.run(&["fix", DEMO, "--apply", "fork", "--step", "10"]);
    assert_eq!((output.status, &*output.stderr), (2, "error: there is no step 10: the run has 9\n"));
}

#[test]
fn our_own_logs_fork_at_any_step() {
    assert!(fork_all(&fixture(""), |steps| (0..steps).collect()) > 0);
}

#[test]
fn every_run_of_the_corpus_forks_without_damage() {
    let Some(corpus) = corpus() else { return };
    let at_decisive_steps = fork_all(&corpus.join("runs"), |_| Vec::new());
    let in_each_format = fork_all(&corpus.join("formats"), |steps| vec![0, steps / 2, steps - 1]);
    eprintln!("{at_decisive_steps} forks at decisive steps, {in_each_format} more in the samples of formats");
    assert!(at_decisive_steps > 300 && in_each_format > 300);
}

/// Forks each run at its decisive steps and at `more`, reads each fork back, and counts them.
fn fork_all(folder: &Path, more: fn(usize) -> Vec<usize>) -> usize {
    let project = Project::open(&Sandbox::new().project()).unwrap();
    let (mut forks, mut faults) = (0, Vec::new());
    for (path, trace) in discover::traces(folder).iter().filter_map(|path| Some((path, project.load(path).ok()?))) {
        for (index, run) in trace.runs.iter().enumerate().filter(|(_, run)| !run.steps.is_empty()).take(3) {
            let analysis = project.analyse(&trace, index);
            let fixer = Fixer { trace: &trace, analysis: &analysis, workspace: &project };
            let decisive = analysis.diagnoses().iter().filter_map(|diagnosis| diagnosis.decisive());
            for step in decisive.chain(more(run.steps.len()).into_iter().map(StepId)) {
                forks += 1;
                let fault = fault_of_fork(&project, fixer, step).err();
                faults.extend(fault.map(|fault| format!("{} run {index} step {step}: {fault}", path.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{} of {forks} forks are faulty:\n{}", faults.len(), faults.join("\n"));
    forks
}

fn fault_of_fork(project: &Project, fixer: Fixer, step: StepId) -> anyhow::Result<()> {
    let fork = fixer.forked_log(step, &fixer.directive(step))?;
    let trace = project.load_text(&fork.path, fork.text)?;
    let (original, [run]) = (fixer.analysis.run(), &trace.runs[..]) else { anyhow::bail!("not one run") };
    let calls = |run: &Run, end: usize| -> Vec<usize> {
        run.steps[..end].iter().filter(|step| step.parent.is_none()).map(|step| step.calls.len()).collect()
    };
    let format = &*fixer.trace.format;
    let keeps_format = ["claude-code", "codex", "mini-swe-agent", "atif"].contains(&format);
    anyhow::ensure!(trace.damage.is_empty(), "{}", trace.damage[0].message);
    anyhow::ensure!(trace.format == fork.format && (!keeps_format || trace.format == format), "it is {}", trace.format);
    anyhow::ensure!(run.fork.is_some_and(|fork| !fork.has_run(run)), "it is not marked as a fresh fork");
    anyhow::ensure!(run.verdict.outcome == Outcome::Unknown, "it has a verdict");
    anyhow::ensure!(run.id.is_none() || run.id != original.id, "it has the old id");
    anyhow::ensure!(calls(run, run.steps.len()) == calls(original, fork.step.0), "its steps differ");
    Ok(())
}

#[test]
fn the_resume_command_has_an_absolute_path() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    let output = sandbox.run(&["fix", DEMO, "--apply", "fork"]);
    let command = super::path_after(&output, "Resume it with: claude --resume ");
    let path = &shlex::split(command.to_str().unwrap()).unwrap()[0];
    assert!(Path::new(path).is_absolute() && Path::new(path).is_file(), "{path}");
}
