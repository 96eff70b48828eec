//! Turns Claude Code's records into prompts, steps and results.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use trajlint_model::{Billing, CallId, EndingKind, EventKind, PromptKind, Run, Span, StepId, Text, Usage};

use super::background::Background;
use super::chain::Chain;
use super::prompts;
use super::queue::{self, Queue};
use super::results::{self, Answer};
use super::subagents::{Subagents, Thread};
use super::unresumable::{self, Obstacles};
use crate::NESTING_LIMIT;
use crate::builder::RunBuilder;
use crate::chat::{content, hosted};
use crate::json::Node;
use crate::log::Log;

#[derive(Clone)]
pub struct Conversation {
    pub builder: RunBuilder,
    /// A saved session is resumed from its records, so faults in them matter. A stream is only printed.
    is_saved: bool,
    chain: Chain,
    subagents: Subagents,
    /// What `progress` records show of each subagent. Its own file shows more, where there is one.
    in_progress: BTreeMap<Thread, Conversation>,
    background: Background,
    obstacles: Obstacles,
    queue: Queue,
    has_task: bool,
    /// Results whose call has not been seen, by its id. Claude Code can write a result before its call.
    early_results: FxHashMap<String, Vec<Answer>>,
    /// Each agent's latest turn.
    turns: FxHashMap<Option<Thread>, Turn>,
}

/// One reply of the model. It has a record for each of its blocks, and each of them repeats its usage.
#[derive(Clone)]
struct Turn {
    message_id: String,
    request_id: String,
    /// The step that holds the usage, and the one that takes more blocks.
    first_step: StepId,
    step: StepId,
    /// The last block was the result of a tool that ran at the provider.
    has_heard_back: bool,
    was_prompted: bool,
}

impl Conversation {
    pub fn new(is_saved: bool) -> Self {
        let mut builder = RunBuilder::default();
        builder.run.producer = Some("Claude Code".into());
        let (chain, subagents, in_progress, background, obstacles, queue, has_task, early_results, turns) =
            Default::default();
        Self {
            builder,
            is_saved,
            chain,
            subagents,
            in_progress,
            background,
            obstacles,
            queue,
            has_task,
            early_results,
            turns,
        }
    }

    pub fn add(&mut self, log: &Log, record: Node) {
        let kind = record.get("type").word();
        self.builder.cover(record.span());
        if self.is_saved && !self.chain.add(record, kind) {
            return;
        }
        match kind {
            "assistant" | "user" => self.add_message(log, record, record.span()),
            "progress" => self.add_progress(log, record),
            "queue-operation" => self.queue.add_operation(record),
            "attachment" if record.at("attachment.type").word() == "queued_command" => self.add_queued(record),
            "system" => self.add_notice(record),
            "result" => self.add_totals(record),
            "custom-title" => self.builder.run.title = record.get("customTitle").owned(),
            "ai-title" if self.builder.run.title.is_none() => self.builder.run.title = record.get("aiTitle").owned(),
            "cost-state" => self.builder.run.usage.cost_usd = record.get("totalCostUSD").number(),
            "api-request-shape" if self.builder.run.tools.is_empty() => {
                // Tools can be loaded later on, so this list says what each takes, not which exist.
                self.builder.run.tools = content::tools(record.at("shape.tools"));
            }
            _ => {}
        }
    }

    pub fn finish(mut self, log: &Log) -> Run {
        self.add_handed_over();
        if !self.is_saved {
            return self.builder.finish();
        }
        let resumed_from = unresumable::resumed_from(&self.builder.run);
        self.chain.report_dangling(log, resumed_from);
        let orphans = self.early_results.values().flatten().map(|answer| answer.block);
        self.obstacles.report(log, &self.builder, orphans);
        self.finish_with_subagents(log, 0)
    }

    fn finish_with_subagents(mut self, log: &Log, depth: usize) -> Run {
        let files = if depth < NESTING_LIMIT { self.subagents.files(log, &self.builder) } else { Vec::new() };
        for (call, name, source) in files {
            self.in_progress.remove(&call);
            let mut subagent = Self::new(false);
            log.records_of(&source).for_each(|document| subagent.add(log, document.root()));
            self.builder.adopt(call, name, subagent.finish_with_subagents(log, depth + 1));
        }
        for (call, subagent) in self.in_progress {
            let name = self.subagents.name(call, &self.builder);
            self.builder.adopt(call, name, subagent.builder.finish());
        }
        self.builder.finish()
    }

