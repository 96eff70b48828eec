//! Facts and conclusions that an agent brought into the chat on its own authority.

use trajlint_model::StepId;

use super::{Cues, Team};
use crate::facts::chat::TurnKind;
use crate::facts::holds_answer;
use crate::phrases::Phrases;

pub static CONCLUDES: Phrases = Phrases::new(&["final answer", "therefore", "thus", "conclude that"]);

pub fn gather(team: &Team, cues: &mut Cues) {
    let statements = || team.step_ids().filter_map(|step| Some((step, team.chat.turn(step).statement.as_ref()?)));
    for (step, statement) in statements() {
        cues.measure(step, "new-values", 0.5, (statement.values as f32).ln_1p() / 3.0);
    }
    let first_figures = statements().find(|(_, statement)| statement.numbers >= 2);
    cues.mark(first_figures.map(|(step, _)| step), "first-new-figures", 0.5);
    let first_facts = statements().find(|(step, it)| it.values >= 2 && team.chat.turn(*step).attempt.is_none());
    cues.mark(first_facts.map(|(step, _)| step), "first-new-facts", 0.5);
    let first_conclusion = team.steps_of(TurnKind::Contribution).find(|&step| CONCLUDES.occur_in(&team.said(step)));
    cues.mark(first_conclusion, "first-conclusion", 0.5);
    cues.mark(source_of_the_answer(team), "source-of-the-answer", 0.5);
}

/// The first piece of work, or else of deliberation, that holds a wrong answer, unless the task does too.
pub fn source_of_the_answer(team: &Team) -> Option<StepId> {
    let run = team.context.run;
    let answer = team.answer.as_ref().filter(|answer| answer.is_bare && answer.text.len() > 2)?;
    if !answer.is_wrong(run) || run.task().is_some_and(|task| holds_answer(&task.text.head(4096), &answer.text)) {
        return None;
    }
    let is_work = |step: &StepId| match team.chat.turn(*step).kind {
        TurnKind::Report => *step != answer.step,
        kind => kind == TurnKind::Contribution,
    };
    let mut work = team.step_ids().filter(is_work).chain(team.steps_of(TurnKind::Deliberation));
    work.find(|&step| team.said(step).contains(&answer.text))
}
