//! What a user who has set up no model can choose from, and what they are told before they do.

use reqwest::Url;

use super::http::Wire;
use super::{ModelConfig, Provider, anthropic, key, openai};

/// A coding agent on the `PATH`, which has a login of its own.
#[derive(Clone, Copy)]
pub struct InstalledAgent {
    pub name: &'static str,
    pub program: &'static str,
}

impl InstalledAgent {
    /// None of them is run to find out.
    pub fn all() -> Vec<Self> {
        let known = [Self { name: "Claude Code", program: "claude" }, Self { name: "Codex", program: "codex" }];
        known.into_iter().filter(|agent| which::which(agent.program).is_ok()).collect()
    }

    /// Who gets what is sent.
    pub fn recipient(self) -> String {
        format!("the provider that your `{}` is logged in to", self.program)
    }

    pub fn config(self) -> ModelConfig {
        ModelConfig { command: vec![self.program.to_owned()], ..ModelConfig::default() }
    }
}

/// The words of the choice that is always there, and of its three questions.
pub mod endpoint {
    pub const NAME: &str = "An endpoint and key…";
    pub const RECIPIENT: &str = "the address that you give";
    pub const ADDRESS: &str = "The API's address (OpenAI's, Anthropic's, or one that works like OpenAI's)";
    pub const USUAL_ADDRESS: &str = "https://api.openai.com/v1";
    pub const MODEL: &str = "The model's name";
    pub const VARIABLE: &str = "The name of the environment variable for its key (empty if it needs none)";
}

/// What a request holds. `subject` is such as "this run".
pub fn what_is_sent(subject: &str, has_reference: bool) -> String {
    let reference = if has_reference { ", reference" } else { "" };
    format!("the prompts, steps, changes{reference} and test results of {subject}, with secrets redacted")
}

impl ModelConfig {
    /// The model `name` at `address`, whose key is in `variable` unless that is empty.
    pub fn at(address: &str, name: &str, variable: &str) -> Result<Self, String> {
        let (address, name, variable) = (address.trim(), name.trim(), variable.trim());
        let url = web_address(address).ok_or("the address must start with http:// or https://")?;
        if name.is_empty() {
            return Err("the model needs a name".to_owned());
        }
        // A key that is pasted here must not end up in the settings file, or in this message.
        if !variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_') {
            return Err("give the variable's name, such as OPENAI_API_KEY, and not the key".to_owned());
        }
        Ok(Self {
            provider: Some(if is_anthropics(&url) { Provider::Anthropic } else { Provider::Openai }),
            base_url: Some(address.to_owned()),
            name: Some(name.to_owned()),
            api_key_env: Some(variable.to_owned()).filter(|variable| !variable.is_empty()),
            ..Self::default()
        })
    }

    /// The variable that usually holds the key for `address`; empty where none is known.
    pub fn usual_key_variable(address: &str) -> String {
        let Some(url) = web_address(address.trim()) else { return String::new() };
        let wire: &dyn Wire = if is_anthropics(&url) { &anthropic::Messages } else { &openai::ChatCompletions };
        let config = Self::default();
        key::variables(&url, wire, &config, None).0.first().copied().unwrap_or_default().to_owned()
    }
}

fn web_address(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn is_anthropics(url: &Url) -> bool {
    Url::parse(anthropic::Messages.base_url().1).is_ok_and(|own| own.origin() == url.origin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_tells_its_format_and_its_usual_key() {
        let provider = |address| ModelConfig::at(address, "m", "").map(|config| config.provider);
        assert_eq!(provider("https://api.anthropic.com/v1"), Ok(Some(Provider::Anthropic)));
        assert_eq!(provider("http://localhost:11434/v1"), Ok(Some(Provider::Openai)));
        assert!(provider("localhost:11434").is_err());
        let addresses = ["https://api.anthropic.com", "https://openrouter.ai/api/v1", "http://localhost"];
        assert_eq!(addresses.map(ModelConfig::usual_key_variable), ["ANTHROPIC_API_KEY", "OPENROUTER_API_KEY", ""]);
    }

    #[test]
    fn a_key_is_not_taken_for_its_variable() {
        let problem = ModelConfig::at("http://localhost", "m", "sk-made-up").unwrap_err();
        assert!(problem.contains("not the key") && !problem.contains("made-up"));
    }
}
