//! Anthropic's Messages API.

use reqwest::RequestBuilder;
use serde_json::{Value, json};
use trajlint_model::one_line;

use super::http::{Endpoint, Wire};
use super::key::Key;
use super::{Error, Quirks, Reply, Request};

/// What gateways take in place of a key.
const TOKEN_VARIABLE: &str = "ANTHROPIC_AUTH_TOKEN";

pub struct Messages;

impl Wire for Messages {
    fn base_url(&self) -> (&'static str, &'static str) {
        ("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
    }

    fn path(&self) -> &'static str {
        "/v1/messages"
    }

    fn key_variables(&self) -> &'static [&'static str] {
        &["ANTHROPIC_API_KEY", TOKEN_VARIABLE]
    }

    fn headers(&self, request: RequestBuilder, key: Option<&Key>) -> RequestBuilder {
        let request = request.header("anthropic-version", "2023-06-01");
        match key {
            Some(key) if key.variable == TOKEN_VARIABLE => request.bearer_auth(&key.value),
            Some(key) => request.header("x-api-key", &key.value),
            None => request,
        }
    }

    fn body(&self, endpoint: &Endpoint, request: &Request, output_limit: usize, quirks: Quirks) -> Value {
        let mut body = json!({
            "model": endpoint.model,
            "max_tokens": output_limit,
            "system": request.system,
            "messages": [{"role": "user", "content": request.user}],
        });
        if !quirks.rejects_schema {
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": request.schema}});
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let text = match body["stop_reason"].as_str() {
            Some("max_tokens") => Err(Error::CutOff),
            Some(reason @ "model_context_window_exceeded") => Err(Error::Overflow(reason.to_owned())),
            Some(reason @ ("refusal" | "schema_enforcement_failed")) => {
                let details = ["category", "explanation"].map(|name| body["stop_details"][name].as_str());
                let words: Vec<_> = std::iter::once(reason).chain(details.into_iter().flatten()).collect();
                Err(Error::Refused(one_line(&words.join(": "), 400)))
            }
            _ => Ok(blocks.iter().filter_map(|block| block["text"].as_str()).collect()),
        };
        let count = |name: &str| Some(body["usage"][name].as_u64()? as usize);
        let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let input_tokens = inputs.into_iter().filter_map(count).reduce(usize::saturating_add);
        Some(Reply { text, input_tokens, output_tokens: count("output_tokens") })
    }
}
