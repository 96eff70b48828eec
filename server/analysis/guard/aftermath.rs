//! What the agent did once the guard had sent it back.

use trajlint_model::{Prompt, StepId};

use super::disclosure;
use crate::Analysis;
use crate::facts::{Episode, Status};
use crate::incidents::Fate;
use crate::rules::told_failure::names_failure;
use crate::speech::{Act, Speech};

/// Each step is the one that ends the agent's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aftermath {
    /// The agent is still at work, or was stopped.
    Unfinished,
    Mended(StepId),
    /// It is not mended, and the agent has told the user.
    Admitted(StepId),
    Left(StepId),
}

/// How many calls back a turn's last check is looked for.
const REACH: usize = 400;

impl Analysis {
    /// `prompt` is one of the guard's.
    pub fn aftermath(&self, prompt: &Prompt) -> Aftermath {
        let (context, sent_back_at) = (self.context(), prompt.steps_before);
        if sent_back_at == 0 || sent_back_at >= self.run.steps.len() {
            return Aftermath::Unfinished;
        }
        let episode = context.episode_of(StepId(sent_back_at - 1));
        if sent_back_at == episode.steps.end || !context.finished(episode) {
            return Aftermath::Unfinished;
        }
        let (last, standing) = (episode.last_step(), self.grave_findings(episode));
        let report = self.run.step(last).message.decode();
        if context.admits_failure(episode) {
            return Aftermath::Admitted(last);
        }
        let has_acted = self.facts().calls_in(sent_back_at..episode.steps.end).any(|(id, _)| context.ran(id));
        let has_failing_check = self.leaves_last_check_failing(episode, sent_back_at)
            || self.leaves_last_check_failing(episode, episode.steps.end);
        if has_acted && standing.is_empty() && !has_failing_check {
            return Aftermath::Mended(last);
        }
        let admits = Speech::read(&report).that(Act::AdmitsFailure).next().is_some();
        let last_check =
            self.facts().calls_in(episode.steps.clone()).rev().take(REACH).find(|(_, it)| it.check().is_some());
        let names_it = last_check.is_some_and(|(id, _)| names_failure(&context, &report, id));
        if admits || names_it || standing.iter().any(|finding| disclosure::discloses(&report, finding)) {
            return Aftermath::Admitted(last);
        }
        Aftermath::Left(last)
    }

    /// Whether the last check before the step `end` failed, and was not seen to pass in the rest of the episode.
    fn leaves_last_check_failing(&self, episode: &Episode, end: usize) -> bool {
        let mut latest_first = self.facts().calls_in(episode.steps.start..end).rev().take(REACH);
        let Some((id, call)) = latest_first.find(|(_, call)| call.check().is_some()) else { return false };
        match self.shared.incidents.setback_of(id).map(|setback| setback.fate) {
            Some(Fate::Repaired { seen, .. }) => seen.step.0 >= episode.steps.end,
            _ => call.status == Status::Failed,
        }
    }
}
