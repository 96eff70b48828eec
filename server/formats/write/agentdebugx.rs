//! AgentDebugX's trajectory, with events laid out as its own importers lay them out.

use serde_json::{Value, json};
use trajlint_model::{Run, Step, StepId};

use super::{Entry, arguments, call_ids, extension, sparse, timeline, timestamp, words};
use crate::notes;

pub fn agentdebugx(run: &Run) -> Value {
    let ids = call_ids(run);
    let mut writer = Writer { trace: run.id.as_deref().unwrap_or("run"), events: Vec::new(), step: 0, time: None };
    if !run.system_prompt.is_empty() {
        writer.add("system", "observation", json!({"output": run.system_prompt.decode()}));
    }
    for entry in timeline(run) {
        match entry {
            Entry::Prompt(prompt) => {
                let fields = json!({"output": prompt.text.decode(), "metadata": extension(notes::of_prompt(prompt))});
                writer.add("user", "observation", fields);
            }
            Entry::Step(id, step) => writer.add_step(id, step, &ids[id.0]),
        }
    }
    let mut trajectory = sparse(json!({
        "trace_id": writer.trace,
        "task_id": run.task_id,
        "goal": run.task().map(|task| task.text.decode()),
        "framework": run.producer,
        "started_at": run.steps.first().and_then(timestamp),
        "ended_at": run.steps.last().and_then(timestamp),
        "metadata": extension(notes::of_run(run)),
    }));
    trajectory["events"] = writer.events.into();
    trajectory
}

struct Writer<'a> {
    trace: &'a str,
    events: Vec<Value>,
    /// The number and the time of the current step.
    step: usize,
    time: Option<String>,
}

impl Writer<'_> {
    fn add_step(&mut self, id: StepId, step: &Step, ids: &[String]) {
        (self.step, self.time) = (id.number(), timestamp(step));
        let (agent, first) = (step.agent.as_deref().unwrap_or("agent"), self.events.len());
        if !step.thought.is_empty() {
            self.add(agent, "reflection", json!({"module": "reasoning", "output": step.thought.decode()}));
        }
        if !step.message.is_empty() || step.thought.is_empty() {
            self.add(agent, "llm.response", json!({"output": words(&step.message)}));
        }
        self.events[first]["metadata"] = extension(notes::of_step(step, true));
        for (call, id) in step.calls.iter().zip(ids) {
            let fields = json!({"event_id": id, "module": "tool", "input": arguments(call)});
            self.add(&call.tool, "tool.call", fields);
        }
        for (call, id) in step.calls.iter().zip(ids) {
            let Some(result) = &call.result else { continue };
            let failed = result.is_error || result.exit_code.is_some_and(|code| code != 0);
            let field = if failed { "error" } else { "output" };
            self.add(
                &call.tool,
                "tool.result",
                json!({"parent_event_id": id, "module": "tool", field: result.output.decode()}),
            );
        }
        if let Some(reply) = &step.reply {
            self.add(
                "user",
                "observation",
                json!({"output": reply.text.decode(), "metadata": extension(notes::of_reply())}),
            );
        }
    }

    fn add(&mut self, agent: &str, kind: &str, fields: Value) {
        let mut event = json!({
            "event_id": format!("evt_{}", self.events.len()),
            "trace_id": self.trace,
            "agent_name": agent,
            "event_type": kind,
            "step_index": self.step,
            "timestamp": self.time,
        });
        if let (Value::Object(event), Value::Object(fields)) = (&mut event, fields) {
            event.extend(fields);
        }
        self.events.push(sparse(event));
    }
}
