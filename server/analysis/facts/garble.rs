//! Arguments that are corrupted model output, not a mistake of the agent's.

use trajlint_model::{Call, Text};

use super::{CallFacts, EditKind, File, Files};

/// Corruption shows at the ends of a value.
const WINDOW: usize = 200;

/// The corrupted text, if the call has any.
pub(super) fn find(call: &Call, facts: &CallFacts, files: &Files) -> Option<String> {
    let found = |text: &str| Some(text.to_owned());
    if call.tool.trim().is_empty() || call.tool.contains(['<', '{', '"', '\n']) {
        return found(
            if call.tool.trim().is_empty() { call.input.head(WINDOW) } else { call.tool.as_str().into() }.as_ref(),
        );
    }
    if let Some(tail) = call
        .args
        .iter()
        .filter(|arg| may_end_in_a_tag(&arg.value))
        .map(|arg| arg.value.tail(WINDOW))
        .find(|tail| ends_in_leaked_token(tail))
    {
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
    let mut contents = facts
        .edits()
        .filter(|edit| edit.kind == EditKind::Write)
        .map(|edit| (edit.new.head(WINDOW), &files[edit.file]));
    contents.find(|(content, file)| is_garbled_file(content, file)).map(|(content, _)| content.into())
}

/// The start of a call that the model wrote into its message, where nothing runs it.
pub fn call_in_prose(message: &str) -> Option<&str> {
    let marks = ["<function_calls>", "<invoke name=", "<|tool_call", "<｜tool", "<tool_call>"];
    let is_quoted = |at: usize| message[..at].ends_with(['`', '"']);
    let marked = marks
        .iter()
        .take_while(|_| message.contains('<'))
        .find_map(|mark| message.find(mark).filter(|&at| !is_quoted(at)).map(|at| &message[at..at + mark.len()]));
    let bare = message.trim().trim_start_matches("json").trim_start();
    marked.or(bare.get(..9).filter(|opening| *opening == "{\"todos\":"))
}

/// Spares decoding nearly every argument.
fn may_end_in_a_tag(value: &Text) -> bool {
    let stored = value.stored();
    let tail = &stored[stored.floor_char_boundary(stored.len().saturating_sub(WINDOW))..];
    tail.contains("tool") || tail.contains("arg_value")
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

fn is_garbled_file(content: &str, file: &File) -> bool {
    match content.trim_start().as_bytes() {
        _ if content.lines().next() == Some(&file.path) => true,
        [b':' | b'>', ..] if file.is_code() => true,
        [b',' | b'}' | b']' | b')', ..] | [b':'] => true,
        [b':', b' ' | b'\n' | b'"' | b'{' | b'[', ..] => true,
        [b'>', next, ..] => !(next.is_ascii_alphanumeric() || *next == b' '),
        _ => false,
    }
}
