//! A model on loopback that says what a test tells it to, in Anthropic's, OpenAI's Responses and Gemini's protocol.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use wiremock::matchers::path_regex;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

pub enum Turn {
    Say(&'static str),
    /// `{folder}` in the arguments stands for the folder that the directive names, or else for the project.
    Call(&'static str, Value),
}

#[derive(Default)]
struct State {
    turns: VecDeque<Turn>,
    requests: Vec<Value>,
    replies: usize,
}

pub struct ScriptedModel {
    pub url: String,
    state: Arc<Mutex<State>>,
    _server: (MockServer, tokio::runtime::Runtime),
}

impl ScriptedModel {
    pub fn start(project: String) -> Self {
        let (runtime, state) = (tokio::runtime::Runtime::new().unwrap(), Arc::new(Mutex::new(State::default())));
        let server = runtime.block_on(MockServer::builder().start());
        let shared = state.clone();
        let respond = move |request: &Request| {
            let (body, mut state): (Value, _) = (request.body_json().unwrap(), shared.lock().unwrap());
            let text = body.to_string();
            let named =
                text.split_once("The files are now in ").and_then(|(_, rest)| Some(rest.split_once(". Work")?.0));
            state.replies += 1;
            let (turn, id) = (state.turns.pop_front().unwrap_or(Turn::Say("Done.")), state.replies);
            let arguments = |input: &Value| input.to_string().replace("{folder}", named.unwrap_or(&project));
            let events = if body.get("messages").is_some() {
                anthropic(&turn, id, &body["model"], &arguments)
            } else if body.get("contents").is_some() {
                gemini(&turn, &arguments)
            } else {
                responses(&turn, id, &arguments)
            };
            state.requests.push(body);
            let stream: String = events.iter().map(server_sent_event).collect();
            ResponseTemplate::new(200).set_body_raw(stream, "text/event-stream")
        };
        runtime.block_on(
            Mock::given(path_regex("^/v1/(messages|responses)$|:streamGenerateContent$"))
                .respond_with(respond)
                .mount(&server),
        );
        Self { url: server.uri(), state, _server: (server, runtime) }
    }

    /// Forgets the requests so far, and gives the next replies.
    pub fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        let mut state = self.state.lock().unwrap();
        (state.turns, state.requests) = (turns.into_iter().collect(), Vec::new());
    }

    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The conversation in each request: one entry for each block of a message and for each item.
    pub fn histories(&self) -> Vec<Vec<String>> {
        let history = |request: &Value| {
            let messages = request.get("messages").unwrap_or(&request["input"]).as_array().unwrap().iter();
            messages
                .filter(|message| message["role"] != "system" && message["role"] != "developer")
                .flat_map(entries)
                .collect()
        };
        self.state.lock().unwrap().requests.iter().map(history).collect()
    }
}

/// Without what the agent injects, which comes in tags, and without its hints for caching.
fn entries(message: &Value) -> Vec<String> {
    let blocks = match &message["content"] {
        Value::String(text) => vec![json!({ "text": text })],
        Value::Array(blocks) => blocks.clone(),
        _ => vec![message.clone()],
    };
    let entry = |mut block: Value| match block["text"].as_str() {
        Some(text) => {
            (!text.starts_with('<')).then(|| format!("{}: {}", message["role"].as_str().unwrap(), text.trim()))
        }
        None => {
            block.as_object_mut().unwrap().shift_remove("cache_control");
            block.sort_all_objects();
            Some(block.to_string())
        }
    };
    blocks.into_iter().filter_map(entry).collect()
}

fn anthropic(turn: &Turn, id: usize, model: &Value, arguments: &dyn Fn(&Value) -> String) -> Vec<Value> {
    let (block, delta, stop) = match turn {
        Turn::Say(text) => {
            (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": text }), "end_turn")
        }
        Turn::Call(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": arguments(input) }),
            "tool_use",
        ),
    };
    let usage = json!({ "input_tokens": 10, "output_tokens": 5 });
    let message = json!({ "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn responses(turn: &Turn, id: usize, arguments: &dyn Fn(&Value) -> String) -> Vec<Value> {
    let item = match turn {
        Turn::Say(text) => {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
        }
        Turn::Call(name, input) => {
            json!({ "type": "function_call", "call_id": format!("call_{id}"), "name": name, "arguments": arguments(input) })
        }
    };
    let response =
        json!({ "id": format!("resp_{id}"), "usage": { "input_tokens": 10, "output_tokens": 5, "total_tokens": 15 } });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

fn gemini(turn: &Turn, arguments: &dyn Fn(&Value) -> String) -> Vec<Value> {
    let part = match turn {
        Turn::Say(text) => json!({ "text": text }),
        Turn::Call(name, input) => {
            json!({ "functionCall": { "name": name, "args": serde_json::from_str::<Value>(&arguments(input)).unwrap() } })
        }
    };
    vec![json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] })]
}

fn server_sent_event(event: &Value) -> String {
    match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    }
}
