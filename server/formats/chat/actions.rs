//! Actions that a model writes as text, and the results that come back as a user's message.

use std::ops::Range;

use trajlint_model::{Arg, Call, CallResult, Span, Text};

use super::{commands, content, labelled};
use crate::builder::{shell_call, spelled_call};
use crate::json::Document;

/// Splits a reply into its prose and the actions that it holds.
pub fn split(reply: &Text, record: Span) -> (Text, Vec<Call>) {
    let text = reply.decode();
    if let Some(split) = labelled_action(reply, &text, record) {
        return split;
    }
    let finders = [
        function_tags,
        json_tags,
        command_tags,
        labelled::action_inputs,
        labelled::action_tags,
        labelled::python_code,
        keystrokes,
        fences,
    ];
    let mut found = finders.iter().map(|find| find(reply, &text, record));
    let Some(actions) = found.find(|actions| !actions.is_empty()) else { return (reply.clone(), Vec::new()) };
    let starts = std::iter::once(0).chain(actions.iter().map(|(range, _)| range.end));
    let ends = actions.iter().map(|(range, _)| range.start).chain([text.len()]);
    let mut slicer = reply.slicer();
    let prose = starts
        .zip(ends)
        .filter(|(start, end)| start < end)
        .map(|(start, end)| slicer.slice(trimmed(&text, start..end)));
    (Text::lines(prose), actions.into_iter().map(|(_, call)| call).collect())
}

/// Whether a reply closes as one that acts does.
pub fn ends_in_action(reply: &Text) -> bool {
    let ending = reply.tail(32);
    let ending = ending.trim_end();
    let mut closers = ["```", "</function>", "</tool_call>", "</action>", "<end_code>"]
        .into_iter()
        .chain(COMMAND_TAGS.iter().map(|(_, closer)| *closer));
    if ending.ends_with("</code>") {
        return labelled::closing_code(&reply.decode()).is_some();
    }
    if closers.any(|closer| ending.ends_with(closer)) || reply.stored().contains("Action Input:") {
        return true;
    }
    ending.ends_with('}') && reply.stored().contains("Action:")
}

pub(super) type Actions = Vec<(Range<usize>, Call)>;

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}

/// A value that stands on lines of its own between its tags, without those two line breaks.
fn unframed(text: &str, range: Range<usize>) -> Range<usize> {
    let inside = text[range.clone()].strip_prefix('\n').and_then(|rest| rest.strip_suffix('\n'));
    inside.map_or(range.clone(), |_| range.start + 1..range.end - 1)
}

/// Each stretch from `opener` to `closer` within `range`: the whole of it, and its inside. The last may lack its closer.
pub(super) fn between<'a>(
    text: &'a str,
    range: Range<usize>,
    opener: &'a str,
    closer: &'a str,
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + 'a {
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        let start = at + text[at..].find(opener)?;
        let inside = start + opener.len();
        let end = text[inside..].find(closer).map_or(text.len(), |length| inside + length);
        at = (end + closer.len()).min(text.len());
        Some((start..at, inside..end))
    })
}

/// `<function=name><parameter=key>value</parameter></function>`
fn function_tags(reply: &Text, text: &str, record: Span) -> Actions {
    let named = |inside: Range<usize>| {
        let (name, _) = text[inside.clone()].split_once('>')?;
        Some((name.to_owned(), inside.start + name.len() + 1..inside.end))
    };
    let (mut values, mut inputs) = (reply.slicer(), reply.slicer());
    let calls = between(text, 0..text.len(), "<function=", "</function>").filter_map(|(whole, inside)| {
        let (tool, body) = named(inside)?;
        let parameters =
            between(text, body.clone(), "<parameter=", "</parameter>").filter_map(|(_, inside)| named(inside));
        let args = parameters
            .map(|(name, value)| Arg { name, value: values.slice(unframed(text, value)), is_string: true })
            .collect();
        Some((whole, Call { tool, args, input: inputs.slice(trimmed(text, body)), record, ..Call::default() }))
    });
    calls.collect()
}

