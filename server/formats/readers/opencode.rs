//! What `opencode export` and `opencode run --format json` print. Both are made of the same parts.

use trajlint_model::{Call, CallResult, EndingKind, EventKind, PromptKind, Run, Span, Text, Usage};

use super::Format;
use crate::builder::{self, RunBuilder, printed_or_failed};
use crate::json::Node;
use crate::log::Log;

pub const FORMAT: Format = Format { id: "opencode", recognises, read };

fn is_export(record: Node) -> bool {
    let message = record.get("messages").item(0);
    message.at("info.role").exists() && message.has("parts")
}

fn recognises(record: Node) -> bool {
    is_export(record) || record.has("sessionID") && record.at("part.type").exists()
}

fn read(log: &Log) -> Vec<Run> {
    super::runs_of(log, is_export, add, RunBuilder::finish)
}

fn add(builder: &mut RunBuilder, record: Node) {
    builder.cover(record.span());
    let run = &mut builder.run;
    if run.producer.is_none() {
        (run.id, run.cwd) =
            (record.at("info.id").or(record.get("sessionID")).owned(), record.at("info.directory").owned());
        run.producer = Some("OpenCode".into());
    }
    builder.time = record.get("timestamp").time();
    add_part(builder, record.get("part"), record.span());
    add_error(builder, record.get("error"), record.span());
    for message in record.get("messages").items() {
        let (info, parts) = (message.get("info"), message.get("parts").items());
        builder.time = info.at("time.created").time();
        builder.run.model = builder.run.model.take().or_else(|| info.get("modelID").owned());
        if info.get("role").word() == "assistant" {
            parts.for_each(|part| add_part(builder, part, part.span()));
            add_error(builder, info.get("error"), info.span());
            continue;
        }
        let words = |is_added: bool| {
            Text::lines(
                parts.clone().filter(|it| it.get("synthetic").is_true() == is_added).map(|it| it.get("text").text()),
            )
        };
        if parts.clone().any(|part| part.get("type").word() == "compaction") {
            builder.event(EventKind::Compaction, Text::default(), message.span());
        }
        builder.request(words(false), message.span());
        builder.prompt(PromptKind::Context, words(true), message.span());
    }
}

/// A turn runs from `step-start` to `step-finish`, which sets its usage.
fn add_part(builder: &mut RunBuilder, part: Node, record: Span) {
    let kind = part.get("type").word();
    if kind == "step-finish" {
        let count = |path| part.get("tokens").at(path).number::<u32>().map_or(0, u64::from);
        let usage = Usage {
            input_tokens: count("input") + count("cache.read") + count("cache.write"),
            cached_tokens: count("cache.read"),
            output_tokens: count("output") + count("reasoning"),
            cost_usd: part.get("cost").number().or(Some(0.0)),
        };
        builder.run.steps.last_mut().into_iter().for_each(|step| step.usage = [step.usage, usage].into_iter().sum());
        if part.get("reason").word() == "stop" {
            builder.end(EndingKind::Finished, Text::default(), record);
        }
    } else if matches!(kind, "reasoning" | "text" | "tool") {
        let id = builder.step_for(record, |step| step.usage == Usage::default());
        match kind {
            "reasoning" => builder.step(id).thought.push_line(part.get("text").text()),
            "text" => builder.step(id).message.push_line(part.get("text").text()),
            _ => _ = builder.add_call(id, call(part, record)),
        }
    }
}

fn call(part: Node, record: Span) -> Call {
    let state = part.get("state");
    let result = matches!(state.get("status").word(), "completed" | "error").then(|| CallResult {
        exit_code: state.at("metadata.exit").number(),
        denied: state.get("error").word().contains("rejected permission"),
        ..printed_or_failed(
            state.get("output").text(),
            state.get("error").text(),
            state.any(&["output", "error"]).or(state).span(),
        )
    });
    Call { result, ..builder::call(part.get("callID"), part.get("tool"), state.get("input"), record) }
}

fn add_error(builder: &mut RunBuilder, error: Node, record: Span) {
    let words = error.at("data.message").or(error.get("name")).text();
    match error.get("name").word() {
        "" => {}
        "MessageAbortedError" => builder.end(EndingKind::Interrupted, words, record),
        _ => {
            builder.event(EventKind::ApiError, words.clone(), record);
            builder.fail_in_api(words, record);
        }
    }
}
