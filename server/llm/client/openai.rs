//! OpenAI's Chat Completions, which Ollama, llama.cpp, vLLM, OpenRouter and Gemini also speak.

use reqwest::RequestBuilder;
use serde_json::{Value, json};
use trajlint_model::one_line;

use super::http::{Endpoint, Wire, variable};
use super::key::{self, Key};
use super::{Error, Quirks, Reply, Request};

const OPENROUTER: &str = "openrouter.ai";

pub struct ChatCompletions;

impl Wire for ChatCompletions {
    fn base_url(&self) -> (&'static str, &'static str) {
        ("OPENAI_BASE_URL", "https://api.openai.com/v1")
    }

    fn path(&self) -> &'static str {
        "/chat/completions"
    }

    fn key_variables(&self) -> &'static [&'static str] {
        &[key::OPENAI]
    }

    fn headers(&self, mut request: RequestBuilder, key: Option<&Key>) -> RequestBuilder {
        let Some(key) = key else { return request };
        if key.variable == key::OPENAI {
            for (header, name) in [("OpenAI-Organization", "OPENAI_ORG_ID"), ("OpenAI-Project", "OPENAI_PROJECT_ID")] {
                if let Some(value) = variable(name) {
                    request = request.header(header, value);
                }
            }
        }
        request.bearer_auth(&key.value)
    }

    fn body(&self, endpoint: &Endpoint, request: &Request, output_limit: usize, quirks: Quirks) -> Value {
        let mut body = json!({
            "model": endpoint.model,
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        });
        let takes_new_field = (endpoint.host() == "api.openai.com") != quirks.wants_other_limit_field;
        body[if takes_new_field { "max_completion_tokens" } else { "max_tokens" }] = output_limit.into();
        if !quirks.rejects_schema {
            let schema = json!({"name": "answer", "strict": true, "schema": request.schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
        }
        if endpoint.host() == OPENROUTER {
            // It would otherwise cut the middle out of a long prompt without a word.
            body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let choice = body.pointer("/choices/0")?;
        let refusal = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty());
        let text = match (choice["finish_reason"].as_str(), refusal) {
            // Mistral has a reason of its own for the end of the window.
            (Some("length" | "model_length"), _) => Err(Error::CutOff),
            // Gemini adds why, as in `content_filter: RECITATION`.
            (Some(reason), _) if reason.starts_with("content_filter") => Err(Error::Refused(one_line(reason, 200))),
            (_, Some(reason)) => Err(Error::Refused(one_line(reason, 200))),
            _ => Ok(text_of(&choice["message"]["content"])),
        };
        let count = |name: &str| Some(body["usage"][name].as_u64()? as usize);
        Some(Reply { text, input_tokens: count("prompt_tokens"), output_tokens: count("completion_tokens") })
    }
}

/// Mistral's reasoning models answer with a list of parts, of which one is their thinking.
fn text_of(content: &Value) -> String {
    let Some(parts) = content.as_array() else { return content.as_str().unwrap_or_default().to_owned() };
    parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
}
