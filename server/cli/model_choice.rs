//! The flags that choose a language model, shared by the subcommands that can ask one.

use anyhow::{Context, Result};
use trajlint_llm::{ModelConfig, Provider};

#[derive(clap::Args)]
#[command(next_help_heading = "Model (by default, the [model] table of your own trajlint.toml)")]
pub struct ModelChoice {
    #[arg(long)]
    provider: Option<ProviderName>,
    /// The API's address, such as http://localhost:11434/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable that holds the key for that address
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// The model's name at its provider
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The program to pipe prompts to, such as `claude` or `codex`, with its arguments
    #[arg(long, conflicts_with = "base_url")]
    command: Option<String>,
    /// The model's context window
    #[arg(long, value_name = "TOKENS")]
    context_tokens: Option<usize>,
    /// The most tokens to spend on one run
    #[arg(long, value_name = "TOKENS")]
    token_cap: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProviderName {
    /// OpenAI, or any server with its Chat Completions API
    Openai,
    Anthropic,
    /// A program on this machine
    Command,
}

impl ModelChoice {
    /// The user's settings with the flags laid over them.
    pub fn over(&self, settings: &ModelConfig) -> Result<ModelConfig> {
        let provider = match (self.provider, &self.command) {
            (Some(ProviderName::Openai), _) => Some(Provider::Openai),
            (Some(ProviderName::Anthropic), _) => Some(Provider::Anthropic),
            (Some(ProviderName::Command), _) | (None, Some(_)) => Some(Provider::Command),
            (None, None) if self.base_url.is_some() && settings.provider() != Some(Provider::Anthropic) => {
                Some(Provider::Openai)
            }
            (None, None) => settings.provider(),
        };
        // One provider's address, key and model mean nothing to another.
        let mut config = ModelConfig { provider, ..settings.clone() };
        if settings.provider().is_some_and(|own| Some(own) != provider) {
            (config.name, config.base_url, config.api_key_env) = (None, None, None);
        }
        if self.base_url.is_some() && self.base_url != config.base_url {
            config.api_key_env = None;
        }
        if let Some(command) = &self.command {
            config.command = shlex::split(command).context("--command has an unclosed quote")?;
        }
        config.base_url = self.base_url.clone().or(config.base_url);
        config.api_key_env = self.api_key_env.clone().or(config.api_key_env);
        config.name = self.model.clone().or(config.name);
        config.context_tokens = self.context_tokens.unwrap_or(config.context_tokens);
        config.token_cap = self.token_cap.unwrap_or(config.token_cap);
        Ok(config)
    }
}