/// `<tool_call>{"name": …, "arguments": …}</tool_call>`
fn json_tags(reply: &Text, text: &str, record: Span) -> Actions {
    let mut slicer = reply.slicer();
    let calls = between(text, 0..text.len(), "<tool_call>", "</tool_call>").filter_map(|(whole, inside)| {
        Some((whole, content::call(Document::embedded(&slicer.slice(inside))?.root(), record)))
    });
    calls.collect()
}

/// ReAct's `Action:` and `{"name": …, "arguments": …}`, in which speaking to the user is an action too.
fn labelled_action(reply: &Text, text: &str, record: Span) -> Option<(Text, Vec<Call>)> {
    // The arguments can hold the label too, but not at the start of a line.
    let label = text.rfind("\nAction:").map(|at| at + 1).or_else(|| text.find("Action:"));
    let label = label.filter(|_| text.trim_end().ends_with('}'))?;
    let action = Document::embedded(&reply.slice(trimmed(text, label + "Action:".len()..text.len())))?;
    let action = Some(action.root()).filter(|action| action.has("name") && action.has("arguments"))?;
    let prose = reply.slice(trimmed(text, 0..label));
    Some(match action.get("name").word() {
        "respond" => (Text::lines([prose, action.at("arguments.content").text()]), Vec::new()),
        _ => (prose, vec![content::call(action, record)]),
    })
}

/// The openers are left open, since attributes may follow.
const COMMAND_TAGS: &[(&str, &str)] = &[
    ("<execute_bash", "</execute_bash>"),
    ("<mswea_bash_command", "</mswea_bash_command>"),
    ("<keystrokes", "</keystrokes>"),
];

/// A shell command between tags.
fn command_tags(reply: &Text, text: &str, record: Span) -> Actions {
    let Some((opener, closer)) = COMMAND_TAGS.iter().find(|(_, closer)| text.contains(closer)) else {
        return Vec::new();
    };
    let mut slicer = reply.slicer();
    let calls = between(text, 0..text.len(), opener, closer).filter_map(|(whole, inside)| {
        let command = inside.start + text[inside.clone()].find('>')? + 1..inside.end;
        Some((whole, shell_call(slicer.slice(trimmed(text, command)), record)))
    });
    calls.collect()
}

/// A JSON reply that lists what to type into a terminal. Its other members are the prose, so the text stays whole.
fn keystrokes(reply: &Text, text: &str, record: Span) -> Actions {
    let object = text
        .contains("\"keystrokes\"")
        .then(|| Document::embedded(&reply.slice(text.find('{')?..text.rfind('}')? + 1)));
    let Some(object) = object.flatten() else { return Vec::new() };
    let commands = object.root().get("commands").items();
    commands.map(|command| (text.len()..text.len(), shell_call(command.get("keystrokes").text(), record))).collect()
}

/// AutoCodeRover's way to write a patch: `<file>`, `<original>` and `<patched>`, once for each change.
pub fn replacements(reply: &Text, record: Span) -> Vec<Call> {
    let (text, mut slicer, mut inputs) = (reply.decode(), reply.slicer(), reply.slicer());
    let changes = between(&text, 0..text.len(), "<file>", "</patched>").filter_map(|(change, _)| {
        let (original, old) = between(&text, change.clone(), "<original>", "</original>").next()?;
        // The prose before a change can name files in the same way.
        let (file, path) = between(&text, change.start..original.start, "<file>", "</file>").last()?;
        let (_, new) = between(&text, original.end..change.end, "<patched>", "</patched>").next()?;
        let args =
            [("path", trimmed(&text, path)), ("old_str", unframed(&text, old)), ("new_str", unframed(&text, new))];
        Some(spelled_call(
            "edit",
            args.map(|(name, part)| (name, slicer.slice(part))),
            inputs.slice(file.start..change.end),
            record,
        ))
    });
    changes.collect()
}

