//! The Agent Trajectory Interchange Format, which Harbor and Terminus-2 write.

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, CallResult, DamageKind, EventKind, PromptKind, Reply, Run, StepId, Text, Usage};

use super::Format;
use crate::NESTING_LIMIT;
use crate::builder::RunBuilder;
use crate::chat::{actions, content, status};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::notes;

pub const FORMAT: Format = Format { id: "atif", recognises, read };

fn recognises(record: Node) -> bool {
    record.get("schema_version").word().starts_with("ATIF-")
}

fn read(log: &Log) -> Vec<Run> {
    let documents = log.records().filter(|document| recognises(document.root()));
    documents.map(|document| read_run(log, document.root(), 0)).collect()
}

fn read_run(log: &Log, trajectory: Node, depth: usize) -> Run {
    let note = trajectory.get("extra").get(notes::KEY);
    let mut reader = Reader {
        log,
        builder: RunBuilder::default(),
        depth,
        is_plain: note.exists(),
        split_turn: None,
        sidechains: FxHashMap::default(),
    };
    reader.builder.cover(trajectory.span());
    let (run, agent) = (&mut reader.builder.run, trajectory.get("agent"));
    run.id = trajectory.any(&["session_id", "trajectory_id"]).owned();
    run.producer = agent.get("name").owned();
    run.model = agent.get("model_name").owned();
    run.cwd = agent.at("extra.cwds").item(0).or(agent.at("extra.cwd")).owned();
    run.tools = content::tools(agent.get("tool_definitions"));
    let mut continued = reader.read_part(trajectory);
    while let Some(document) = continued {
        continued = reader.read_part(document.root());
    }
    let entries = trajectory.get("steps").items().map(|entry| (entry.span(), entry.get("extra").get(notes::KEY)));
    notes::restore(&mut reader.builder.run, note, entries);
    reader.builder.finish()
}

struct Reader<'a> {
    log: &'a Log<'a>,
    builder: RunBuilder,
    depth: usize,
    /// trajlint wrote it, so no call hides in a message and every result names its call.
    is_plain: bool,
    /// The last step, if the next entry may be more of the same turn.
    split_turn: Option<StepId>,
    /// The call that started each subagent whose entries stand among the main agent's.
    sidechains: FxHashMap<String, CallId>,
}

