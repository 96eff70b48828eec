//! A tool's output and exit code, out of the wrapping that each of Codex's tools puts around them.

use trajlint_model::{CallResult, Span, Text};

use crate::builder::printed;
use crate::chat::content;
use crate::json::{Document, Node};

const HEADERS: &[&str] = &["Exit code: ", "Chunk ID: ", "Command: ", "Wall time", "Script "];
const FAILURES: &[&str] = &[
    "apply_patch verification failed",
    "failed to ",
    "failed in sandbox",
    "execution error",
    "unsupported call",
    "error: ",
];
const REFUSALS: &[&str] = &[
    "rejected by user",
    "rejected by configuration",
    "patch rejected",
    "approval request failed",
    "automatic approval review denied",
];

/// The result in an output item, with the session id of a command that is still running.
pub fn read(item: Node, record: Span) -> (CallResult, Option<String>) {
    let output = item.any(&["output", "tools"]);
    let text = match output.any(&["content", "text"]) {
        inner if inner.exists() => inner.text(),
        _ if item.has("tools") => output.text(),
        _ => content::text(output),
    };
    let (mut result, mut session) = (printed(text.clone(), record), None);
    let opening = text.head(64);
    if HEADERS.iter().any(|header| opening.starts_with(header)) {
        // `Command:` repeats the command, however long it is.
        let head = if opening.starts_with("Command: ") { text.decode() } else { text.head(400) };
        if let Some((header, rest)) = head.split_once("\nOutput:\n") {
            let after = |label: &str| header.lines().rev().find_map(|line| line.strip_prefix(label));
            result.exit_code =
                after("Exit code: ").or(after("Process exited with code ")).and_then(|it| it.parse().ok());
            result.is_error = header.starts_with("Script failed");
            session = after("Process running with session ID ").map(str::to_owned);
            // A script's header is a part of its own, and parts are joined by a line feed.
            let joint = usize::from(output.is_array() && rest.starts_with('\n'));
            result.output = text.strip(head.len() - rest.len() + joint, "");
        } else {
            result.denied = head.ends_with("\naborted by user");
        }
    } else {
        let head = text.head(160);
        let first_line = head.lines().next().unwrap_or_default();
        let tool_failed =
            opening.split_once(" failed").is_some_and(|(tool, _)| tool.contains('_') && !tool.contains(' '));
        let has_failed = tool_failed || FAILURES.iter().any(|words| opening.starts_with(words));
        // Elsewhere in the line, these words are part of what a tool returned.
        let mut leads = REFUSALS.iter().filter_map(|words| Some(first_line.split_once(words)?.0));
        result.denied =
            opening.starts_with("aborted") || leads.any(|lead| has_failed || matches!(lead, "" | "exec command "));
        result.is_error = result.denied || has_failed;
    }
    if result.exit_code.is_none() {
        session = session.or(unwrap_json(&mut result));
    }
    (result, session)
}

fn unwrap_json(result: &mut CallResult) -> Option<String> {
    let document = Document::embedded(&result.output)?;
    let wrapper =
        Some(document.root()).filter(|it| it.has("output") && (it.has("metadata") || it.has("wall_time_seconds")))?;
    result.output = wrapper.get("output").text();
    result.exit_code = wrapper.get("metadata").or(wrapper).get("exit_code").number();
    wrapper.get("session_id").owned()
}

/// The result in an event that tells how a command or a patch ended.
pub fn execution(event: Node, record: Span) -> CallResult {
    let streams = || Text::lines([event.get("stdout").text(), event.get("stderr").text()]);
    let output = Some(event.get("aggregated_output").text()).filter(|it| !it.is_empty()).unwrap_or_else(streams);
    let (status, exit_code) = (event.get("status").word(), event.get("exit_code").number());
    let is_error = exit_code.is_none() && (status == "failed" || event.get("success").raw() == "false");
    CallResult { output, record, is_error, exit_code, denied: status == "declined", changes: Vec::new() }
}
