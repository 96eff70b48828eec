//! From one trace's operations to a run.
//!
//! A call can show in the model's reply, in the tool's own operation and in the next request, and any may be missing.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::{Call, CallId, CallResult, EndingKind, EventKind, PromptKind, Reply, Run, Span, StepId, Text};

use super::said::Said;
use super::{Operation, Request, Work, tree};
use crate::builder::{RunBuilder, printed};
use crate::chat::actions;
use crate::chat::speakers::Role;

pub fn run(operations: Vec<Operation>) -> Run {
    let places = tree::places(&operations);
    let name = |index: usize| match &operations[places[index].agent?].work {
        Work::Agent(name) => Some(Arc::<str>::from(&**name)),
        _ => None,
    };
    let is_request = |index: usize| matches!(operations[index].work, Work::Model(_));
    let mut order: Vec<_> = (0..operations.len()).filter(|&index| !places[index].is_repeat).collect();
    // A quick tool can share its millisecond with the request that follows it.
    order.sort_by_key(|&index| (operations[index].start, is_request(index)));
    let leading = order.iter().filter(|&&index| is_request(index) && places[index].tool.is_none());
    let is_team = leading.map(|&index| name(index)).collect::<FxHashSet<_>>().len() > 1;
    let (mut assembler, mut calls) = (Assembler::default(), FxHashMap::<usize, CallId>::default());
    for index in order {
        let (operation, builder) = (&operations[index], &mut assembler.builder);
        builder.cover(operation.record);
        builder.time = operation.start.0;
        builder.parent = places[index].tool.and_then(|tool| calls.get(&tool)).copied();
        builder.agent = match builder.parent {
            Some(call) => name(index).or_else(|| Some(builder.run.call(call).tool.as_str().into())),
            None => name(index).filter(|_| is_team),
        };
        match &operation.work {
            Work::Model(request) => assembler.add_request(request, operation),
            Work::Tool(call) => _ = calls.insert(index, assembler.add_tool(call)),
            Work::Agent(_) | Work::Other => {}
        }
    }
    let mut builder = assembler.builder;
    builder.run.id = operations.first().map(|it| it.trace.clone()).filter(|id| !id.is_empty());
    match operations.iter().find(|operation| operation.parent.is_empty()) {
        Some(root) if root.error.is_empty() => builder.end(EndingKind::Finished, Text::default(), root.record),
        Some(root) => builder.fail(root.error.clone(), root.record),
        None => {}
    }
    builder.finish()
}

#[derive(Default)]
struct Assembler {
    builder: RunBuilder,
    turns: FxHashMap<(Option<CallId>, Option<Arc<str>>), Turn>,
    prompts: FxHashSet<String>,
    /// Calls of earlier turns whose tool is yet to show, by id. Clocks can put it after the next request.
    overdue: FxHashMap<String, CallId>,
}

/// An agent's latest step.
struct Turn {
    step: StepId,
    /// Its calls that no tool's operation has told of, and those that no request has.
    unrun: VecDeque<CallId>,
    unanswered: VecDeque<CallId>,
}

impl Assembler {
    fn speaker(&self) -> (Option<CallId>, Option<Arc<str>>) {
        (self.builder.parent, self.builder.agent.clone())
    }

    fn add_request(&mut self, request: &Request, operation: &Operation) {
        let (record, mut last) = (operation.record, self.turns.remove(&self.speaker()));
        if self.builder.run.steps.is_empty() {
            (self.builder.run.system_prompt, self.builder.run.model) = (request.system.clone(), request.model.clone());
        }
        request.news.iter().for_each(|said| self.hear(said, last.as_mut(), record));
        let unrun = last.into_iter().flat_map(|turn| turn.unrun);
        self.overdue.extend(unrun.map(|call| (self.builder.run.call(call).id.decode().into_owned(), call)));
        if self.builder.run.prompts.is_empty() {
            self.add_prompt(request.first_prompt.clone(), record);
        }
        if !operation.error.is_empty() {
            self.builder.event(EventKind::ApiError, operation.error.clone(), record);
            if request.reply.is_empty() {
                return;
            }
        }
        let (step, mut unrun) = (self.builder.begin_step(record), VecDeque::new());
        self.builder.step(step).usage = request.usage;
        for said in &request.reply {
            self.builder.step(step).thought.push_line(said.thought.clone());
            self.builder.step(step).message.push_line(said.text.clone());
            unrun.extend(said.calls.iter().map(|call| self.builder.add_call(step, Call { record, ..call.clone() })));
        }
        self.turns.insert(self.speaker(), Turn { step, unanswered: unrun.clone(), unrun });
    }

