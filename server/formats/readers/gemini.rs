//! Gemini CLI's saved sessions, and the stream that `--output-format stream-json` prints.

use std::path::Path;

use rustc_hash::FxHashMap;
use trajlint_model::{Call, CallResult, EndingKind, EventKind, PromptKind, Run, Span, Text, Usage};

use super::Format;
use crate::NESTING_LIMIT;
use crate::builder::{self, RunBuilder, printed_or_failed};
use crate::chat::content;
use crate::json::{Document, Node};
use crate::log::Log;

pub const SESSION: Format = Format { id: "gemini-cli", recognises: is_header, read };
pub const STREAM: Format = Format { id: "gemini-cli-stream", recognises: is_stream_record, read: read_stream };

fn is_header(record: Node) -> bool {
    record.has("sessionId") && record.has("projectHash")
}

fn read(log: &Log) -> Vec<Run> {
    let documents: Vec<_> = log.records().collect();
    let is_same = |_: &Document, next: &Document| !is_header(next.root());
    documents.chunk_by(is_same).map(|session| read_session(log, session, 0)).collect()
}

/// The file is a log of changes: a message is written again, under the same id, each time it grows.
fn latest_versions(documents: &[Document]) -> Vec<Node<'_>> {
    let (mut entries, mut places) = (Vec::new(), FxHashMap::default());
    for record in documents.iter().map(Document::root) {
        let listed = record.get("$set").or(record).get("messages").items();
        for entry in listed.chain([record]).filter(|it| it.has("type") || it.has("$rewindTo")) {
            let id = entry.get("id").word();
            match places.get(id).filter(|_| !id.is_empty()) {
                Some(&place) => entries[place] = entry,
                None => {
                    places.insert(id, entries.len());
                    entries.push(entry);
                }
            }
        }
    }
    entries
}

fn read_session(log: &Log, documents: &[Document], depth: usize) -> Run {
    let mut builder = RunBuilder::default();
    documents.iter().for_each(|document| builder.cover(document.root().span()));
    builder.run.id = documents.first().and_then(|header| header.root().get("sessionId").owned());
    builder.run.producer = Some("Gemini CLI".into());
    for entry in latest_versions(documents) {
        let (record, words) = (entry.span(), content::text(entry.get("content")));
        builder.time = entry.get("timestamp").time();
        match entry.get("type").word() {
            "user" if words.head(17) == "<session_context>" => builder.prompt(PromptKind::Context, words, record),
            "user" => builder.request(words, record),
            "gemini" => add_step(log, &mut builder, entry, depth),
            "error" => builder.event(EventKind::ApiError, words, record),
            "info" if words.head(17) == "Request cancelled" => builder.prompt(PromptKind::Interruption, words, record),
            "" => builder.event(EventKind::Rewind, Text::default(), record),
            _ => {}
        }
    }
    builder.finish()
}

fn add_step(log: &Log, builder: &mut RunBuilder, message: Node, depth: usize) {
    let (record, id) = (message.span(), builder.begin_step(message.span()));
    let count = |key| message.get("tokens").get(key).number::<u32>().map_or(0, u64::from);
    let thoughts =
        message.get("thoughts").items().flat_map(|it| ["subject", "description"].map(|key| it.get(key).text()));
    let step = builder.step(id);
    (step.thought, step.message) = (Text::lines(thoughts), content::text(message.get("content")));
    let output_tokens = count("output") + count("thoughts");
    step.usage = Usage { input_tokens: count("input"), cached_tokens: count("cached"), output_tokens, cost_usd: None };
    builder.run.model = builder.run.model.take().or_else(|| message.get("model").owned());
    for node in message.get("toolCalls").items() {
        let response = node.get("result").item(0).at("functionResponse.response");
        let ended = matches!(node.get("status").word(), "success" | "error" | "cancelled");
        let result = ended
            .then(|| result(node, response.get("output"), response.get("error"), node.get("result").or(node).span()));
        let call = builder.add_call(id, Call { result, ..content::call(node, record) });
        let names = node.get("agentId").string().zip(builder.run.id.as_deref()).filter(|_| depth < NESTING_LIMIT);
        let file = names.and_then(|(agent, session)| {
            ["jsonl", "json"]
                .iter()
                .find_map(|ending| log.open_named(Path::new(session).join(format!("{agent}.{ending}"))))
        });
        if let Some(source) = file {
            let subagent = read_session(log, &log.records_of(&source).collect::<Vec<_>>(), depth + 1);
            builder.adopt(call, builder.run.call(call).tool.as_str().into(), subagent);
        }
    }
}

/// A command that failed is still a `success`; only a line after its output tells.
fn result(call: Node, output: Node, error: Node, record: Span) -> CallResult {
    let (status, mut result) = (call.get("status").word(), printed_or_failed(output.text(), error.text(), record));
    (result.is_error, result.denied) = (result.is_error || status == "error", status == "cancelled");
    if call.get("name").word() == "run_shell_command" {
        let text = result.output.decode().into_owned();
        let start = if text.starts_with("Output: ") { Some(0) } else { text.find("\nOutput: ").map(|at| at + 1) };
        let start = start.map_or(0, |at| at + "Output: ".len());
        let notes = ["Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];
        let mut kept = &text[start..];
        while let Some((rest, line)) =
            kept.rsplit_once('\n').filter(|(_, line)| notes.iter().any(|note| line.starts_with(note)))
        {
            result.exit_code = result.exit_code.or(line.strip_prefix("Exit Code: ").and_then(|code| code.parse().ok()));
            kept = rest;
        }
        result.output = result.output.slice(start..start + if kept == "(empty)" { 0 } else { kept.len() });
    }
    result
}

fn is_stream_record(record: Node) -> bool {
    match record.get("type").word() {
        "init" => record.has("session_id") && record.has("model"),
        kind => kind == "tool_use" && record.has("tool_id") && record.has("tool_name"),
    }
}

fn read_stream(log: &Log) -> Vec<Run> {
    let mut builder = RunBuilder::default();
    builder.run.producer = Some("Gemini CLI".into());
    // A reply comes in pieces that may end in the middle of a word.
    let mut reply: Option<(String, Span)> = None;
    let say = |builder: &mut RunBuilder, (words, record): (String, Span)| {
        _ = builder.say(Text::derived(words, Some(record)), record)
    };
    for document in log.records() {
        let (event, record) = (document.root(), document.root().span());
        if event.get("role").word() == "assistant" {
            reply.get_or_insert((String::new(), record)).0 += &event.get("content").text().decode();
            continue;
        }
        reply.take().into_iter().for_each(|reply| say(&mut builder, reply));
        builder.time = event.get("timestamp").time();
        let (id, error) = (event.get("tool_id"), event.at("error.message"));
        match event.get("type").word() {
            "init" => {
                (builder.run.id, builder.run.model) = (event.get("session_id").owned(), event.get("model").owned())
            }
            "message" => builder.request(event.get("content").text(), record),
            "tool_use" => _ = builder.act(builder::call(id, event.get("tool_name"), event.get("parameters"), record)),
            "tool_result" => _ = builder.answer_or_keep(id.word(), result(event, event.get("output"), error, record)),
            "error" => builder.event(EventKind::ApiError, event.get("message").text(), record),
            "result" if error.is_set() => builder.fail(error.text(), record),
            "result" => {
                builder.run.usage = content::usage(event.get("stats"));
                builder.end(EndingKind::Finished, Text::default(), record);
            }
            _ => {}
        }
    }
    reply.into_iter().for_each(|reply| say(&mut builder, reply));
    vec![builder.finish()]
}
