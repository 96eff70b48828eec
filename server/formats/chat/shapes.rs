//! What a message or one of its parts is, whichever provider or framework wrote it.

use trajlint_model::{CallResult, Span, Text};

use super::{content, outputs};
use crate::builder::{printed, printed_or_failed};
use crate::json::Node;

/// LangChain saves a message inside an envelope that names its class.
pub fn unwrapped(message: Node) -> Node {
    let inner = message.any(&["data", "kwargs"]);
    if inner.has("content") && inner.has("type") && !message.has("content") { inner } else { message }
}

/// A message's words, or its list of parts.
pub fn body(message: Node) -> Node {
    // Cursor keeps the role outside.
    message.any(&["content", "value", "text", "parts"]).or(message.at("message.content"))
}

/// Gemini and Bedrock give a part no `type`, and name its kind by its only key.
pub fn call_in(part: Node) -> Option<Node> {
    match part.get("type").word() {
        "tool_use" | "toolCall" | "tool-call" | "tool_call" | "function_call" => Some(part),
        "server_tool_use" | "mcp_tool_use" => Some(part),
        "" => Some(part.any(&["functionCall", "function_call", "toolUse"])).filter(|call| call.is_object()),
        _ => None,
    }
}

pub fn has_calls(message: Node) -> bool {
    message.get("tool_calls").item(0).exists() || body(message).items().any(|part| call_in(part).is_some())
}

pub fn thought_in(part: Node) -> Option<Text> {
    match part.get("type").word() {
        // Redacted reasoning is ciphertext.
        "thinking" | "reasoning" if part.get("redacted").is_true() => Some(part.get("summary").text()),
        "thinking" | "reasoning" => {
            Some(content::text(part.any(&["thinking", "reasoning", "text", "content", "summary"])))
        }
        "" if part.get("thought").is_true() => Some(part.get("text").text()),
        "" if part.has("reasoningContent") => Some(part.at("reasoningContent.reasoningText.text").text()),
        _ => None,
    }
}

/// A result, with the node that names its call.
pub fn result_in(part: Node, record: Span) -> Option<(Node, CallResult)> {
    let (gemini, bedrock) = (part.any(&["functionResponse", "function_response"]), part.get("toolResult"));
    if gemini.is_object() {
        let response = gemini.get("response");
        let error = Some(response.get("error")).filter(|error| !error.word().is_empty() || error.is_object());
        let result = match error {
            Some(error) => printed_or_failed(response.get("output").text(), error.text(), record),
            None => returned(response, record),
        };
        Some((gemini, result))
    } else if bedrock.is_object() {
        let output = Text::lines(bedrock.get("content").items().map(|block| block.any(&["text", "json"]).text()));
        Some((bedrock, CallResult { is_error: bedrock.get("status").word() == "error", ..printed(output, record) }))
    } else if part.get("type").word() == "tool-result" {
        // The AI SDK says what kind of value it is from its version 5 on.
        let output = part.any(&["output", "result"]);
        let kind = if output.has("value") || output.has("reason") { output.get("type").word() } else { "" };
        let value = if kind.is_empty() { output } else { output.any(&["value", "reason"]) };
        let (result, denied) = (returned(value, record), kind == "execution-denied");
        let is_error = result.is_error || denied || kind.starts_with("error") || part.get("isError").is_true();
        Some((part, CallResult { is_error, denied, ..result }))
    } else {
        matches!(part.get("type").word(), "tool_result" | "function_call_output")
            .then(|| (part, content::result(part, record)))
    }
}

/// What a function returned. Frameworks that need an object put plain text under a key of its own.
pub fn returned(value: Node, record: Span) -> CallResult {
    let inner = value.any(&["result", "output", "content"]);
    let value = if inner.exists() && value.members().nth(1).is_none() { inner } else { value };
    outputs::of_commands(value, record).unwrap_or_else(|| printed(content::result_text(value), record))
}
