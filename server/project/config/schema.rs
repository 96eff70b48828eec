//! The JSON schemas of the settings files, for editors that complete and check TOML.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use trajlint_analysis::rules::RULES;

/// Of [`super::Config`] or [`super::ProjectFile`], with every rule named.
pub fn schema<T: JsonSchema>() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value();
    let rules = &mut schema["properties"]["rules"];
    let level = std::mem::replace(&mut rules["additionalProperties"], false.into());
    rules["properties"] =
        RULES.iter().map(|rule| (rule.id, json!({"description": rule.summary, "allOf": [level]}))).collect();
    schema
}
