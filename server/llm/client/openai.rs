//! OpenAI's Chat Completions, which Ollama, llama.cpp, vLLM, OpenRouter and Gemini also speak.

use reqwest::RequestBuilder;
use serde_json::{Value, json};
use trajlint_model::one_line;

use super::http::{Endpoint, Wire, variable};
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

    fn key_variable(&self, host: &str) -> &'static str {
        match host {
            OPENROUTER => "OPENROUTER_API_KEY",
            "generativelanguage.googleapis.com" => "GEMINI_API_KEY",
            "ollama.com" => "OLLAMA_API_KEY",
            _ => "OPENAI_API_KEY",
        }
    }

    fn headers(&self, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        let scopes = [("OpenAI-Organization", "OPENAI_ORG_ID"), ("OpenAI-Project", "OPENAI_PROJECT_ID")];
        let scopes = scopes.into_iter().filter_map(|(header, name)| Some((header, variable(name)?)));
        let request = scopes.fold(request, |request, (header, value)| request.header(header, value));
        key.into_iter().fold(request, RequestBuilder::bearer_auth)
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
            (Some("length"), _) => Err(Error::CutOff),
            // Gemini adds why, as in `content_filter: RECITATION`.
            (Some(reason), _) if reason.starts_with("content_filter") => Err(Error::Refused(one_line(reason, 200))),
            (_, Some(reason)) => Err(Error::Refused(one_line(reason, 200))),
            _ => Ok(choice["message"]["content"].as_str().unwrap_or_default().to_owned()),
        };
        let count = |name: &str| Some(body["usage"][name].as_u64()? as usize);
        Some(Reply { text, input_tokens: count("prompt_tokens"), output_tokens: count("completion_tokens") })
    }
}
