//! Arguments that are corrupted model output, not a mistake of the agent's.

use trajlint_model::Call;

use super::{CallFacts, EditKind};

/// Corruption shows at the ends of a value.
const WINDOW: usize = 200;

/// The corrupted text, if the call has any.
pub(super) fn find(call: &Call, facts: &CallFacts) -> Option<String> {
    let found = |text: &str| Some(text.to_owned());
    if call.tool.trim().is_empty() || call.tool.contains(['<', '{', '"', '\n']) {
        return found(
            if call.tool.trim().is_empty() { call.input.head(WINDOW) } else { call.tool.as_str().into() }.as_ref(),
        );
    }
    if let Some(tail) = call.args.iter().map(|arg| arg.value.tail(WINDOW)).find(|tail| ends_in_leaked_token(tail)) {
        return found(&tail);
    }
    // Keys sent to a terminal can be anything.
    if let Some(command) =
        facts.command.as_ref().filter(|_| call.arg("keystrokes").is_none() && call.arg("is_input").is_none())
    {
        let head = command.head(WINDOW);
        return (is_garbled_command(&head) || head.trim() == call.tool && head.starts_with(char::is_uppercase))
            .then(|| head.into_owned());
    }
    let is_path = |name: &str| name.ends_with("path") || name == "url";
    let mut short_values = call.args.iter().filter(|arg| arg.is_string && (is_path(&arg.name) || arg.name == "query"));
    if let Some(value) = short_values.find_map(|arg| {
        Some(arg.value.head(WINDOW)).filter(|value| value.starts_with([':', '>', ',', ' ', '\n', '}', ']']))
    }) {
        return found(&value);
    }
    let mut contents = facts.edits().filter(|edit| edit.kind == EditKind::Write).map(|edit| edit.new.head(WINDOW));
    contents.find(|content| is_garbled_file(content)).map(Into::into)
}

/// Chat templates delimit calls with tokens such as `<|tool_call_end|>`.
fn ends_in_leaked_token(tail: &str) -> bool {
    ["<|tool_call", "<｜tool", "</tool_call>", "</arg_value>"]
        .iter()
        .any(|token| tail.contains(token) && !tail.contains(&format!("\"{token}")))
}

fn is_garbled_command(command: &str) -> bool {
    let command = command.trim_start();
    match command.as_bytes() {
        // `: > file` empties a file and `: ${X:=1}` sets a default.
        [b':', rest @ ..] => {
            !(rest.starts_with(b" > ")
                || rest.starts_with(b" ${")
                || rest.starts_with(b" \"${") && command.contains(":="))
        }
        [b'>', ..] => {
            command.starts_with(">>>")
                || !command.split_whitespace().nth(1).is_some_and(|path| path.contains(['.', '/']))
        }
        [b',' | b'}' | b']' | b')' | b';' | b'|' | b'=' | b'%', ..] => true,
        [b'[' | b'{', rest @ ..] => {
            !rest.starts_with(b" ") && !rest.starts_with(b"[ ") && !rest.starts_with(b"\n") && !command.contains("]::")
        }
        _ => false,
    }
}

fn is_garbled_file(content: &str) -> bool {
    match content.trim_start().as_bytes() {
        [b',' | b'}' | b']' | b')', ..] | [b':'] => true,
        [b':', b' ' | b'\n' | b'"' | b'{' | b'[', ..] => true,
        [b'>', next, ..] => !(next.is_ascii_alphanumeric() || *next == b' '),
        _ => false,
    }
}
