//! Assembles a run from what a reader finds, in the order it finds it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{
    Arg, Call, CallId, CallResult, Ending, EndingKind, Event, EventKind, Fork, Prompt, PromptKind, Run, Span, Step,
    StepId, Text, Usage,
};

use crate::json::{Document, Node};

#[derive(Default)]
pub struct RunBuilder {
    pub run: Run,
    /// The unanswered calls of each id, the latest last.
    pending: FxHashMap<String, Vec<CallId>>,
}

impl RunBuilder {
    /// Widens the run's span to hold `record`.
    pub fn cover(&mut self, record: Span) {
        let span = &mut self.run.span;
        if span.end == 0 {
            *span = record;
        } else if span.file == record.file {
            (span.start, span.end) = (span.start.min(record.start), span.end.max(record.end));
        }
    }

    pub fn prompt(&mut self, kind: PromptKind, text: Text, record: Span) {
        if !text.is_empty() {
            self.run.prompts.push(Prompt { kind, text, record, steps_before: self.run.steps.len() });
        }
    }

    pub fn event(&mut self, kind: EventKind, text: Text, record: Span) {
        self.run.events.push(Event { kind, text, record, steps_before: self.run.steps.len() });
    }

    pub fn end(&mut self, kind: EndingKind, detail: Text, record: Span) {
        self.run.ending = Ending { kind, detail, record: Some(record) };
    }

    pub fn begin_step(&mut self, record: Span) -> StepId {
        self.run.steps.push(Step { records: vec![record], ..Step::default() });
        StepId(self.run.steps.len() - 1)
    }

    pub fn last_step(&self) -> Option<StepId> {
        self.run.steps.len().checked_sub(1).map(StepId)
    }

    pub fn step(&mut self, id: StepId) -> &mut Step {
        &mut self.run.steps[id.0]
    }

    pub fn add_call(&mut self, step: StepId, call: Call) -> CallId {
        let id = CallId { step, index: self.run.step(step).calls.len() };
        if call.result.is_none() {
            self.pending.entry(call.id.decode().into_owned()).or_default().push(id);
        }
        let calls = &mut self.step(step).calls;
        // Most steps make one call, and a list would start with room for four.
        calls.reserve_exact(usize::from(calls.is_empty()));
        calls.push(call);
        id
    }

    /// Gives `result` to the latest unanswered call of that id; within one step, to the first.
    pub fn answer(&mut self, id: &str, result: CallResult) -> Option<CallId> {
        let waiting = self.pending.get_mut(id)?;
        let step = waiting.last()?.step;
        let call = waiting.remove(waiting.partition_point(|call| call.step < step).min(waiting.len() - 1));
        if waiting.is_empty() {
            self.pending.remove(id);
        }
        self.step(call.step).calls[call.index].result = Some(result);
        Some(call)
    }

    /// As [`Self::answer`], but a result whose id is empty or unknown goes to the last step's first unanswered call.
    pub fn answer_or_next(&mut self, id: &str, result: CallResult) -> Option<CallId> {
        if !id.is_empty() && self.pending.contains_key(id) {
            return self.answer(id, result);
        }
        let calls = &self.run.steps.last()?.calls;
        let next = calls.get(calls.partition_point(|call| call.result.is_some()))?.id.clone();
        (id.is_empty() || next.is_empty()).then(|| self.answer(&next.decode(), result))?
    }

    /// The calls that have no result yet, in no order.
    pub fn unanswered(&self) -> impl Iterator<Item = CallId> {
        self.pending.values().flatten().copied()
    }

    /// Takes in a subagent's steps, under the call that started it.
    pub fn adopt(&mut self, parent: CallId, name: Arc<str>, subagent: Run) {
        let base = self.run.steps.len();
        self.run.steps.extend(subagent.steps.into_iter().map(|step| Step {
            parent: Some(step.parent.map_or(parent, |call| CallId { step: StepId(base + call.step.0), ..call })),
            agent: step.agent.or_else(|| Some(name.clone())),
            ..step
        }));
    }

    /// Puts subagents in their place, and works out the totals that the log does not state.
    pub fn finish(self) -> Run {
        let mut run = self.run;
        if run.steps.iter().any(|step| step.parent.is_some()) {
            nest_subagents(&mut run);
        }
        let counted: Usage = run.steps.iter().map(|step| step.usage).sum();
        let cost_usd = run.usage.cost_usd.or(counted.cost_usd);
        run.usage = Usage { cost_usd, ..if run.usage.input_tokens == 0 { counted } else { run.usage } };
        let times = run.steps.iter().filter_map(|step| step.time);
        let elapsed = times.clone().max().zip(times.min()).map(|(last, first)| last.abs_diff(first));
        run.duration_ms = run.duration_ms.or(elapsed.filter(|&ms| ms > 0));
        let directive = run.prompts.iter().rfind(|prompt| prompt.text.head(32).starts_with(Fork::MARK));
        run.fork = directive.map(|prompt| Fork { kept_steps: prompt.steps_before });
        run
    }
}

/// Reorders the steps so that each subagent's follow the step that started it, one subagent after another.
fn nest_subagents(run: &mut Run) {
    let count = run.steps.len();
    let mut children = vec![Vec::new(); count];
    let mut main = Vec::new();
    for (id, step) in run.numbered_steps() {
        match step.parent.filter(|parent| parent.step < id) {
            Some(parent) => children[parent.step.0].push((parent.index, id.0)),
            None => main.push(id.0),
        }
    }
    let (mut places, mut placed) = (vec![0; count], 0);
    let mut stack: Vec<usize> = main.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        (places[index], placed) = (placed, placed + 1);
        children[index].sort_unstable();
        stack.extend(children[index].iter().rev().map(|&(_, child)| child));
    }
    let counts = run.prompts.iter_mut().map(|prompt| &mut prompt.steps_before);
    for before in counts.chain(run.events.iter_mut().map(|event| &mut event.steps_before)) {
        *before = main.get(main.partition_point(|&index| index < *before)).map_or(count, |&next| places[next]);
    }
    let mut steps: Vec<_> = places.iter().zip(std::mem::take(&mut run.steps)).collect();
    steps.sort_by_key(|(place, _)| **place);
    let moved = |call: CallId| CallId { step: StepId(places[call.step.0]), ..call };
    run.steps = steps.into_iter().map(|(_, step)| Step { parent: step.parent.map(moved), ..step }).collect();
}

/// A call whose `input` is an object, JSON inside a string, or free text.
pub fn call(id: Node, tool: Node, input: Node, record: Span) -> Call {
    let text = input.text();
    let embedded = input.is_string().then(|| Document::embedded(&text)).flatten();
    let members = embedded.as_ref().map_or(input, Document::root).members();
    let args = members.map(|(name, value)| Arg {
        name: trajlint_model::unescape(name).into_owned(),
        value: if value.is_set() { value.text() } else { "null".into() },
        is_string: value.is_string(),
    });
    Call {
        id: id.text(),
        tool: tool.owned().unwrap_or_default(),
        args: args.collect(),
        input: text,
        record,
        result: None,
    }
}

/// A shell command that the log gives as plain text.
pub fn shell_call(command: Text, record: Span) -> Call {
    let args = vec![Arg { name: "command".into(), value: command.clone(), is_string: true }];
    Call { tool: "bash".into(), args, input: command, record, ..Call::default() }
}
