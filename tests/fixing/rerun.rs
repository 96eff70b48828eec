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

/// An agent that takes one step, and then runs `script`.
fn set_agent(sandbox: &Sandbox, script: &str) {
    let message = json!({"id": "new", "role": "assistant", "content": [{"type": "text", "text": "Done"}]});
    let step = json!({"type": "assistant", "uuid": "new", "message": message});
    set_bare_agent(sandbox, &format!("echo '{step}' >> \"$0\"; {script}"));
}

fn set_bare_agent(sandbox: &Sandbox, script: &str) {
    let command = json!(["sh", "-c", script, "{fork}", "{model}"]);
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
    assert_has(&output.stdout, "warning: the agent called no tool");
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

#[test]
fn an_agent_that_takes_no_step_is_an_error_and_leaves_no_result() {
    use crate::cases::{cases, exported};
    for agent in ["exit 1", "exit 0"] {
        let sandbox = project("");
        set_bare_agent(&sandbox, agent);
        let output = rerun(&sandbox, "true", "--step 4 --yes");
        assert_has(&output.stderr, "without taking a step");
        assert_eq!((output.status, output.stdout.contains("Recovered")), (2, false));
        cases(&sandbox, &["confirm", "../home/run.jsonl", "--step", "4"]);
        assert_eq!(exported(&sandbox)[0]["rerun"], json!(null));
    }
}

/// Reruns from the end of `session`, with its commands replayed.
fn replayed(sandbox: &Sandbox, session: Session) -> Output {
    let session = session.say("Done");
    let steps = session.records.iter().filter(|record| record["type"] == "assistant").count();
    sandbox.write("../home/run.jsonl", session.text());
    rerun(sandbox, "true", &format!("--step {steps} --replay-commands --yes"))
}

#[test]
fn a_command_is_replayed_in_the_folder_that_it_ran_in() {
    let sandbox = project("true");
    sandbox.write("web/lib/keep", "");
    let root = sandbox.project();
    let session = Session::new(&root, "Build")
        .shell("cd app || cd web", "")
        .moved_to(root.join("web"))
        .shell("touch in-web", "")
        .shell("cd lib && touch in-lib ../../at-the-root", "")
        .moved_to(root.join("web/lib"))
        .shell("touch ../../../../beside-the-sandbox", "")
        .moved_to(sandbox.home())
        .shell("touch at-home", "");
    let output = replayed(&sandbox, session);
    let copy = path_after(&output, "The files are in ");
    for file in ["web/in-web", "web/lib/in-lib", "at-the-root", "../../beside-the-sandbox"] {
        assert!(copy.join(file).exists(), "{file}: {}", output.stdout);
    }
    assert_has(&output.stdout, "step 2, in web: $ touch in-web");
    assert_has(&output.stdout, "step 5: not replayed, as it ran outside the workspace");
    assert!(!copy.join("at-home").exists() && !sandbox.home().join("at-home").exists());
    assert!(!sandbox.home().join("beside-the-sandbox").exists());
}

#[test]
fn only_commands_that_really_ran_are_replayed() {
    let sandbox = project("true");
    let refusals = [
        "The user doesn't want to proceed with this tool use.",
        "PreToolUse:Bash hook error: not on a Friday",
        "Ask the platform team first",
        "<tool_use_error>Cancelled: another call failed</tool_use_error>",
        "Exit code 1\ntouch: cannot touch 'refused': Read-only file system",
    ];
    let session = refusals.iter().fold(Session::new(sandbox.project(), "Build"), |session, refusal| {
        session.failing("Bash", json!({"command": "touch refused"}), refusal)
    });
    let session = session.shell("touch refused; echo next", "touch: refused: Operation not permitted\nnext").failing(
        "Bash",
        json!({"command": "touch ran; false"}),
        "Exit code 1",
    );
    let output = replayed(&sandbox, session);
    let copy = path_after(&output, "The files are in ");
    assert_eq!([copy.join("ran").exists(), copy.join("refused").exists()], [true, false], "{}", output.stdout);
    assert!(!output.stdout.contains("$ touch refused"));
}

#[test]
fn the_plan_names_the_model_of_the_step_and_says_that_signed_thinking_is_lost() {
    let sandbox = project("");
    let thinking = json!([{"type": "thinking", "thinking": "Look first.", "signature": "c2lnbmVk"}]);
    for (first, is_lost) in [(thinking, true), (json!([{"type": "text", "text": "Look first."}]), false)] {
        let mut session = Session::new(sandbox.project(), "Fix add").reply(first).user(json!("Go on")).say("Done");
        session.records[3]["message"]["model"] = "the-later-model".into();
        sandbox.write("../home/run.jsonl", session.text());
        let plan = rerun(&sandbox, "true", "--step 2 --dry-run").stdout;
        assert_has(&plan, "the-later-model");
        assert_eq!(plan.contains("the model's earlier thinking"), is_lost, "{plan}");
    }
}

/// A virtualenv in which the project's `src` is installed in editable mode, with a script that writes as `pip` does.
fn virtualenv(sandbox: &Sandbox, folder: &Path) {
    assert!(Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(folder).status().unwrap().success());
    let library = folder.join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
    sandbox.write(library.join("site-packages/shop.pth"), format!("{}/src\n", sandbox.project().display()));
    sandbox.write("src/shop.py", "");
    let script = format!("#!{}/bin/python\nimport sys\nopen(sys.prefix + '/installed', 'w')\n", folder.display());
    let script = sandbox.write(folder.join("bin/install-one"), script);
    std::fs::set_permissions(script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

const IMPORTS_THE_COPY: &str = r#"python -B -c 'import os, shop; assert shop.__file__.startswith(os.getcwd())'"#;

/// With the environment in `folder` activated.
fn rerun_in(sandbox: &Sandbox, folder: &Path, check: &str) -> Output {
    let mut command = command(sandbox, &sandbox.home().join("run.jsonl"), check, "--step 4 --yes");
    let path = format!("{}/bin:{}", folder.display(), std::env::var("PATH").unwrap());
    command.env("VIRTUAL_ENV", folder).env("PATH", path).output().unwrap().into()
}

#[test]
fn the_copy_of_a_virtualenv_is_its_own() {
    let sandbox = project("true");
    let folder = sandbox.project().join(".venv");
    sandbox.write(".gitignore", ".venv\n");
    virtualenv(&sandbox, &folder);
    let check = format!(".venv/bin/install-one&&. .venv/bin/activate&&install-one&&{IMPORTS_THE_COPY}");
    let copied = rerun(&sandbox, &check, "--step 4 --yes --copy-ignored");
    let activated = rerun_in(&sandbox, &folder, &format!("install-one && {IMPORTS_THE_COPY}"));
    for output in [copied, activated] {
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
        assert!(path_after(&output, "The files are in ").join(".venv/installed").exists());
        assert!(!folder.join("installed").exists());
    }
}

#[test]
fn a_package_that_is_installed_elsewhere_in_editable_mode_is_imported_from_the_copy() {
    let sandbox = project("true");
    let folder = sandbox.home().join("env");
    virtualenv(&sandbox, &folder);
    let output = rerun_in(&sandbox, &folder, IMPORTS_THE_COPY);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_detached_server_is_up_for_the_check_and_gone_after_it() {
    let sandbox = project("setsid sleep 300 & echo $! > ~/pid");
    assert_eq!(rerun(&sandbox, "kill -0 $(cat ~/pid)", "--step 4 --yes").status, 0);
    assert_grandchild_ends(&sandbox);
}

#[test]
fn where_each_command_gets_a_new_shell_it_is_replayed_from_the_root() {
    let sandbox = project("");
    sandbox.write("web/keep", "");
    sandbox.write("../home/trajlint/trajlint.toml", "rerun.agents.messages = ['true']");
    let steps = ["cd web && touch first", "cd web && touch second"].map(|command| (command.to_owned(), String::new()));
    sandbox.write("../home/run.jsonl", crate::llm::mock::run_with(&steps));
    let plan = rerun(&sandbox, "true", "--step 5 --replay-commands --dry-run").stdout;
    assert_has(&plan, "step 4: $ cd web && touch second");
}

#[test]
fn a_command_whose_folder_is_in_doubt_is_not_replayed() {
    let sandbox = project("true");
    sandbox.write("web/keep", "");
    let output =
        replayed(&sandbox, Session::new(sandbox.project(), "Build").shell("cd web", "").shell("touch made", ""));
    let copy = path_after(&output, "The files are in ");
    assert_has(&output.stdout, "step 2: not replayed, as the log leaves its folder in doubt");
    assert!(!copy.join("made").exists(), "{}", output.stdout);
}

#[test]
fn a_cd_by_itself_holds_for_later_commands_where_the_log_records_no_folder() {
    let sandbox = project("");
    sandbox.write("../home/trajlint/trajlint.toml", "rerun.agents.messages = ['true']");
    let steps = ["cd web", "touch first", "rm -rf ../cache"].map(|command| (command.to_owned(), String::new()));
    sandbox.write("../home/run.jsonl", crate::llm::mock::run_with(&steps));
    let plan = rerun(&sandbox, "true", "--step 6 --replay-commands --dry-run").stdout;
    assert_has(&plan, "step 5, in web: $ rm -rf ../cache");
}
