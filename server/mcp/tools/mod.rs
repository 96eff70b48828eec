//! The tools. Each is the type of its arguments, whose doc comments are what the agent reads.

mod find_runs;
mod reading;
mod submit;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trajlint_analysis::Analysis;
use trajlint_model::Trace;

use crate::reach::Reach;

/// The tokens in one result. Agents turn down results of 25,000 and more.
const BUDGET: usize = 6000;

pub static TOOLS: [Entry; 7] = [
    entry::<find_runs::FindRuns>(),
    entry::<reading::Verdict>(),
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
    /// What the client calls itself.
    pub name: String,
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
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.shift_remove("title");
    let summary = schema.shift_remove("description").unwrap_or_default();
    let description = format!("{} {}", summary.as_str().unwrap_or_default(), T::GUIDE).trim().replace('\n', " ");
    let hints = ToolAnnotations::new().read_only(T::IS_READ_ONLY).destructive(false).open_world(false);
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
    fn load(&self, caller: &Caller) -> Result<Trace> {
        let trace = caller.reach.load(&self.path)?;
        ensure!(self.run < trace.runs.len(), "there is no run {}; the file holds {}", self.run, trace.runs.len());
        Ok(trace)
    }

    fn analyse(&self, caller: &Caller) -> Result<Analysis> {
        Ok(caller.reach.project.analyse(&self.load(caller)?, self.run))
    }
}
