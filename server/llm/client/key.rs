//! Which key goes to an address. One goes only to its own provider, or where the user has named it.

use reqwest::Url;

use super::http::{Wire, variable};
use super::{Error, ModelConfig};

pub const OPENAI: &str = "OPENAI_API_KEY";

/// Other providers that speak one of the wire formats.
const PROVIDERS: [(&str, &str); 3] = [
    ("https://openrouter.ai", "OPENROUTER_API_KEY"),
    ("https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    ("https://ollama.com", "OLLAMA_API_KEY"),
];

pub struct Key {
    pub variable: String,
    pub value: String,
}

impl Key {
    /// `given` takes the place of the value in the environment.
    pub fn for_url(
        url: &Url,
        wire: &dyn Wire,
        config: &ModelConfig,
        given: Option<String>,
    ) -> Result<Option<Self>, Error> {
        let (variables, is_needed) = variables(url, wire, config, variable(wire.base_url().0).as_deref());
        if let Some(value) = given.filter(|key| !key.is_empty()) {
            return Ok(Some(Self { variable: variables.first().copied().unwrap_or_default().to_owned(), value }));
        }
        let key = variables.iter().find_map(|&name| Some(Self { variable: name.to_owned(), value: variable(name)? }));
        if key.is_none() && is_needed {
            return Err(Error::NoKey(variables[0].to_owned()));
        }
        Ok(key)
    }
}

/// The variables that may hold the key for `url`, and whether a request would be of no use without one.
/// `base_in_environment` is where the user has pointed the provider's own tools, which send the key there too.
pub(super) fn variables<'a>(
    url: &Url,
    wire: &dyn Wire,
    config: &'a ModelConfig,
    base_in_environment: Option<&str>,
) -> (Vec<&'a str>, bool) {
    let is_at = |base: &str| Url::parse(base).is_ok_and(|base| base.origin() == url.origin());
    if let Some(named) = &config.api_key_env {
        return (vec![named], true);
    }
    if is_at(wire.base_url().1) {
        return (wire.key_variables().to_vec(), true);
    }
    let mut variables: Vec<_> = PROVIDERS.iter().filter(|(base, _)| is_at(base)).map(|&(_, name)| name).collect();
    if base_in_environment.is_some_and(is_at) {
        variables.extend(wire.key_variables());
    }
    (variables, false)
}

#[cfg(test)]
mod tests {
    use super::super::anthropic::Messages;
    use super::super::openai::ChatCompletions;
    use super::*;

    #[test]
    fn a_key_belongs_to_one_scheme_host_and_port() {
        let config = ModelConfig::default();
        let keys = |wire: &dyn Wire, url: &str| variables(&url.parse().unwrap(), wire, &config, None).0;
        assert_eq!(keys(&ChatCompletions, "https://api.openai.com/v1"), [OPENAI]);
        assert_eq!(keys(&Messages, "https://openrouter.ai/api"), ["OPENROUTER_API_KEY"]);
        for url in [
            "http://api.openai.com",
            "https://api.openai.com.example",
            "https://api.openai.com:8443",
            "https://api.anthropic.com",
        ] {
            assert!(keys(&ChatCompletions, url).is_empty(), "{url}");
        }
    }
}
