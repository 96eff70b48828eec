//! Turns Claude Code's records into prompts, steps and results.

use std::path::Path;

use rustc_hash::FxHashMap;
use trajlint_model::{CallResult, DamageKind, EndingKind, EventKind, PromptKind, Run, StepId, Text, Usage};

use super::background::Background;
use super::chain::Chain;
use super::subagents::{Subagents, Thread};
use super::unresumable::Obstacles;
use crate::builder::RunBuilder;
use crate::chat::content;
use crate::json::Node;
use crate::log::{Log, whole_text};

pub struct Conversation<'a> {
    pub builder: RunBuilder,
    log: &'a Log<'a>,
    /// A saved session is resumed from its records, so faults in them matter. A stream is only printed.
    is_saved: bool,
    chain: Chain,
    subagents: Subagents,
    background: Background,
    obstacles: Obstacles,
    /// The message id and step of each agent's latest turn. A turn has a record for each of its blocks.
    turns: FxHashMap<Option<Thread>, (String, StepId)>,
}

impl<'a> Conversation<'a> {
    pub fn new(log: &'a Log<'a>, is_saved: bool) -> Self {
        let mut builder = RunBuilder::default();
        builder.run.producer = Some("Claude Code".into());
        let (chain, subagents, background, obstacles, turns) = Default::default();
        Self { builder, log, is_saved, chain, subagents, background, obstacles, turns }
    }

