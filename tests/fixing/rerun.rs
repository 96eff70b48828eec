//! Reruns with a shell script in the agent's place.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use super::session::Session;
use super::{assert_has, commit_all, fork, path_after, read, snapshot};
use crate::support::{Output, Sandbox, assert_ends, wait_until};

const START: &str = "import os\n\ndef add(a, b):\n    return a - b\n";

/// A repository as the logged run left it. Step 4 is the mistake.
fn project(agent: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("calc.py", START);
    sandbox.write("old.txt", "old\n");
    commit_all(&sandbox.project());
    let session = Session::new(sandbox.project(), "Fix add")
        .read("calc.py", START)
        .edit("calc.py", "import os", "import re")
        .shell(&format!("mkdir {0}/made && echo $((6 * 7)) > {0}/made/answer", sandbox.project().display()), "")
        .edit("calc.py", "a - b", "a * b")
        .write("late.py", "x = 1\n")
        .shell("rm old.txt", "")
        .failing_tests();
    sandbox.write("../home/run.jsonl", session.text());
    sandbox.write("calc.py", START.replace("os", "re").replace('-', "*") + "# the user's own\n");
    sandbox.write("late.py", "x = 1\n");
    std::fs::remove_file(sandbox.project().join("old.txt")).unwrap();
    set_agent(&sandbox, agent);
    sandbox
}

fn set_agent(sandbox: &Sandbox, script: &str) {
    let command = json!(["sh", "-c", script, "{fork}"]);
    sandbox.write("../home/trajlint/trajlint.toml", format!("[rerun.agents]\nclaude-code = {command}\n"));
}

fn command(sandbox: &Sandbox, log: &Path, check: &str, options: &str) -> Command {
    let mut command = sandbox.command();
    command
        .arg("rerun")
        .arg(log)
        .args(["--check", check, "--into"])
        .arg(sandbox.home())
        .args(options.split_whitespace());
    command
}

/// Also asserts that the checkout, with its `.git`, is untouched.
#[track_caller]
fn rerun(sandbox: &Sandbox, check: &str, options: &str) -> Output {
    let before = snapshot(&sandbox.project());
    let output = command(sandbox, &sandbox.home().join("run.jsonl"), check, options).output().unwrap().into();
    assert_eq!(snapshot(&sandbox.project()), before);
    output
}

