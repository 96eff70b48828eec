//! ATIF, with each subagent as an embedded trajectory.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use trajlint_model::{CallId, Run, Step, StepId, Usage};

use super::{Entry, arguments, call_ids, extension, sparse, timeline, timestamp, tools, words};
use crate::{NESTING_LIMIT, notes};

pub fn atif(run: &Run) -> Value {
    let mut writer = Writer { run, ids: call_ids(run), threads: FxHashMap::default() };
    // For each step: how deep it is, and the call whose trajectory holds it.
    let mut places: Vec<(usize, Option<CallId>)> = Vec::new();
    for entry in timeline(run) {
        let mut thread = None;
        if let Entry::Step(_, step) = entry {
            let above = step.parent.and_then(|call| places.get(call.step.0).copied());
            let place = above.map_or((0, None), |it| if it.0 < NESTING_LIMIT { (it.0 + 1, step.parent) } else { it });
            places.push(place);
            thread = place.1;
        }
        writer.threads.entry(thread).or_default().push(entry);
    }
    let mut trajectory = writer.trajectory(None);
    trajectory["agent"] = sparse(json!({
        "name": run.producer.as_deref().unwrap_or("agent"),
        "version": "unknown",
        "model_name": run.model,
        "tool_definitions": tools(run),
    }));
    trajectory["final_metrics"] = metrics(run.usage, "total_");
    trajectory["extra"] = extension(notes::of_run(run));
    sparse(trajectory)
}

struct Writer<'a> {
    run: &'a Run,
    ids: Vec<Vec<String>>,
    /// The entries of the main agent and of each call's subagent.
    threads: FxHashMap<Option<CallId>, Vec<Entry<'a>>>,
}

impl Writer<'_> {
    fn trajectory(&self, thread: Option<CallId>) -> Value {
        let (mut steps, mut subagents, mut name) = (Vec::new(), Vec::new(), None);
        // A trajectory needs a step, even for a run that has none.
        if thread.is_none() && (!self.run.system_prompt.is_empty() || self.threads.is_empty()) {
            steps.push(json!({"step_id": 1, "source": "system", "message": self.run.system_prompt.decode()}));
        }
        for entry in self.threads.get(&thread).into_iter().flatten() {
            let number = steps.len() + 1;
            steps.push(match *entry {
                Entry::Prompt(prompt) => {
                    let (message, extra) = (prompt.text.decode(), extension(notes::of_prompt(prompt)));
                    sparse(json!({"step_id": number, "source": "user", "message": message, "extra": extra}))
                }
                Entry::Step(id, step) => {
                    name = name.or(step.agent.as_deref());
                    self.step(number, id, step, &mut subagents)
                }
            });
        }
        let mut trajectory = json!({
            "schema_version": "ATIF-v1.7",
            "session_id": self.run.id.as_deref().unwrap_or("run"),
            "trajectory_id": thread.map(|call| &self.ids[call.step.0][call.index]),
            "agent": {"name": name.unwrap_or("subagent"), "version": "unknown"},
            "extra": extension(notes::of_run(&Run::default())),
        });
        (trajectory["steps"], trajectory["subagent_trajectories"]) = (steps.into(), subagents.into());
        sparse(trajectory)
    }

    fn step(&self, number: usize, id: StepId, step: &Step, subagents: &mut Vec<Value>) -> Value {
        let (mut calls, mut results) = (Vec::new(), Vec::new());
        for (index, (call, name)) in step.calls.iter().zip(&self.ids[id.0]).enumerate() {
            calls.push(json!({"tool_call_id": name, "function_name": call.tool, "arguments": arguments(call)}));
            let thread = Some(CallId { step: id, index });
            let delegates = self.threads.contains_key(&thread);
            subagents.extend(delegates.then(|| self.trajectory(thread)));
            if call.result.is_some() || delegates {
                results.push(sparse(json!({
                    "source_call_id": name,
                    "content": call.result.as_ref().map(|result| result.output.decode()),
                    "subagent_trajectory_ref": delegates.then(|| json!([{"trajectory_id": name}])),
                })));
            }
        }
        results.extend(step.reply.iter().map(|reply| json!({"content": reply.text.decode()})));
        sparse(json!({
            "step_id": number,
            "timestamp": timestamp(step),
            "source": "agent",
            "reasoning_content": words(&step.thought),
            "message": step.message.decode(),
            "tool_calls": calls,
            "observation": sparse(json!({"results": results})),
            "metrics": metrics(step.usage, ""),
            "extra": extension(notes::of_step(step, false)),
        }))
    }
}

fn metrics(usage: Usage, prefix: &str) -> Value {
    let counts = [("prompt", usage.input_tokens), ("completion", usage.output_tokens), ("cached", usage.cached_tokens)];
    let counts = counts.into_iter().filter(|(_, count)| *count > 0);
    let counts = counts.map(|(name, count)| (format!("{prefix}{name}_tokens"), Value::from(count)));
    counts.chain(usage.cost_usd.map(|cost| (format!("{prefix}cost_usd"), cost.into()))).collect()
}
