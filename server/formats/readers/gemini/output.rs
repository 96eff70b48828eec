//! A tool's output and exit code, out of the wrapping that Gemini CLI puts around them.

use trajlint_model::{CallResult, Span, Text};

use crate::builder::printed_or_failed;
use crate::json::Node;

/// The result of a call that has ended. `call` has its `status`, and in a saved session its `name`.
pub fn result(call: Node, output: Node, error: Node, record: Span) -> CallResult {
    let (status, mut result) = (call.get("status").word(), printed_or_failed(unwrap(output), error.text(), record));
    // A command that was cancelled has a preface and its bare output, with no notes.
    if call.get("name").word() == "run_shell_command" && result.output.head(12) != "Command was " {
        read_shell_notes(&mut result);
    }
    let opening = result.output.head(120).into_owned();
    // The stream has only what the screen shows, which names the exit code if the command printed nothing.
    let shown_code = opening.strip_prefix("Command exited with code: ").and_then(|code| code.parse().ok());
    result.exit_code = result.exit_code.or(shown_code);
    let was_stopped = ["Command was automatically cancelled", "Command terminated by signal"];
    result.is_error |= status == "error" || was_stopped.iter().any(|words| opening.starts_with(words));
    result.denied = status == "cancelled"
        || opening.starts_with("Command was cancelled by user")
        || result.is_error && opening.starts_with("Tool execution") && opening.contains("denied by policy");
    result
}

fn unwrap(output: Node) -> Text {
    const PART_OF_A_FILE: &str = "--- FILE CONTENT (truncated) ---\n";
    let text = output.text();
    let head = text.head(600);
    let start = match head.split_once('\n') {
        Some((tag, _)) if tag.starts_with("<untrusted_context") => tag.len() + 1,
        Some(("", rest)) if rest.starts_with("IMPORTANT: The file content") => {
            head.find(PART_OF_A_FILE).map_or(0, |at| at + PART_OF_A_FILE.len())
        }
        _ => 0,
    };
    // An output that was too large gets a preface, so the closing tag can come without the opening one at the start.
    text.strip(start, "</untrusted_context>")
}

/// A command that failed is still a `success`; only a line after its output tells.
fn read_shell_notes(result: &mut CallResult) {
    let text = result.output.decode().into_owned();
    let start = if text.starts_with("Output: ") { Some(0) } else { text.find("\nOutput: ").map(|at| at + 1) };
    let start = start.map_or(0, |at| at + "Output: ".len());
    let mut kept = text[start..].trim_end_matches('\n');
    while let Some((rest, line)) = kept.rsplit_once('\n').filter(|(_, line)| is_note(line)) {
        result.exit_code = result.exit_code.or(line.strip_prefix("Exit Code: ").and_then(|code| code.parse().ok()));
        result.is_error |= line.strip_prefix("Signal: ").is_some_and(|signal| !matches!(signal, "(none)" | "0"));
        kept = rest;
    }
    result.output = result.output.slice(start..start + if kept == "(empty)" { 0 } else { kept.len() });
}

/// The output's own last line can open with the same word, so the value must fit too.
fn is_note(line: &str) -> bool {
    match line.split_once(": ") {
        Some(("Error" | "Exit Code" | "Signal", "(none)") | ("Background PIDs" | "Process Group PGID", _)) => true,
        Some(("Exit Code", code)) => code.parse::<i64>().is_ok(),
        Some(("Signal", signal)) => signal.starts_with("SIG") || signal.parse::<u8>().is_ok(),
        _ => false,
    }
}
