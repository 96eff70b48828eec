//! The model that took the step which is to be taken anew. With another, a rerun would say little about the correction.

use serde_json::Value;
use trajlint_model::{Run, StepId, Trace};

#[derive(Default)]
pub struct Model {
    pub name: Option<String>,
    pub effort: Option<String>,
}

impl Model {
    /// The user can switch models in a session. Claude Code records the choice with each reply, and Codex before each turn.
    pub fn at(trace: &Trace, run: &Run, step: StepId) -> Self {
        let span = run.step(step).span();
        let text = trace.source(span.file).text();
        let parse = |record: &str| serde_json::from_str::<Value>(record).ok();
        let reply = parse(&text[span.range()]).unwrap_or_default();
        let contexts = text[..span.start].lines().rev().filter(|line| line.contains("\"turn_context\""));
        let turn = contexts.filter_map(parse).find(|record| record["type"] == "turn_context").unwrap_or_default();

        let name = reply["message"]["model"].as_str().or(turn["payload"]["model"].as_str()).or(run.model.as_deref());
        let effort = reply["effort"].as_str().or(turn["payload"]["effort"].as_str());
        Self { name: name.and_then(plain_name), effort: effort.and_then(plain_name) }
    }
}

/// It comes from the log, and goes on a command line.
fn plain_name(name: &str) -> Option<String> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@[]".contains(c));
    (is_plain && name.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| name.to_owned())
}
