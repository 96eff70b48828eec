//! Turns a rollout's records into prompts, steps and results.

use std::sync::Arc;

use trajlint_model::{CallId, EndingKind, EventKind, PromptKind, Run, Text, Usage};

use super::shell::Shell;
use crate::builder::RunBuilder;
use crate::chat::{self, content, items};
use crate::json::{Document, Node};

/// What a hook says to keep the agent working comes in the user's role.
const HOOK_PROMPT: &str = "<hook_prompt";

pub fn recognises(record: Node) -> bool {
    matches!(record.get("type").word(), "session_meta" | "response_item" | "turn_context") && record.has("payload")
        || record.get("record_type").word() == "state"
}

/// What a rollout's first record says of it. The oldest have no wrapper.
pub fn header(record: Node) -> Option<Node> {
    let is_bare = || !record.has("type") && ["id", "timestamp", "instructions"].iter().all(|key| record.has(key));
    (record.get("type").word() == "session_meta" || is_bare()).then(|| record.get("payload").or(record))
}

/// Codex wraps each hook's words in a tag of their own, and escapes them as XML.
fn words_of_guard(prompt: &Text) -> Option<Text> {
    if !prompt.head(16).starts_with(HOOK_PROMPT) {
        return None;
    }
    let whole = prompt.decode();
    let start = whole.find(&format!(">{}", PromptKind::GUARD_MARK))? + 1;
    let (words, _) = whole[start..].split_once("</hook_prompt>")?;
    Some(Text::derived(words.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), prompt.span()))
}

#[derive(Clone, Default)]
pub struct Rollout {
    pub builder: RunBuilder,
    pub is_subagent: bool,
    /// It is read as a part of its parent, which has the history that it opens with.
    pub is_inside_parent: bool,
    pub nickname: Option<String>,
    /// The calls that started subagents, with each one's thread id.
    pub spawned: Vec<(CallId, String)>,
    forked_from: Option<String>,
    /// The records are a copy of the parent's history, which a fork's or a subagent's file opens with.
    is_copy: bool,
    shell: Shell,
    /// The model of the current turn.
    model: Option<Arc<str>>,
    last_total: Usage,
    /// Early releases count a turn's tokens before they write it down.
    counts_come_first: Option<bool>,
    next_usage: Usage,
}

impl Rollout {
    pub fn new() -> Self {
        let mut rollout = Self::default();
        rollout.builder.run.producer = Some("Codex".into());
        rollout
    }

    /// A fork's own header is followed by copies of its ancestors'.
    pub fn is_ended_by(&self, header: Node) -> bool {
        let id = header.get("id").owned();
        self.builder.run.id.is_some() && id != self.builder.run.id && id != self.forked_from
    }

    pub fn add(&mut self, record: Node) {
        if let Some(header) = header(record) {
            return self.add_header(header);
        }
        let payload = record.get("payload");
        if self.is_copy && self.starts_own_turn(payload) {
            self.end_inheritance();
        }
        if self.is_copy && self.is_inside_parent {
            if payload.at("info.total_token_usage").is_set() {
                self.last_total = content::usage(payload.at("info.total_token_usage"));
            }
            return;
        }
        let run = &mut self.builder.run;
        match record.get("type").word() {
            "event_msg" => self.add_event(record, payload),
            "turn_context" => {
                self.model = payload.get("model").string().map(Into::into);
                run.model = run.model.take().or(payload.get("model").owned());
            }
            "compacted" => self.builder.event(EventKind::Compaction, payload.get("message").text(), record.span()),
            "response_item" => self.add_item(record, payload),
            _ if !payload.exists() => self.add_item(record, record),
            _ => {}
        }
    }

    /// Ids sort by time, so the thread's own turns are those that came after it.
    fn starts_own_turn(&self, event: Node) -> bool {
        let ids = event.get("turn_id").string().zip(self.builder.run.id.as_deref());
        event.get("type").word() == "task_started" && ids.is_none_or(|(turn, thread)| *turn >= *thread)
    }

    /// All so far is the history of another rollout, which is where its tokens count.
    pub fn end_inheritance(&mut self) {
        let run = &mut self.builder.run;
        run.forget_usage();
        (run.inherited_steps, self.is_copy, self.next_usage) = (run.steps.len(), false, Usage::default());
    }

    pub fn finish(mut self) -> Run {
        if self.is_copy {
            self.end_inheritance();
        }
        self.shell.finish(&mut self.builder);
        self.builder.finish()
    }

    fn add_header(&mut self, header: Node) {
        let run = &mut self.builder.run;
        self.forked_from = header.get("forked_from_id").owned();
        if run.id.is_some() {
            self.is_copy = header.get("id").owned() != run.id;
            return;
        }
        (run.id, run.cwd) = (header.get("id").owned(), header.get("cwd").owned());
        run.branch = header.at("git.branch").owned();
        run.system_prompt = header.at("base_instructions.text").or(header.get("instructions")).text();
        self.is_subagent = header.at("source.subagent").exists();
        self.nickname = header.any(&["agent_role", "agent_nickname"]).owned();
    }

