//! What a command printed, where a tool returns that as an object with its exit code.

use trajlint_model::{CallResult, Span, Text};

use crate::builder::printed;
use crate::json::Node;

/// `value` is one command's object, or a list with one for each command. The first failure gives the exit code.
pub fn of_commands(value: Node, record: Span) -> Option<CallResult> {
    if !value.is_array() {
        return of_command(value, record);
    }
    let results: Vec<_> = value.items().map(|item| of_command(item, record)).collect::<Option<_>>()?;
    let deciding = results.iter().find(|it| it.is_error || it.exit_code.is_some_and(|code| code != 0));
    let deciding = deciding.or(results.last())?.clone();
    Some(CallResult { output: Text::lines(results.into_iter().map(|result| result.output)), ..deciding })
}

fn of_command(object: Node, record: Span) -> Option<CallResult> {
    let lines = |keys: &[&str]| Text::lines(keys.iter().map(|key| object.get(key).text()));
    if object.get("stdout").is_string() {
        let code =
            object.any(&["exit_code", "exitCode", "return_code", "returncode"]).or(object.at("outcome.exit_code"));
        let is_error = object.at("outcome.type").word() == "timeout";
        let output = lines(&["stdout", "stderr", "error"]);
        return Some(CallResult { exit_code: code.number(), is_error, ..printed(output, record) });
    }
    // Cline answers each command or query of a call with one of these.
    if ["query", "result", "success"].iter().all(|key| object.has(key)) {
        let code = object.get("error").word().strip_prefix("Command exited with code ");
        let (exit_code, is_error) = (code.and_then(|code| code.parse().ok()), !object.get("success").is_true());
        return Some(CallResult { exit_code, is_error, ..printed(lines(&["result", "error"]), record) });
    }
    None
}
