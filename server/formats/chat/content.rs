//! The parts of a message, as the OpenAI and Anthropic APIs and their imitators write them.

use rustc_hash::FxHashSet;
use trajlint_model::{Call, CallResult, Span, StepId, Text, ToolSpec, Usage};

use super::{hosted, outputs, shapes};
use crate::builder::{self, RunBuilder};
use crate::json::Node;

/// The words of a `content` that is a string or a list of parts. Calls, results and thoughts are left out.
pub fn text(content: Node) -> Text {
    if !content.is_array() {
        return content.text();
    }
    Text::lines(content.items().map(words_in))
}

pub fn words_in(part: Node) -> Text {
    match part.get("type").word() {
        _ if part.is_string() => part.text(),
        "image" | "image_url" | "input_image" => "[image]".into(),
        "thinking" | "reasoning" => Text::default(),
        "" if part.get("thought").is_true() => Text::default(),
        _ => part.get("text").text(),
    }
}

/// Adds a model's reply to `step`: its thoughts, words and calls.
pub fn add_reply(builder: &mut RunBuilder, step: StepId, message: Node, record: Span) {
    let content = shapes::body(message);
    let thoughts = content.items().filter_map(shapes::thought_in);
    let stated = text(message.any(&["reasoning_content", "reasoning", "thinking"]));
    builder.step(step).thought.push_line(Text::lines(std::iter::once(stated).chain(thoughts)));
    // Claude Code writes this where the model said nothing.
    let said = Some(text(content)).filter(|said| said.size() > 12 || said.stored() != "(no content)");
    builder.step(step).message.push_line(said.unwrap_or_default());
    let blocks = content.items().filter_map(shapes::call_in);
    let legacy = Some(message.get("function_call")).filter(|call| call.is_object());
    // LangChain repeats a reply's blocks under `tool_calls`.
    let mut listed = message.get("tool_calls").items().peekable();
    let repeated: FxHashSet<_> =
        listed.peek().iter().flat_map(|_| blocks.clone()).map(|block| id_of(block).word()).collect();
    for node in blocks.chain(listed.filter(|node| !repeated.contains(id_of(*node).word()))).chain(legacy) {
        // Inspect AI keeps a call that ran at the provider together with its result.
        let result = (node.has("tool_type"))
            .then(|| builder::printed_or_failed(node.get("result").text(), node.get("error").text(), record));
        builder.add_call(step, Call { result, ..call(node, record) });
    }
    for block in content.items() {
        if hosted::is_result(block) {
            builder.answer(&answered_id(block), hosted::result(block, record));
        } else if let Some(code) = hosted::code_in(block, record) {
            builder.add_call(step, code);
        }
    }
}

fn id_of(call: Node) -> Node {
    call.any(&["call_id", "id", "toolCallId", "tool_call_id", "toolUseId"])
}

pub fn call(node: Node, record: Span) -> Call {
    let function = Some(node.get("function")).filter(|function| function.is_object()).unwrap_or(node);
    let tool = function.any(&["name", "function", "toolName", "function_name"]);
    builder::call(id_of(node), tool, function.any(&["input", "arguments", "args"]), record)
}

/// A `tool_result` block, a `tool` message or a `function_call_output` item.
pub fn result(node: Node, record: Span) -> CallResult {
    let error = node.at("error.message");
    let body = node.any(&["content", "output", "value"]);
    let is_flagged = node.any(&["is_error", "isError", "error"]).is_true() || node.get("status").word() == "error";
    let is_error = is_flagged || error.is_set();
    if let Some(result) = outputs::of_commands(body, record) {
        return CallResult { is_error: is_error || result.is_error, ..result };
    }
    let output = Text::lines([result_text(body), error.text()]);
    let opening = output.head(24);
    let exit_code = opening.strip_prefix("Exit code ").and_then(|rest| rest.lines().next()?.parse().ok());
    CallResult { exit_code, is_error, record, output: output.clone(), ..CallResult::default() }
}

/// What a tool returned, which may be a list of data rather than of parts.
pub fn result_text(content: Node) -> Text {
    let is_part = |part: Node| part.has("type") && (part.has("text") || part.get("type").word().contains("image"));
    if content.items().any(is_part) || !content.item(0).exists() { text(content) } else { content.text() }
}

/// The id of the call that a [`result`] answers; empty if it does not say.
pub fn answered_id(node: Node) -> std::borrow::Cow<str> {
    let id = node.any(&["tool_use_id", "tool_call_id", "call_id", "toolCallId", "toolUseId"]);
    // Gemini's response has no id but its call's.
    let id = if node.has("response") { id.or(node.get("id")) } else { id };
    id.or(node.get("tool_call_ids").item(0)).string().unwrap_or_default()
}

/// Token counts under either provider's names.
pub fn usage(usage: Node) -> Usage {
    let mut counted = Usage::default();
    for (name, value) in usage.members() {
        match name {
            "input_tokens" | "inputTokens" | "prompt_tokens" | "cache_creation_input_tokens" => {
                counted.input_tokens += value.count()
            }
            "output_tokens" | "outputTokens" | "completion_tokens" => counted.output_tokens += value.count(),
            // Anthropic leaves these out of `input_tokens`.
            "cache_read_input_tokens" if !usage.has("prompt_tokens") => {
                counted.input_tokens += value.count();
                counted.cached_tokens = value.count();
            }
            "cached_tokens" | "cached_input_tokens" | "input_tokens_cache_read" => {
                counted.cached_tokens = value.count()
            }
            "prompt_tokens_details" | "input_tokens_details" => {
                counted.cached_tokens = value.get("cached_tokens").count()
            }
            "input_token_details" => counted.cached_tokens = value.get("cache_read").count(),
            "cost_usd" | "cost" | "total_cost" => counted.cost_usd = value.number(),
            _ => {}
        }
    }
    // Anthropic's totals leave out what an advisor or a compaction used within the request.
    let iterations = usage.get("iterations").items();
    let apart = iterations.filter(|it| matches!(it.get("type").word(), "advisor_message" | "compaction"));
    apart.map(self::usage).chain([counted]).sum()
}

/// A list of tool definitions, or of their names.
pub fn tools(list: Node) -> Vec<ToolSpec> {
    let spec = |tool: Node| {
        let tool = tool.get("function").or(tool);
        let schema = tool.any(&["parameters", "input_schema"]).text();
        Some(ToolSpec { name: tool.get("name").or(tool).owned()?, schema })
    };
    list.items().filter_map(spec).collect()
}
