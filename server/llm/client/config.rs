//! Which model to ask. These settings come only from the user, never from a project.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelConfig {
    /// Defaults to `command` when there is a command, and to `openai` when there is a base URL.
    pub provider: Option<Provider>,
    /// The model's name at its provider.
    pub name: Option<String>,
    /// The API's address, where it is not the provider's own.
    pub base_url: Option<String>,
    /// The environment variable that holds the key. Without it, a key goes only to its own provider.
    pub api_key_env: Option<String>,
    /// A program and its arguments. It gets the prompt on stdin and prints the answer.
    pub command: Vec<String>,
    /// One of an editor's own models, as `vendor/id`. An editor that has such models asks it, and no other.
    pub editor_model: Option<String>,
    /// The model's context window. Prompts also shrink when a server says that they are too long.
    pub context_tokens: usize,
    /// The limit on one answer, reasoning included.
    pub max_output_tokens: usize,
    /// The most tokens, sent and received, to spend on one run.
    pub token_cap: usize,
    /// How long to wait for one answer.
    pub timeout_seconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    /// OpenAI, or any server with its Chat Completions API.
    Openai,
    Anthropic,
    /// A program on this machine, such as `claude` or `codex`.
    Command,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            provider: None,
            name: None,
            base_url: None,
            api_key_env: None,
            command: Vec::new(),
            editor_model: None,
            context_tokens: 128_000,
            max_output_tokens: 16_000,
            token_cap: 300_000,
            timeout_seconds: 600,
        }
    }
}

impl ModelConfig {
    /// `None` when no model is set up. A key in the environment sets up nothing.
    pub fn provider(&self) -> Option<Provider> {
        let by_command = (!self.command.is_empty()).then_some(Provider::Command);
        self.provider.or(by_command).or(self.base_url.as_ref().map(|_| Provider::Openai))
    }
}
