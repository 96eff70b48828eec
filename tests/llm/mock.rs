//! A model on loopback, and a failed run to ask it about.

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Output, Sandbox};

pub const KEY: &str = "key-for-the-mock";
/// Step 2 of [`run_with`], which every scripted answer blames.
pub const MISTAKE: &str = "sed -i s/60/6/ limits.py";

/// A chat log that ends on a failing test, with `more` (command, output) pairs before the end.
pub fn run_with(more: &[(String, String)]) -> String {
    let first = [("cat limits.py", "TIMEOUT = 60"), (MISTAKE, "")];
    let last = ("pytest", "FAILED test_limits.py::test_timeout - assert 6 == 600\n=== 1 failed in 0.1s ===");
    let steps = first.into_iter().chain(more.iter().map(|(command, output)| (&**command, &**output))).chain([last]);
    let mut messages = vec![json!({"role": "user", "content": "Raise the timeout to ten minutes."})];
    for (id, (command, output)) in steps.enumerate() {
        let function = json!({"name": "bash", "arguments": json!({"command": command}).to_string()});
        let call = json!({"id": format!("c{id}"), "type": "function", "function": function});
        messages.push(json!({"role": "assistant", "content": "Next.", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": format!("c{id}"), "content": output}));
    }
    messages.push(json!({"role": "assistant", "content": "All tests pass."}));
    json!({"messages": messages}).to_string()
}

/// About a thousand tokens a step.
pub fn long_run(steps: usize) -> String {
    let output = |step| (0..100).map(|line| format!("line {line} of module {step} holds some words\n")).collect();
    run_with(&(0..steps).map(|step| (format!("cat module_{step}.py"), output(step))).collect::<Vec<_>>())
}

/// Fits the schema of every stage.
pub fn answer() -> Value {
    json!({
        "hypothesis": "a wrong constant", "evidence": "ten minutes is 600", "step": 2, "quote": MISTAKE,
        "mode": "wrong-code", "confidence": 0.95, "headline": "the timeout became `6`", "cause": "It dropped a zero.",
        "counterfactual": "Writing 600 would have passed.", "immediate_fix": "Write 600.", "incorrect": [2],
        "chain": [{"step": 1, "quote": "TIMEOUT = 60", "what": "read the old value"}],
    })
}

pub fn answer_with(changes: Value) -> Value {
    let mut answer = answer();
    answer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    answer
}

pub fn completion(answer: Value) -> Value {
    json!({"choices": [{"finish_reason": "stop", "message": {"content": answer.to_string()}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
}

pub fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

pub fn says(answer: Value) -> ResponseTemplate {
    ok(completion(answer))
}

/// One request, as the script sees it.
pub struct Asked {
    /// From 0.
    pub index: usize,
    pub body: Value,
    pub prompt: String,
}

pub struct Bench {
    pub sandbox: Sandbox,
    server: MockServer,
    runtime: tokio::runtime::Runtime,
}

fn asked(index: usize, request: &Request) -> Asked {
    let body: Value = request.body_json().unwrap_or_default();
    let last = body["messages"].as_array().and_then(|messages| messages.last());
    let prompt = last.and_then(|message| message["content"].as_str()).unwrap_or_default().to_owned();
    Asked { index, body, prompt }
}

impl Bench {
    /// The project holds `run.json`.
    pub fn new(script: impl Fn(Asked) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        let (runtime, count) = (tokio::runtime::Runtime::new().unwrap(), std::sync::atomic::AtomicUsize::new(0));
        let respond =
            move |request: &Request| script(asked(count.fetch_add(1, std::sync::atomic::Ordering::SeqCst), request));
        let server = runtime.block_on(MockServer::builder().start());
        runtime.block_on(Mock::given(wiremock::matchers::any()).respond_with(respond).mount(&server));
        let sandbox = Sandbox::new();
        sandbox.write("run.json", run_with(&[]));
        Self { sandbox, server, runtime }
    }

    pub fn agreeable() -> Self {
        Self::new(|_| says(answer()))
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }

    pub fn set_user_settings(&self, settings: &str) {
        self.sandbox.write(self.sandbox.home().join("trajlint/trajlint.toml"), settings);
    }

    /// With keys in the environment, and every default address leading to the mock.
    pub fn command(&self) -> std::process::Command {
        let mut command = self.sandbox.command();
        command.envs([("OPENAI_API_KEY", KEY), ("ANTHROPIC_API_KEY", KEY)]);
        command.envs([("OPENAI_BASE_URL", self.url()), ("ANTHROPIC_BASE_URL", self.url())]);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap().into()
    }

    pub fn investigate(&self, flags: &[&str]) -> Output {
        let url = format!("{}/v1", self.url());
        let fixed = ["investigate", "run.json", "--base-url", &url, "--model", "mock", "--output-format", "jsonl"];
        self.run(&[&fixed, flags].concat())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.runtime.block_on(self.server.received_requests()).unwrap()
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.requests().iter().enumerate().map(|(index, request)| asked(index, request)).collect()
    }
}

pub fn diagnosis(output: &Output) -> Value {
    assert!(!output.stdout.is_empty(), "{}", output.stderr);
    output.json_lines()[0]["diagnoses"][0].clone()
}

pub fn is_the_models(output: &Output) -> bool {
    diagnosis(output)["origin"] == json!({"kind": "model", "name": "mock"})
}
