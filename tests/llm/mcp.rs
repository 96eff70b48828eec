//! `trajlint mcp`, through the client of the official Rust SDK.

use std::process::Stdio;

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

use super::mock::{MISTAKE, answer_with, long_run, run_with};
use crate::support::{SESSION, Sandbox};

pub struct Client {
    service: RunningService<RoleClient, ()>,
    _server: tokio::process::Child,
}

impl Client {
    pub async fn start(sandbox: &Sandbox, folders: &[&str]) -> Self {
        let mut command = tokio::process::Command::from(sandbox.command());
        command.arg("mcp").args(folders).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut server = command.spawn().unwrap();
        let service = ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
        Self { service, _server: server }
    }

    pub async fn call(&self, tool: &'static str, arguments: Value) -> Result<String, String> {
        let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.service.call_tool(request).await.unwrap();
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }
}

#[tokio::test]
async fn an_agent_finds_reads_and_diagnoses_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/run.json", run_with(&[]));
    let client = Client::start(&sandbox, &[]).await;
    let tools = client.service.list_all_tools().await.unwrap();
    assert_eq!(
        Vec::from_iter(tools.iter().map(|tool| &*tool.name))[..7],
        ["find_runs", "verdict", "folded_trace", "step", "search", "provenance", "submit_diagnosis"]
    );
    assert!(
        tools.iter().all(|tool| tool.input_schema["type"] == "object" && tool.description.as_ref().unwrap().len() > 40)
    );

    assert!(!json!(tools).to_string().contains("\"format\""), "only formats of JSON Schema would do");
    assert_eq!(tools[6].annotations.as_ref().unwrap().destructive_hint, Some(true));

    let path = "logs/run.json";
    for (tool, arguments, expected) in [
        ("find_runs", json!({"failed_only": true}), "run.json\", run 0: 4 steps"),
        ("verdict", json!({"path": path}), "step 2 made the only change to `limits.py`"),
        ("folded_trace", json!({"path": path, "steps": "2-3"}), MISTAKE),
        ("step", json!({"path": path, "step": 3}), "assert 6 == 600"),
        ("search", json!({"path": path, "text": "timeout = 60"}), "step 1 [result]"),
        ("provenance", json!({"path": path, "subject": "limits.py"}), "step 1 [call bash]"),
    ] {
        let text = client.call(tool, arguments).await.unwrap();
        assert!(text.contains(expected), "{tool}: {text}");
    }
    assert!(client.call("step", json!({"path": path, "step": 9})).await.unwrap_err().contains("no step 9"));
    assert!(client.call("step", json!({"path": path})).await.unwrap_err().contains("missing field `step`"));

    let invented = answer_with(json!({"path": path, "quote": "rm -rf everything"}));
    assert!(client.call("submit_diagnosis", invented).await.unwrap_err().contains("does not hold"));
    assert!(!sandbox.run(&["check", path]).stdout.contains("the timeout became"));
    client.call("submit_diagnosis", answer_with(json!({"path": path}))).await.unwrap();
    assert!(sandbox.run(&["check", path]).stdout.contains("the timeout became `6` (code-generation, 69% sure, says"));
    assert!(client.call("verdict", json!({"path": path})).await.unwrap().contains("the timeout became"));
}

#[tokio::test]
async fn an_agent_is_told_a_sessions_incidents_and_their_causes() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(SESSION);
    let client = Client::start(&sandbox, &[]).await;
    let verdict = client.call("verdict", json!({"path": SESSION})).await.unwrap();
    let listed = |start: &str| verdict.lines().find(|line| line.starts_with(start)).expect(&verdict);
    assert!(verdict.contains("Incidents (5 in all"), "{verdict}");
    assert!(listed("- at step 12").contains("step 10 changed `Total`"), "{verdict}");
    assert!(listed("- after step 16").contains("step 14 changed `invoice/invoice.go`"), "{verdict}");
    for step in ["4", "6"] {
        let provenance = client.call("provenance", json!({"path": SESSION, "subject": step})).await.unwrap();
        assert!(provenance.contains("`TestPercent` failed") && provenance.contains("; step 4 "), "{provenance}");
    }
}

