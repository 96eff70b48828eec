//! GitHub Copilot CLI's `events.jsonl`, and the same events as `--output-format json` prints them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, EndingKind, EventKind, PromptKind, Run, Span, StepId, Text, Usage};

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
    /// Each agent's latest step, and the tokens of its next, which are counted before it is written.
    steps: FxHashMap<Option<CallId>, StepId>,
    next_usage: FxHashMap<Option<CallId>, Usage>,
    /// The commands that outlasted their call, by the id of their shell.
    running: FxHashMap<String, CallId>,
}

impl Reader {
    fn add(&mut self, event: Node) {
        let (record, data, builder) = (event.span(), event.get("data"), &mut self.builder);
        builder.cover(record);
        let agent = event.get("agentId").or(data.get("parentToolCallId")).word();
        (builder.parent, builder.agent) = self.subagents.get(agent).cloned().unzip();
        builder.time = event.get("timestamp").time();
        match event.get("type").word() {
            "session.usage_record" => _ = self.next_usage.insert(builder.parent, usage(data.get("usage"))),
            "assistant.message" => self.add_reply(data, record),
            "tool.execution_complete" => self.add_result(data, record),
            "subagent.started" => {
                let (call, name) =
                    (data.get("toolCallId").word(), data.get("agentName").string().unwrap_or("subagent".into()));
                let agent = if agent.is_empty() { call } else { agent };
                self.subagents.extend(self.calls.get(call).map(|&call| (agent.to_owned(), (call, name.into()))));
            }
            _ if agent.is_empty() => add_session_event(builder, event),
            _ => {}
        }
    }

    fn add_reply(&mut self, data: Node, record: Span) {
        let builder = &mut self.builder;
        let goes_on = data.get("chunkIndex").number().is_some_and(|index: u32| index > 0);
        let id = match self.steps.get(&builder.parent).filter(|_| goes_on) {
            Some(&id) => builder.extend(id, record),
            None => builder.begin_step(record),
        };
        self.steps.insert(builder.parent, id);
        let counted = self.next_usage.remove(&builder.parent);
        let step = builder.step(id);
        step.thought.push_line(data.get("reasoningText").text());
        step.message.push_line(data.get("content").text());
        step.usage = counted.unwrap_or(step.usage);
        step.usage.output_tokens = step.usage.output_tokens.max(usage(data).output_tokens);
        builder.run.model = builder.run.model.take().or_else(|| data.get("model").owned());
        for request in data.get("toolRequests").items() {
            let call = builder.add_call(id, content::call(request, record));
            self.calls.insert(request.get("toolCallId").word().to_owned(), call);
        }
        if builder.parent.is_none() {
            builder.run.ending = Default::default();
        }
    }

    fn add_result(&mut self, data: Node, record: Span) {
        let error = data.at("error.message").or(data.get("error")).text();
        let mut result = printed_or_failed(data.at("result.content").text(), error, record);
        if data.get("isUserRequested").is_true() {
            return self.builder.prompt(PromptKind::Context, result.output, record);
        }
        result.is_error |= data.get("success").raw() == "false";
        result.denied = matches!(data.at("error.code").word(), "denied" | "rejected");
        // A shell's output closes with a note such as `<shellId: 7 completed with exit code 1>`.
        let tail = result.output.tail(400).into_owned();
        let note = tail.strip_suffix('>').and_then(|it| it.rsplit_once('<')).map_or("", |(_, note)| note);
        let noted_code = note.rsplit_once(" with exit code ").and_then(|(_, code)| code.parse().ok());
        let output = result.output.clone();
        let Some(id) = self.builder.answer_or_keep(&content::answered_id(data), result) else { return };
        let call = self.builder.call(id);
        let is_shell = call.tool.ends_with("bash") || call.tool.ends_with("shell");
        let exit_code = data.at("shellExecution.exitCode").number().or(noted_code.filter(|_| is_shell));
        call.result.iter_mut().for_each(|result| result.exit_code = exit_code);
        if call.arg("command").is_some() {
            let shell = note.split_once("shellId: ").and_then(|(_, rest)| rest.split(' ').next());
            self.running.extend(shell.filter(|_| exit_code.is_none()).map(|shell| (shell.to_owned(), id)));
        } else if let Some(shell) = call.arg("shellId").filter(|_| exit_code.is_some())
            && let Some(command) = self.running.remove(&*shell.decode())
        {
            self.builder.follow(command, output, exit_code);
        }
    }
}

fn add_session_event(builder: &mut RunBuilder, event: Node) {
    let (record, data) = (event.span(), event.get("data"));
    let is_injected = || {
        let source = data.get("source").word();
        data.get("isAutopilotContinuation").is_true() || source == "system" || source.starts_with("skill-")
    };
    match event.get("type").word() {
        "session.start" => {
            (builder.run.id, builder.run.cwd) = (data.get("sessionId").owned(), data.at("context.cwd").owned());
            builder.run.producer = Some("Copilot CLI".into());
        }
        "system.message" => builder.run.system_prompt = data.get("content").text(),
        "user.message" if !is_injected() => builder.request(data.get("content").text(), record),
        "user.message" | "system.notification" => {
            builder.prompt(PromptKind::Context, data.get("content").text(), record);
        }
        "session.compaction_complete" if data.get("success").raw() != "false" => {
            builder.event(EventKind::Compaction, data.get("summaryContent").text(), record)
        }
        "session.error" => {
            builder.stop_on_api_error(data.get("message").text(), record);
            if data.get("errorType").word() == "context_limit" {
                builder.run.ending.kind = EndingKind::ContextLimit;
            }
        }
        "abort" if data.get("reason").word() == "autopilot_credit_limit" => {
            builder.end(EndingKind::BudgetLimit, data.get("reason").text(), record);
        }
        "abort" => builder.end(EndingKind::Interrupted, data.get("reason").text(), record),
        "session.shutdown" => {
            builder.run.usage = data.get("modelMetrics").members().map(|(_, it)| usage(it.get("usage"))).sum();
            match (builder.run.ending.kind, data.get("shutdownType").word()) {
                (EndingKind::Open, "error") => builder.fail(data.get("errorReason").text(), record),
                (EndingKind::Open, _) => builder.end(EndingKind::Finished, Text::default(), record),
                _ => {}
            }
        }
        _ => {}
    }
}

/// The input count includes what was cached.
fn usage(counts: Node) -> Usage {
    let count = |key| counts.get(key).count();
    let (input_tokens, cached_tokens) = (count("inputTokens"), count("cacheReadTokens"));
    Usage { input_tokens, cached_tokens, output_tokens: count("outputTokens"), cost_usd: None }
}