impl Reader<'_> {
    /// Returns the file in which the run goes on.
    fn read_part(&mut self, trajectory: Node) -> Option<Document> {
        let is_continuation = !self.builder.run.steps.is_empty();
        for entry in trajectory.get("steps").items() {
            let (message, record) = (content::text(entry.get("message")), entry.span());
            let is_copied = entry.get("is_copied_context").is_true();
            let sidechain = entry.at("extra.is_sidechain").is_true().then(|| entry.at("extra.agent_id").word());
            self.builder.parent = sidechain.and_then(|id| self.sidechains.get(id)).copied();
            self.builder.agent = sidechain.map(|_| "subagent".into());
            match entry.get("source").word() {
                // A part that is opened alone still needs its task.
                source if is_copied && (is_continuation || source != "user" || self.builder.run.task().is_some()) => {}
                "agent" => self.read_step(trajectory, entry),
                _ if let Some(id) = sidechain => self.start_sidechain(id, &message),
                "user" => {
                    let run = &self.builder.run;
                    let after_compaction = run.events.last().is_some_and(|event| event.steps_before == run.steps.len());
                    let kind = if after_compaction { PromptKind::Context } else { PromptKind::Request };
                    self.builder.prompt(kind, message, record);
                    self.split_turn = None;
                }
                _ if entry.at("extra.context_management").exists()
                    || !self.builder.run.steps.is_empty() && message.head(200).contains("summarization") =>
                {
                    self.builder.event(EventKind::Compaction, message, record);
                }
                _ if self.builder.run.steps.is_empty() => self.builder.run.system_prompt.push_line(message),
                _ => self.builder.prompt(PromptKind::Context, message, record),
            }
        }
        let totals = trajectory.get("final_metrics");
        let count = |key| totals.get(key).number().unwrap_or(0);
        self.builder.run.usage = Usage {
            input_tokens: count("total_prompt_tokens"),
            cached_tokens: count("total_cached_tokens"),
            output_tokens: count("total_completion_tokens"),
            cost_usd: totals.get("total_cost_usd").number(),
        };
        let next = self.open(trajectory.get("continued_trajectory_ref"))?;
        self.builder.event(EventKind::Compaction, Text::default(), trajectory.get("continued_trajectory_ref").span());
        Some(next)
    }

    /// A subagent's prompt is an argument of the call that started it.
    fn start_sidechain(&mut self, id: &str, prompt: &Text) {
        const MOST_SEARCHED: usize = 64;
        let (prompt, steps) = (prompt.decode(), self.builder.run.numbered_steps().rev().take(MOST_SEARCHED));
        let mut callers = steps.filter_map(|(step, it)| {
            let index = it
                .calls
                .iter()
                .take(MOST_SEARCHED)
                .position(|call| call.arg("prompt").is_some_and(|it| it.decode() == prompt))?;
            Some(CallId { step, index })
        });
        self.sidechains.extend(callers.next().map(|call| (id.to_owned(), call)));
    }

    fn open(&self, reference: Node) -> Option<Document> {
        let name = reference.string()?;
        let source = self.log.open_named(&*name);
        if source.is_none() {
            let message =
                format!("part of the run is in `{}`, which is not in this folder", trajlint_model::one_line(&name, 80));
            self.log.report(DamageKind::MissingFile, reference.span(), message);
        }
        self.log.records_of(&source?).next()
    }

    fn read_step(&mut self, trajectory: Node, entry: Node) {
        let (record, time) = (entry.span(), entry.get("timestamp").time());
        let mut message = content::text(entry.get("message"));
        let thought = entry.get("reasoning_content").text();
        // Harbor's Claude Code converter gives each block of a turn its own entry, and makes up a message for calls.
        let is_converted = entry.at("extra.is_sidechain").exists();
        if is_converted && entry.has("tool_calls") && message.head(9) == "Executed " {
            message = Text::default();
        }
        let same_turn = self.split_turn.filter(|&id| {
            let step = self.builder.run.step(id);
            (&step.agent, step.parent) == (&self.builder.agent, self.builder.parent)
                && (step.calls.is_empty() || step.time == time)
        });
        same_turn.inspect(|&id| self.builder.step(id).records.push(record));
        let id = same_turn.unwrap_or_else(|| self.builder.begin_step(record));
        self.split_turn = is_converted.then_some(id);
        let step = self.builder.step(id);
        for (known, new) in [(&mut step.message, message), (&mut step.thought, thought)] {
            if known.stored() != new.stored() {
                known.push_line(new);
            }
        }
        step.time = time;
        step.usage =
            Some(content::usage(entry.get("metrics"))).filter(|usage| *usage != Usage::default()).unwrap_or(step.usage);
        let mut calls: Vec<_> = entry.get("tool_calls").items().map(|call| content::call(call, record)).collect();
        if calls.is_empty() && entry.has("observation") && !self.is_plain {
            (step.message, calls) = actions::split(&step.message, record);
        }
        calls.into_iter().for_each(|call| _ = self.builder.add_call(id, call));
        for result in entry.at("observation.results").items() {
            let call = self.answer(id, entry, result);
            call.filter(|_| !self.is_plain).inspect(|&call| status::read(self.builder.call(call)));
            for reference in result.get("subagent_trajectory_ref").items() {
                call.inspect(|&call| self.adopt(call, trajectory, reference));
            }
        }
    }

    fn answer(&mut self, step: StepId, entry: Node, node: Node) -> Option<CallId> {
        // Harbor's converters note a failure on the result, each in its own way. Older ones noted it on the entry.
        let noted = |path| node.get("extra").at(path).or(entry.get("extra").at(path));
        let mut result = content::result(noted("tool_result_metadata.raw_tool_result").or(node), node.span());
        result.is_error |= noted("tool_result_is_error").is_true()
            || node.at("extra.is_error").is_true()
            || node.at("extra.status").word() == "error";
        if let Some(id) = node.get("source_call_id").string() {
            return self.builder.answer(&id, result);
        }
        let open = self.builder.run.step(step).calls.iter().filter(|call| call.result.is_none());
        let commands: Vec<Text> = open.map(|call| call.arg("keystrokes").unwrap_or(&call.input).clone()).collect();
        if commands.is_empty() || self.is_plain || actions::is_complaint(&result.output) {
            let reply =
                self.builder.step(step).reply.get_or_insert(Reply { text: Text::default(), record: result.record });
            reply.text.push_line(result.output);
            return None;
        }
        let is_shared = entry.at("observation.results").items().nth(1).is_none();
        let outputs = if is_shared { split_screen(&result.output, &commands) } else { vec![result.output.clone()] };
        let answered =
            outputs.into_iter().map(|output| self.builder.answer_or_next("", CallResult { output, ..result.clone() }));
        answered.fold(None, |_, call| call)
    }

    fn adopt(&mut self, call: CallId, trajectory: Node, reference: Node) {
        let id = reference.get("trajectory_id");
        let mut embedded = trajectory.get("subagent_trajectories").items();
        let embedded = embedded.find(|it| id.is_set() && it.get("trajectory_id").raw() == id.raw());
        let file = if embedded.is_none() { self.open(reference.get("trajectory_path")) } else { None };
        if let Some(subagent) = embedded.or(file.as_ref().map(Document::root)).filter(|_| self.depth < NESTING_LIMIT) {
            let name = subagent.at("agent.name").string().unwrap_or("subagent".into());
            self.builder.adopt(call, name.into(), read_run(self.log, subagent, self.depth + 1));
        }
    }
}

/// Shares out a terminal's screen among the commands that were typed, at the line where each is echoed.
fn split_screen(screen: &Text, commands: &[Text]) -> Vec<Text> {
    let text = screen.decode();
    let (mut starts, mut at) = (vec![0], 0);
    for command in &commands[1..] {
        let opening = command.head(40);
        let echoes = ["# ", "$ "].map(|prompt| format!("{prompt}{}", opening.lines().next().unwrap_or_default()));
        let from = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let found = echoes.iter().find_map(|echo| text[from..].find(echo)).map(|length| from + length);
        at = found.and_then(|found| text[..found].rfind('\n')).map_or(at, |line| line + 1);
        starts.push(at);
    }
    let mut slicer = screen.slicer();
    starts.iter().zip(starts[1..].iter().chain([&text.len()])).map(|(&start, &end)| slicer.slice(start..end)).collect()
}
