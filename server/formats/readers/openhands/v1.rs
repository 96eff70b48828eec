//! The SDK's events, which name their class under `kind`.

use trajlint_model::{Call, CallResult, EndingKind, EventKind, PromptKind, Text};

use super::{Reader, command_result, totals};
use crate::builder::{self, printed};
use crate::chat::{content, harness};
use crate::json::Node;

pub fn is_event(event: Node) -> bool {
    event.get("kind").word().ends_with("Event")
        && matches!(event.get("source").word(), "agent" | "user" | "environment")
}

impl Reader {
    pub(super) fn add_v1(&mut self, event: Node) {
        let (record, message) = (event.span(), event.get("llm_message"));
        if self.points.get(event.get("parent_id").word()).is_some_and(|&steps| steps < self.builder.run.steps.len()) {
            self.builder.event(EventKind::Rewind, Text::default(), record);
        }
        match event.get("kind").word() {
            "SystemPromptEvent" => self.builder.run.system_prompt = event.at("system_prompt.text").text(),
            "MessageEvent" => match event.get("source").word() {
                "agent" => {
                    let step = self.builder.begin_step(record);
                    content::add_reply(&mut self.builder, step, message, record);
                }
                "user" => self.add_prompt(content::text(message.get("content")), record),
                _ => self.builder.prompt(PromptKind::Context, content::text(message.get("content")), record),
            },
            "ActionEvent" => self.add_call(event),
            "ObservationEvent" => {
                let (observation, run) = (event.get("observation"), &mut self.builder.run);
                run.cwd = run.cwd.take().or_else(|| observation.at("metadata.working_dir").owned());
                let output = content::text(observation.any(&["content", "output"]));
                let is_error = observation.any(&["is_error", "error"]).is_true();
                self.answer(event, CallResult { is_error, ..command_result(output, observation, record) });
            }
            "AgentErrorEvent" => {
                self.answer(event, CallResult { is_error: true, ..printed(event.get("error").text(), record) })
            }
            "UserRejectObservation" => {
                self.answer(
                    event,
                    CallResult { denied: true, ..printed(event.get("rejection_reason").text(), record) },
                );
            }
            "ConversationErrorEvent" => {
                self.builder.fail(Text::lines(["code", "detail"].map(|key| event.get(key).text())), record)
            }
            "Condensation" => self.builder.event(EventKind::Compaction, event.get("summary").text(), record),
            "ConversationStateUpdateEvent" => self.update_state(event.get("key").word(), event.get("value")),
            "ACPToolCallEvent" => self.add_foreign_call(event),
            "InterruptEvent" => self.builder.end(EndingKind::Interrupted, Text::default(), record),
            _ => {}
        }
        if event.has("parent_id") {
            self.points.insert(event.get("id").word().to_owned(), self.builder.run.steps.len());
        }
    }

    fn add_call(&mut self, event: Node) {
        let (record, reply) = (event.span(), event.get("llm_response_id").word());
        let is_same = std::mem::replace(&mut self.reply, reply.to_owned()) == reply;
        let is_waiting = |call: &Call| call.result.is_none();
        let id = self.builder.step_for(record, |step| is_same && step.calls.first().is_some_and(is_waiting));
        let summary = content::text(event.at("responses_reasoning_item.summary"));
        let thought = Some(event.get("reasoning_content").text()).filter(|it| !it.is_empty());
        self.builder.step(id).thought.push_line(thought.unwrap_or(summary));
        self.builder.step(id).message.push_line(content::text(event.get("thought")));
        let written = event.at("tool_call.function").or(event.get("tool_call")).get("arguments");
        let mut call =
            builder::call(event.get("tool_call_id"), event.get("tool_name"), written.or(event.get("action")), record);
        call.args.retain(|arg| arg.is_string || arg.value.stored() != "null");
        let call = self.builder.add_call(id, call);
        harness::add_words_of_call(&mut self.builder, call);
    }

    /// A call of another agent that OpenHands drives. It is reported when it starts, and in full when it ends.
    fn add_foreign_call(&mut self, event: Node) {
        let (record, status) = (event.span(), event.get("status").word());
        if matches!(status, "completed" | "failed") {
            let is_error = status == "failed" || event.get("is_error").is_true();
            let result = CallResult { is_error, ..printed(content::result_text(event.get("raw_output")), record) };
            let call = builder::call(
                event.get("tool_call_id"),
                event.any(&["tool_kind", "title"]),
                event.get("raw_input"),
                record,
            );
            self.builder.act(Call { result: Some(result), ..call });
        }
    }

    fn answer(&mut self, event: Node, result: CallResult) {
        self.builder.answer_or_keep(&content::answered_id(event), result);
    }

    pub(super) fn update_state(&mut self, key: &str, value: Node) {
        match (key, value.word()) {
            ("agent", _) => self.builder.run.model = value.at("llm.model").owned(),
            ("stats", _) => {
                self.builder.run.usage = value.get("usage_to_metrics").members().map(|(_, it)| totals(it)).sum()
            }
            ("execution_status", "finished") => self.builder.end(EndingKind::Finished, Text::default(), value.span()),
            ("execution_status", "stuck") => self.builder.fail(value.text(), value.span()),
            _ => {}
        }
    }
}