    pub fn add(&mut self, record: Node) {
        let kind = record.get("type").word();
        self.builder.cover(record.span());
        if self.is_saved && !self.chain.add(record, kind) {
            return;
        }
        match kind {
            "assistant" | "user" => self.add_message(record, kind),
            // What is typed, or comes to an end, while the agent works reaches it in the middle of its turn.
            "attachment"
                if record.at("attachment.type").word() == "queued_command"
                    && self.subagents.thread_of(record, &self.builder).is_none() =>
            {
                self.add_prompt(record, content::text(record.at("attachment.prompt")));
            }
            "system" => self.add_notice(record),
            "result" => self.add_totals(record),
            "cost-state" => self.builder.run.usage.cost_usd = record.get("totalCostUSD").number(),
            "api-request-shape" if self.builder.run.tools.is_empty() => {
                // Tools can be loaded later on, so this list says what each takes, not which exist.
                self.builder.run.tools = content::tools(record.at("shape.tools"));
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Run {
        if self.is_saved {
            self.chain.report_dangling(self.log);
            self.obstacles.report(self.log, &self.builder);
            for (call, name, source) in self.subagents.files(self.log, &self.builder) {
                let mut subagent = Self::new(self.log, false);
                self.log.records_of(&source).for_each(|document| subagent.add(document.root()));
                self.builder.adopt(call, name, subagent.finish());
            }
        }
        self.builder.finish()
    }

    fn add_message(&mut self, record: Node, kind: &str) {
        let message = record.get("message");
        let thread = self.subagents.thread_of(record, &self.builder);
        let run = &mut self.builder.run;
        if run.id.is_none() {
            (run.id, run.cwd) = (record.any(&["sessionId", "session_id"]).owned(), record.get("cwd").owned());
        }
        if self.is_saved {
            self.obstacles.look_at(self.log, message.get("content"), kind);
        }
        if kind == "assistant" {
            return self.add_reply(record, message, thread);
        }
        let results = message.get("content").items().filter(|block| block.get("type").word() == "tool_result");
        results.for_each(|block| self.add_result(record, block));
        let text = content::text(message.get("content"));
        if thread.is_none() && !text.is_empty() {
            self.add_prompt(record, text);
        }
    }

    fn add_reply(&mut self, record: Node, message: Node, thread: Option<Thread>) {
        let span = record.span();
        if message.get("model").word() == "<synthetic>" {
            let text = content::text(message.get("content"));
            let is_overflow = text.head(200).to_lowercase().contains("too long");
            if record.any(&["isApiErrorMessage", "error"]).is_set() && record.get("isApiErrorMessage").raw() != "false"
                || is_overflow
                || text.head(9) == "API Error"
            {
                self.builder.event(EventKind::ApiError, text.clone(), span);
                if thread.is_none() {
                    self.builder.end(
                        if is_overflow { EndingKind::ContextLimit } else { EndingKind::ApiError },
                        text,
                        span,
                    );
                }
            }
            return;
        }
        let message_id = message.get("id").word();
        let known = self.turns.get(&thread).filter(|(known, _)| known == message_id && !known.is_empty());
        // Some gateways give every reply the same id, so a turn also ends when all of its calls are answered and the
        // model starts to speak again.
        let starts_anew = |id: StepId| {
            let calls = &self.builder.run.step(id).calls;
            calls.last().is_some_and(|call| call.result.is_some()) && !message.get("content").item(0).has("input")
        };
        let id = match known.map(|(_, id)| *id).filter(|&id| !starts_anew(id)) {
            Some(id) => {
                self.builder.step(id).records.push(span);
                id
            }
            None => {
                let id = self.builder.begin_step(span);
                self.turns.insert(thread, (message_id.to_owned(), id));
                let agent = thread.map(|thread| self.subagents.name(thread, &self.builder));
                let step = self.builder.step(id);
                (step.parent, step.agent, step.time) = (thread, agent, record.get("timestamp").time());
                id
            }
        };
        content::add_reply(&mut self.builder, id, message, span);
        self.subagents.note_calls(id, &self.builder);
        let (usage, step) = (content::usage(message.get("usage")), self.builder.step(id));
        if (usage.output_tokens, usage.input_tokens) > (step.usage.output_tokens, step.usage.input_tokens) {
            step.usage = usage;
        }
        if thread.is_none() {
            self.chain.note_turn();
            self.builder.run.ending = Default::default();
            if message.get("stop_reason").word() == "end_turn" {
                self.builder.end(EndingKind::Finished, Text::default(), span);
            }
            if self.builder.run.model.is_none() {
                self.builder.run.model = message.get("model").owned();
            }
        }
    }

    fn add_result(&mut self, record: Node, block: Node) {
        const REFUSALS: &[&str] = &[
            "requested permissions",
            "doesn't want to",
            " approval",
            "Permission prompt",
            "was blocked",
            "Output redirection to",
        ];
        let details = record.any(&["toolUseResult", "tool_use_result"]);
        let mut result = content::result(block, record.span());
        if result.is_error && result.exit_code.is_none() {
            let opening = result.output.head(300);
            result.denied = record.has("toolDenialKind") || REFUSALS.iter().any(|words| opening.contains(words));
        }
        let output = self.persisted_output(details).unwrap_or(result.output);
        match self.builder.answer(&content::answered_id(block), CallResult { output, ..result }) {
            Some(call) => {
                self.subagents.note_result(call, details);
                self.background.note_result(call, details);
            }
            None if self.is_saved => {
                let message = "a tool result answers no call, so the session cannot be resumed";
                self.log.report(DamageKind::OrphanResult, block.span(), message);
            }
            None => {}
        }
    }

    /// The whole of an output that the record only previews. Its recorded path is of the writer's machine.
    fn persisted_output(&self, details: Node) -> Option<Text> {
        let path = details.get("persistedOutputPath").string()?;
        let folder = Path::new(self.log.source().path().file_stem()?).join("tool-results");
        Some(whole_text(&self.log.open_named(folder.join(path.rsplit(['/', '\\']).next()?))?))
    }

    fn add_prompt(&mut self, record: Node, text: Text) {
        const INJECTED: &[&str] = &[
            "<local-command-",
            "<system-reminder>",
            "<bash-",
            "<task-notification>",
            "<user-prompt-submit-hook>",
            "Caveat:",
        ];
        let (span, opening) = (record.span(), text.head(32));
        let is_flagged = ["isMeta", "isCompactSummary", "isSynthetic", "attachment.isMeta"]
            .iter()
            .any(|flag| record.at(flag).is_true());
        if opening.starts_with("<task-notification>") {
            self.background.note_tagged(&mut self.builder, &text);
        }
        let kind = if opening.starts_with("[Request interrupted") {
            self.builder.end(EndingKind::Interrupted, text.clone(), span);
            PromptKind::Interruption
        } else if opening.starts_with("<command-message>") {
            // A command that expands to a prompt opens so; one that the program handles opens with its name.
            PromptKind::Request
        } else if is_flagged
            || opening.starts_with("<command-name>")
            || INJECTED.iter().any(|tag| opening.starts_with(tag))
        {
            PromptKind::Context
        } else {
            PromptKind::Request
        };
        if kind == PromptKind::Request {
            if self.is_saved && self.chain.last_went_back() {
                self.builder.event(EventKind::Rewind, Text::default(), span);
            }
            self.builder.run.ending = Default::default();
        }
        self.turns.remove(&None);
        self.builder.prompt(kind, text.clone(), span);
    }

    fn add_notice(&mut self, record: Node) {
        let (span, run) = (record.span(), &mut self.builder.run);
        match record.get("subtype").word() {
            "init" => {
                (run.id, run.cwd) = (record.get("session_id").owned(), record.get("cwd").owned());
                (run.model, run.tools) = (record.get("model").owned(), content::tools(record.get("tools")));
            }
            "task_notification" => {
                let (task, summary) = (record.get("task_id").word(), record.get("summary").text());
                self.background.note_summary(&mut self.builder, task, summary);
            }
            "compact_boundary" => self.builder.event(EventKind::Compaction, record.get("content").text(), span),
            "api_error" | "api_retry" | "model_fallback" => {
                self.builder.event(EventKind::ApiError, record.any(&["content", "error"]).text(), span);
            }
            _ => {}
        }
    }

    /// The record that closes a stream. Its totals run on over a resume, so the last one stands.
    fn add_totals(&mut self, record: Node) {
        let (subtype, run) = (record.get("subtype"), &mut self.builder.run);
        let by_model = record.get("modelUsage").members().map(|(_, usage)| {
            let count = |key| usage.get(key).count();
            let cached_tokens = count("cacheReadInputTokens");
            let input_tokens = count("inputTokens") + count("cacheCreationInputTokens") + cached_tokens;
            Usage { input_tokens, cached_tokens, output_tokens: count("outputTokens"), cost_usd: None }
        });
        run.usage = Usage { cost_usd: record.get("total_cost_usd").number(), ..by_model.sum() };
        run.duration_ms = record.get("duration_ms").number();
        let (kind, detail) = match subtype.word() {
            "success" if !record.get("is_error").is_true() => (EndingKind::Finished, subtype),
            "success" if run.ending.kind == EndingKind::ContextLimit => return,
            "success" => (EndingKind::ApiError, record.get("result")),
            limit if limit.starts_with("error_max_") => (EndingKind::BudgetLimit, subtype),
            _ if record.get("terminal_reason").word().starts_with("aborted") => {
                (EndingKind::Interrupted, record.get("terminal_reason"))
            }
            _ if run.ending.kind == EndingKind::Interrupted => return,
            _ => (EndingKind::Crashed, subtype),
        };
        self.builder.end(kind, detail.text(), record.span());
    }
}
