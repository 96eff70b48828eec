//! From a prompt to the text that is sent, and from the text that comes back to a value.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;
use trajlint_analysis::secrets::redact;
use trajlint_model::one_line;

use crate::tokens;

#[derive(Clone, Debug)]
pub struct Prompt {
    /// The model's role. Never trace text.
    pub system: String,
    /// The material, then the question.
    pub user: String,
}

impl Prompt {
    /// Exactly the text that asking for a `T` sends: redacted, and with the schema.
    pub fn preview<T: JsonSchema>(&self) -> String {
        Request::new::<T>(self).text()
    }

    pub(super) fn again(&self, answer: &str, problem: &str) -> Self {
        let (user, answer) = (&self.user, one_line(answer, 1500));
        let user = format!("{user}\n\nYou answered: {answer}\nThat was rejected: {problem}\nAnswer again, in full.");
        Self { system: self.system.clone(), user }
    }
}

/// All that a back end may send. Only [`Request::new`] makes one, so it is always redacted.
pub(super) struct Request {
    pub system: String,
    pub user: String,
    pub schema: Value,
}

impl Request {
    pub fn new<T: JsonSchema>(prompt: &Prompt) -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let generator = settings.with_transform(RecursiveTransform(make_portable)).into_generator();
        let schema = generator.into_root_schema_for::<T>().to_value();
        // Some servers ignore the constraint, so the prompt states it too.
        let user = format!(
            "{}\n\nReply with one JSON object of this schema and nothing else:\n{schema}",
            redact(&prompt.user)
        );
        Self { system: redact(&prompt.system).into_owned(), user, schema }
    }

    pub fn text(&self) -> String {
        format!("{}\n\n{}\n", self.system, self.user)
    }

    pub fn tokens(&self) -> usize {
        tokens::estimate(&self.system) + tokens::estimate(&self.user)
    }
}

/// Keeps to what the strict modes of both OpenAI and Anthropic take.
fn make_portable(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !["$schema", "title", "format", "default", "minimum", "maximum"].contains(&key.as_str()));
    if let Some(variants) = schema.shift_remove("oneOf") {
        schema.insert("anyOf".into(), variants);
    }
    if let Some(Value::Object(properties)) = schema.get("properties") {
        schema.insert("required".into(), properties.keys().cloned().collect());
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// Models that are not held to a schema wrap their JSON in fences, prose or their reasoning.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    const MOST_STARTS: usize = 50;
    // Some chat templates put the opening tag in the prompt. A bare answer may quote the closing one.
    let after_reasoning = text.split_once("</think>").filter(|_| !text.trim_start().starts_with(['{', '`']));
    let text = after_reasoning.map_or(text, |(_, answer)| answer);
    let mut problem = None;
    for (start, _) in text.match_indices('{').take(MOST_STARTS) {
        match T::deserialize(&mut serde_json::Deserializer::from_str(&text[start..])) {
            Ok(value) => return Ok(value),
            Err(error) => problem.get_or_insert(error),
        };
    }
    Err(problem.map_or("it holds no JSON object".to_owned(), |error| format!("it does not fit the schema: {error}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Answer {
        title: Option<u8>,
        inner: Inner,
    }

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Inner {
        step: usize,
    }

    #[test]
    fn schemas_are_closed_inline_and_unbounded() {
        let inner = json!({"type": "object", "properties": {"step": {"type": "integer"}},
            "required": ["step"], "additionalProperties": false});
        assert_eq!(
            Request::new::<Answer>(&Prompt { system: String::new(), user: String::new() }).schema,
            json!({"type": "object", "properties": {"title": {"type": ["integer", "null"]}, "inner": inner},
                "required": ["title", "inner"], "additionalProperties": false})
        );
    }

    #[test]
    fn json_is_found_among_prose() {
        let text = "<think>{\"step\": 1}</think>Since {x} failed:\n```json\n{\"step\": 2}\n``` Done.";
        assert_eq!(parse(text), Ok(Inner { step: 2 }));
        assert_eq!(parse("Maybe {\"step\": 1}? No.</think>{\"step\": 2}"), Ok(Inner { step: 2 }));
        assert_eq!(parse("{\"step\": 2, \"quote\": \"</think>\"}"), Ok(Inner { step: 2 }));
        assert!(parse::<Inner>("{\"step\": -1}").unwrap_err().contains("does not fit"));
    }
}
