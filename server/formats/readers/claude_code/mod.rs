//! Claude Code's saved sessions, and the stream that `claude -p --output-format stream-json` prints.

mod background;
mod chain;
mod conversation;
mod images;
mod prompts;
mod queue;
mod results;
mod subagents;
mod unresumable;

use conversation::Conversation;
use trajlint_model::Run;

use super::Format;
use crate::json::Node;
use crate::log::Log;

pub const SESSION: Format = Format { id: "claude-code", recognises: is_session_record, read: read_session };
pub const STREAM: Format = Format { id: "claude-code-stream", recognises: is_stream_record, read: read_stream };

fn is_session_record(record: Node) -> bool {
    ["uuid", "parentUuid", "sessionId"].iter().all(|key| record.has(key))
}

fn is_stream_record(record: Node) -> bool {
    record.has("session_id")
        && match record.get("type").word() {
            "assistant" | "user" => record.get("message").is_object(),
            "system" => record.get("subtype").word() == "init",
            kind => kind == "result" && record.has("num_turns"),
        }
}

fn read_session(log: &Log) -> Vec<Run> {
    let mut conversation = Conversation::new(log, true);
    log.records().for_each(|document| conversation.add(document.root()));
    let runs = vec![conversation.finish()];
    super::joined::excuse(log, &runs);
    runs
}

/// Streams that were saved one after another are a run each.
fn read_stream(log: &Log) -> Vec<Run> {
    let (mut runs, mut conversation) = (Vec::new(), Conversation::new(log, false));
    for document in log.records() {
        let record = document.root();
        let is_another = |id: &str| record.get("subtype").word() == "init" && record.get("session_id").word() != id;
        if conversation.builder.run.id.as_deref().is_some_and(is_another) {
            runs.push(std::mem::replace(&mut conversation, Conversation::new(log, false)).finish());
        }
        conversation.add(record);
    }
    runs.push(conversation.finish());
    runs
}
