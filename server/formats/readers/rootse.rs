//! RootSE's files, which give runs of several agents in one shape. Its labels and its reference patch are never read.

use trajlint_model::{Call, CallResult, Outcome, Run, Span, TestResult, Text, Verdict, unescape};

use super::{Format, openhands};
use crate::builder::{self, RunBuilder, printed};
use crate::chat::{actions, commands, content};
use crate::json::{Document, Node};
use crate::log::Log;

pub const FORMAT: Format = Format { id: "rootse", recognises, read };

fn recognises(record: Node) -> bool {
    record.get("original_traj").is_array()
}

fn read(log: &Log) -> Vec<Run> {
    log.records().filter(|document| recognises(document.root())).map(|document| read_run(document.root())).collect()
}

fn read_run(record: Node) -> Run {
    let mut builder = RunBuilder::default();
    builder.cover(record.span());
    let task = record.get("original_mission_prompt");
    builder.request(content::text(task), task.span());
    record.get("original_traj").items().for_each(|entry| add_step(&mut builder, entry));
    let run = &mut builder.run;
    [run.task_id, run.producer, run.model] = ["instance_id", "agent", "model"].map(|key| record.get(key).owned());
    run.verdict = verdict(record.get("failed_tests"));
    builder.finish()
}

/// Every entry is a step, so that a step's number is its index plus one.
fn add_step(builder: &mut RunBuilder, entry: Node) {
    let (record, observation) = (entry.span(), entry.get("observation"));
    let (thought, response) = (content::text(entry.get("thought")), content::text(entry.get("response")));
    let mut calls = calls_in(entry.get("action"), record);
    if calls.is_empty() {
        calls = actions::replacements(&response, record);
    }
    let id = builder.begin_step(record);
    let step = builder.step(id);
    // The response is often the thought again, with the action after it.
    let is_repeated = !thought.is_empty() && response.decode().trim_start().starts_with(thought.decode().trim());
    (step.thought, step.message) = match response {
        _ if is_repeated && !calls.is_empty() || response.is_empty() => (Text::default(), thought),
        _ if is_repeated => (Text::default(), response),
        _ => (thought, response),
    };
    let whole = content::result_text(observation.any(&["content", "output"]).or(observation));
    let is_one_each = observation.items().count() == calls.len();
    if calls.is_empty() && !whole.is_empty() {
        builder.refuse(whole.clone(), observation.span());
    }
    let mut parts = observation.items().map(|part| content::result_text(part.any(&["content", "output"]).or(part)));
    for (index, call) in calls.into_iter().enumerate() {
        let output = if is_one_each { parts.next() } else { (index == 0).then(|| whole.clone()) }.unwrap_or_default();
        let is_error = call.result.as_ref().is_some_and(|result| result.is_error);
        let result = CallResult {
            exit_code: openhands::exit_code_in(&output),
            is_error,
            ..printed(output, observation.or(entry).span())
        };
        builder.add_call(id, Call { result: Some(result), ..call });
    }
}

/// An action is a command line, a call or a list of calls, and may be JSON in a string.
fn calls_in(action: Node, record: Span) -> Vec<Call> {
    if action.is_array() {
        return action.items().flat_map(|item| calls_in(item, record)).collect();
    }
    if action.is_object() {
        return object_call(action, record).into_iter().collect();
    }
    let text = action.text();
    let embedded = Document::embedded(&text).filter(|it| !it.root().items().any(Node::is_string));
    match embedded {
        Some(document) => calls_in(document.root(), record),
        None if text.decode().trim().is_empty() => Vec::new(),
        None if text.head(10) == "<function=" => actions::split(&text, record).1,
        None => vec![commands::call(&text, record)],
    }
}

fn object_call(action: Node, record: Span) -> Option<Call> {
    let call = match action.any(&["func_name", "tool", "tool_name"]) {
        _ if action.get("action").is_string() => openhands::call_of(action, record),
        tool if tool.is_string() => {
            builder::call(action.get("id"), tool, action.any(&["arguments", "args", "input"]), record)
        }
        _ if action.any(&["name", "function"]).exists() => content::call(action, record),
        _ if action.any(&["command", "path", "code"]).exists() => {
            let tool = if action.has("path") {
                "str_replace_editor"
            } else if action.has("code") {
                "execute_ipython_cell"
            } else {
                "bash"
            };
            Call { tool: tool.into(), ..builder::call(action.get("id"), action.get("name"), action, record) }
        }
        _ => action.members().next().map(|_| builder::spelled_call("action", [], action.text(), record))?,
    };
    let refused =
        (action.get("call_ok").raw() == "false").then(|| CallResult { is_error: true, ..CallResult::default() });
    Some(Call { result: refused, ..call })
}

/// Every run in the set failed. `failed_tests` gives each test's code, what it expects and the error, by its name.
fn verdict(failed: Node) -> Verdict {
    let mut verdict =
        Verdict { outcome: Outcome::Failed, record: failed.exists().then(|| failed.span()), ..Verdict::default() };
    let named = failed.members().map(|(name, test)| (Some(unescape(name).into_owned()), test));
    for (name, test) in named.chain(failed.items().map(|test| (test.get("name").or(test).owned(), test))) {
        let record = Some(test.span());
        verdict.tests.extend(name.map(|name| TestResult { name, passed: false, passed_before: false, record }));
        verdict
            .output
            .push_line(Text::lines(["code", "expected", "error_description"].map(|key| test.get(key).text())));
    }
    verdict
}
