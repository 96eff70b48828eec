//! Actions that are written as a tool's name with its input, or as Python for the harness to run.

use std::ops::Range;

use trajlint_model::{Arg, Call, Span, Text};

use super::actions::{Actions, between, trimmed};
use crate::builder::{self, spelled_call};
use crate::json::Document;

/// Such as `search` or `files.read`, as opposed to a sentence.
fn is_name(name: &str) -> bool {
    !name.is_empty() && name.len() <= 64 && name.chars().all(|c| c.is_alphanumeric() || "_-./ ".contains(c))
}

/// A call whose input is a JSON object or free text.
fn named_call(tool: &str, input: Text, record: Span) -> Call {
    let args = Document::embedded(&input).map(|object| builder::arguments(object.root())).unwrap_or_default();
    Call { tool: tool.to_owned(), args, input, record, ..Call::default() }
}

/// ReAct's `Action: name`, and `Action Input:` on the next line. The input ends where the next label starts.
pub fn action_inputs(reply: &Text, text: &str, record: Span) -> Actions {
    const INPUT: &str = "\nAction Input:";
    const LABELS: &[&str] = &["Observation:", "Thought:", "Action:", "Action Input:", "Final Answer:"];
    let (mut actions, mut slicer) = (Vec::new(), reply.slicer());
    for (at, _) in text.match_indices(INPUT) {
        let before = text[..at].trim_end();
        let line = before.rfind('\n').map_or(0, |end| end + 1);
        let Some(tool) = before[line..].strip_prefix("Action:").map(str::trim).filter(|it| is_name(it)) else {
            continue;
        };
        let start = at + INPUT.len();
        let opens_label = |&(end, _): &(usize, &str)| LABELS.iter().any(|it| text[start + end + 1..].starts_with(it));
        let end = text[start..].match_indices('\n').find(opens_label).map_or(text.len(), |(end, _)| start + end);
        actions.push((line..end, named_call(tool, slicer.slice(trimmed(text, start..end)), record)));
    }
    actions
}

/// `<action>name: input</action>`, or `<action>tool: name` with a `key: value` line for each argument.
pub fn action_tags(reply: &Text, text: &str, record: Span) -> Actions {
    let mut slicer = reply.slicer();
    let calls = between(text, 0..text.len(), "<action>", "</action>").filter_map(|(whole, inside)| {
        let (label, rest) = text[inside.clone()].split_once(':').filter(|(label, _)| is_name(label.trim()))?;
        let input = trimmed(text, inside.end - rest.len()..inside.end);
        if label.trim() != "tool" {
            return Some((whole, named_call(label.trim(), slicer.slice(input), record)));
        }
        let tool = text[input.clone()].split([' ', '\n', '\r', '<', '(', ',', ':']).next().filter(|it| is_name(it))?;
        let call = named_call(tool, slicer.slice(trimmed(text, input.start + tool.len()..input.end)), record);
        let args = if call.args.is_empty() { keyed_lines(&call.input) } else { call.args };
        Some((whole, Call { args, ..call }))
    });
    calls.collect()
}

/// Lines of `key: value`, perhaps under `args:`. A line that is indented further goes on the value before it.
fn keyed_lines(input: &Text) -> Vec<Arg> {
    let text = input.decode();
    let body = ["args:", "arguments:"].iter().find_map(|heading| text.strip_prefix(heading)).unwrap_or(&text);
    if let Some(object) = Document::embedded(&Text::derived(body, input.span())) {
        return builder::arguments(object.root());
    }
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = body.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut args = Vec::new();
    while let Some(line) = lines.next() {
        let Some((name, value)) = line.split_once(':').filter(|(name, _)| is_name(name.trim())) else {
            return Vec::new();
        };
        let margin = lines.peek().map_or(0, |next| indent(next));
        let more = std::iter::from_fn(|| lines.next_if(|next| indent(next) > indent(line)));
        let first = Some(value.trim()).filter(|value| !matches!(*value, "" | "|" | "|-"));
        let value: Vec<_> =
            first.into_iter().chain(more.map(|it| it.get(margin.min(indent(it))..).unwrap_or(it))).collect();
        let value = Text::derived(value.join("\n"), input.span());
        args.push(Arg { name: name.trim().to_owned(), value, is_string: true });
    }
    args
}

/// The code that ends a reply of smolagents' code agent: between `<code>` tags, or fenced after `Code:`.
pub fn python_code(reply: &Text, text: &str, record: Span) -> Actions {
    let Some((start, code)) = closing_code(text) else { return Vec::new() };
    let code = reply.slice(trimmed(text, code));
    vec![(start..text.len(), spelled_call("python", [("code", code.clone())], code, record))]
}

/// Where the action starts, and its code.
pub fn closing_code(text: &str) -> Option<(usize, Range<usize>)> {
    let text = text.trim_end();
    if let Some(body) = text.strip_suffix("</code>") {
        let start = body.rfind("\n<code>").map(|end| end + 1).or(body.starts_with("<code>").then_some(0))?;
        return Some((start, start + "<code>".len()..body.len()));
    }
    let body = text.strip_suffix("<end_code>").unwrap_or(text).trim_end().strip_suffix("```")?;
    let fence = body.rfind("```py")?;
    let label = body[..fence].trim_end().strip_suffix("Code:");
    let start = label.map(str::len).or(text.ends_with("<end_code>").then_some(fence))?;
    Some((start, fence + body[fence..].find('\n')?..body.len()))
}
