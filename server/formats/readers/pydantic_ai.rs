//! Pydantic AI's list of messages, as `all_messages_json()` gives it. Each is a request or a response made of parts.

use trajlint_model::{CallResult, Run, Span, StepId, Usage};

use super::Format;
use crate::builder::{self, RunBuilder};
use crate::chat::{content, shapes};
use crate::json::Node;
use crate::log::Log;
use crate::verdicts;

pub const FORMAT: Format = Format { id: "pydantic-ai", recognises, read };

fn recognises(record: Node) -> bool {
    is_message(record) || is_message(messages(record).item(0))
}

fn messages(run: Node) -> Node {
    run.get("messages").or(run)
}

fn is_message(node: Node) -> bool {
    node.has("kind") && node.get("parts").item(0).has("part_kind")
}

/// A run is a list of messages, perhaps in an object with a verdict.
fn read(log: &Log) -> Vec<Run> {
    let documents: Vec<_> = log.records().filter(|document| recognises(document.root())).collect();
    let lists = documents.chunk_by(|a, b| a.list() == b.list() && is_message(a.root()) && is_message(b.root()));
    let runs = lists.map(|list| {
        let mut builder = RunBuilder::default();
        builder.run.producer = Some("Pydantic AI".into());
        for record in list.iter().map(|document| document.root()) {
            builder.cover(record.span());
            if is_message(record) {
                add_message(&mut builder, record);
            } else {
                messages(record).items().for_each(|message| add_message(&mut builder, message));
                builder.run.verdict = verdicts::inline(record);
            }
        }
        builder.finish()
    });
    runs.collect()
}

fn add_message(builder: &mut RunBuilder, message: Node) {
    let record = message.span();
    if message.get("kind").word() != "response" {
        if builder.run.system_prompt.is_empty() {
            builder.run.system_prompt = message.get("instructions").text();
        }
        return message.get("parts").items().for_each(|part| add_request_part(builder, part, record));
    }
    builder.time = message.get("timestamp").time();
    let (step, usage) = (builder.begin_step(record), message.get("usage"));
    builder.step(step).usage = Usage { cached_tokens: usage.get("cache_read_tokens").count(), ..content::usage(usage) };
    builder.run.model = builder.run.model.take().or(message.get("model_name").owned());
    message.get("parts").items().for_each(|part| add_response_part(builder, step, part, record));
}

fn add_response_part(builder: &mut RunBuilder, step: StepId, part: Node, record: Span) {
    match part.get("part_kind").word() {
        "text" => builder.step(step).message.push_line(part.get("content").text()),
        "thinking" => builder.step(step).thought.push_line(part.get("content").text()),
        "tool-call" | "builtin-tool-call" => {
            builder.add_call(
                step,
                builder::call(part.get("tool_call_id"), part.get("tool_name"), part.get("args"), record),
            );
        }
        _ => add_request_part(builder, part, record),
    }
}

fn add_request_part(builder: &mut RunBuilder, part: Node, record: Span) {
    let (body, outcome) = (part.get("content"), part.get("outcome").word());
    match part.get("part_kind").word() {
        "system-prompt" => builder.run.system_prompt.push_line(body.text()),
        "user-prompt" => builder.request(content::text(body), record),
        // One that names no tool is about the form of the reply.
        "retry-prompt" if !part.get("tool_name").is_set() => builder.refuse(body.text(), record),
        kind @ ("tool-return" | "builtin-tool-return" | "retry-prompt") => {
            let result = shapes::returned(body, record);
            let is_error = result.is_error || kind == "retry-prompt" || !matches!(outcome, "" | "success");
            let result = CallResult { is_error, denied: outcome == "denied", ..result };
            builder.answer_or_keep(&content::answered_id(part), result);
        }
        _ => {}
    }
}
