//! How the changes that a run made through a service differ from those that its harness expected.

use serde_json::Value;
use trajlint_model::{CallId, ExpectedCall, Outcome, Run, Text};

use super::{Action, CallFacts, Facts, Status, holds_answer, tool_names};

/// Pairing compares each change with each expected call, so a longer list is not checked.
const MOST_EXPECTED: usize = 200;

#[derive(Debug, Default)]
pub struct Deviations<'a> {
    /// Changes that took effect and match no expected call, in order.
    pub unexpected: Vec<Unexpected>,
    /// Expected changes that no call comes near.
    pub missing: Vec<&'a ExpectedCall>,
    /// Values that the user was never told.
    pub untold: Vec<String>,
}

#[derive(Debug)]
pub struct Unexpected {
    pub call: CallId,
    /// Where it departs from the nearest expected call; `None` if nothing like it was expected.
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub argument: String,
    /// The innermost values that differ; empty where one side has none.
    pub given: String,
    pub expected: String,
}

impl CallFacts {
    pub fn changes_service(&self) -> bool {
        self.command.is_none() && matches!(self.actions[..], [Action::Change])
    }
}

impl<'a> Deviations<'a> {
    /// There are none in a run that passed, since the verifier accepted its way.
    pub fn find(run: &'a Run, facts: &Facts) -> Self {
        let expected = run.verdict.expected_calls.as_ref();
        let Some(expected) =
            expected.filter(|all| run.verdict.outcome != Outcome::Passed && all.len() <= MOST_EXPECTED)
        else {
            return Self::default();
        };
        let changes = expected.iter().filter(|call| matches!(tool_names::action_of_tool(&call.tool), Action::Change));
        let mut open: Vec<_> = changes.map(|call| (call, json(&call.arguments))).collect();
        let made = facts.calls().filter(|(_, call)| call.changes_service() && call.status == Status::Ok);
        let mut made: Vec<_> = made.map(|(id, _)| (id, json(&run.call(id).input))).collect();
        made.retain(|(id, given)| {
            let same =
                open.iter().position(|(call, wanted)| call.tool == run.call(*id).tool && satisfies(given, wanted));
            same.map(|index| open.remove(index)).is_none()
        });
        let unexpected = made.into_iter().map(|(call, given)| {
            let same_tool = (0..open.len()).filter(|&index| open[index].0.tool == run.call(call).tool);
            let nearest = same_tool.min_by_key(|&index| differences(&given, &open[index].1).count());
            // An amount inside a list or an object mostly follows from another argument.
            let is_derived =
                |it: &Difference| it.given.parse::<f64>().is_ok() && leaves(&given[&it.argument]).len() > 1;
            let difference =
                nearest.and_then(|index| differences(&given, &open.remove(index).1).min_by_key(is_derived));
            Unexpected { call, difference }
        });
        let unexpected = unexpected.collect();
        let outputs = run.verdict.expected_outputs.iter().map(|output| output.decode().into_owned());
        let untold =
            outputs.filter(|output| !run.steps.iter().any(|step| holds_answer(&step.message.decode(), output)));
        Self { unexpected, missing: open.into_iter().map(|(call, _)| call).collect(), untold: untold.collect() }
    }
}

fn json(text: &Text) -> Value {
    serde_json::from_str(&text.decode()).unwrap_or_default()
}

/// Extra keys and the order of a list do not matter.
fn satisfies(given: &Value, wanted: &Value) -> bool {
    match (given, wanted) {
        (_, Value::Null) => true,
        (_, Value::Object(wanted)) => wanted.iter().all(|(key, wanted)| satisfies(&given[key], wanted)),
        (Value::Array(given), Value::Array(wanted)) => {
            given.len() == wanted.len()
                && wanted.iter().all(|wanted| given.iter().any(|given| satisfies(given, wanted)))
        }
        (Value::Number(given), Value::Number(wanted)) => given.as_f64() == wanted.as_f64(),
        _ => given == wanted,
    }
}

fn differences<'a>(given: &'a Value, wanted: &'a Value) -> impl Iterator<Item = Difference> + 'a {
    let differing = wanted.as_object().into_iter().flatten().filter(|(key, wanted)| !satisfies(&given[key], wanted));
    differing.map(|(key, wanted)| {
        let (given, wanted) = (leaves(&given[key]), leaves(wanted));
        let extra = given.iter().copied().find(|leaf| !wanted.contains(leaf));
        // An id is not given in place of an amount.
        let is_alike = |leaf: &&Value| extra.is_none_or(|extra| extra.is_string() == leaf.is_string());
        let lacking = wanted.iter().copied().filter(is_alike).find(|leaf| !given.contains(leaf));
        let text = |leaf: &Value| leaf.as_str().map_or_else(|| leaf.to_string(), str::to_owned);
        Difference {
            argument: key.clone(),
            given: extra.map(text).unwrap_or_default(),
            expected: lacking.map(text).unwrap_or_default(),
        }
    })
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        _ => vec![value],
    }
}

/// The strings in a JSON object of arguments, at any depth.
pub fn strings(arguments: &Text) -> Vec<String> {
    leaves(&json(arguments)).into_iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The values in a JSON object of arguments that look like the id of a record.
pub fn identifiers(arguments: &Text) -> Vec<String> {
    let mut values = strings(arguments);
    values.retain(|value| {
        let is_one_word = value.bytes().all(crate::phrases::is_word_byte) || value.starts_with('#');
        let is_code =
            value.contains(|c: char| c.is_ascii_digit()) || value.bytes().all(|byte| byte.is_ascii_uppercase());
        (6..=64).contains(&value.len()) && is_one_word && is_code
    });
    values
}
