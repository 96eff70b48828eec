//! Pi's saved sessions, and the events that it prints in JSON mode.

use rustc_hash::FxHashMap;
use trajlint_model::{CallResult, EndingKind, EventKind, PromptKind, Run, Span, Text, Usage};

use super::Format;
use crate::builder::RunBuilder;
use crate::chat::{self, content};
use crate::json::Node;
use crate::log::Log;

pub const FORMAT: Format = Format { id: "pi", recognises, read };

fn is_header(record: Node) -> bool {
    record.get("type").word() == "session" && record.has("id") && record.has("cwd")
}

fn recognises(record: Node) -> bool {
    is_header(record)
        || matches!(record.get("type").word(), "message" | "message_end") && record.at("message.stopReason").exists()
}

fn read(log: &Log) -> Vec<Run> {
    super::runs_of(log, is_header, Reader::add, |reader| reader.builder.finish())
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    /// How many steps there were at each entry. The entries form a tree.
    points: FxHashMap<String, usize>,
}

impl Reader {
    fn add(&mut self, entry: Node) {
        let (record, builder) = (entry.span(), &mut self.builder);
        builder.cover(record);
        builder.run.producer.get_or_insert_with(|| "Pi".into());
        let parent = entry.get("parentId");
        let point = if parent.raw() == "null" { Some(0) } else { self.points.get(parent.word()).copied() };
        if point.is_some_and(|steps| steps < builder.run.steps.len()) {
            builder.event(EventKind::Rewind, Text::default(), record);
        }
        // Summaries and other requests beside the conversation have their usage on the entry.
        let (kind, outcome) = (entry.get("type").word(), entry.get("result").or(entry));
        if matches!(kind, "usage" | "compaction" | "compaction_end" | "branch_summary") {
            builder.spend(usage(outcome.get("usage")));
        }
        match kind {
            "session" => (builder.run.id, builder.run.cwd) = (entry.get("id").owned(), entry.get("cwd").owned()),
            "message" | "message_end" => add_message(builder, entry.get("message"), record),
            "compaction" | "compaction_end" | "auto_compaction_end" if outcome.has("summary") => {
                builder.event(EventKind::Compaction, outcome.get("summary").text(), record);
            }
            "auto_retry_start" => builder.event(EventKind::ApiError, entry.get("errorMessage").text(), record),
            "branch_summary" | "custom_message" => {
                builder.prompt(PromptKind::Context, content::text(entry.any(&["summary", "content"])), record);
            }
            _ => {}
        }
        self.points.extend(entry.get("id").owned().map(|id| (id, builder.run.steps.len())));
    }
}

fn add_message(builder: &mut RunBuilder, message: Node, record: Span) {
    match message.get("role").word() {
        "user" => builder.request(chat::words(message), record),
        "assistant" => add_reply(builder, message, record),
        "toolResult" => _ = builder.answer_or_keep(&content::answered_id(message), result(message, record)),
        "system" => {
            let sections = message.get("sections").members().map(|(_, section)| section.text());
            builder.run.system_prompt.push_line(Text::lines(std::iter::once(chat::words(message)).chain(sections)));
            builder.run.tools.extend(content::tools(message.get("toolsAdded")));
        }
        "custom" | "hookMessage" => builder.prompt(PromptKind::Context, chat::words(message), record),
        _ => builder.prompt(
            PromptKind::Context,
            Text::lines(["command", "output"].map(|key| message.get(key).text())),
            record,
        ),
    }
}

/// How a call ended is in the last words of its error.
fn result(message: Node, record: Span) -> CallResult {
    const EXITED: &str = "Command exited with code ";
    const REFUSALS: &[&str] = &["Command aborted", "Operation aborted", "Tool execution was blocked"];
    let result = content::result(message, record);
    let note = if result.is_error { result.output.tail(40).into_owned() } else { String::new() };
    let code_note = note.rfind(EXITED).map_or("", |at| &note[at..]);
    let exit_code = code_note.strip_prefix(EXITED).and_then(|code| code.parse().ok());
    // Left in, it would make all the commands that fail in silence seem to fail alike.
    let output = if exit_code.is_some() { result.output.strip(0, code_note) } else { result.output.clone() };
    CallResult { output, exit_code, denied: REFUSALS.iter().any(|words| note.ends_with(words)), ..result }
}

fn usage(usage: Node) -> Usage {
    let count = |key| usage.get(key).count();
    Usage {
        input_tokens: count("input") + count("cacheRead") + count("cacheWrite"),
        cached_tokens: count("cacheRead"),
        output_tokens: count("output"),
        cost_usd: usage.at("cost.total").number(),
    }
}

fn add_reply(builder: &mut RunBuilder, message: Node, record: Span) {
    if message.get("content").item(0).exists() {
        builder.time = message.get("timestamp").time();
        let id = builder.begin_step(record);
        content::add_reply(builder, id, message, record);
        builder.step(id).usage = usage(message.get("usage"));
        builder.run.model = builder.run.model.take().or_else(|| message.get("model").owned());
    }
    let error = message.get("errorMessage").text();
    match message.get("stopReason").word() {
        "stop" => builder.end(EndingKind::Finished, Text::default(), record),
        "aborted" => {
            builder.prompt(PromptKind::Interruption, error.clone(), record);
            builder.end(EndingKind::Interrupted, error, record);
        }
        "length" => builder.end(EndingKind::BudgetLimit, message.get("stopReason").text(), record),
        "error" => builder.stop_on_api_error(error, record),
        _ => builder.run.ending = Default::default(),
    }
}
