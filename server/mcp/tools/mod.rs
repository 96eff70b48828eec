//! The tools. Each is the type of its arguments, whose doc comments are what the agent reads.

mod find_runs;
mod reading;
mod submit;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::model::ToolAnnotations;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::opened::{LastOpened, Opened};
use crate::reach::Reach;

/// The tokens in one result. Agents turn down results of 25,000 and more.
const BUDGET: usize = 6000;

pub static TOOLS: [Entry; 7] = [
    entry::<find_runs::FindRuns>(),
    entry::<reading::ShowDiagnosis>(),
    entry::<reading::FoldedTrace>(),
    entry::<reading::Step>(),
    entry::<reading::Search>(),
    entry::<reading::Provenance>(),
    entry::<submit::SubmitDiagnosis>(),
];

pub struct Entry {
    pub name: &'static str,
    pub describe: fn() -> rmcp::model::Tool,
    pub call: fn(&Caller, Value) -> Result<String>,
}

pub struct Caller {
    pub reach: Arc<Reach>,
    pub last: Arc<LastOpened>,
    /// What the client calls itself.
    pub name: String,
    pub is_cancelled: Box<dyn Fn() -> bool + Send>,
}

trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const IS_READ_ONLY: bool = true;
    /// More description than the type's doc comment gives.
    const GUIDE: &str = "";

    fn call(self, caller: &Caller) -> Result<String>;
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        describe: describe::<T>,
        call: |caller, arguments| serde_json::from_value::<T>(arguments).context("wrong arguments")?.call(caller),
    }
}

fn describe<T: Tool>() -> rmcp::model::Tool {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    // Formats such as `uint` are not JSON Schema's, and strict validators refuse them.
    let generator =
        settings.with_transform(RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"))).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.shift_remove("title");
    let summary = schema.shift_remove("description").unwrap_or_default();
    let description = format!("{} {}", summary.as_str().unwrap_or_default(), T::GUIDE).trim().replace('\n', " ");
    // What is written takes the place of an earlier answer.
    let hints = ToolAnnotations::new()
        .read_only(T::IS_READ_ONLY)
        .destructive(!T::IS_READ_ONLY)
        .idempotent(true)
        .open_world(false);
    rmcp::model::Tool::new(T::NAME, description, schema).with_annotations(hints)
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    /// The log, as find_runs gives it.
    path: PathBuf,
    /// In a file of several runs, the index of one, from 0.
    #[serde(default)]
    run: usize,
}

impl Target {
    fn open(&self, caller: &Caller) -> Result<Arc<Opened>> {
        caller.last.open(&caller.reach, &self.path, self.run)
    }
}