#[test]
fn restores_the_copy_to_the_fork_and_maps_the_paths() {
    let sandbox = project(r#"sed -i.bak 's/a - b/a + b/' "$(grep -o '/[^"]*/calc.py' "$0" | head -1)""#);
    let output = rerun(&sandbox, "grep -q 'a + b' calc.py", "--step 4 --yes");
    let copy = path_after(&output, "The files are in ");
    assert_eq!(read(copy.join("calc.py")), START.replace("os", "re").replace('-', "+") + "# the user's own\n");
    assert_eq!(
        (read(copy.join("old.txt")), copy.join("late.py").exists(), copy.join("made").exists()),
        ("old\n".into(), false, false)
    );
    assert_has(&output.stdout, "warning: the log shows no new step");
    assert_has(&output.stdout, "made/answer: left as it is now");
    assert!(!read(path_after(&output, "The log is ")).contains(sandbox.project().to_str().unwrap()));
    assert!(output.status == 0 && output.stdout.ends_with("Recovered: the check passed.\n"));
}

#[test]
fn replays_edits_onto_a_checkout_that_was_reset_and_commands_only_when_asked() {
    let sandbox = project("true");
    sandbox.write("calc.py", START);
    for (option, made) in [("", false), ("--replay-commands", true)] {
        let output = rerun(&sandbox, "grep -qx 42 made/answer", &format!("--step 4 --yes {option}"));
        assert_eq!(read(path_after(&output, "The files are in ").join("calc.py")), START.replace("os", "re"));
        assert_eq!(
            (output.status == 0, output.stdout.contains("Recovered"), output.stdout.contains("$ mkdir")),
            (made, made, made)
        );
    }
}

#[test]
fn a_fork_is_rerun_with_its_own_directive_from_its_own_step() {
    let sandbox = project(r#"grep -q 'Use a plus' "$0" && touch told"#);
    let fork = fork(&sandbox, &sandbox.home().join("run.jsonl"), &["--step", "4", "--directive", "Use a plus."]);
    assert!(
        command(&sandbox, &fork, "test -e told && grep -q 'a - b' calc.py", "--yes").output().unwrap().status.success()
    );
}

#[test]
fn nothing_runs_without_consent_or_from_a_projects_settings() {
    let sandbox = project("touch ~/ran");
    let before = snapshot(&sandbox.home());
    let unasked = rerun(&sandbox, "touch ~/ran", "--step 4");
    assert_has(&unasked.stdout, "not a sandbox");
    assert_has(&unasked.stderr, "--yes");
    assert_eq!(rerun(&sandbox, "touch ~/ran", "--step 4 --dry-run").status, 0);
    sandbox.write("trajlint.toml", "[rerun.agents]\nclaude-code = ['true']\n");
    assert_eq!(rerun(&sandbox, "touch ~/ran", "--step 4 --yes").status, 2);
    assert_eq!(snapshot(&sandbox.home()), before);
}

#[test]
fn no_path_or_link_leads_out_of_the_copy() {
    let sandbox = project("echo changed > absolute-link");
    symlink(sandbox.home(), sandbox.project().join("out")).unwrap();
    symlink(sandbox.project().join("calc.py"), sandbox.project().join("absolute-link")).unwrap();
    let outside = sandbox.home().join("escaped");
    let names = ["out/escaped", "../home/escaped", outside.to_str().unwrap(), ".git/escaped"];
    let session = names.iter().fold(Session::new(sandbox.project(), "Go"), |session, name| session.write(name, "x"));
    sandbox.write("../home/run.jsonl", session.say("Done").text());
    for option in ["", "--replay-commands"] {
        let output = rerun(
            &sandbox,
            "grep -qx changed calc.py && test ! -e out -a ! -e .git/escaped",
            &format!("--step 5 --yes {option}"),
        );
        assert_has(&output.stdout, "out/escaped: refused");
        assert_eq!((output.status, outside.exists()), (0, false));
    }
}

/// An agent that starts a grandchild, which says so by its id, and then waits.
const LINGERS: &str = "sleep 300 & echo $! > ~/pid.new; mv ~/pid.new ~/pid; wait";

fn assert_grandchild_ends(sandbox: &Sandbox) {
    assert_ends(&read(sandbox.home().join("pid")));
}

#[test]
fn the_budgets_stop_the_agent_and_its_children() {
    let sandbox = project(LINGERS);
    assert_has(
        &rerun(&sandbox, "false", "--step 4 --yes --timeout 2").stdout,
        "The agent was stopped at the time limit",
    );
    assert_grandchild_ends(&sandbox);
    set_agent(&sandbox, r#"tail -n 4 ~/run.jsonl >> "$0"; sleep 300"#);
    assert_has(
        &rerun(&sandbox, "false", "--step 4 --yes --max-steps 1").stdout,
        "The agent was stopped at the step limit",
    );
}

#[test]
fn an_interrupt_stops_the_agent_and_its_children() {
    let sandbox = project(LINGERS);
    let mut rerun = command(&sandbox, &sandbox.home().join("run.jsonl"), "true", "--step 4 --yes");
    let mut rerun = rerun.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| sandbox.home().join("pid").exists());
    Command::new("sh").args(["-c", &format!("kill -INT {}", rerun.id())]).status().unwrap();
    assert_eq!(rerun.wait().unwrap().code(), Some(130));
    assert_grandchild_ends(&sandbox);
}

#[test]
fn the_result_waits_for_the_runs_case_and_the_latest_one_counts() {
    use crate::cases::{cases, exported};
    let sandbox = project("true");
    rerun(&sandbox, "false", "--step 4 --yes");
    assert_eq!(exported(&sandbox).len(), 0, "a rerun confirms nothing");
    cases(&sandbox, &["confirm", "../home/run.jsonl", "--step", "4"]);
    assert_eq!(exported(&sandbox)[0]["rerun"]["outcome"], "failed");
    rerun(&sandbox, "true", "--step 4 --yes --directive Add.");
    assert_eq!(exported(&sandbox)[0]["rerun"], json!({"from": 4, "directive": "Add.", "outcome": "passed"}));
}
