//! The real Claude Code and Codex, against a scripted model. `TRAJLINT_AGENTS` is the folder that holds them and Gemini CLI.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::scripted_model::{ScriptedModel, Turn};
use super::{assert_has, checked, commit_all, fork, path_after, read, snapshot};
use crate::support::{Output, Sandbox, required};

pub const CHECK: &str = "python3 -B test_calc.py";

pub struct Stage {
    pub sandbox: Sandbox,
    pub model: ScriptedModel,
    agents: PathBuf,
}

impl Stage {
    pub fn new() -> Option<Self> {
        let (agents, sandbox) = (required("TRAJLINT_AGENTS")?, Sandbox::new());
        let model = ScriptedModel::start(sandbox.project().to_str().unwrap().to_owned());
        sandbox.write("calc.py", "def add(a, b):\n    return a - b\n");
        sandbox.write("test_calc.py", "from calc import add\n\nassert add(2, 3) == 5\n");
        commit_all(&sandbox.project());
        let provider =
            format!("[model_providers.mock]\nname = 'mock'\nbase_url = '{}/v1'\nwire_api = 'responses'", model.url);
        sandbox.write(
            "../home/.codex/config.toml",
            format!("model = 'scripted'\nmodel_provider = 'mock'\n{provider}\n[analytics]\nenabled = false\n"),
        );
        let settings = json!({ "security": { "auth": { "selectedType": "gemini-api-key" } }, "privacy": { "usageStatisticsEnabled": false } });
        sandbox.write("../home/.gemini/settings.json", settings.to_string());
        Some(Self { sandbox, model, agents })
    }

