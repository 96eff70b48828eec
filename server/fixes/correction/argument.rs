//! A call without a required argument, whose value stands under another name or in the agent's retry.

use serde_json::{Map, Value};
use trajlint_analysis::facts::Status;

use super::{Attempt, Correction, arguments, code, likeness};

/// A retry comes within this many steps.
const RETRY_WINDOW: usize = 4;

pub fn correct(attempt: Attempt) -> Option<Correction> {
    let result = attempt.call.result.as_ref().filter(|_| attempt.facts.status == Status::Failed)?;
    let (run, complaint) = (attempt.analysis.run(), result.output.head(600));
    let spec = run.tools.iter().find(|tool| tool.name == attempt.call.tool);
    let schema: Value = spec.and_then(|tool| serde_json::from_str(&tool.schema.decode()).ok()).unwrap_or_default();
    let by_schema = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    // Where a command ran, the complaint is its program's and not the tool's.
    let by_complaint =
        quoted_on_lines_with(&complaint, &["missing", "required"]).filter(|_| attempt.facts.command.is_none());
    let mut given = attempt.arguments();
    let name = by_schema.chain(by_complaint).find(|name| !given.contains_key(*name))?;

    let is_unknown = |key: &str| {
        schema["properties"].as_object().is_some_and(|known| !known.contains_key(key))
            || quoted_on_lines_with(&complaint, &["unexpected", "unknown"]).any(|unknown| unknown == key)
    };
    let misnamed =
        given.keys().filter(|key| is_unknown(key)).max_by(|a, b| likeness(a, name).total_cmp(&likeness(b, name)));
    let (value, origin) = match misnamed.filter(|key| likeness(key, name) >= 0.4).cloned() {
        Some(key) => (given.shift_remove(&key)?, format!("the value that was given as {}", code(&key))),
        None => {
            let steps = attempt.id.step.0 + 1..run.steps.len().min(attempt.id.step.0 + 1 + RETRY_WINDOW);
            let worked = attempt
                .analysis
                .facts()
                .calls_in(steps)
                .filter(|(id, facts)| facts.status == Status::Ok && run.call(*id).tool == attempt.call.tool);
            let is_retry = |other: &Map<_, _>| given.iter().any(|(key, value)| other.get(key) == Some(value));
            let (id, mut retry) =
                worked.map(|(id, _)| (id, arguments(run.call(id)))).find(|(_, other)| is_retry(other))?;
            (retry.shift_remove(name)?, format!("the value that worked at step {}", id.step))
        }
    };
    given.insert(name.to_owned(), value);
    let reason = format!("{} needs the argument {}; the call with {origin}", code(&attempt.call.tool), code(name));
    Some(Correction { reason, text: attempt.with_arguments(given) })
}

/// The quoted names on the lines of `text` that hold one of `words`.
fn quoted_on_lines_with<'a>(text: &'a str, words: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let lines = text.lines().filter(|line| words.iter().any(|word| line.to_lowercase().contains(word)));
    let quoted = lines.flat_map(|line| line.split(['`', '\'', '"']).skip(1).step_by(2));
    quoted.filter(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}
