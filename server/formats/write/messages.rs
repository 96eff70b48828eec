//! OpenAI chat messages.

use serde_json::{Value, json};
use trajlint_model::{Run, Step};

use super::{Entry, arguments, call_ids, sparse, timeline, tools, words};
use crate::notes::{self, KEY};

pub fn messages(run: &Run) -> Value {
    let ids = call_ids(run);
    let mut messages = Vec::new();
    if !run.system_prompt.is_empty() {
        messages.push(json!({"role": "system", "content": run.system_prompt.decode()}));
    }
    for entry in timeline(run) {
        match entry {
            Entry::Prompt(prompt) => {
                messages.push(sparse(
                    json!({"role": "user", "content": prompt.text.decode(), KEY: notes::of_prompt(prompt)}),
                ));
            }
            Entry::Step(id, step) => add_step(&mut messages, step, &ids[id.0]),
        }
    }
    let mut object = sparse(json!({"id": run.id, "model": run.model, "tools": tools(run)}));
    object["messages"] = messages.into();
    object[KEY] = notes::of_run(run);
    object
}

fn add_step(messages: &mut Vec<Value>, step: &Step, ids: &[String]) {
    let calls = step.calls.iter().zip(ids).map(|(call, id)| {
        json!({"id": id, "type": "function", "function": {"name": call.tool, "arguments": arguments(call).to_string()}})
    });
    messages.push(sparse(json!({
        "role": "assistant",
        "name": step.agent,
        "reasoning_content": words(&step.thought),
        "content": step.message.decode(),
        "tool_calls": calls.collect::<Value>(),
        KEY: notes::of_step(step, true),
    })));
    messages.extend(step.calls.iter().zip(ids).filter_map(|(call, id)| {
        Some(json!({"role": "tool", "tool_call_id": id, "content": call.result.as_ref()?.output.decode()}))
    }));
    messages.extend(
        step.reply.iter().map(|reply| json!({"role": "user", "content": reply.text.decode(), KEY: notes::of_reply()})),
    );
}
