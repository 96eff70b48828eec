//! The items of OpenAI's Responses API that a model emits besides messages.

use trajlint_model::{Call, Span, StepId, Text};

use super::content;
use crate::builder::{self, RunBuilder};
use crate::json::Node;

/// Returns the step that took the item; `None` for an item of any other type.
pub fn add(builder: &mut RunBuilder, item: Node, record: Span) -> Option<StepId> {
    if let Some(thought) = thought(item) {
        return Some(builder.think(thought, record));
    }
    Some(builder.act(call(item, record)?).step)
}

/// Adds a whole response's `output` to `step`.
pub fn add_output(builder: &mut RunBuilder, step: StepId, output: Node, record: Span) {
    for item in output.items() {
        match (thought(item), call(item, record)) {
            (Some(thought), _) => builder.step(step).thought.push_line(thought),
            (_, Some(call)) => _ = builder.add_call(step, call),
            _ => content::add_reply(builder, step, item, record),
        }
    }
}

fn thought(item: Node) -> Option<Text> {
    let parts = || item.get("summary").items().chain(item.get("content").items());
    (item.get("type").word() == "reasoning").then(|| Text::lines(parts().map(|part| part.get("text").text())))
}

fn call(item: Node, record: Span) -> Option<Call> {
    match item.get("type").word() {
        "function_call" | "custom_tool_call" => Some(content::call(item, record)),
        kind => Some(built_in_call(kind.strip_suffix("_call")?, item, record)),
    }
}

/// A tool that runs at the provider has no `call_id`, and no output follows it.
fn built_in_call(tool: &str, item: Node, record: Span) -> Call {
    let input = item.any(&["action", "arguments", "operation", "queries", "code", "revised_prompt"]);
    let mut call = builder::call(item.any(&["call_id", "id"]), item.get("name"), input, record);
    if call.tool.is_empty() {
        call.tool = tool.into();
    }
    if !item.get("call_id").is_set() {
        let output = item.any(&["output", "outputs", "results"]).text();
        call.result = Some(builder::printed_or_failed(output, item.get("error").text(), record));
    }
    call
}
