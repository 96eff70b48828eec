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
use crate::bookmark::{self, Reader};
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
    bookmark::read(log, Box::new(Session(Conversation::new(true))), log.records())
}

fn read_stream(log: &Log) -> Vec<Run> {
    bookmark::read(log, Box::new(Streams { ended: Vec::new(), current: Conversation::new(false) }), log.records())
}

#[derive(Clone)]
struct Session(Conversation);

impl Reader for Session {
    fn add(&mut self, log: &Log, record: Node) {
        self.0.add(log, record);
    }

    fn copy(&self) -> Box<dyn Reader> {
        Box::new(self.clone())
    }

    fn finish(self: Box<Self>, log: &Log) -> Vec<Run> {
        let runs = vec![self.0.finish(log)];
        super::joined::excuse(log, &runs);
        runs
    }
}

/// Streams that were saved one after another are a run each.
#[derive(Clone)]
struct Streams {
    ended: Vec<Run>,
    current: Conversation,
}

impl Reader for Streams {
    fn add(&mut self, log: &Log, record: Node) {
        let is_another = |id: &str| record.get("subtype").word() == "init" && record.get("session_id").word() != id;
        if self.current.builder.run.id.as_deref().is_some_and(is_another) {
            self.ended.push(std::mem::replace(&mut self.current, Conversation::new(false)).finish(log));
        }
        self.current.add(log, record);
    }

    fn copy(&self) -> Box<dyn Reader> {
        Box::new(self.clone())
    }

    fn finish(mut self: Box<Self>, log: &Log) -> Vec<Run> {
        self.ended.push(self.current.finish(log));
        self.ended
    }
}