    fn add_item(&mut self, record: Node, item: Node) {
        let span = record.span();
        self.builder.time = record.get("timestamp").time();
        let step = match (item.get("type").word(), item.get("role").word()) {
            ("message", "assistant") => Some(self.builder.say(chat::words(item), span)),
            ("message", "user") => return self.add_prompt(record, chat::words(item)),
            ("agent_message", _) if self.builder.run.task().is_none() => {
                return self.builder.request(chat::words(item), span);
            }
            ("message" | "agent_message", _) => {
                return self.builder.prompt(PromptKind::Context, chat::words(item), span);
            }
            (kind, _) if kind.ends_with("_output") => return self.add_output(record, item),
            ("function_call" | "custom_tool_call", _) => {
                Some(self.shell.call(&mut self.builder, content::call(item, span)))
            }
            _ => items::add(&mut self.builder, item, span),
        };
        let Some(step) = step else { return };
        self.builder.step(step).billing.model.clone_from(&self.model);
        if self.next_usage != Usage::default() {
            self.builder.step(step).usage = std::mem::take(&mut self.next_usage);
        }
    }

    /// Codex adds its own notes in the user's role, most of them wrapped in a tag.
    fn add_prompt(&mut self, record: Node, text: Text) {
        const NOTES: &[&str] = &[
            HOOK_PROMPT,
            "# AGENTS.md instructions",
            "Warning: apply_patch was requested",
            "Warning: The maximum number of unified exec",
            "Warning: Your account was flagged",
        ];
        if let Some(words) = words_of_guard(&text) {
            return self.builder.prompt(PromptKind::Guard, words, record.span());
        }
        let (opening, ending) = (text.head(400), text.tail(64));
        let is_wrapped = opening.starts_with('<') && ending.trim_end().ends_with('>') && ending.contains("</");
        if is_wrapped || NOTES.iter().any(|note| opening.starts_with(note)) {
            let cwd = opening.split_once("<cwd>").and_then(|(_, rest)| rest.split_once("</cwd>"));
            self.builder.run.cwd = self.builder.run.cwd.take().or(cwd.map(|(cwd, _)| cwd.to_owned()));
            let kind =
                if opening.starts_with("<turn_aborted>") { PromptKind::Interruption } else { PromptKind::Context };
            self.builder.prompt(kind, text.clone(), record.span());
        } else {
            self.builder.request(text.clone(), record.span());
        }
    }

    fn add_output(&mut self, record: Node, item: Node) {
        let Some(id) = self.shell.answer(&mut self.builder, item, record.span()) else { return };
        if self.builder.run.call(id).tool == "spawn_agent" {
            let answer = Document::embedded(&item.get("output").text());
            self.spawned.extend(answer.and_then(|it| Some((id, it.root().get("agent_id").owned()?))));
        }
    }

    fn add_event(&mut self, record: Node, event: Node) {
        let (span, item) = (record.span(), event.get("item"));
        match item.or(event).get("type").word() {
            "user_message" | "UserMessage" => {
                let words = content::text(event.get("message").or(item.get("content")));
                if let Some(last) = self.builder.run.prompts.last_mut()
                    && last.text.decode() == words.decode()
                    && !words.head(16).starts_with(HOOK_PROMPT)
                {
                    last.kind = PromptKind::Request;
                }
            }
            "exec_command_end" | "CommandExecution" if event.get("type").word() != "item_started" => {
                self.shell.note_execution(&mut self.builder, item.or(event), span);
            }
            "patch_apply_end" | "FileChange" if event.get("type").word() != "item_started" => {
                self.shell.note_patch(&self.builder, item.or(event));
            }
            "collab_agent_spawn_end" | "sub_agent_activity" | "SubAgentActivity" => {
                let event = item.or(event);
                let call = self.shell.spawner(event.any(&["call_id", "event_id", "id"]).word());
                self.spawned.extend(call.zip(event.any(&["new_thread_id", "agent_thread_id"]).owned()));
            }
            "token_count" => self.count_tokens(event.get("info")),
            "error" | "stream_error" => self.builder.event(EventKind::ApiError, event.get("message").text(), span),
            "task_complete" | "turn_complete" if event.get("error").is_set() => {
                self.builder.stop_on_api_error(event.at("error.message").text(), span);
            }
            "task_complete" | "turn_complete" => self.builder.end(EndingKind::Finished, Text::default(), span),
            "turn_aborted" => self.builder.end(EndingKind::Interrupted, event.get("reason").text(), span),
            "thread_rolled_back" => self.builder.event(EventKind::Rewind, Text::default(), span),
            _ => {}
        }
    }

    /// The event repeats, so only one that moves the total is a new request.
    fn count_tokens(&mut self, info: Node) {
        let (total, usage) =
            (content::usage(info.get("total_token_usage")), content::usage(info.get("last_token_usage")));
        if !info.is_set() || std::mem::replace(&mut self.last_total, total) == total {
            return;
        }
        let run = &mut self.builder.run;
        run.usage = [run.usage, usage].into_iter().sum();
        let comes_first = *self.counts_come_first.get_or_insert(run.steps.is_empty());
        match run.steps.last_mut() {
            Some(step) if !comes_first => step.usage = [step.usage, usage].into_iter().sum(),
            _ => self.next_usage = usage,
        }
    }
}
