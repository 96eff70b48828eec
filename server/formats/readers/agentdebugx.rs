//! AgentDebugX's trajectories: one object, or its store with one to a line.

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{Call, EndingKind, Outcome, PromptKind, Run, Text};

use super::Format;
use crate::builder::{self, RunBuilder};
use crate::chat::content;
use crate::json::Node;
use crate::log::Log;
use crate::{notes, verdicts};

pub const FORMAT: Format = Format { id: "agentdebugx", recognises, read };

fn recognises(record: Node) -> bool {
    record.has("trace_id") && (record.get("events").item(0).has("event_type") || record.get("metadata").has(notes::KEY))
}

/// The store appends a run each time it is saved, so the last one stands.
fn read(log: &Log) -> Vec<Run> {
    let documents = log.records().filter(|document| recognises(document.root()));
    let runs = documents.map(|it| (it.root().get("trace_id").owned(), read_run(it.root())));
    let mut runs: Vec<_> = runs.collect::<FxHashMap<_, _>>().into_values().collect();
    runs.sort_by_key(|run| run.span);
    runs
}

fn read_run(trajectory: Node) -> Run {
    let (note, events) = (trajectory.get("metadata").get(notes::KEY), trajectory.get("events").items());
    let mut builder = RunBuilder::default();
    builder.cover(trajectory.span());
    builder.run.verdict = verdicts::inline(trajectory.get("metadata"));
    let speakers: FxHashSet<_> = events.clone().filter_map(speaker).collect();
    for event in events.clone() {
        builder.time = event.get("timestamp").time();
        if let Some(name) = speaker(event).filter(|_| speakers.len() > 1 && !note.exists()) {
            builder.agent = Some(trajlint_model::unescape(name).into());
        }
        add(&mut builder, event, note.exists());
    }
    let (run, goal) = (&mut builder.run, trajectory.get("goal"));
    [run.id, run.task_id, run.producer] = ["trace_id", "task_id", "framework"].map(|key| trajectory.get(key).owned());
    verdicts::add_task(run, || Some((goal.text(), goal.span())).filter(|_| !note.exists()));
    notes::restore(run, note, events.map(|event| (event.span(), event.get("metadata").get(notes::KEY))));
    builder.finish()
}

/// On a tool's events, `agent_name` is often the tool's.
fn speaker<'a>(event: Node<'a>) -> Option<&'a str> {
    let speaks =
        matches!(event.get("event_type").word(), "agent.step" | "llm.response" | "reflection" | "plan" | "handoff");
    Some(event.get("agent_name").word()).filter(|name| speaks && !matches!(*name, "user" | "human" | "system"))
}

/// In what trajlint wrote, `step_index` is the step's number. Elsewhere it may count events.
fn add(builder: &mut RunBuilder, event: Node, is_numbered: bool) {
    let (record, kind, name) = (event.span(), event.get("event_type").word(), event.get("agent_name").word());
    let (input, output, error) = (event.get("input"), event.get("output"), event.get("error").text());
    let words = content::text(output.any(&["content", "text"]).or(output));
    if is_numbered && event.get("step_index").number() > Some(builder.run.steps.len()) {
        builder.begin_step(record);
    }
    let is_awaited =
        builder.run.steps.last().and_then(|step| step.calls.last()).is_some_and(|call| call.result.is_none());
    match kind {
        "run.start" | "llm.call" => {}
        "run.end" | "error" if event.at("metadata.success").raw() == "false" => {
            builder.end(EndingKind::Finished, error.clone(), record);
            let verdict = &mut builder.run.verdict;
            (verdict.outcome, verdict.record, verdict.output) = (Outcome::Failed, Some(record), error);
        }
        "run.end" => builder.end(EndingKind::Finished, Text::default(), record),
        "tool.call" => {
            let stated = input.get("tool").or(event.at("metadata.tool_name")).or(event.get("agent_name"));
            let arguments = if input.has("tool") && !is_numbered {
                input.any(&["arguments", "input", "kwargs", "args"])
            } else {
                input
            };
            let tool = if is_numbered { event.get("agent_name") } else { stated };
            builder.act(builder::call(event.get("event_id"), tool, arguments.or(input), record));
        }
        "observation" | "agent.step" if name == "system" && builder.run.steps.is_empty() => {
            builder.run.system_prompt.push_line(words);
        }
        _ if kind == "human.feedback" || kind != "tool.result" && matches!(name, "user" | "human") => {
            builder.request(if words.is_empty() { content::text(input) } else { words }, record);
        }
        "tool.result" | "observation" | "error" if is_awaited || kind == "tool.result" => {
            let output = if is_numbered { words } else { content::result(event, record).output };
            let result = builder::printed_or_failed(output, error, record);
            let parent = event.get("parent_event_id").string().unwrap_or_default();
            if builder.answer(&parent, result.clone()).or_else(|| builder.answer_or_next("", result.clone())).is_none()
            {
                let tool = event.at("metadata.tool_name").or(event.get("agent_name"));
                builder.act(Call { result: Some(result), ..builder::call(event.get("event_id"), tool, input, record) });
            }
        }
        "observation" | "error" | "guardrail" | "memory.read" | "memory.write" => {
            builder.prompt(PromptKind::Context, Text::lines([words, error]), record);
        }
        "reflection" | "plan" => _ = builder.think(Text::lines([words, error]), record),
        _ => {
            let step = builder.step_for(record, |step| step.calls.is_empty() && step.message.is_empty());
            builder.step(step).message = Text::lines([words, error]);
        }
    }
}
