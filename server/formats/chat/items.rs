//! The items of OpenAI's Responses API that a model emits besides messages.

use trajlint_model::{Call, Span, StepId, Text};

use super::content;
use crate::builder::{self, RunBuilder};
use crate::json::Node;

/// Returns the step that took the item; `None` for an item of any other type.
pub fn add(builder: &mut RunBuilder, item: Node, record: Span) -> Option<StepId> {
    let call = match item.get("type").word() {
        "reasoning" => {
            let parts = item.get("summary").items().chain(item.get("content").items());
            return Some(builder.think(Text::lines(parts.map(|part| part.get("text").text())), record));
        }
        "function_call" | "custom_tool_call" => content::call(item, record),
        kind => built_in_call(kind.strip_suffix("_call")?, item, record),
    };
    Some(builder.act(call).step)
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
