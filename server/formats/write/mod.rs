//! A run as another format's JSON. Nothing is redacted here.

mod agentdebugx;
mod atif;
mod messages;

pub use agentdebugx::agentdebugx;
pub use atif::atif;
pub use messages::messages;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use trajlint_model::{Call, Prompt, Run, Step, StepId, Text};

enum Entry<'a> {
    Prompt(&'a Prompt),
    Step(StepId, &'a Step),
}

/// The prompts and steps, in order of time.
fn timeline(run: &Run) -> impl Iterator<Item = Entry<'_>> {
    let (mut prompts, mut steps) = (run.prompts.iter().peekable(), run.numbered_steps().peekable());
    std::iter::from_fn(move || {
        let prompt = prompts.next_if(|prompt| steps.peek().is_none_or(|(id, _)| prompt.steps_before <= id.0));
        prompt.map(Entry::Prompt).or_else(|| steps.next().map(|(id, step)| Entry::Step(id, step)))
    })
}

/// For each step, an id for each call that no other has. A call keeps its own where it can.
fn call_ids(run: &Run) -> Vec<Vec<String>> {
    let mut taken = FxHashSet::from_iter([String::new()]);
    let mut unique = |step: StepId, index: usize, call: &Call| {
        let made_up = std::iter::successors(Some(format!("call_{step}_{index}")), |id| Some(format!("{id}_")));
        std::iter::once(call.id.decode().into_owned()).chain(made_up).find(|id| taken.insert(id.clone()))
    };
    let of_step = |(id, step): (StepId, &Step)| {
        step.calls.iter().enumerate().filter_map(|(index, call)| unique(id, index, call)).collect()
    };
    run.numbered_steps().map(of_step).collect()
}

/// The input of a call that takes no object, such as a patch.
pub(crate) fn free_text(call: &Call) -> Option<&Text> {
    (call.args.is_empty() && !matches!(call.input.head(8).trim(), "" | "{}")).then_some(&call.input)
}

/// Every format wants an object, so free text goes under `input`.
fn arguments(call: &Call) -> Value {
    let members = call.args.iter().map(|arg| {
        let text = arg.value.decode();
        let parsed = (!arg.is_string).then(|| serde_json::from_str(&text).ok()).flatten();
        (arg.name.clone(), parsed.unwrap_or_else(|| Value::from(text)))
    });
    free_text(call).map_or_else(|| Value::Object(members.collect()), |text| json!({"input": text.decode()}))
}

/// Tool definitions as OpenAI's API takes them.
fn tools(run: &Run) -> Value {
    let definitions = run.tools.iter().map(|tool| {
        let parameters = serde_json::from_str::<Value>(&tool.schema.decode()).ok();
        json!({"type": "function", "function": sparse(json!({"name": tool.name, "parameters": parameters}))})
    });
    definitions.collect()
}

fn timestamp(step: &Step) -> Option<String> {
    Some(jiff::Timestamp::from_millisecond(step.time?).ok()?.to_string())
}

/// `null` for no text, which [`sparse`] then leaves out.
pub(crate) fn words(text: &Text) -> Value {
    if text.is_empty() { Value::Null } else { text.decode().into() }
}

/// An object without the members that say nothing: `null`, `false` and empty containers.
pub(crate) fn sparse(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| match value {
            Value::Null | Value::Bool(false) => false,
            Value::Array(items) => !items.is_empty(),
            Value::Object(members) => !members.is_empty(),
            _ => true,
        });
    }
    object
}

/// The value of a format's field for extensions.
fn extension(note: Value) -> Value {
    sparse(json!({crate::notes::KEY: note}))
}
