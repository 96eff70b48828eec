//! How a call went, where a harness says so only in the words of its output.

use trajlint_model::Call;

/// The editors of SWE-agent, OpenHands and AutoCodeRover. Other agents' `open_file` prints a file bare, so it is left out.
const EDITORS: &[&str] = &[
    "append_file",
    "create",
    "create_file",
    "edit",
    "edit_file",
    "edit_file_by_replace",
    "file_editor",
    "goto",
    "goto_line",
    "insert",
    "insert_content_at_line",
    "open",
    "str_replace_based_edit_tool",
    "str_replace_editor",
];

/// How those open their output when they have done nothing.
const REFUSALS: &[&str] = &[
    "ERROR:",
    "File already exists",
    "Invalid `",
    "No edit history",
    "No exact match",
    "No file open",
    "No replacement was performed",
    "Parameter `",
    "Ran into ",
    "Search text must not be empty",
    "The `view_range`",
    "The parent directory ",
    "The path ",
    "Traceback (most recent call last)",
    "Unrecognized command",
    "Usage: ",
    "usage: ",
    "Warning: File '",
    "Your edit could not be applied",
    "Your edit was not applied",
    "Your proposed edit has introduced",
    "Your search and replace strings are the same",
];

/// Fills in the error flag and the exit code, unless the log has given a code.
pub fn read(call: &mut Call) {
    let Some(result) = call.result.as_mut().filter(|result| result.exit_code.is_none()) else { return };
    let (opening, ending) = (result.output.head(120), result.output.tail(600));
    let opening = opening.trim_start().trim_start_matches('[');
    let is_refused = EDITORS.contains(&&*call.tool) && REFUSALS.iter().any(|words| opening.starts_with(words));
    // A log that is only being read can open with the same words, about some other command.
    let is_unknown = unknown_program(opening).is_some_and(|name| call.input.stored().contains(name));
    let is_cancelled = opening.starts_with("The command '") && ending.contains("' was cancelled because it took");
    let code = ending.trim_end().lines().next_back().and_then(noted_code);
    result.exit_code = code.filter(|&code| code >= 0);
    result.is_error |= is_refused || is_cancelled || is_unknown && code.is_none();
}

fn unknown_program(output: &str) -> Option<&str> {
    output.lines().next()?.strip_prefix("bash: ")?.strip_suffix(": command not found")?.rsplit(": ").next()
}

/// OpenHands closes an output with a line such as `[Command finished with exit code 1]`.
fn noted_code(line: &str) -> Option<i32> {
    let note = line.strip_prefix("[Command ").or(line.strip_prefix("[The command "))?;
    note.split_once(" with exit code ")?.1.split([']', '.']).next()?.parse().ok()
}
