//! The call that the agent should have made, where the trace holds the answer.

mod argument;
mod edit_text;
mod line_range;
mod path;
mod server;
pub(crate) mod test_edit;

use serde_json::{Map, Value};
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{CallFacts, FileKey};
use trajlint_model::{Call, CallId, StepId, one_line};

use crate::Fixer;

/// Both fields hold trace text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    /// One sentence without a full stop. It ends in what `text` is.
    pub reason: String,
    /// The corrected call; where no whole call can be derived, the lines that it has to match.
    pub text: String,
}

/// A call to correct.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    analysis: &'a Analysis,
    id: CallId,
    call: &'a Call,
    facts: &'a CallFacts,
}

const CORRECTORS: [fn(Attempt) -> Option<Correction>; 6] =
    [argument::correct, path::correct, edit_text::correct, line_range::correct, test_edit::correct, server::correct];

/// Each correction searches the run, so a step with very many calls gets only its first few corrected.
const MOST_CALLS: usize = 16;

impl Fixer<'_> {
    /// At most one for each call of `step`.
    pub fn corrections(&self, step: StepId) -> Vec<Correction> {
        let analysis = self.analysis;
        let calls = analysis.facts().calls_in(step.0..self.run().steps.len().min(step.0 + 1)).take(MOST_CALLS);
        let attempts = calls.map(|(id, facts)| Attempt { analysis, id, call: self.run().call(id), facts });
        attempts.filter_map(|attempt| CORRECTORS.iter().find_map(|correct| correct(attempt))).collect()
    }
}

impl Attempt<'_> {
    fn name_of(&self, file: FileKey) -> String {
        code(&self.analysis.facts().files[file].name)
    }

    fn arguments(&self) -> Map<String, Value> {
        arguments(self.call)
    }

    fn with_arguments(&self, arguments: Map<String, Value>) -> String {
        format!("{} {}", self.call.tool, Value::Object(arguments))
    }

    /// The call with `right` in place of the argument `wrong`, or of the first `wrong` in its command.
    fn with(&self, wrong: &str, right: &str) -> Option<String> {
        if let Some(command) = self.facts.command.as_ref().map(|command| command.decode()) {
            return command.contains(wrong).then(|| command.replacen(wrong, right, 1));
        }
        let mut arguments = self.arguments();
        *arguments.values_mut().find(|value| *value == wrong)? = right.into();
        Some(self.with_arguments(arguments))
    }
}

fn arguments(call: &Call) -> Map<String, Value> {
    let members = call.args.iter().map(|arg| {
        let text = arg.value.decode();
        let parsed = if arg.is_string { None } else { serde_json::from_str(&text).ok() };
        (arg.name.clone(), parsed.unwrap_or_else(|| text.into()))
    });
    members.collect()
}

/// Trace text as code inside a sentence.
pub(crate) fn code(text: &str) -> String {
    format!("`{}`", one_line(text, 120).replace('`', "'"))
}

/// From 0 to 1, by their characters.
fn likeness(a: &str, b: &str) -> f32 {
    const LONGEST: usize = 200;
    let [a, b] = [a, b].map(|text| &text[..text.floor_char_boundary(LONGEST)]);
    similar::TextDiff::from_chars(a, b).ratio()
}
