//! What `--output-format stream-json` prints.

use trajlint_model::{EndingKind, EventKind, Run, Span, Text, Usage};

use super::output;
use crate::builder::{self, RunBuilder};
use crate::chat::content;
use crate::json::Node;
use crate::log::Log;

pub fn recognises(record: Node) -> bool {
    match record.get("type").word() {
        "init" => record.has("session_id") && record.has("model"),
        kind => kind == "tool_use" && record.has("tool_id") && record.has("tool_name"),
    }
}

pub fn read(log: &Log) -> Vec<Run> {
    let mut builder = RunBuilder::default();
    builder.run.producer = Some("Gemini CLI".into());
    // A reply comes in pieces that may end in the middle of a word.
    let mut reply: Option<(String, Span)> = None;
    let say = |builder: &mut RunBuilder, (words, record): (String, Span)| {
        _ = builder.say(Text::derived(words, Some(record)), record)
    };
    for document in log.records() {
        let event = document.root();
        if event.get("role").word() == "assistant" {
            reply.get_or_insert((String::new(), event.span())).0 += &event.get("content").text().decode();
        } else {
            reply.take().into_iter().for_each(|reply| say(&mut builder, reply));
            add(&mut builder, event);
        }
    }
    reply.into_iter().for_each(|reply| say(&mut builder, reply));
    vec![builder.finish()]
}

fn add(builder: &mut RunBuilder, event: Node) {
    let (record, id, error) = (event.span(), event.get("tool_id"), event.at("error.message"));
    builder.time = event.get("timestamp").time();
    match event.get("type").word() {
        "init" => (builder.run.id, builder.run.model) = (event.get("session_id").owned(), event.get("model").owned()),
        "message" => builder.request(event.get("content").text(), record),
        "tool_use" => _ = builder.act(builder::call(id, event.get("tool_name"), event.get("parameters"), record)),
        "tool_result" => {
            builder.answer_or_keep(id.word(), output::result(event, event.get("output"), error, record));
        }
        // These two stop the loop, which then reports success.
        "error"
            if ["Loop detected", "Maximum session turns"]
                .iter()
                .any(|it| event.get("message").word().starts_with(it)) =>
        {
            builder.end(EndingKind::BudgetLimit, event.get("message").text(), record);
        }
        "error" if event.get("severity").word() != "warning" => {
            builder.event(EventKind::ApiError, event.get("message").text(), record);
        }
        "result" => {
            let cached_tokens = event.at("stats.cached").count();
            let usage = Usage { cached_tokens, ..content::usage(event.get("stats")) };
            builder.run.usage = [builder.run.usage, usage].into_iter().sum();
            if error.is_set() {
                builder.fail(error.text(), record);
            } else if builder.run.ending.kind == EndingKind::Open {
                builder.end(EndingKind::Finished, Text::default(), record);
            }
        }
        _ => {}
    }
}
