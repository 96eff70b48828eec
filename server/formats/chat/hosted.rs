//! Tools that run at the provider, whose results stand inside the model's own reply.

use trajlint_model::{Call, CallResult, Span, StepId, Text};

use super::{content, outputs};
use crate::builder::{RunBuilder, printed, spelled_call};
use crate::json::Node;

/// Gemini's `executableCode`, which is always Python.
pub fn code_in(part: Node, record: Span) -> Option<Call> {
    let code = part.any(&["executableCode", "executable_code"]).get("code");
    code.is_string().then(|| spelled_call("python", [("code", code.text())], code.text(), record))
}

fn code_result(part: Node) -> Node {
    part.any(&["codeExecutionResult", "code_execution_result"])
}

/// Such as `web_search_tool_result` and `mcp_tool_result`.
pub fn is_result(block: Node) -> bool {
    match block.get("type").word() {
        "" => code_result(block).is_object(),
        kind => kind.ends_with("_tool_result"),
    }
}

pub fn result(block: Node, record: Span) -> CallResult {
    let (code, body) = (code_result(block), block.get("content"));
    if code.is_object() {
        let is_error = !matches!(code.get("outcome").word(), "" | "OUTCOME_OK");
        return CallResult { is_error, ..printed(code.get("output").text(), record) };
    }
    if !body.is_object() {
        return content::result(block, record);
    }
    outputs::of_commands(body, record).unwrap_or_else(|| {
        let output = body.any(&["text", "error_message", "error_code"]).or(body).text();
        CallResult { is_error: body.get("type").word().ends_with("_error"), ..printed(output, record) }
    })
}

/// What the model said after the last result answers that result, so it is a step of its own. Tells if there was any.
pub fn split_off_closing_words(builder: &mut RunBuilder, step: StepId, parts: Node) -> bool {
    if !parts.items().any(is_result) {
        return false;
    }
    let parts: Vec<_> = parts.items().collect();
    let (before, after) = parts.split_at(parts.iter().rposition(|part| is_result(*part)).map_or(0, |last| last + 1));
    let words = |parts: &[Node]| Text::lines(parts.iter().map(|part| content::words_in(*part)));
    let calls_again = after.iter().any(|part| super::shapes::call_in(*part).is_some());
    if calls_again || words(after).is_empty() {
        return false;
    }
    builder.step(step).message = words(before);
    let (agent, closing) = (builder.step(step).agent.clone(), builder.begin_step(after[0].span()));
    let closing = builder.step(closing);
    (closing.agent, closing.message) = (agent, words(after));
    true
}
