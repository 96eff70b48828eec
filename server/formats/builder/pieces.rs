//! For logs that give a turn piece by piece and leave it to the reader where one turn ends.

use trajlint_model::{Call, CallId, Span, Step, StepId, Text};

use super::RunBuilder;

impl RunBuilder {
    pub fn think(&mut self, thought: Text, record: Span) -> StepId {
        let id = self.step_for(record, |step| step.calls.is_empty() && step.message.is_empty());
        self.step(id).thought.push_line(thought);
        id
    }

    pub fn say(&mut self, message: Text, record: Span) -> StepId {
        let id = self.step_for(record, |step| step.calls.is_empty());
        self.step(id).message.push_line(message);
        id
    }

    /// Calls belong to one turn until a result comes.
    pub fn act(&mut self, call: Call) -> CallId {
        let is_waiting = |call: Option<&Call>| call.is_none_or(|call| call.result.is_none());
        let step = self.step_for(call.record, |step| is_waiting(step.calls.first()) && is_waiting(step.calls.last()));
        self.add_call(step, call)
    }

    /// The last step, if nobody else has spoken since and it `has_room`; otherwise a new one.
    pub fn step_for(&mut self, record: Span, has_room: impl FnOnce(&Step) -> bool) -> StepId {
        let count = self.run.steps.len();
        let was_prompted = self.run.prompts.last().is_some_and(|prompt| prompt.steps_before == count);
        let goes_on = |step: &Step| (&step.agent, step.parent) == (&self.agent, self.parent) && step.reply.is_none();
        match self.run.steps.last() {
            Some(step) if !was_prompted && goes_on(step) && has_room(step) => self.extend(StepId(count - 1), record),
            _ => self.begin_step(record),
        }
    }

    /// Notes that `record` holds more of `step`.
    pub fn extend(&mut self, step: StepId, record: Span) -> StepId {
        let records = &mut self.step(step).records;
        if records.last().is_some_and(|last| *last < record) {
            records.push(record);
        }
        step
    }
}
