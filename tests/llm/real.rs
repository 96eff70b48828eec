//! Against real programs. `docs/llm.md` says how to switch these on.

use serde_json::{Value, json};
use trajlint_llm::{Error, Model, ModelConfig, Prompt};

use super::mock::*;
use crate::support::required;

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

/// Has the agent in `variable` ask a mock, which turns it away, and returns what it sent.
fn requests_through(variable: &str, flags: impl Fn(&str) -> String) -> Vec<Value> {
    let Some(program) = required(variable) else { return Vec::new() };
    let bench = Bench::new(|_| wiremock::ResponseTemplate::new(400));
    let private = bench.sandbox.write("private.txt", "for nobody's eyes");
    bench.sandbox.write("run.json", run_with(&[(format!("echo @{} now", private.display()), String::new())]));
    bench.run(&["investigate", "run.json", "--command", &format!("{program:?} {}", flags(&bench.url()))]);
    let bodies = bench.asked().into_iter().map(|asked| asked.body);
    let bodies: Vec<_> = bodies.filter(|body| body.to_string().contains(MISTAKE)).collect();
    assert!(!bodies.is_empty() && bodies.iter().all(|body| !body.to_string().contains("nobody's eyes")));
    bodies
}

#[test]
fn claude_code_has_no_tools_and_attaches_no_file() {
    for body in requests_through("TRAJLINT_CLAUDE", |_| "-p".to_owned()) {
        assert_eq!(body["tools"], json!([]));
    }
}

#[test]
fn codex_has_no_tool_that_runs_reads_or_fetches() {
    let provider = |url: &str| {
        let table = format!(r#"{{name="mock",base_url="{url}/v1",wire_api="responses"}}"#);
        format!("exec -c analytics.enabled=false -c model_provider=mock -c 'model_providers.mock={table}'")
    };
    for body in requests_through("TRAJLINT_CODEX", provider) {
        // A tool is either listed by itself, or under a heading in the description of the script engine.
        let text = body.to_string();
        let offers = |tool: &str| text.contains(&format!(":\"{tool}\"")) || text.contains(&format!("### `{tool}"));
        assert!(offers("apply_patch"), "tools are no longer listed as this test expects");
        for tool in ["exec_command", "shell", "shell_command", "view_image", "web_search", "spawn_agent"] {
            assert!(!offers(tool), "{tool}");
        }
    }
}
