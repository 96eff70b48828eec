//! GitHub Copilot CLI's `events.jsonl`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, EndingKind, EventKind, Run, Text, Usage};

use super::Format;
use crate::builder::{RunBuilder, printed_or_failed};
use crate::chat::content;
use crate::json::Node;
use crate::log::Log;

pub const FORMAT: Format = Format { id: "copilot-cli", recognises, read };

fn recognises(record: Node) -> bool {
    matches!(record.get("type").word(), "session.start" | "user.message" | "assistant.message") && record.has("data")
}

fn read(log: &Log) -> Vec<Run> {
    super::runs_of(
        log,
        |record| record.get("type").word() == "session.start",
        Reader::add,
        |reader| reader.builder.finish(),
    )
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    calls: FxHashMap<String, CallId>,
    subagents: FxHashMap<String, (CallId, Arc<str>)>,
}

impl Reader {
    fn add(&mut self, event: Node) {
        let (record, data, builder) = (event.span(), event.get("data"), &mut self.builder);
        builder.cover(record);
        let agent = event.get("agentId").or(data.get("parentToolCallId")).word();
        (builder.parent, builder.agent) = self.subagents.get(agent).cloned().unzip();
        builder.time = event.get("timestamp").time();
        match event.get("type").word() {
            "session.start" => {
                (builder.run.id, builder.run.cwd) = (data.get("sessionId").owned(), data.at("context.cwd").owned());
                builder.run.producer = Some("Copilot CLI".into());
            }
            "system.message" if agent.is_empty() => builder.run.system_prompt = data.get("content").text(),
            "user.message" if agent.is_empty() => builder.request(data.get("content").text(), record),
            "assistant.message" => {
                let id = builder.begin_step(record);
                let step = builder.step(id);
                (step.thought, step.message) = (data.get("reasoningText").text(), data.get("content").text());
                step.usage.output_tokens = data.get("outputTokens").number().unwrap_or(0);
                builder.run.model = builder.run.model.take().or_else(|| data.get("model").owned());
                for request in data.get("toolRequests").items() {
                    let call = builder.add_call(id, content::call(request, record));
                    self.calls.insert(request.get("toolCallId").word().to_owned(), call);
                }
            }
            "tool.execution_complete" => {
                let error = data.at("error.message").or(data.get("error")).text();
                let mut result = printed_or_failed(data.at("result.content").text(), error, record);
                result.is_error |= data.get("success").raw() == "false";
                result.denied = matches!(data.at("error.code").word(), "denied" | "rejected");
                let note = result.output.tail(40).into_owned();
                result.exit_code =
                    note.rsplit_once(" with exit code ").and_then(|(_, code)| code.strip_suffix('>')?.parse().ok());
                builder.answer_or_keep(&content::answered_id(data), result);
            }
            "subagent.started" => {
                let (call, name) =
                    (data.get("toolCallId").word(), data.get("agentName").string().unwrap_or("subagent".into()));
                let agent = if agent.is_empty() { call } else { agent };
                self.subagents.extend(self.calls.get(call).map(|&call| (agent.to_owned(), (call, name.into()))));
            }
            "session.compaction_complete" => {
                builder.event(EventKind::Compaction, data.get("summaryContent").text(), record)
            }
            "session.error" => builder.event(EventKind::ApiError, data.get("message").text(), record),
            "abort" => builder.end(EndingKind::Interrupted, data.get("reason").text(), record),
            "session.shutdown" => {
                let count =
                    |key| data.get("tokenDetails").get(key).get("tokenCount").number::<u32>().map_or(0, u64::from);
                let (cached_tokens, output_tokens) = (count("cache_read"), count("output"));
                let input_tokens = count("input") + count("cache_write") + cached_tokens;
                builder.run.usage = Usage { input_tokens, cached_tokens, output_tokens, cost_usd: None };
                if builder.run.ending.kind == EndingKind::Open {
                    builder.end(EndingKind::Finished, Text::default(), record);
                }
            }
            _ => {}
        }
    }
}
