//! RootSE's files, which give runs of several agents in one shape. Its labels and its reference patch are never read.

use trajlint_model::{Call, CallResult, EndingKind, Outcome, Run, Span, TestResult, Text, Verdict, unescape};

use super::{Format, auto_code_rover, openhands, swe_agent};
use crate::builder::{self, RunBuilder};
use crate::chat::{actions, commands, content, harness, status};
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
    let entries = record.get("original_traj");
    entries.items().for_each(|entry| add_step(&mut builder, entry));
    entries.items().last().into_iter().for_each(|last| end(&mut builder, last));
    let run = &mut builder.run;
    run.cwd = swe_agent::working_folder(entries);
    [run.task_id, run.producer, run.model] = ["instance_id", "agent", "model"].map(|key| record.get(key).owned());
    run.verdict = verdict(record.get("failed_tests"));
    builder.finish()
}

/// Every entry is a step, so that a step's number is its index plus one.
fn add_step(builder: &mut RunBuilder, entry: Node) {
    let (record, observation) = (entry.span(), entry.get("observation"));
    let (thought, response) = (content::text(entry.get("thought")), content::text(entry.get("response")));
    let mut calls = calls_in(entry.get("action"), record);
    // AutoCodeRover's `write_patch` has no arguments; the patch is in the response.
    if calls.iter().all(|call| call.tool == "write_patch") {
        calls = Some(actions::replacements(&response, record)).filter(|edits| !edits.is_empty()).unwrap_or(calls);
    }
    let id = builder.begin_step(record);
    let step = builder.step(id);
    // The response is often the thought again, with the action after it.
    let reply = response.decode();
    let is_repeated = !thought.is_empty()
        && reply.trim_start().trim_start_matches("THOUGHT:").trim_start().starts_with(thought.decode().trim());
    (step.thought, step.message) = match response.clone() {
        _ if is_repeated && !calls.is_empty() || response.is_empty() => (Text::default(), thought),
        response if is_repeated => (Text::default(), response),
        response => (thought, response),
    };
    let (whole, place) = (output(observation), observation.or(entry).span());
    let is_refused = calls.is_empty() && !whole.is_empty() || actions::is_complaint(&whole);
    if let Some(complaint) = swe_agent::complaint(entry, entry.any(&[])).or(is_refused.then(|| whole.clone())) {
        calls.into_iter().for_each(|call| _ = builder.add_call(id, Call { result: None, ..call }));
        return builder.refuse(complaint, place);
    }
    let mut outputs = shared_out(observation, whole, calls.len()).into_iter();
    for mut call in calls {
        let is_error = call.result.as_ref().is_some_and(|result| result.is_error);
        let result = actions::result(&outputs.next().unwrap_or_default(), place);
        call.result = Some(CallResult { is_error: is_error || result.is_error, ..result });
        status::read(&mut call);
        let call = builder.add_call(id, call);
        harness::add_words_of_call(builder, call);
    }
}

fn output(observation: Node) -> Text {
    content::result_text(observation.any(&["content", "output"]).or(observation))
}

/// An output for each call if the observation has as many parts, otherwise all of it for the first.
fn shared_out(observation: Node, whole: Text, calls: usize) -> Vec<Text> {
    let parts: Vec<_> = if whole.head(10) == "Result of " {
        let searches = auto_code_rover::searches(&whole, observation.span());
        searches.into_iter().filter_map(|search| Some(search.result?.output)).collect()
    } else {
        observation.items().map(output).collect()
    };
    if parts.len() == calls { parts } else { vec![whole] }
}

/// There is no field for the ending or the patch, but the last entry shows both.
fn end(builder: &mut RunBuilder, last: Node) {
    let (action, printed) = (last.get("action"), output(last.get("observation")));
    let submits = action.word().starts_with("submit") || action.word().contains("FINAL_OUTPUT");
    if swe_agent::is_notice_of_exit(last) {
        builder.fail(last.any(&["thought", "response"]).text(), last.span());
    } else if submits && printed.head(32).trim_start().starts_with("diff --git") {
        builder.run.patch = Some(printed);
        builder.end(EndingKind::Finished, Text::default(), last.span());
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
        None if matches!(text.decode().trim(), "" | "''" | "\"\"") => Vec::new(),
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

/// Every run in the set failed. `failed_tests` gives each test's code, its group and the error, by its name.
fn verdict(failed: Node) -> Verdict {
    let mut verdict =
        Verdict { outcome: Outcome::Failed, record: failed.exists().then(|| failed.span()), ..Verdict::default() };
    let named = failed.members().map(|(name, test)| (Some(unescape(name).into_owned()), test));
    for (name, test) in named.chain(failed.items().map(|test| (test.get("name").or(test).owned(), test))) {
        let record = Some(test.span());
        let passed_before = test.get("expected").word().eq_ignore_ascii_case("pass_to_pass");
        verdict.tests.extend(name.map(|name| TestResult { name, passed: false, passed_before, record }));
        verdict.output.push_line(Text::lines(["code", "error_description"].map(|key| test.get(key).text())));
    }
    verdict
}
