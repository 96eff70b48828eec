//! Whether the user asked for something or allowed it. What they did is no fault.

use trajlint_model::{CallId, StepId};

use crate::context::Context;
use crate::facts::{Action, Status};
use crate::speech::{self, Topic};

/// An agent's proposal stands at the end of its message.
const PROPOSAL_WINDOW: usize = 1500;
/// A question to the user counts for the steps that follow it this closely.
const QUESTION_REACH: usize = 12;

impl Context<'_> {
    /// Whether the user allowed `topic`, named one of `words`, or went along with the agent's proposal of either.
    pub fn has_consent(&self, step: StepId, topic: Topic, words: &[&str]) -> bool {
        let episode = self.episode_of(step);
        if let Some(demand) = self.facts.demands.before(step).find(|demand| demand.topic == topic) {
            let is_current = Some(demand.prompt) == episode.request;
            // Leave to throw one thing away is no leave to throw away the next.
            let lasts = !matches!(topic, Topic::Discard | Topic::Delete);
            if is_current || (lasts && !demand.forbids) {
                return !demand.forbids;
            }
        }
        let names_it = |text: &str| words.iter().any(|word| !word.is_empty() && text.contains(word));
        if names_it(&self.request(episode)) {
            return true;
        }
        let proposes_it =
            |text: &str| names_it(text) || speech::directives(text).iter().any(|it| it.topic == topic && !it.forbids);
        let mut earlier = self.run.steps[..episode.steps.start].iter().rev().take(2).map(|step| &step.message);
        let before_the_request = earlier.find(|message| !message.is_empty());
        if before_the_request.is_some_and(|message| proposes_it(&message.tail(PROPOSAL_WINDOW))) {
            return true;
        }
        let recent = episode.steps.start.max(step.0.saturating_sub(QUESTION_REACH))..step.0;
        self.facts
            .calls_in(recent)
            .any(|(id, _)| self.asks_the_user(id) && proposes_it(&self.run.call(id).input.decode()))
    }

    /// Whether the call put a question or a plan to the user, who answered it.
    pub fn asks_the_user(&self, id: CallId) -> bool {
        let call = self.facts.call(id);
        let asks = match call.actions[..] {
            [Action::AskUser] => true,
            [Action::Plan] => self.run.call(id).args.iter().any(|arg| arg.name == "plan" && arg.is_string),
            _ => false,
        };
        asks && call.status == Status::Ok
    }
}
