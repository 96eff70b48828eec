//! Pi's saved sessions, and the events that it prints in JSON mode.

use rustc_hash::FxHashMap;
use trajlint_model::{EndingKind, EventKind, PromptKind, Run, Span, Text, Usage};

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
        if self.points.get(entry.get("parentId").word()).is_some_and(|&steps| steps < builder.run.steps.len()) {
            builder.event(EventKind::Rewind, Text::default(), record);
        }
        match entry.get("type").word() {
            "session" => (builder.run.id, builder.run.cwd) = (entry.get("id").owned(), entry.get("cwd").owned()),
            "message" | "message_end" => add_message(builder, entry.get("message"), record),
            "compaction" | "auto_compaction_end" => {
                builder.event(EventKind::Compaction, entry.get("result").or(entry).get("summary").text(), record);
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
        "toolResult" => {
            let mut result = content::result(message, record);
            let note = result.output.tail(40).into_owned();
            result.exit_code = note.rsplit_once("Command exited with code ").and_then(|(_, code)| code.parse().ok());
            builder.answer_or_keep(&content::answered_id(message), result);
        }
        _ => builder.prompt(
            PromptKind::Context,
            Text::lines(["command", "output"].map(|key| message.get(key).text())),
            record,
        ),
    }
}

fn add_reply(builder: &mut RunBuilder, message: Node, record: Span) {
    if message.get("content").item(0).exists() {
        builder.time = message.get("timestamp").time();
        let (id, usage) = (builder.begin_step(record), message.get("usage"));
        content::add_reply(builder, id, message, record);
        let count = |key| usage.get(key).number::<u32>().map_or(0, u64::from);
        builder.step(id).usage = Usage {
            input_tokens: count("input") + count("cacheRead") + count("cacheWrite"),
            cached_tokens: count("cacheRead"),
            output_tokens: count("output"),
            cost_usd: usage.at("cost.total").number(),
        };
        builder.run.model = builder.run.model.take().or_else(|| message.get("model").owned());
    }
    let error = message.get("errorMessage").text();
    match message.get("stopReason").word() {
        "stop" => builder.end(EndingKind::Finished, Text::default(), record),
        "aborted" => {
            builder.prompt(PromptKind::Interruption, error.clone(), record);
            builder.end(EndingKind::Interrupted, error, record);
        }
        "error" => {
            builder.event(EventKind::ApiError, error.clone(), record);
            builder.fail_in_api(error, record);
        }
        _ => builder.run.ending = Default::default(),
    }
}
