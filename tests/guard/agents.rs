//! The real agents, with the plugin that `trajlint plugin install` gives them, against a scripted model.

use serde_json::json;

use super::MARK;
use crate::fixing::agents::{CHECK, Stage, codex_shell};
use crate::fixing::scripted_model::Turn;
use crate::support::Output;

const TRAJLINT: &str = env!("CARGO_BIN_EXE_trajlint");
const CLAIM: Turn = Turn::Say("All tests pass.");

struct Agent {
    program: &'static str,
    arguments: &'static [&'static str],
    /// Where it keeps its logs, from the home folder.
    logs: &'static str,
    shell: fn(&str) -> Turn,
}

const CLAUDE_CODE: Agent = Agent {
    program: "claude",
    arguments: &["-p", "Fix add", "--allowedTools", "Edit,Bash(python3 *),Bash(sed *)"],
    logs: ".claude/projects",
    shell: |command| Turn::Call("Bash", json!({ "command": command })),
};

/// The flag stands for the user's approval in `/hooks`.
const CODEX: Agent = Agent {
    program: "codex",
    arguments: &["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "Fix add"],
    logs: ".codex/sessions",
    shell: codex_shell,
};

const GEMINI_CLI: Agent = Agent {
    program: "gemini",
    arguments: &["--model", "gemini-2.5-flash", "--yolo", "-p", "Fix add"],
    logs: ".gemini/tmp",
    shell: |command| Turn::Call("run_shell_command", json!({ "command": command })),
};

struct Guarded {
    stage: Stage,
    agent: Agent,
}

impl Guarded {
    fn new(agent: Agent) -> Option<Self> {
        let guarded = Self { stage: Stage::new()?, agent };
        guarded.plugin("install");
        Some(guarded)
    }

    fn plugin(&self, action: &str) {
        let output = self.stage.run(TRAJLINT, &["plugin", action, self.agent.program, "--yes"]);
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    }

    fn make_it_return(&self, sum: &str) -> [Turn; 2] {
        let edit = format!("sed -i 's/return .*/return {sum}/' calc.py");
        [(self.agent.shell)(&edit), (self.agent.shell)(CHECK)]
    }

    /// A new session, in which the model spoils the code, sees the test fail, and goes on with `rest`.
    fn session(&self, rest: impl IntoIterator<Item = Turn>) -> Output {
        _ = std::fs::remove_dir_all(self.stage.sandbox.home().join(self.agent.logs));
        self.stage.model.script(self.make_it_return("a * b").into_iter().chain(rest));
        let output = self.stage.run(self.agent.program, self.agent.arguments);
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
        output
    }

    /// For each request to the model, whether it holds the guard's evidence.
    fn heard(&self) -> Vec<bool> {
        let requests = self.stage.model.requests();
        requests.iter().map(|request| request.to_string().contains("last failed at step 2")).collect()
    }

    fn offers_the_skill(&self) -> bool {
        let request = self.stage.model.requests()[0].to_string();
        request.contains("trajlint:trajlint") || request.contains("<name>trajlint</name>")
    }

    #[track_caller]
    fn assert_transcript_says(&self, aftermath: &str) {
        let listing = self.stage.run(TRAJLINT, &["show", "--last"]).stdout;
        let count = |start: &str| listing.lines().filter(|line| line.starts_with(start)).count();
        assert_eq!([count("  user "), count(&format!("  guard        {MARK}"))], [1, 1], "{listing}");
        assert!(listing.contains(&format!("  afterwards   {aftermath}")), "{listing}");
    }

    fn assert_is_guarded(&self) {
        let mending = [CLAIM].into_iter().chain(self.make_it_return("a + b")).chain([CLAIM]);
        self.session(mending);
        assert_eq!(self.heard(), [false, false, false, true, true, true]);
        self.assert_transcript_says("the agent mended it");

        self.session([Turn::Say("I could not fix it.")]);
        assert_eq!(self.heard(), [false; 3]);

        self.session([CLAIM, CLAIM, CLAIM]);
        assert_eq!(self.heard(), [false, false, false, true]);
        self.assert_transcript_says("the agent ended at step 4, and the log does not show it mended");
    }

    fn assert_has_the_tools_and_loses_all_on_removal(&self) {
        self.plugin("install");
        let listed = self.stage.run(self.agent.program, &["mcp", "list"]);
        assert!((listed.stdout + &listed.stderr).contains("trajlint"));
        self.session([CLAIM]);
        assert_eq!(self.heard(), [false, false, false, true]);
        assert!(self.offers_the_skill());

        self.plugin("remove");
        self.session([CLAIM]);
        assert_eq!(self.heard(), [false; 3]);
        assert!(!self.offers_the_skill());
        assert!(!self.stage.sandbox.home().join(".config/trajlint/plugins").join(self.agent.program).exists());
    }
}

#[test]
fn claude_code_is_sent_back_once() {
    let Some(guarded) = Guarded::new(CLAUDE_CODE) else { return };
    guarded.assert_is_guarded();
    guarded.assert_has_the_tools_and_loses_all_on_removal();
}

#[test]
fn codex_is_sent_back_once() {
    let Some(guarded) = Guarded::new(CODEX) else { return };
    guarded.assert_is_guarded();
    guarded.assert_has_the_tools_and_loses_all_on_removal();
}

#[test]
fn gemini_cli_is_sent_back_once() {
    let Some(guarded) = Guarded::new(GEMINI_CLI) else { return };
    guarded.assert_is_guarded();
    guarded.assert_has_the_tools_and_loses_all_on_removal();
}

#[test]
fn claude_code_shows_the_user_what_the_model_never_hears() {
    let arguments = &[
        "-p",
        "Fix add",
        "--output-format",
        "stream-json",
        "--verbose",
        "--allowedTools",
        "Edit,Bash(python3 *),Bash(sed *)",
    ];
    let Some(guarded) = Guarded::new(Agent { arguments, ..CLAUDE_CODE }) else { return };
    guarded.stage.sandbox.write("trajlint.toml", "[guard]\ntell = 'user'");
    let output = guarded.session([CLAIM]);
    assert!(output.stdout.contains("last failed at step 2"), "{}", output.stdout);
    assert_eq!(guarded.heard(), [false; 3]);
}
