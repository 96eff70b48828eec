//! Finds the call that started each subagent. Every release of Claude Code links them differently.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{CallId, Source, StepId};

use crate::builder::RunBuilder;
use crate::chat::content;
use crate::json::{Node, Records};
use crate::log::Log;

/// A subagent, known by the call that started it.
pub type Thread = CallId;

#[derive(Clone, Default)]
pub struct Subagents {
    /// By a call's id, an agent's id or a record's uuid.
    threads: FxHashMap<String, Thread>,
    /// The delegating calls, and those of them whose subagent has shown no record.
    seen: FxHashSet<Thread>,
    waiting: Vec<Thread>,
    /// The agent ids that results gave.
    ids: FxHashMap<Thread, String>,
    /// The calls that started workflows, with each one's run id.
    workflows: Vec<(CallId, String)>,
}

impl Subagents {
    pub fn note_calls(&mut self, step: StepId, builder: &RunBuilder) {
        let calls = builder.run.step(step).calls.iter().enumerate().rev();
        let delegating = calls.take(16).filter(|(_, call)| matches!(&*call.tool, "Task" | "Agent"));
        for (index, call) in delegating.rev() {
            let thread = CallId { step, index };
            if self.seen.insert(thread) {
                self.threads.insert(call.id.decode().into_owned(), thread);
                self.waiting.push(thread);
            }
        }
    }

    pub fn note_agent(&mut self, call: CallId, id: String) {
        // A skill can run in an agent of its own too.
        if self.seen.insert(call) {
            self.waiting.push(call);
        }
        self.ids.insert(call, id);
    }

    pub fn note_workflow(&mut self, call: CallId, id: String) {
        self.workflows.push((call, id));
    }

    /// The subagent whose message a `progress` record holds.
    pub fn thread_in_progress(&mut self, record: Node, builder: &RunBuilder) -> Option<Thread> {
        let id = record.get("parentToolUseID").word();
        let thread = self.threads.get(id).copied().or_else(|| builder.unanswered_call(id))?;
        if !self.ids.contains_key(&thread)
            && let Some(agent) = record.at("data.agentId").owned()
        {
            self.note_agent(thread, agent);
        }
        Some(thread)
    }

    /// `None` for the main agent's records, and so for all in a subagent's own file.
    pub fn thread_of(&mut self, record: Node, builder: &RunBuilder) -> Option<Thread> {
        if self.seen.is_empty() {
            return None;
        }
        let by_call = record.get("parent_tool_use_id");
        if by_call.is_set() || !record.get("isSidechain").is_true() {
            return self.threads.get(by_call.word()).copied();
        }
        let known = ["agentId", "parentUuid"].iter().find_map(|key| self.threads.get(record.get(key).word()).copied());
        let thread = known.or_else(|| self.start(record, builder))?;
        self.threads.insert(record.any(&["agentId", "uuid"]).owned()?, thread);
        Some(thread)
    }

    /// A subagent's first record repeats the prompt that it was given.
    fn start(&mut self, record: Node, builder: &RunBuilder) -> Option<Thread> {
        let prompt = content::text(record.at("message.content"));
        let gave_it =
            |&call: &Thread| builder.run.call(call).arg("prompt").is_some_and(|it| it.decode() == prompt.decode());
        let recent = self.waiting.len().saturating_sub(64);
        let place = self.waiting[recent..].iter().position(gave_it).map(|place| recent + place);
        let place = place.or(self.waiting.len().checked_sub(1).filter(|_| !record.get("parentUuid").is_set()));
        place.map(|place| self.waiting.remove(place)).or_else(|| builder.run.steps.last()?.parent)
    }

    pub fn name(&self, thread: Thread, builder: &RunBuilder) -> Arc<str> {
        builder.run.call(thread).arg("subagent_type").map_or("subagent".into(), |name| name.head(80).into())
    }

    /// The subagents that have a file of their own.
    pub fn files(&self, log: &Log, builder: &RunBuilder) -> Vec<(Thread, Arc<str>, Arc<Source>)> {
        let folder = PathBuf::from(log.source().path().file_stem().unwrap_or_default()).join("subagents");
        let mut ids = self.ids.clone();
        // One that is still at work has no result yet, only a note beside its file.
        if self.waiting.iter().any(|thread| !ids.contains_key(thread)) {
            ids.extend(log.files.list(&log.folder().join(&folder)).iter().filter_map(|path| {
                let id = path.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".meta.json")?;
                Some((*self.threads.get(log.open_json(path)?.root().get("toolUseId").word())?, id.to_owned()))
            }));
        }
        let opened = self.waiting.iter().filter_map(|&thread| {
            let name = format!("agent-{}.jsonl", ids.get(&thread)?);
            let source = log.open_named(folder.join(&name)).or_else(|| log.open_named(&name))?;
            Some((thread, self.name(thread, builder), source))
        });
        let mut files: Vec<_> = opened.collect();
        for (call, id) in &self.workflows {
            let agents = workflow_files(log, &folder.join("workflows").join(id)).into_iter().zip(1..);
            files.extend(agents.map(|(source, number)| (*call, format!("workflow agent {number}").into(), source)));
        }
        files
    }
}

/// The logs of a workflow's agents, in the order in which they started.
fn workflow_files(log: &Log, folder: &Path) -> Vec<Arc<Source>> {
    let open = |path: &PathBuf| {
        let name = path.file_name()?.to_str()?;
        if name.starts_with("agent-") && name.ends_with(".jsonl") { log.open_named(folder.join(name)) } else { None }
    };
    let mut sources: Vec<_> = log.files.list(&log.folder().join(folder)).iter().filter_map(open).collect();
    sources.sort_by_cached_key(|source| Records::new(source).next().and_then(|it| it.root().get("timestamp").time()));
    sources
}
