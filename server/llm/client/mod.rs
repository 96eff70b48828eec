//! Prompt in, checked JSON out. Every request passes through here, so this is where secrets are redacted and tokens
//! are counted.

mod anthropic;
mod coding_agent;
mod command;
mod config;
mod editor;
mod error;
mod failure;
mod http;
mod key;
pub mod offer;
mod openai;
pub mod process_tree;
mod prompt;
mod quirks;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trajlint_model::one_line;

pub use config::{ModelConfig, Provider};
pub use editor::EditorModel;
pub use error::Error;
pub use prompt::Prompt;
use prompt::Request;
use quirks::Quirks;

pub struct Model {
    config: ModelConfig,
    backend: Arc<Backend>,
    state: Mutex<State>,
}

enum Backend {
    Http(http::Endpoint),
    Command(command::Program),
    Editor(EditorModel),
}

#[derive(Clone, Copy)]
struct State {
    spent: Spent,
    window: usize,
}

/// As the server reports it; estimated where it reports nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Spent {
    pub requests: usize,
    /// Cached tokens included.
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

/// What came back. An unusable answer has still been paid for.
struct Reply {
    text: Result<String, Error>,
    input_tokens: Option<usize>,
    output_tokens: Option<usize>,
}

/// A quarter of the window is kept for the answer.
pub fn room_in(window: usize) -> usize {
    window / 4 * 3
}

impl Model {
    /// `key` takes the place of the one in the environment.
    pub fn new(config: &ModelConfig, key: Option<String>) -> Result<Self, Error> {
        let backend = match config.provider().ok_or(Error::NotSetUp)? {
            Provider::Openai => Backend::Http(http::Endpoint::new(&openai::ChatCompletions, config, key)?),
            Provider::Anthropic => Backend::Http(http::Endpoint::new(&anthropic::Messages, config, key)?),
            Provider::Command => Backend::Command(command::Program::new(config)?),
        };
        Ok(Self::starting(config.clone(), Arc::new(backend)))
    }

    /// Of `config`, only the limits count.
    pub fn of_editor(config: &ModelConfig, model: EditorModel) -> Self {
        let config = ModelConfig { context_tokens: config.context_tokens.min(model.input_tokens), ..config.clone() };
        Self::starting(config, Arc::new(Backend::Editor(model)))
    }

    /// The same model with nothing spent, for another run.
    pub fn afresh(&self) -> Self {
        Self::starting(self.config.clone(), self.backend.clone())
    }

    fn starting(config: ModelConfig, backend: Arc<Backend>) -> Self {
        Self { state: Mutex::new(State { spent: Spent::default(), window: config.context_tokens }), config, backend }
    }

    pub fn name(&self) -> &str {
        match &*self.backend {
            Backend::Http(endpoint) => &endpoint.model,
            Backend::Command(program) => self.config.name.as_deref().unwrap_or(&program.name),
            Backend::Editor(model) => &model.name,
        }
    }

    /// All that tells it from another model of the same name. It may hold a key, so it is only for hashing.
    pub fn identity(&self) -> String {
        let place = match &*self.backend {
            Backend::Http(endpoint) => endpoint.url.to_string(),
            Backend::Command(_) => format!("{:?}", self.config.command),
            Backend::Editor(model) => model.id.clone(),
        };
        format!("{} {place} {}", self.name(), self.config.context_tokens)
    }

    pub fn spent(&self) -> Spent {
        self.state().spent
    }

    /// The most tokens that a prompt may have. It shrinks with each [`Error::Overflow`].
    pub fn room(&self) -> usize {
        room_in(self.state().window)
    }

    /// Asks for a `T` and hands it to `check`. An answer that is no `T`, or that `check` turns down, is asked for once
    /// more, with the complaint. Dropping the future cancels the request.
    pub async fn ask<T: DeserializeOwned + JsonSchema, U>(
        &self,
        prompt: &Prompt,
        check: impl Fn(T) -> Result<U, String>,
    ) -> Result<U, Error> {
        let accept = |text: &str| prompt::parse(text).and_then(&check).map_err(|problem| one_line(&problem, 600));
        let first = self.send(&Request::new::<T>(prompt)).await?;
        let problem = match accept(&first) {
            Ok(answer) => return Ok(answer),
            Err(problem) => problem,
        };
        let second = self.send(&Request::new::<T>(&prompt.again(&first, &problem))).await?;
        accept(&second).map_err(Error::Invalid)
    }

    async fn send(&self, request: &Request) -> Result<String, Error> {
        let (State { spent, window }, size) = (*self.state(), request.tokens());
        if spent.input_tokens.saturating_add(spent.output_tokens).saturating_add(size) > self.config.token_cap {
            return Err(Error::OverCap(self.config.token_cap));
        }
        let timeout = Duration::from_secs(self.config.timeout_seconds);
        let output_limit = self.config.max_output_tokens.min((window / 4).max(1024));
        let reply = match &*self.backend {
            Backend::Http(endpoint) => endpoint.send(request, output_limit, timeout).await,
            Backend::Command(program) => program.run(request, timeout).await,
            Backend::Editor(model) => model.run(request, timeout).await,
        };
        let text = reply.and_then(|reply| self.settle(reply, size));
        if let Err(Error::Overflow(_)) = text {
            self.state().window = window.min(size) / 5 * 4;
        }
        text
    }

    fn settle(&self, Reply { text, input_tokens, output_tokens }: Reply, size: usize) -> Result<String, Error> {
        /// No window is smaller, so a lower count is a proxy's filler and says nothing.
        const SMALLEST_WINDOW: usize = 1024;
        let output_tokens = output_tokens.unwrap_or_else(|| text.as_deref().map_or(0, crate::tokens::estimate));
        self.state().spent += Spent { requests: 1, input_tokens: input_tokens.unwrap_or(size), output_tokens };
        match input_tokens {
            Some(read) if (SMALLEST_WINDOW..size / 2).contains(&read) => {
                Err(Error::Overflow(format!("its server silently read only {read} of about {size} tokens")))
            }
            _ => text,
        }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while holding the lock")
    }
}
