//! Mappings: data that says where a layout keeps its steps, so that a log with no reader of its own can be read.

mod learn;
mod path;
mod read;

use std::collections::BTreeMap;

pub(crate) use learn::fits;
pub use learn::{Learned, learn};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// A path is keys with dots between them, and goes through every item of a list on its way.
type Path = Option<String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mapping {
    version: u32,
    /// The format's id. It is the name of the mapping's file.
    #[serde(skip)]
    pub name: String,
    /// A file is in this layout if one record has all of these keys and gives a call, or a step if no rule makes calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    keys: Vec<String>,
    /// The list of records, where one document holds many.
    runs: Path,
    /// The list of entries in a record, which is then a run. Without it each record is an entry, and the file a run.
    entries: Path,
    /// From a record.
    task: Path,
    outcome: Path,
    /// From an entry.
    agent: Path,
    time: Path,
    #[serde(rename = "rule")]
    rules: Vec<Rule>,
}

/// What to take from an entry. Paths start at the entry, or at each item of `each` unless they open with `/`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Rule {
    each: Path,
    prompt: Path,
    thought: Path,
    message: Path,
    tool: Path,
    arguments: Path,
    /// A shell command, in the place of `tool` and `arguments`.
    command: Path,
    /// Pairs a result with its call.
    id: Path,
    result: Path,
    /// A flag or a message that marks a failure, and one that is `false`, `error` or `failed` for it.
    error: Path,
    status: Path,
    exit_code: Path,
    /// The rule applies only where each of these paths has this value.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    when: BTreeMap<String, String>,
}

impl Mapping {
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let table: toml::Table = text.trim_start_matches('\u{feff}').parse().map_err(|error| format!("{error}"))?;
        if table.get("version").and_then(toml::Value::as_integer) != Some(VERSION.into()) {
            return Err(format!("this release reads mappings with `version = {VERSION}`"));
        }
        let mapping: Self = table.try_into().map_err(|error| format!("{error}"))?;
        Ok(Self { name: name.to_owned(), ..mapping })
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a mapping holds only strings and tables")
    }
}

impl Rule {
    fn makes_call(&self) -> bool {
        self.tool.is_some() || self.command.is_some()
    }
}
