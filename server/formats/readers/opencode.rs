//! What `opencode export` and `opencode run --format json` print. Both are made of the same parts.

use trajlint_model::{Call, CallId, CallResult, EndingKind, EventKind, PromptKind, Run, Span, Text, Usage};

use super::Format;
use crate::NESTING_LIMIT;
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
    let (mut runs, mut reader) = (Vec::new(), Reader::default());
    for document in log.records() {
        if is_export(document.root()) {
            runs.push(std::mem::take(&mut reader).finish(log, 0));
        }
        reader.add(document.root());
    }
    runs.push(reader.finish(log, 0));
    runs
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    /// The calls that started subagents, with each one's session id.
    spawned: Vec<(CallId, String)>,
}

impl Reader {
    /// A subagent is a session of its own, so it is there only if it was exported too.
    fn finish(mut self, log: &Log, depth: usize) -> Run {
        for (call, session) in self.spawned.into_iter().filter(|_| depth < NESTING_LIMIT) {
            let Some(source) = log.open_named(format!("{session}.json")) else { continue };
            let mut subagent = Self::default();
            log.records_of(&source).for_each(|document| subagent.add(document.root()));
            let name = self.builder.run.call(call).arg("subagent_type").map_or("subagent".into(), |it| it.head(80));
            self.builder.adopt(call, name.into(), subagent.finish(log, depth + 1));
        }
        self.builder.finish()
    }

    fn add(&mut self, record: Node) {
        self.builder.cover(record.span());
        let run = &mut self.builder.run;
        if run.producer.is_none() {
            (run.id, run.cwd) =
                (record.at("info.id").or(record.get("sessionID")).owned(), record.at("info.directory").owned());
            run.producer = Some("OpenCode".into());
        }
        self.builder.time = record.get("timestamp").time();
        if record.at("part.metadata.compaction_continue").is_true() {
            take_back_summary(&mut self.builder);
        }
        self.add_part(record.get("part"), record.span());
        add_error(&mut self.builder, record.get("error"), record.span());
        record.get("messages").items().for_each(|message| self.add_message(message));
    }

    fn add_message(&mut self, message: Node) {
        let (info, parts, builder) = (message.get("info"), message.get("parts").items(), &mut self.builder);
        builder.time = info.at("time.created").time();
        builder.run.model = builder.run.model.take().or_else(|| info.get("modelID").owned());
        let words = |is_added: bool| {
            let texts = parts.clone().filter(|it| it.get("type").word() == "text");
            Text::lines(texts.filter(|it| it.get("synthetic").is_true() == is_added).map(|it| it.get("text").text()))
        };
        if info.get("role").word() != "assistant" {
            builder.request(words(false), message.span());
            return builder.prompt(PromptKind::Context, words(true), message.span());
        }
        if info.get("summary").is_true() {
            builder.event(EventKind::Compaction, words(false), message.span());
            builder.spend(usage(info));
        } else {
            parts.for_each(|part| self.add_part(part, part.span()));
        }
        add_error(&mut self.builder, info.get("error"), info.span());
    }

    /// A turn runs from `step-start` to `step-finish`, which sets its usage.
    fn add_part(&mut self, part: Node, record: Span) {
        let (builder, text) = (&mut self.builder, part.get("text").text());
        match part.get("type").word() {
            "step-start" => builder.run.ending = Default::default(),
            "step-finish" => {
                if let Some(step) = builder.run.steps.last_mut() {
                    step.usage = [step.usage, usage(part)].into_iter().sum();
                }
                match part.get("reason").word() {
                    "stop" => builder.end(EndingKind::Finished, Text::default(), record),
                    "length" => builder.end(EndingKind::BudgetLimit, part.get("reason").text(), record),
                    _ => {}
                }
            }
            "text" if part.get("synthetic").is_true() => builder.prompt(PromptKind::Context, text, record),
            kind @ ("reasoning" | "text" | "tool") => {
                let id = builder.step_for(record, |step| step.usage == Usage::default());
                match kind {
                    "reasoning" => builder.step(id).thought.push_line(text),
                    "text" => builder.step(id).message.push_line(text),
                    _ => {
                        let call = builder.add_call(id, call(part, record));
                        self.spawned.extend(part.at("state.metadata.sessionId").owned().map(|it| (call, it)));
                    }
                }
            }
            _ => {}
        }
    }
}

/// A stream prints a compaction's summary like any reply. Only the note after it tells.
fn take_back_summary(builder: &mut RunBuilder) {
    let count = builder.run.steps.len();
    // What is already placed after the step would be left beyond the end.
    let is_last = builder.run.prompts.last().is_none_or(|it| it.steps_before < count)
        && builder.run.events.last().is_none_or(|it| it.steps_before < count);
    if let Some(summary) = builder.run.steps.pop_if(|step| is_last && step.calls.is_empty()) {
        builder.event(EventKind::Compaction, summary.message.clone(), summary.span());
        builder.spend(summary.usage);
    }
}

fn usage(spent: Node) -> Usage {
    let count = |path| spent.get("tokens").at(path).count();
    Usage {
        input_tokens: count("input") + count("cache.read") + count("cache.write"),
        cached_tokens: count("cache.read"),
        output_tokens: count("output") + count("reasoning"),
        cost_usd: spent.get("cost").number().or(Some(0.0)),
    }
}

fn call(part: Node, record: Span) -> Call {
    const REFUSALS: &[&str] = &["The user rejected", "The user has specified a rule", "Tool execution aborted"];
    let state = part.get("state");
    // A call that cannot be made is rewritten as a successful one of the tool `invalid`.
    let is_invalid = part.get("tool").word() == "invalid";
    let result = matches!(state.get("status").word(), "completed" | "error").then(|| {
        let (output, error) = (state.get("output").text(), state.get("error"));
        let was_stopped = state.at("metadata.exit").raw() == "null";
        let denied = REFUSALS.iter().any(|words| error.word().starts_with(words))
            || was_stopped && output.tail(80).contains("User aborted the command");
        let result = printed_or_failed(output, error.text(), state.any(&["output", "error"]).or(state).span());
        let is_error = result.is_error || is_invalid || was_stopped;
        CallResult { exit_code: state.at("metadata.exit").number(), is_error, denied, ..result }
    });
    let tool = if is_invalid { state.at("input.tool").or(part.get("tool")) } else { part.get("tool") };
    Call { result, ..builder::call(part.get("callID"), tool, state.get("input"), record) }
}

fn add_error(builder: &mut RunBuilder, error: Node, record: Span) {
    let words = error.at("data.message").or(error.get("name")).text();
    match error.get("name").word() {
        "" => {}
        "MessageAbortedError" => builder.end(EndingKind::Interrupted, words, record),
        "ContextOverflowError" => builder.end(EndingKind::ContextLimit, words, record),
        _ => builder.stop_on_api_error(words, record),
    }
}