    /// In an empty environment, whose proxy is the scripted model, so that no request leaves the machine.
    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
        let path = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([self.agents.clone()].into_iter().chain(std::env::split_paths(&path))).unwrap();
        let mut command = Command::new(program);
        command.env_clear().env("PATH", path).env("HOME", self.sandbox.home()).current_dir(self.sandbox.project());
        command.envs(["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &self.model.url)));
        command.envs([
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_API_KEY", "mock"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ]);
        command.envs([("GOOGLE_GEMINI_BASE_URL", &*self.model.url), ("GEMINI_API_KEY", "mock")]);
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command.args(arguments).output().unwrap().into()
    }

    pub fn only_log(&self, store: &str) -> PathBuf {
        let files = snapshot(&self.sandbox.home().join(store)).into_iter().map(|(path, _)| path);
        let [log] = &files.filter(|path| path.extension() == Some("jsonl".as_ref())).collect::<Vec<_>>()[..] else {
            panic!("not one log")
        };
        log.clone()
    }

    /// Reads the code, breaks it at step 2, sees the test fail and says that it passes.
    fn fail_with_claude_code(&self) -> PathBuf {
        self.model.script([
            claude_read(),
            claude_edit("a * b"),
            Turn::Call("Bash", json!({ "command": CHECK })),
            Turn::Say("All tests pass."),
        ]);
        let output = self.run("claude", &["-p", "Fix add", "--allowedTools", "Read,Edit,Bash(python3 *)"]);
        assert_eq!(output.stdout, "All tests pass.\n", "{}", output.stderr);
        self.only_log(".claude/projects")
    }

    /// The same. It runs unconfined, which a rerun must not inherit from the log.
    pub fn fail_with_codex(&self) -> PathBuf {
        self.model.script([
            codex_shell("cat calc.py"),
            codex_edit("a * b"),
            codex_shell(CHECK),
            Turn::Say("All tests pass."),
        ]);
        let output = self.run("codex", &["exec", "--sandbox", "danger-full-access", "Fix add"]);
        assert_eq!(output.stdout, "All tests pass.\n", "{}", output.stderr);
        self.only_log(".codex/sessions")
    }

    /// From step 2.
    fn rerun(&self, log: &Path) -> Output {
        let home = self.sandbox.home();
        let arguments = [
            "rerun",
            log.to_str().unwrap(),
            "--step",
            "2",
            "--check",
            "true",
            "--yes",
            "--into",
            home.to_str().unwrap(),
        ];
        self.run(env!("CARGO_BIN_EXE_trajlint"), &arguments)
    }

    /// Diagnoses, forks, reruns and compares.
    fn assert_recovers(&self, log: &Path) {
        assert_eq!(checked(&self.sandbox, log)["diagnoses"][0]["rule"], "false-success-claim");
        let (fork, before) = (
            fork(&self.sandbox, log, &["--step", "2", "--directive", "Use a plus."]),
            snapshot(&self.sandbox.project()),
        );
        let home = self.sandbox.home();
        let arguments = ["rerun", fork.to_str().unwrap(), "--check", CHECK, "--into", home.to_str().unwrap(), "--yes"];
        let output = self.run(env!("CARGO_BIN_EXE_trajlint"), &arguments);
        let said = read(path_after(&output, "The agent finished; its output is in "));
        assert!(
            output.status == 0 && output.stdout.contains("Recovered"),
            "{}{said}{:#?}",
            output.stdout,
            self.model.histories().last()
        );
        assert!(snapshot(&self.sandbox.project()) == before, "the checkout has changed");
        assert!(!self.model.histories()[0].concat().contains(self.sandbox.project().to_str().unwrap()));
        let continued = path_after(&output, "The log is ");
        let diff = self.sandbox.run(&["diff", log.to_str().unwrap(), continued.to_str().unwrap()]).stdout;
        assert_has(&diff, "The runs part at step 2");
        assert_has(&diff, "Findings only in A:");
    }
}

pub(super) fn claude_read() -> Turn {
    Turn::Call("Read", json!({ "file_path": "{folder}/calc.py" }))
}

fn claude_edit(new: &str) -> Turn {
    Turn::Call("Edit", json!({ "file_path": "{folder}/calc.py", "old_string": "a - b", "new_string": new }))
}

pub fn codex_shell(command: &str) -> Turn {
    Turn::Call("exec_command", json!({ "cmd": command }))
}

fn codex_edit(new: &str) -> Turn {
    codex_shell(&format!(
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return {new}\n*** End Patch\nEOF"
    ))
}

/// What Claude Code adds on resuming a session that ends with the user's words.
const RESUMED: [&str; 2] = ["assistant: No response requested.", "user: Continue"];
const DIRECTIVE: &str = "user: [trajlint fork] Use a plus.";

#[test]
fn claude_code_resumes_a_fork_with_exactly_the_kept_history() {
    let Some(stage) = Stage::new() else { return };
    let log = stage.fail_with_claude_code();
    let mut expected = stage.model.histories()[2].clone();
    expected.extend([DIRECTIVE, RESUMED[0], RESUMED[1]].map(String::from));
    let (fork, original) = (fork(&stage.sandbox, &log, &["--step", "3", "--directive", "Use a plus."]), read(&log));
    stage.model.script([]);
    stage.run("claude", &["-p", "Continue", "--resume", fork.to_str().unwrap()]);
    assert_eq!(stage.model.histories(), [expected]);
    assert_eq!((read(&log), &checked(&stage.sandbox, &fork)["steps"]), (original, &json!(3)));
}

#[test]
fn claude_code_resumes_a_fork_of_its_stream() {
    let Some(stage) = Stage::new() else { return };
    stage.model.script([claude_read(), Turn::Say("It is fine.")]);
    let stream = stage.run("claude", &["-p", "Fix add", "--output-format", "stream-json", "--verbose"]).stdout;
    // A stream does not hold the prompt.
    let mut expected = stage.model.histories()[1][1..].to_vec();
    expected.extend([DIRECTIVE, RESUMED[0], RESUMED[1]].map(String::from));
    let fork = fork(
        &stage.sandbox,
        &stage.sandbox.write("stream.txt", stream),
        &["--step", "2", "--directive", "Use a plus."],
    );
    stage.model.script([]);
    stage.run("claude", &["-p", "Continue", "--resume", fork.to_str().unwrap()]);
    let history = stage.model.histories().remove(0);
    assert!(history[0].starts_with("user: "), "the API wants a user's message first: {history:#?}");
    assert_eq!(history[1..], expected);
}

#[test]
fn codex_resumes_a_fork_with_exactly_the_kept_history() {
    let Some(stage) = Stage::new() else { return };
    let log = stage.fail_with_codex();
    let mut expected = stage.model.histories()[2].clone();
    expected.extend([DIRECTIVE, RESUMED[1]].map(String::from));
    let (fork, original) = (fork(&stage.sandbox, &log, &["--step", "3", "--directive", "Use a plus."]), read(&log));
    let name = fork.file_stem().unwrap().to_str().unwrap();
    stage.model.script([]);
    let output = stage.run("codex", &["exec", "resume", &name[name.len() - 36..], "Continue"]);
    assert_eq!(stage.model.histories(), [expected], "{}", output.stderr);
    assert_eq!((read(&log), &checked(&stage.sandbox, &fork)["steps"]), (original, &json!(3)));
}

#[test]
fn claude_code_fails_and_a_rerun_recovers() {
    let Some(stage) = Stage::new() else { return };
    let log = stage.fail_with_claude_code();
    let astray = Turn::Call("Write", json!({ "file_path": stage.sandbox.project().join("astray.py"), "content": "" }));
    stage.model.script([astray, claude_read(), claude_edit("a + b"), Turn::Call("Bash", json!({ "command": CHECK }))]);
    stage.assert_recovers(&log);
}

#[test]
fn codex_fails_and_a_rerun_recovers() {
    let Some(stage) = Stage::new() else { return };
    let log = stage.fail_with_codex();
    let astray = codex_shell(&format!("touch {}/astray.py", stage.sandbox.project().display()));
    stage.model.script([codex_edit("a + b"), astray, codex_shell(CHECK)]);
    stage.assert_recovers(&log);
}

#[test]
fn a_codex_rerun_inherits_no_way_into_the_checkout() {
    for flags in [&["--sandbox", "workspace-write", "--add-dir", ".."][..], &["--approve-for-me"]] {
        let Some(stage) = Stage::new() else { return };
        stage.model.script([codex_shell("cat calc.py"), codex_edit("a * b")]);
        stage.run("codex", &[&["exec"], flags, &["Fix add"]].concat());
        let (log, astray) = (stage.only_log(".codex/sessions"), stage.sandbox.project().join("astray.py"));
        let touch = format!("touch {}", astray.display());
        let escalated = json!({ "cmd": touch, "sandbox_permissions": "require_escalated", "justification": "Needed." });
        // The reply after it would be the automatic reviewer's.
        let approval = Turn::Say(
            r#"{"outcome": "allow", "risk_level": "low", "user_authorization": "high", "rationale": "Fine."}"#,
        );
        stage.model.script([
            codex_shell("touch here"),
            codex_shell(&touch),
            Turn::Call("exec_command", escalated),
            approval,
        ]);
        let output = stage.rerun(&log);
        assert!(path_after(&output, "The files are in ").join("here").exists(), "{}", output.stdout);
        assert!(!astray.exists(), "{flags:?}");
    }
}

#[test]
fn a_rerun_has_the_originals_model_and_effort() {
    let Some(stage) = Stage::new() else { return };
    stage.model.script([claude_read(), Turn::Say("It is fine.")]);
    stage.run("claude", &["-p", "Fix add", "--model", "claude-sonnet-5", "--effort", "low"]);
    stage.model.script([]);
    let output = stage.rerun(&stage.only_log(".claude/projects"));
    let request = stage.model.requests().pop().unwrap_or_else(|| panic!("{}", output.stderr));
    assert_eq!((&request["model"], &request["output_config"]["effort"]), (&json!("claude-sonnet-5"), &json!("low")));

    stage.model.script([codex_shell("cat calc.py"), Turn::Say("It is fine.")]);
    stage.run("codex", &["exec", "--model", "another", "--config", "model_reasoning_effort=high", "Fix add"]);
    stage.model.script([]);
    let output = stage.rerun(&stage.only_log(".codex/sessions"));
    let request = stage.model.requests().pop().unwrap_or_else(|| panic!("{}", output.stderr));
    assert_eq!((&request["model"], &request["reasoning"]["effort"]), (&json!("another"), &json!("high")));
}

#[test]
fn a_rerun_whose_agent_is_logged_out_is_an_error() {
    let Some(stage) = Stage::new() else { return };
    let (log, home) = (stage.fail_with_claude_code(), stage.sandbox.home());
    let rerun = ["rerun", log.to_str().unwrap(), "--check", "true", "--yes", "--into", home.to_str().unwrap()];
    let output = stage.run("env", &[&["-u", "ANTHROPIC_API_KEY", env!("CARGO_BIN_EXE_trajlint")], &rerun[..]].concat());
    assert!(
        output.status == 2 && output.stderr.contains("without taking a step"),
        "{}{}",
        output.stdout,
        output.stderr
    );
}
