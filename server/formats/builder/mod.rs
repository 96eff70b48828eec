//! Assembles a run from what a reader finds, in the order it finds it.

mod calls;
mod endings;
mod nesting;
mod pieces;

use std::sync::Arc;

pub use calls::{arguments, call, printed, printed_or_failed, shell_call, spelled_call};
use rustc_hash::FxHashMap;
use trajlint_model::{
    Call, CallId, CallResult, Ending, EndingKind, Event, EventKind, Fork, Prompt, PromptKind, Reply, Run, Span, Step,
    StepId, Text, Usage,
};

#[derive(Clone, Default)]
pub struct RunBuilder {
    pub run: Run,
    /// Who speaks now, under which call, and when. Each new step is stamped with these.
    pub agent: Option<Arc<str>>,
    pub parent: Option<CallId>,
    pub time: Option<i64>,
    /// The unanswered calls of each id, the latest last.
    pending: FxHashMap<String, Vec<CallId>>,
    /// What the requests that are no steps used.
    overhead: Usage,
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
        if text.is_empty() {
            return;
        }
        let kind = if text.head(32).starts_with(PromptKind::GUARD_MARK) { PromptKind::Guard } else { kind };
        self.run.prompts.push(Prompt { kind, text, record, steps_before: self.run.steps.len() });
    }

    /// The user asks for something, so the run goes on however it had ended.
    pub fn request(&mut self, text: Text, record: Span) {
        self.run.ending = Ending::default();
        self.prompt(PromptKind::Request, text, record);
    }

    pub fn event(&mut self, kind: EventKind, text: Text, record: Span) {
        self.run.events.push(Event { kind, text, record, steps_before: self.run.steps.len() });
    }

    pub fn end(&mut self, kind: EndingKind, detail: Text, record: Span) {
        self.run.ending = Ending { kind, detail, record: Some(record) };
    }

    /// The loop stopped on an error, whose words tell its kind.
    pub fn fail(&mut self, error: Text, record: Span) {
        self.end(endings::kind_of(&error.head(400)), error, record);
    }

    /// The loop stopped because the model's API refused or failed.
    pub fn fail_in_api(&mut self, error: Text, record: Span) {
        self.fail(error, record);
        if self.run.ending.kind != EndingKind::ContextLimit {
            self.run.ending.kind = EndingKind::ApiError;
        }
    }

    /// As [`Self::fail_in_api`], with an event that stays if the run is taken up again.
    pub fn stop_on_api_error(&mut self, error: Text, record: Span) {
        self.event(EventKind::ApiError, error.clone(), record);
        self.fail_in_api(error, record);
    }

    /// Counts a request that is no step, such as the one for a summary.
    pub fn spend(&mut self, usage: Usage) {
        self.overhead = [self.overhead, usage].into_iter().sum();
    }

    pub fn begin_step(&mut self, record: Span) -> StepId {
        let (agent, parent, time) = (self.agent.clone(), self.parent, self.time);
        self.run.steps.push(Step { records: vec![record], agent, parent, time, ..Step::default() });
        StepId(self.run.steps.len() - 1)
    }

    pub fn step(&mut self, id: StepId) -> &mut Step {
        &mut self.run.steps[id.0]
    }

    pub fn call(&mut self, id: CallId) -> &mut Call {
        &mut self.step(id.step).calls[id.index]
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

    /// The harness answered the last step without running its calls.
    pub fn refuse(&mut self, text: Text, record: Span) {
        match self.run.steps.last_mut() {
            Some(step) if step.reply.is_none() => step.reply = Some(Reply { text, record }),
            _ => self.prompt(PromptKind::Context, text, record),
        }
    }

    /// As [`Self::answer_or_next`], but a result that answers nothing is kept as a reply.
    pub fn answer_or_keep(&mut self, id: &str, result: CallResult) -> Option<CallId> {
        let call = self.answer_or_next(id, result.clone());
        if call.is_none() {
            self.refuse(result.output, result.record);
        }
        call
    }

    /// Adds what a later record tells of a command that outlasted its call.
    pub fn follow(&mut self, command: CallId, output: Text, exit_code: Option<i32>) {
        // These are the signals with which an agent stops a server that it no longer needs.
        let was_stopped = matches!(exit_code, Some(..0 | 130 | 137 | 143 | 144));
        if let Some(result) = self.call(command).result.as_mut().filter(|_| !was_stopped) {
            result.output.push_line(output);
            result.exit_code = exit_code.or(result.exit_code);
        }
    }

    /// The calls that have no result yet, in no order.
    pub fn unanswered(&self) -> impl Iterator<Item = CallId> {
        self.pending.values().flatten().copied()
    }

    pub fn unanswered_call(&self, id: &str) -> Option<CallId> {
        self.pending.get(id)?.last().copied()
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
            nesting::nest_subagents(&mut run);
        }
        let counted: Usage = run.steps.iter().map(|step| step.usage).chain([self.overhead]).sum();
        let cost_usd = run.usage.cost_usd.or(counted.cost_usd);
        run.usage = Usage { cost_usd, ..if run.usage.input_tokens == 0 { counted } else { run.usage } };
        let times = run.steps.iter().filter_map(|step| step.time);
        let elapsed = times.clone().max().zip(times.min()).map(|(last, first)| last.abs_diff(first));
        run.duration_ms = run.duration_ms.or(elapsed.filter(|&ms| ms > 0));
        let directive = run.prompts.iter().rfind(|prompt| prompt.text.head(32).starts_with(Fork::MARK));
        run.fork = directive.map(|prompt| Fork { kept_steps: prompt.steps_before });
        run.inherited_steps = run.inherited_steps.max(run.fork.map_or(0, |fork| fork.kept_steps));
        run
    }
}
