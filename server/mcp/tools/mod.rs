//! The tools. Each is the type of its arguments, whose doc comments are what the agent reads.

mod blame;
mod find_runs;
mod past;
mod reading;
mod search_runs;
mod submit;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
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

pub static TOOLS: [Entry; 11] = [
    entry::<find_runs::FindRuns>(),
    entry::<reading::ShowDiagnosis>(),
    entry::<reading::FoldedTrace>(),
    entry::<reading::Step>(),
    entry::<reading::Search>(),
    entry::<reading::Provenance>(),
    entry::<submit::SubmitDiagnosis>(),
    entry::<search_runs::SearchRuns>(),
    entry::<blame::Blame>(),
    entry::<past::FileAt>(),
    entry::<past::NetDiff>(),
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
    pub is_cancelled: Box<dyn Fn() -> bool + Send + Sync>,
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

/// The indices that numbers such as "12" or "12-30" stand for, among `count` things.
fn indices(numbers: &str, count: usize, noun: &str) -> Result<Range<usize>> {
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    let parsed = first.trim().parse::<usize>().ok().zip(last.trim().parse::<usize>().ok());
    let (first, last) = parsed.with_context(|| format!("{numbers:?} is neither a number nor a range such as 12-30"))?;
    ensure!((1..=count.min(last)).contains(&first), "there is no {noun} {numbers}; they go from 1 to {count}");
    Ok(first - 1..last.min(count))
}

/// Empty if all logs were read.
fn unread(logs: usize) -> String {
    if logs == 0 { String::new() } else { format!("{} could not be read.\n", trajlint_model::counted(logs, "log")) }
}