    /// `span` is that of the whole line, which may wrap `record`.
    fn add_message(&mut self, log: &Log, record: Node, span: Span) {
        let (message, kind) = (record.get("message"), record.get("type").word());
        let thread = self.subagents.thread_of(record, &self.builder);
        let run = &mut self.builder.run;
        if run.id.is_none() {
            (run.id, run.cwd) = (record.any(&["sessionId", "session_id"]).owned(), record.get("cwd").owned());
        }
        if self.is_saved && thread.is_none() {
            let branch = record.get("gitBranch");
            if !branch.word().is_empty() && run.branch.as_deref() != Some(branch.word()) {
                run.branch = branch.owned();
            }
            self.obstacles.look_at(message.get("content"), kind);
        }
        if kind == "assistant" {
            return self.add_reply(record, span, thread);
        }
        for block in message.get("content").items().filter(|block| block.get("type").word() == "tool_result") {
            self.add_answer(&content::answered_id(block), results::read(log, record, block, span));
        }
        let text = content::text(message.get("content"));
        if thread.is_some() || text.is_empty() {
            return;
        }
        self.add_handed_over();
        if let Some(feedback) = prompts::stop_hook_feedback(&text) {
            self.builder.run.ending = Default::default();
            let is_ours = feedback.head(32).starts_with(PromptKind::GUARD_MARK);
            return self.add_prompt(PromptKind::Context, if is_ours { feedback } else { text }, span);
        }
        if prompts::is_flagged_as_context(record) {
            return self.add_prompt(PromptKind::Context, text, span);
        }
        let went_back = self.is_saved && self.chain.last_went_back();
        if self.add_words(text, span) == PromptKind::Request && went_back {
            self.builder.event(EventKind::Rewind, Text::default(), span);
        }
    }

    fn add_progress(&mut self, log: &Log, record: Node) {
        let message = record.at("data.message");
        if !matches!(message.get("type").word(), "assistant" | "user") {
            return;
        }
        if let Some(thread) = self.subagents.thread_in_progress(record, &self.builder) {
            let subagent = self.in_progress.entry(thread).or_insert_with(|| Self::new(false));
            subagent.add_message(log, message, record.span());
        }
    }

    /// What is typed, or comes to an end, while the agent works reaches it in the middle of its turn.
    fn add_queued(&mut self, record: Node) {
        if self.subagents.thread_of(record, &self.builder).is_some() {
            return;
        }
        let text = content::text(record.at("attachment.prompt"));
        if !self.queue.note_attachment(&text) {
            return;
        }
        if prompts::is_flagged_as_context(record) {
            self.add_prompt(PromptKind::Context, text, record.span());
        } else {
            self.add_words(text, record.span());
        }
    }

    fn add_handed_over(&mut self) {
        for entry in self.queue.take_handed_over() {
            if queue::is_slash_command(&entry.text) {
                self.add_prompt(PromptKind::Context, entry.text, entry.record);
            } else {
                self.add_words(entry.text, entry.record);
            }
        }
    }

