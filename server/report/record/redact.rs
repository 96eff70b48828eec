//! Hiding secrets in a record.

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
            let redacted = without_cut_secrets(&secrets::redact(text));
            std::mem::replace(text, redacted) != *text
        }
        Value::Array(items) => items.iter_mut().map(redact).filter(|&changed| changed).count() > 0,
        Value::Object(fields) => fields.values_mut().map(redact).filter(|&changed| changed).count() > 0,
        _ => false,
    }
}

/// A record's text was cut short before it came here, and half a secret is not recognised. So each cut is given a
/// likely continuation, to see whether a secret runs across it.
fn without_cut_secrets(text: &str) -> String {
    const CONTINUATION: &str = "A1B2C3D4E5F6G7H8I9J0K1L2M3N4O5P6Q7R8S9T0";
    let clean = |piece: &str| {
        let start = piece.strip_suffix('…')?;
        let secret = secrets::find(&format!("{start}{CONTINUATION}")).pop()?;
        (secret.range.start < start.len() && start.len() < secret.range.end)
            .then(|| format!("{}[redacted {}]…", &start[..secret.range.start], secret.kind.name()))
    };
    text.split_inclusive('…').map(|piece| clean(piece).unwrap_or_else(|| piece.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_secret_goes_too() {
        assert_eq!(without_cut_secrets("`gh auth ghp_a1B2c3…` ran"), "`gh auth [redacted API key]…` ran");
        assert_eq!(without_cut_secrets("`cat src/token_cache…` ran"), "`cat src/token_cache…` ran");
    }
}
