//! Calls and results, from the shapes that logs give them.

use trajlint_model::{Arg, Call, CallResult, Span, Text};

use crate::json::{Document, Node};

/// A call whose `input` is an object, JSON inside a string, or free text.
pub fn call(id: Node, tool: Node, input: Node, record: Span) -> Call {
    let text = input.text();
    let embedded = input.is_string().then(|| Document::embedded(&text)).flatten();
    let args = arguments(embedded.as_ref().map_or(input, Document::root));
    Call { id: id.text(), tool: tool.owned().unwrap_or_default(), args, input: text, record, result: None }
}

pub fn arguments(object: Node) -> Vec<Arg> {
    let args = object.members().map(|(name, value)| Arg {
        name: trajlint_model::unescape(name).into_owned(),
        value: if value.is_set() { value.text() } else { "null".into() },
        is_string: value.is_string(),
    });
    args.collect()
}

/// A call that the log spells some other way than as a JSON object.
pub fn spelled_call<'a>(
    tool: &str,
    args: impl IntoIterator<Item = (&'a str, Text)>,
    input: Text,
    record: Span,
) -> Call {
    let args = args.into_iter().map(|(name, value)| Arg { name: name.into(), value, is_string: true });
    Call { tool: tool.into(), args: args.collect(), input, record, ..Call::default() }
}

/// A shell command that the log gives as plain text.
pub fn shell_call(command: Text, record: Span) -> Call {
    spelled_call("bash", [("command", command.clone())], command, record)
}

/// A result that says nothing of how the call went.
pub fn printed(output: Text, record: Span) -> CallResult {
    CallResult { output, record, ..CallResult::default() }
}

/// A result that is an error if `error` says anything.
pub fn printed_or_failed(output: Text, error: Text, record: Span) -> CallResult {
    let is_error = !error.is_empty();
    let is_repeated = output.stored() == error.stored();
    CallResult { is_error, ..printed(if is_repeated { output } else { Text::lines([output, error]) }, record) }
}
