//! What the two wire formats share: the address, the key and retries.

use std::sync::Mutex;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{RequestBuilder, Url};
use serde_json::Value;

use super::error::Retry;
use super::key::Key;
use super::{Error, ModelConfig, Quirks, Reply, Request, failure};

pub trait Wire: Sync {
    /// The variable that can name another base URL, and the provider's own.
    fn base_url(&self) -> (&'static str, &'static str);
    fn path(&self) -> &'static str;
    /// The provider's own, the usual one first.
    fn key_variables(&self) -> &'static [&'static str];
    fn headers(&self, request: RequestBuilder, key: Option<&Key>) -> RequestBuilder;
    fn body(&self, endpoint: &Endpoint, request: &Request, output_limit: usize, quirks: Quirks) -> Value;
    /// `None` if `body` is not of this format.
    fn reply(&self, body: &Value) -> Option<Reply>;
}

pub struct Endpoint {
    pub model: String,
    wire: &'static dyn Wire,
    pub url: Url,
    key: Option<Key>,
    client: reqwest::Client,
    quirks: Mutex<Quirks>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Endpoint {
    pub fn new(wire: &'static dyn Wire, config: &ModelConfig, key: Option<String>) -> Result<Self, Error> {
        let unnamed = || Error::Settings("name the model, with `--model` or `name` under [model]".to_owned());
        let model = config.name.clone().ok_or_else(unnamed)?;
        let (base_variable, own_base) = wire.base_url();
        let base = config.base_url.clone().or_else(|| variable(base_variable)).unwrap_or_else(|| own_base.to_owned());
        let mut url = Url::parse(&base)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::Settings("the base URL must start with http:// or https://".to_owned()))?;
        // Anthropic's base has no `/v1` and OpenAI's has, so people often add one.
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), wire.path()).replace("/v1/v1/", "/v1/"));

        let host = url.host_str().unwrap_or_default();
        let key = Key::for_url(&url, wire, config, key)?;

        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take the trace, and Anthropic's key header, to a host that the user did not name.
        let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let builder = if matches!(host, "localhost" | "127.0.0.1" | "[::1]") { builder.no_proxy() } else { builder };
        // Plain HTTP must work in a container that has no root certificates.
        let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let client = builder.connect_timeout(Duration::from_secs(5)).build().map_err(unreachable)?;
        Ok(Self { model, wire, url, key, client, quirks: Mutex::default() })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub async fn send(&self, request: &Request, output_limit: usize, timeout: Duration) -> Result<Reply, Error> {
        let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(2);
        let mut quirks = *self.quirks.lock().expect("nothing panics while holding the lock");
        loop {
            let limit = quirks.output_limit(output_limit);
            let body = self.wire.body(self, request, limit, quirks);
            let reply = (|| self.post(&body, timeout))
                .retry(backoff.with_jitter())
                .adjust(|error, backoff| match error.retry() {
                    Retry::Never => None,
                    Retry::WithBackoff => backoff,
                    Retry::After(wait) => backoff.and(Some(wait)),
                })
                .await;
            let Some(next) = reply.as_ref().err().and_then(|error| quirks.after(error, limit)) else { return reply };
            quirks = next;
            *self.quirks.lock().expect("nothing panics while holding the lock") = quirks;
        }
    }

    async fn post(&self, body: &Value, timeout: Duration) -> Result<Reply, Error> {
        let lost = |error: reqwest::Error| match error.is_timeout() && !error.is_connect() {
            true => Error::TimedOut(timeout),
            false => unreachable(error),
        };
        let request = self.client.post(self.url.clone()).timeout(timeout).json(body);
        let response = self.wire.headers(request, self.key.as_ref()).send().await.map_err(lost)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut text = response.text().await.map_err(lost)?;
        let body = serde_json::from_str(&text).unwrap_or(Value::Null);
        let error = failure::error_in(&body);
        if let Some(reply) = self.wire.reply(&body).filter(|_| status.is_success() && error.is_none()) {
            return Ok(reply);
        }
        text = error.and_then(failure::message).unwrap_or(text);
        match &self.key {
            // Servers quote a wrong key back.
            Some(key) if key.value.len() >= 8 => text = text.replace(&key.value, "[redacted API key]"),
            None if matches!(status.as_u16(), 401 | 403) => {
                text = format!("no key was sent; name its variable with `--api-key-env` or `api-key-env` ({text})");
            }
            _ => {}
        }
        Err(failure::classify(status.as_u16(), &headers, error, &text))
    }
}

fn unreachable(error: reqwest::Error) -> Error {
    let host = error.url().map(|url| format!("{}: ", url.origin().ascii_serialization())).unwrap_or_default();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::Unreachable(format!("{host}{}", causes.last().unwrap_or(&error)))
}
