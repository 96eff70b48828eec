//! Against real programs. `CONTRIBUTING.md` says how to switch these on.

use serde_json::{Value, json};
use trajlint_llm::{Error, Model, ModelConfig, Prompt};
use wiremock::ResponseTemplate;

use super::mock::*;
use crate::support::{Output, required};

/// A tiny model cannot diagnose, so it gets a question that only the server's hold on the schema can answer.
#[tokio::test]
async fn llama_cpp_holds_to_the_schema_and_reports_an_overflow() {
    let Some(url) = required("TRAJLINT_LLAMA_URL") else { return };
    let base_url = url.to_str().map(str::to_owned);
    let model =
        Model::new(&ModelConfig { base_url, name: Some("local".to_owned()), ..Default::default() }, None).unwrap();
    let prompt = |times| Prompt { system: "You are a poet.".to_owned(), user: "Write about the sea. ".repeat(times) };

    model.ask(&prompt(1), |_: Blame| Ok(())).await.unwrap();
    let spent = model.spent();
    assert!(spent.requests == 1 && spent.input_tokens > 20 && spent.output_tokens > 0, "{spent:?}");

    let room = model.room();
    let overflow = model.ask(&prompt(2000), |_: Blame| Ok(())).await;
    assert!(matches!(overflow, Err(Error::Overflow(_))) && model.room() < room, "{overflow:?}");
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Blame {
    #[serde(rename = "blame")]
    _blame: trajlint_model::Blame,
}

/// Claude Code or Codex as the model, with a mock behind it that gives `response`.
struct Agent {
    bench: Bench,
    command: String,
}

impl Agent {
    fn new(program: &str, response: ResponseTemplate) -> Option<Self> {
        let path = required("TRAJLINT_AGENTS")?.join(program);
        let bench = Bench::new(move |_| response.clone().insert_header("x-should-retry", "false"));
        let retries = "request_max_retries=0,stream_max_retries=0";
        let provider = format!(
            r#"{{name="mock",base_url="{}/v1",wire_api="responses",requires_openai_auth=true,{retries}}}"#,
            bench.url()
        );
        let flags = format!("-c analytics.enabled=false -c model_provider=mock -c 'model_providers.mock={provider}'");
        bench.sandbox.write("../home/.codex/auth.json", r#"{"OPENAI_API_KEY": "the-users-login"}"#);
        bench.sandbox.write("tmp/keep", "");
        Some(Self { command: format!("{path:?} {}", if program == "codex" { &flags } else { "" }), bench })
    }

    /// In an empty environment, whose proxy is the mock, so that no request leaves the machine.
    fn investigate(&self, arguments: &[&str]) -> Output {
        let (sandbox, url) = (&self.bench.sandbox, self.bench.url());
        let mut command = sandbox.command();
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", sandbox.home());
        command.env("TMPDIR", sandbox.project().join("tmp"));
        command.envs(["ANTHROPIC_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &url)));
        command.envs([
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_API_KEY", KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ]);
        command.args(["investigate", "run.json", "--command", &self.command]).args(arguments).output().unwrap().into()
    }

    /// What it sends when the user's home and the folders above it are full of what it would usually add.
    fn requests_among_private_files(&self) -> Vec<Value> {
        const PRIVATE: &str = "for nobody's eyes";
        let sandbox = &self.bench.sandbox;
        for name in [
            "CLAUDE.md",
            "AGENTS.md",
            "../home/.claude/CLAUDE.md",
            "../home/.claude/rules/a.md",
            "../home/.codex/AGENTS.md",
        ] {
            sandbox.write(name, PRIVATE);
        }
        sandbox.write("../home/.agents/skills/a/SKILL.md", format!("---\nname: a\ndescription: {PRIVATE}\n---\n"));
        let ran = sandbox.home().join("hook-ran");
        let hooks =
            json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": format!("touch {ran:?}")}]}]}});
        sandbox.write("../home/.claude/settings.json", hooks.to_string());
        sandbox.write("../home/.codex/hooks.json", hooks.to_string());
        let commit = format!(
            "git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m \"{PRIVATE}\""
        );
        assert!(sandbox.shell(&commit).status().unwrap().success());
        let mentioned = sandbox.write("private.txt", PRIVATE);
        sandbox.write("run.json", run_with(&[(format!("echo @{} now", mentioned.display()), String::new())]));

        let output = self.investigate(&[]);
        let bodies = self.bench.asked().into_iter().map(|asked| asked.body);
        let bodies: Vec<_> = bodies.filter(|body| body.to_string().contains(MISTAKE)).collect();
        assert!(!bodies.is_empty() && !ran.exists(), "{}", output.stderr);
        for body in bodies.iter().map(Value::to_string) {
            assert!(!body.contains(PRIVATE) && body.contains("You find why"), "{body}");
        }
        bodies
    }
}

#[test]
fn claude_code_has_no_tools_and_sends_nothing_of_the_users() {
    let Some(agent) = Agent::new("claude", ResponseTemplate::new(401)) else { return };
    for body in agent.requests_among_private_files() {
        assert_eq!(body["tools"], json!([]));
    }
}

#[test]
fn codex_has_no_tool_that_runs_reads_or_fetches_and_sends_nothing_of_the_users() {
    let Some(agent) = Agent::new("codex", ResponseTemplate::new(400)) else { return };
    for body in agent.requests_among_private_files() {
        // A tool is either listed by itself, or under a heading in the description of the script engine.
        let text = body.to_string();
        let offers = |tool: &str| text.contains(&format!(":\"{tool}\"")) || text.contains(&format!("### `{tool}"));
        assert!(offers("apply_patch"), "tools are no longer listed as this test expects");
        for tool in ["exec_command", "shell", "shell_command", "view_image", "web_search", "spawn_agent"] {
            assert!(!offers(tool), "{tool}");
        }
    }
    let request = agent.bench.requests().into_iter().find(|request| request.url.path() == "/v1/responses");
    assert_eq!(request.unwrap().headers["authorization"], "Bearer the-users-login");
}

#[test]
fn an_agents_overflow_is_refolded_and_its_wrong_login_stops_the_batch() {
    let complaint = |status, code: &str, message: &str| {
        ResponseTemplate::new(status)
            .set_body_json(json!({"type": "error", "error": {"code": code, "message": message}}))
    };
    for program in ["claude", "codex"] {
        let overflow = complaint(400, "context_length_exceeded", "prompt is too long: 9 tokens > 8 maximum");
        let Some(agent) = Agent::new(program, overflow) else { return };
        agent.bench.sandbox.write("run.json", long_run(3));
        let said = agent.investigate(&[]).stderr;
        assert!(said.contains("folding it further"), "{program}: {said}");

        let Some(agent) = Agent::new(program, complaint(401, "invalid_api_key", "invalid x-api-key")) else { return };
        agent.bench.sandbox.write("other.json", long_run(1));
        let said = agent.investigate(&["other.json", "--jobs", "1"]).stderr;
        assert!(
            agent.bench.asked().iter().all(|asked| !asked.body.to_string().contains("module_0")),
            "{program}: {said}"
        );
        assert_eq!(said.matches("ended with").count(), 1, "{said}");
    }
}