/// Shell code fences; failing those, a fence with no language that ends the reply.
fn fences(reply: &Text, text: &str, record: Span) -> Actions {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find("```").map(|found| at + found) {
        let Some((language, _)) = text[start + 3..].split_once('\n') else { break };
        let body = start + 3 + language.len() + 1;
        // Backticks in the middle of a sentence open nothing.
        if language.trim().contains([' ', '`']) {
            at = body;
            continue;
        }
        let Some(end) = text[body - 1..].find("\n```").map(|length| body - 1 + length) else { break };
        // A line that opens another block cannot close this one, though it may show that this one was never closed.
        at = if text[end + 4..].starts_with("bash\n") { end + 1 } else { end + 4 };
        blocks.push((language.trim(), start..at, body.min(end)..end));
    }
    let is_shell = |language: &str| matches!(language, "bash" | "sh" | "shell" | "mswea_bash_command");
    let has_shell = blocks.iter().any(|(language, ..)| is_shell(language));
    let ends_reply = |whole: &Range<usize>| text[whole.end..].trim_start().is_empty();
    blocks.retain(
        |(language, whole, _)| if has_shell { is_shell(language) } else { language.is_empty() && ends_reply(whole) },
    );
    let mut slicer = reply.slicer();
    let call = |action: Text| if has_shell { shell_call(action, record) } else { commands::call(&action, record) };
    blocks.into_iter().map(|(_, whole, body)| (whole, call(slicer.slice(trimmed(text, body))))).collect()
}

pub const API_LABEL: &str = "API output:";
const LABELS: &[&str] = &["OBSERVATION:", "Observation:", "EXECUTION RESULT", "New Terminal Output:", API_LABEL];
const TAGS: &[&str] = &["<returncode>", "<tool_response>", "<tool_result", "<observation>"];

/// Whether a user's message opens as harnesses open a result.
pub fn is_result(message: &Text) -> bool {
    let opening = message.head(32);
    LABELS.iter().chain(TAGS).any(|mark| opening.trim_start().starts_with(mark)) || asks_to_retry(message)
}

/// How smolagents tells the model that its code raised an error.
fn asks_to_retry(message: &Text) -> bool {
    let opening = message.head(16);
    (opening.starts_with("Call id: ") || opening.starts_with("Error:")) && message.tail(200).contains("Now let's retry")
}

/// Whether the harness refused a reply for its form, so that none of its actions ran.
pub fn is_complaint(message: &Text) -> bool {
    const COMPLAINTS: &[&str] = &["exactly one action", "output was not formatted correctly", "had parsing errors"];
    // Programs say these too, as in `Exec format error`, but not as their first words.
    const HEADINGS: &[&str] = &["tool call error", "format error"];
    let opening = message.head(100).to_lowercase();
    HEADINGS.iter().any(|heading| opening.trim_start().starts_with(heading))
        || !is_result(message) && COMPLAINTS.iter().any(|complaint| opening.contains(complaint))
}

/// The result in a user's message, without the harness's wrapping.
pub fn result(message: &Text, record: Span) -> CallResult {
    let opening = message.head(64);
    let code = opening.strip_prefix("<returncode>").and_then(|rest| rest.split_once("</returncode>"));
    let label = LABELS.iter().any(|label| opening.starts_with(label)).then(|| opening.split_once(':')).flatten();
    let output = match (code, label) {
        (Some((code, rest)), _) if rest.starts_with("\n<output>\n") => {
            message.strip("<returncode></returncode>\n<output>\n".len() + code.len(), "</output>")
        }
        (Some(_), _) => {
            let text = message.decode();
            let part = |opener, closer| {
                between(&text, 0..text.len(), opener, closer).map(|(_, inside)| message.slice(inside)).next()
            };
            match (part("<output_head>\n", "</output_head>"), part("<output_tail>\n", "</output_tail>")) {
                (Some(head), Some(tail)) => Text::lines([head, "[…]".into(), tail]),
                _ => message.clone(),
            }
        }
        (None, Some((label, rest))) => message.strip(label.len() + 1 + usize::from(rest.starts_with(['\n', ' '])), ""),
        (None, None) => message.clone(),
    };
    let is_error = opening.starts_with("The last command <command>") || asks_to_retry(message);
    CallResult {
        output,
        record,
        is_error,
        exit_code: code.and_then(|(code, _)| code.parse().ok()),
        ..CallResult::default()
    }
}
