//! A JSON object whose members can be changed while all the others keep their bytes.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::plan::{Replacement, replaced};

pub struct Record<'a> {
    text: &'a str,
    members: BTreeMap<String, &'a RawValue>,
}

impl<'a> Record<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Some(Self { text, members: serde_json::from_str(text).ok()? })
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        serde_json::from_str(self.members.get(key)?.get()).ok()
    }

    /// Its text with a new value for `key`, if it has that member.
    pub fn with(&self, key: &str, value: &Value) -> String {
        let replacement = self.members.get(key).map(|old| {
            let start = old.get().as_ptr().addr() - self.text.as_ptr().addr();
            Replacement { range: start..start + old.get().len(), text: value.to_string() }
        });
        replaced(self.text, replacement.as_slice())
    }
}