    fn add_reply(&mut self, record: Node, span: Span, thread: Option<Thread>) {
        let message = record.get("message");
        if message.get("model").word() == "<synthetic>" {
            return self.add_synthetic_reply(record, span, thread);
        }
        let (id, first_step) = self.step_for(record, span, thread);
        let known_calls = self.builder.run.step(id).calls.len();
        content::add_reply(&mut self.builder, id, message, span);
        self.subagents.note_calls(id, &self.builder);
        if !self.early_results.is_empty() {
            self.add_early_results(id, known_calls);
        }
        let (usage, step) = (content::usage(message.get("usage")), self.builder.step(first_step));
        if (usage.output_tokens, usage.input_tokens) > (step.usage.output_tokens, step.usage.input_tokens) {
            step.usage = usage;
            step.billing = billing(message);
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

    /// Claude Code's own words in the model's role, which is how it records a request that failed.
    fn add_synthetic_reply(&mut self, record: Node, span: Span, thread: Option<Thread>) {
        let text = content::text(record.at("message.content"));
        let is_overflow = text.head(200).to_lowercase().contains("too long");
        let is_flagged =
            record.any(&["isApiErrorMessage", "error"]).is_set() && record.get("isApiErrorMessage").raw() != "false";
        if !(is_flagged || is_overflow || text.head(9) == "API Error") {
            return;
        }
        self.builder.event(EventKind::ApiError, text.clone(), span);
        if thread.is_none() {
            self.builder.end(if is_overflow { EndingKind::ContextLimit } else { EndingKind::ApiError }, text, span);
        }
    }

    /// The step that takes this record of a reply, and the step that holds the reply's usage.
    fn step_for(&mut self, record: Node, span: Span, thread: Option<Thread>) -> (StepId, StepId) {
        let (message_id, request_id) = (record.at("message.id").word(), record.get("requestId").word());
        let blocks = record.at("message.content");
        let has_heard_back = blocks.items().last().is_some_and(hosted::is_result);
        let mut first_step = None;
        if let Some(turn) = self.turns.get_mut(&thread)
            && !message_id.is_empty()
            && (&*turn.message_id, &*turn.request_id) == (message_id, request_id)
        {
            // Some gateways give every reply the same id and no request id. There a reply also ends at a prompt, and
            // when its calls are answered and the model starts to speak again.
            let is_answered = self.builder.run.step(turn.step).calls.last().is_some_and(|call| call.result.is_some());
            let speaks_again = is_answered && !blocks.item(0).has("input");
            let is_another = request_id.is_empty() && (turn.was_prompted || speaks_again);
            if turn.has_heard_back && !has_heard_back {
                first_step = Some(turn.first_step);
            } else if !is_another || has_heard_back {
                turn.has_heard_back = has_heard_back;
                self.builder.step(turn.step).records.push(span);
                return (turn.step, turn.first_step);
            }
        }
        if thread.is_none() {
            self.add_handed_over();
        }
        let id = self.builder.begin_step(span);
        let agent = thread.map(|thread| self.subagents.name(thread, &self.builder));
        let step = self.builder.step(id);
        (step.parent, step.agent, step.time) = (thread, agent, record.get("timestamp").time());
        step.cwd = record.get("cwd").text();
        let (message_id, request_id, first_step) = (message_id.into(), request_id.into(), first_step.unwrap_or(id));
        let turn = Turn { message_id, request_id, first_step, step: id, has_heard_back, was_prompted: false };
        self.turns.insert(thread, turn);
        (id, first_step)
    }

    fn add_early_results(&mut self, step: StepId, first_call: usize) {
        for index in first_call..self.builder.run.step(step).calls.len() {
            let id = self.builder.run.call(CallId { step, index }).id.decode().into_owned();
            if let Some(answer) = self.early_results.get_mut(&id).and_then(Vec::pop) {
                self.add_answer(&id, answer);
            }
        }
    }

    fn add_answer(&mut self, id: &str, answer: Answer) {
        if self.builder.unanswered_call(id).is_none() {
            return self.early_results.entry(id.to_owned()).or_default().push(answer);
        }
        let Some(call) = self.builder.answer(id, answer.result) else { return };
        if let Some(agent) = answer.agent {
            self.subagents.note_agent(call, agent);
        }
        if let Some(workflow) = answer.workflow {
            self.subagents.note_workflow(call, workflow);
        }
        if let Some(task) = answer.background_task {
            self.background.note_start(call, task);
        }
    }

    /// Adds what was said in the user's role, and tells what it turned out to be.
    fn add_words(&mut self, text: Text, record: Span) -> PromptKind {
        let (notes, words) = prompts::split_notes(text);
        self.add_prompt(PromptKind::Context, notes, record);
        let kind = if words.is_empty() { PromptKind::Context } else { prompts::kind_of(&words, self.has_task) };
        self.add_prompt(kind, words, record);
        kind
    }

    fn add_prompt(&mut self, kind: PromptKind, text: Text, record: Span) {
        if text.is_empty() {
            return;
        }
        if text.head(32).starts_with("<task-notification>") {
            self.background.note_tagged(&mut self.builder, &text);
        }
        match kind {
            PromptKind::Request => (self.builder.run.ending, self.has_task) = (Default::default(), true),
            PromptKind::Interruption => self.builder.end(EndingKind::Interrupted, text.clone(), record),
            PromptKind::Context | PromptKind::Guard => {}
        }
        if let Some(turn) = self.turns.get_mut(&None) {
            turn.was_prompted = true;
        }
        self.builder.prompt(kind, text, record);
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

fn billing(message: Node) -> Billing {
    Billing {
        model: message.get("model").string().map(Into::into),
        cache_writes: message.at("usage.cache_creation_input_tokens").count(),
        long_cache_writes: message.at("usage.cache_creation.ephemeral_1h_input_tokens").count(),
    }
}