#[tokio::test]
async fn results_are_redacted_and_bounded() {
    let (sandbox, (leaky, marks)) = (Sandbox::new(), super::safety::leaky_run());
    sandbox.write("leaky.json", leaky);
    sandbox.write("long.json", long_run(300).replace("TIMEOUT = 60", &"a long line ".repeat(20_000)));
    let client = Client::start(&sandbox, &[]).await;
    for path in ["leaky.json", "long.json"] {
        for tool in ["find_runs", "verdict", "folded_trace", "step", "search", "provenance"] {
            let step = if path == "long.json" { 1 } else { 3 };
            let arguments = json!({"path": path, "path_contains": path, "step": step, "text": "e", "subject": "6"});
            let text = client.call(tool, arguments).await.unwrap();
            assert!(text.len() < 26_000 && marks.iter().all(|mark| !text.contains(mark)), "{tool}: {text}");
        }
    }
    let guess = client.call("search", json!({"path": "leaky.json", "text": "hunter2"})).await;
    assert_eq!(guess.unwrap(), "It occurs in no step.");
}

#[tokio::test]
async fn only_the_project_and_named_folders_are_seen() {
    let sandbox = Sandbox::new();
    let private = sandbox.write("../private/run.json", run_with(&[]));
    let named = sandbox.write("../named/run.json", run_with(&[]));
    #[cfg(unix)]
    std::os::unix::fs::symlink(&private, sandbox.project().join("link.json")).unwrap();
    let client = Client::start(&sandbox, &["../named"]).await;
    for path in
        [json!(private), json!("../private/run.json"), json!("../named/../private/run.json"), json!("link.json")]
    {
        assert!(
            client.call("verdict", json!({"path": path})).await.unwrap_err().contains("is no file in this project")
        );
    }
    client.call("verdict", json!({"path": named})).await.unwrap();
    assert_eq!(client.call("find_runs", json!({})).await.unwrap().matches("4 steps").count(), 1);
}

/// A run of a benchmark, whose verdict is in other files. All was written long ago, so the server may keep it.
#[cfg(unix)]
fn old_trial(sandbox: &Sandbox) {
    sandbox.write("a/b/c/trial/agent/trajectory.json", run_with(&[]));
    sandbox.write("a/b/c/trial/verifier/reward.txt", "0");
    assert!(sandbox.shell("find .. -exec touch -t 200001010000 {} +").status().unwrap().success());
}

#[cfg(unix)]
#[tokio::test]
async fn a_kept_run_shows_what_has_changed_around_it() {
    let (sandbox, path) = (Sandbox::new(), "a/b/c/trial/agent/trajectory.json");
    old_trial(&sandbox);
    let client = Client::start(&sandbox, &[]).await;
    let verdict = async || client.call("verdict", json!({"path": path})).await.unwrap();
    assert!(!verdict().await.contains("No failure was seen"));
    sandbox.run(&["cases", "confirm", path, "--reason", "it dropped a zero"]);
    assert!(verdict().await.contains("it dropped a zero"));
    sandbox.write("a/b/c/trial/verifier/reward.txt", "1");
    assert!(verdict().await.contains("No failure was seen"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_verdict_file_cannot_be_a_link_to_a_file_elsewhere() {
    let (sandbox, path) = (Sandbox::new(), "a/b/c/trial/agent/trajectory.json");
    old_trial(&sandbox);
    let private = sandbox.write("../private.txt", "dear diary");
    std::os::unix::fs::symlink(private, sandbox.project().join("a/b/c/trial/verifier/test-stdout.txt")).unwrap();
    let client = Client::start(&sandbox, &[]).await;
    assert!(client.call("verdict", json!({"path": path})).await.unwrap_err().contains("is a link that leads out"));
}

#[test]
fn a_client_that_leaves_before_its_first_call_is_no_error() {
    let output = Sandbox::new().run(&["mcp"]);
    assert_eq!((output.status, &*output.stderr), (0, ""));
}
