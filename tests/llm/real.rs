//! Against real programs. `docs/llm.md` says how to switch these on.

use serde_json::Value;

use super::mock::*;
use crate::support::{Sandbox, required};

/// A tiny model's diagnosis is worthless, so this holds it only to the schema, which llama.cpp enforces.
#[test]
fn llama_cpp_holds_to_the_schema_and_reports_an_overflow() {
    let Some(url) = required("TRAJLINT_LLAMA_URL") else { return };
    let sandbox = Sandbox::new();
    sandbox.write("run.json", long_run(5));
    let flags = ["--base-url", url.to_str().unwrap(), "--model", "local", "--skip", "probe"];
    let output = sandbox.run(&[&["investigate", "run.json"], &flags[..]].concat());
    eprintln!("{}{}", output.stdout, output.stderr);
    assert!(output.stderr.contains("folding it further") && output.stderr.contains("tokens in"));
    assert!(
        !output.stderr.contains("schema") && !output.stderr.contains("no JSON") && !output.stderr.contains("answered")
    );
}

/// Has the agent in `variable` ask a mock, which turns it away, and returns what it sent.
fn requests_through(variable: &str, flags: impl Fn(&str) -> String) -> Option<Vec<Value>> {
    let program = required(variable)?;
    let bench = Bench::new(|_| wiremock::ResponseTemplate::new(400));
    bench.run(&["investigate", "run.json", "--command", &format!("{program:?} {}", flags(&bench.url()))]);
    let bodies = bench.requests().into_iter().filter_map(|request| request.body_json::<Value>().ok());
    let bodies: Vec<_> = bodies.filter(|body| body.to_string().contains(MISTAKE)).collect();
    assert!(!bodies.is_empty());
    Some(bodies)
}

fn tools(body: &Value) -> Vec<&str> {
    let tools = body["tools"].as_array().into_iter().flatten();
    tools.map(|tool| tool["name"].as_str().or(tool["type"].as_str()).unwrap()).collect()
}

#[test]
fn claude_code_is_given_no_tools() {
    for body in requests_through("TRAJLINT_CLAUDE", |_| "-p".to_owned()).unwrap_or_default() {
        assert_eq!(tools(&body), [""; 0]);
    }
}

#[test]
fn codex_is_given_no_tools() {
    let provider = |url: &str| {
        format!(
            "exec -c analytics.enabled=false -c model_provider=mock -c 'model_providers.mock={{name=\"mock\",base_url=\"{url}/v1\",wire_api=\"responses\"}}'"
        )
    };
    for body in requests_through("TRAJLINT_CODEX", provider).unwrap_or_default() {
        assert_eq!(tools(&body), [""; 0]);
    }
}
