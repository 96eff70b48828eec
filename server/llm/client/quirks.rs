//! What a server's complaints have taught us about the requests that it takes.

use super::Error;

/// An answer with less room than this is too often cut off, so from here on the prompt shrinks instead.
const SMALL_OUTPUT: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quirks {
    pub wants_other_limit_field: bool,
    pub rejects_schema: bool,
    most_output: Option<usize>,
}

impl Quirks {
    pub fn output_limit(self, wanted: usize) -> usize {
        self.most_output.map_or(wanted, |most| most.min(wanted))
    }

    /// What to try next, if a request with this output limit drew a complaint about one of its fields.
    pub fn after(self, error: &Error, limit: usize) -> Option<Self> {
        let (Error::Api { status: 400 | 422, message, .. } | Error::Overflow(message)) = error else { return None };
        // Each server has its own words for a limit that is too high, but they quote the number.
        let quotes_limit = message.split(|c: char| !c.is_ascii_digit()).any(|number| number.parse() == Ok(limit));
        let names = |fields: &[&str]| fields.iter().any(|field| message.contains(field));
        if quotes_limit && limit > SMALL_OUTPUT {
            Some(Self { most_output: Some(limit / 2), ..self })
        } else if matches!(error, Error::Overflow(_)) {
            None
        } else if !self.wants_other_limit_field && names(&["max_tokens", "max_completion_tokens"]) {
            Some(Self { wants_other_limit_field: true, ..self })
        } else if !self.rejects_schema && names(&["response_format", "output_config", "schema"]) {
            Some(Self { rejects_schema: true, ..self })
        } else {
            None
        }
    }
}
