//! Hiding secrets in a record.

use std::borrow::Cow;

use serde_json::Value;
use trajlint_analysis::secrets;

use super::Record;

impl Record {
    /// Goes through the record as JSON, so that no field, present or future, can be forgotten.
    pub fn redacted(self) -> Self {
        let mut json = serde_json::to_value(&self).expect("a record is JSON");
        if redact(&mut json) { serde_json::from_value(json).expect("only free text changed") } else { self }
    }
}

/// Whether anything changed.
fn redact(json: &mut Value) -> bool {
    match json {
        Value::String(text) => {
            let Cow::Owned(redacted) = secrets::redact(text) else { return false };
            *text = redacted;
            true
        }
        Value::Array(items) => items.iter_mut().map(redact).filter(|&changed| changed).count() > 0,
        Value::Object(fields) => fields.values_mut().map(redact).filter(|&changed| changed).count() > 0,
        _ => false,
    }
}