    fn hear(&mut self, said: &Said, mut last: Option<&mut Turn>, record: Span) {
        let words = (said.role == Role::User && !said.text.is_empty()).then(|| said.text.clone());
        let in_words = words.as_ref().filter(|words| last.is_some() && actions::is_result(words));
        let in_words = in_words.map(|words| Call { result: Some(actions::result(words, record)), ..Call::default() });
        for answer in said.answers.iter().chain(&in_words) {
            let Some((turn, result)) = last.as_deref_mut().zip(answer.result.clone()) else { continue };
            let result = if answer.id.is_empty() && actions::is_result(&result.output) {
                actions::result(&result.output, record)
            } else {
                result
            };
            if self.builder.run.step(turn.step).calls.is_empty() {
                self.add_actions_in_text(turn);
            }
            if let Some(call) = take(&mut turn.unanswered, &self.builder.run, answer) {
                let known = self.builder.call(call).result.get_or_insert(CallResult { record, ..result.clone() });
                // Some instrumentation puts `{}` in the place of what it does not capture.
                if matches!(&*known.output.head(3), "" | "{}") {
                    (known.output, known.record) = (result.output, record);
                }
            } else if self.builder.run.step(turn.step).calls.is_empty() {
                self.builder.step(turn.step).reply.get_or_insert(Reply { text: result.output, record });
            }
        }
        words.filter(|_| in_words.is_none()).into_iter().for_each(|words| self.add_prompt(words, record));
    }

    /// A result has come for a reply that called no tool, so its actions may be in its words.
    fn add_actions_in_text(&mut self, turn: &mut Turn) {
        let step = self.builder.step(turn.step);
        if step.reply.is_some() {
            return;
        }
        let calls;
        (step.message, calls) = actions::split(&step.message, step.span());
        turn.unanswered.extend(calls.into_iter().map(|call| self.builder.add_call(turn.step, call)));
    }

    /// A trace answers one request. Whatever else comes in the user's role is the program's doing.
    fn add_prompt(&mut self, words: Text, record: Span) {
        if self.builder.parent.is_none() && self.prompts.insert(words.decode().into_owned()) {
            let kind = if self.builder.run.steps.is_empty() { PromptKind::Request } else { PromptKind::Context };
            self.builder.prompt(kind, words, record);
        }
    }

    fn add_tool(&mut self, call: &Call) -> CallId {
        let Some(turn) = self.turns.get_mut(&self.speaker()) else { return self.builder.act(call.clone()) };
        let (name, run) = (call.id.decode(), &self.builder.run);
        let is_current = turn.unrun.front().is_some_and(|&next| run.call(next).id.decode() == name);
        let overdue = (!name.is_empty() && !is_current).then(|| self.overdue.remove(&*name)).flatten();
        let Some(id) = overdue.or_else(|| take(&mut turn.unrun, run, call)) else {
            return self.builder.add_call(turn.step, call.clone());
        };
        self.builder.call(id).result = call.result.clone().or_else(|| Some(printed(Text::default(), call.record)));
        id
    }
}

/// Removes the waiting call that is most like `wanted`, which may lack an id, a name or arguments.
fn take(waiting: &mut VecDeque<CallId>, run: &Run, wanted: &Call) -> Option<CallId> {
    const MOST_COMPARED: usize = 64;
    let likeness = |call: &Call| {
        let same_id = !wanted.id.is_empty() && call.id.decode() == wanted.id.decode();
        let is_shared =
            |arg: &&trajlint_model::Arg| call.arg(&arg.name).is_some_and(|it| it.decode() == arg.value.decode());
        let may_be = wanted.tool == call.tool || wanted.tool.is_empty() && (wanted.id.is_empty() || call.id.is_empty());
        (same_id || may_be).then(|| (same_id, wanted.args.iter().take(MOST_COMPARED).filter(is_shared).count()))
    };
    let scored = waiting
        .iter()
        .take(MOST_COMPARED)
        .enumerate()
        .filter_map(|(place, &id)| Some((likeness(run.call(id))?, place)));
    let (_, place) = scored.max_by_key(|&(likeness, place)| (likeness, std::cmp::Reverse(place)))?;
    waiting.remove(place)
}
