//! Pairs Codex's calls with what came of them, which a script or a long command spreads over several records.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{Call, CallId, CallResult, FileChange, Span, StepId};

use super::{changes, output, script};
use crate::builder::{RunBuilder, printed};
use crate::chat::content;
use crate::json::Node;

#[derive(Clone, Default)]
pub struct Shell {
    /// The calls that each running script makes, by the script's call id.
    scripts: FxHashMap<String, Vec<CallId>>,
    /// Those of them that run a command, by its text.
    commands: FxHashMap<String, VecDeque<CallId>>,
    /// The commands that are still running, by the session id with which the agent polls them.
    running: FxHashMap<String, CallId>,
    /// The session ids that it has polled or typed to.
    polled: FxHashSet<String>,
    spawners: FxHashMap<String, CallId>,
    /// The patches of running scripts that no event has told of.
    patches: VecDeque<CallId>,
    /// What calls changed, which is told before their results.
    changes: Vec<(CallId, Vec<FileChange>)>,
}

impl Shell {
    pub fn call(&mut self, builder: &mut RunBuilder, call: Call) -> StepId {
        let (name, is_script) = (call.id.decode().into_owned(), call.tool == "exec" && call.args.is_empty());
        let mut ids = Vec::new();
        for call in if is_script { script::calls(call) } else { vec![call] } {
            let command =
                call.arg("cmd").or(call.arg("command")).filter(|_| is_script).map(|it| it.decode().into_owned());
            let is_spawner = call.tool == "spawn_agent";
            let is_scripted_patch = is_script && call.tool == "apply_patch";
            let id = builder.act(call);
            self.patches.extend(is_scripted_patch.then_some(id));
            command.into_iter().for_each(|command| self.commands.entry(command).or_default().push_back(id));
            self.spawners.extend(is_spawner.then(|| (name.clone(), id)));
            ids.push(id);
        }
        let step = ids[0].step;
        self.scripts.extend(is_script.then_some((name, ids)));
        step
    }

    pub fn spawner(&self, id: &str) -> Option<CallId> {
        self.spawners.get(id).copied()
    }

    /// A script need not print how its commands went, nor the agent wait for one, but an event tells of each.
    pub fn note_execution(&mut self, builder: &mut RunBuilder, event: Node, record: Span) {
        let line = event.get("command").items().last().and_then(Node::string).unwrap_or_default();
        if let Some(call) = self.commands.get_mut(&*line).and_then(VecDeque::pop_front) {
            builder.call(call).result = Some(output::execution(event, record));
        } else if let Some(session) = event.get("process_id").string().filter(|it| !self.polled.contains(&**it))
            && let Some(command) = self.running.remove(&*session)
        {
            // The event repeats what the call had already printed.
            let whole = output::execution(event, record);
            let seen = builder.run.call(command).result.as_ref().map_or(0, |it| it.output.decode().len());
            let rest = whole.output.slice(seen..whole.output.decode().len().max(seen));
            builder.follow(command, rest, whole.exit_code);
        }
    }

    /// The event of a script's patch has an id of its own, so it is known by its place.
    pub fn note_patch(&mut self, builder: &RunBuilder, event: Node) {
        let id = event.any(&["call_id", "id"]).word();
        let named = builder.unanswered_call(id).filter(|_| !self.scripts.contains_key(id));
        if let Some(call) = named.or_else(|| self.patches.pop_front()) {
            self.changes.push((call, changes::read(event)));
        }
    }

    /// Gives each result the changes that were told of its call.
    pub fn finish(self, builder: &mut RunBuilder) {
        for (call, changes) in self.changes {
            if let Some(result) = &mut builder.call(call).result {
                result.changes.extend(changes);
            }
        }
    }

    pub fn answer(&mut self, builder: &mut RunBuilder, item: Node, record: Span) -> Option<CallId> {
        let (name, (result, session)) = (content::answered_id(item), output::read(item, record));
        let id = match self.scripts.remove(&*name) {
            Some(calls) => self.answer_script(builder, &calls, &result)?,
            None => builder.answer_or_keep(&name, result.clone())?,
        };
        let call = builder.run.call(id);
        let only_waits = call.arg("chars").is_none_or(|chars| chars.is_empty());
        match call.arg("session_id").map(|polled| polled.decode().into_owned()) {
            Some(polled) => {
                if let Some(&command) = self.running.get(&polled).filter(|_| only_waits) {
                    builder.follow(command, result.output, result.exit_code);
                }
                self.polled.insert(polled);
            }
            None => self.running.extend(session.map(|session| (session, id))),
        }
        Some(id)
    }

    /// What the script printed goes to the first call that nothing has told of. If it failed, no later one ran.
    fn answer_script(&mut self, builder: &mut RunBuilder, calls: &[CallId], result: &CallResult) -> Option<CallId> {
        if self.scripts.is_empty() {
            self.commands.clear();
            self.patches.clear();
        }
        let mut untold: Vec<_> = calls.iter().copied().filter(|&id| builder.run.call(id).result.is_none()).collect();
        // A patch prints nothing unless it fails, so the output is more likely another call's.
        untold.sort_by_key(|&id| builder.run.call(id).tool == "apply_patch" && !result.is_error);
        let (&first, later) = untold.split_first()?;
        builder.call(first).result = Some(result.clone());
        for &id in later {
            let silence = printed(Default::default(), result.record);
            builder.call(id).result = Some(CallResult { denied: result.is_error, ..silence });
        }
        Some(first)
    }
}
