//! Tools that run at the provider, whose results stand inside the model's own reply.

use trajlint_model::{CallResult, Span, Text};

use super::content;
use crate::builder::printed;
use crate::json::Node;

/// Such as `web_search_tool_result` and `mcp_tool_result`.
pub fn is_result(block: Node) -> bool {
    block.get("type").word().ends_with("_tool_result")
}

pub fn result(block: Node, record: Span) -> CallResult {
    let body = block.get("content");
    if !body.is_object() {
        return content::result(block, record);
    }
    if body.has("return_code") {
        let output = Text::lines([body.get("stdout").text(), body.get("stderr").text()]);
        return CallResult { exit_code: body.get("return_code").number(), ..printed(output, record) };
    }
    let output = body.any(&["text", "error_message", "error_code"]).or(body).text();
    CallResult { is_error: body.get("type").word().ends_with("_error"), ..printed(output, record) }
}
