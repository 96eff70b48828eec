//! Hiding secrets in a record.

use serde_json::Value;
use trajlint_analysis::secrets::Redactor;

use super::Record;

/// The fields that hold our own words or the user's paths, which a weak password may happen to match.
const NOT_FROM_THE_LOG: [&str; 8] = ["file", "verdict_flags", "format", "rule", "mode", "category", "kind", "basis"];

impl Record {
    /// Goes through the record as JSON, so that no field, present or future, can be forgotten.
    pub fn redacted(self, redactor: &Redactor) -> Self {
        let mut json = serde_json::to_value(&self).expect("a record is JSON");
        if redact(&mut json, redactor) { serde_json::from_value(json).expect("only free text changed") } else { self }
    }
}

/// Whether anything changed.
fn redact(json: &mut Value, redactor: &Redactor) -> bool {
    let any_of = |values: &mut dyn Iterator<Item = &mut Value>| {
        values.map(|value| redact(value, redactor)).filter(|&changed| changed).count() > 0
    };
    match json {
        // Such as a severity, which a weak password may happen to match.
        Value::String(text) if text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_lowercase()) => false,
        Value::String(text) => {
            let redacted = redactor.redact(text).into_owned();
            std::mem::replace(text, redacted) != *text
        }
        Value::Array(items) => any_of(&mut items.iter_mut()),
        Value::Object(fields) => {
            let from_the_log = fields.iter_mut().filter(|(name, _)| !NOT_FROM_THE_LOG.contains(&name.as_str()));
            any_of(&mut from_the_log.map(|(_, value)| value))
        }
        _ => false,
    }
}
