//! Facts and conclusions that an agent brought into the chat on its own authority.

use trajlint_model::StepId;

use super::{Cues, Team};
use crate::facts::chat::TurnKind;
use crate::facts::{final_answer, holds_answer};
use crate::phrases::{Phrases, quoted};
use crate::taxonomy;

pub fn gather(team: &Team, cues: &mut Cues) {
    new_facts(team, cues);
    first_conclusion(team, cues);
    source_of_the_answer(team, cues);
}

fn new_facts(team: &Team, cues: &mut Cues) {
    let statements = || team.step_ids().filter_map(|step| Some((step, team.chat.turn(step).statement.as_ref()?)));
    for (step, statement) in statements() {
        cues.measure(step, "new-values", 0.5, (statement.values as f32).ln_1p() / 3.0);
    }
    let first_figures = statements().find(|(_, statement)| statement.numbers >= 2);
    let first_facts = statements().find(|(step, it)| it.values >= 2 && team.chat.turn(*step).attempt.is_none());
    for (found, name) in [(first_figures, "first-new-figures"), (first_facts, "first-new-facts")] {
        let Some((step, statement)) = found else { continue };
        let fact = quoted(&statement.sentence);
        let (mode, action) = match fact.contains('=') {
            true => (&taxonomy::UNVERIFIED, format!("worked out {fact} without a tool")),
            false => (&taxonomy::INVENTED_FACT, format!("stated {fact}, which nothing in the chat had shown")),
        };
        let advice = format!("Check {fact} with a tool before building on it");
        cues.add(step, name, 0.5, team.reason(step, mode, &action, advice, &statement.sentence));
    }
}

fn first_conclusion(team: &Team, cues: &mut Cues) {
    static CONCLUDES: Phrases = Phrases::new(&["final answer", "therefore", "thus", "conclude that"]);
    for step in team.steps_of(TurnKind::Contribution) {
        let text = team.said(step);
        let Some(sentence) = CONCLUDES.sentences(&text).next() else { continue };
        let action = format!("drew the first conclusion: {}", quoted(sentence));
        let advice = format!("Check each premise before concluding {}", quoted(sentence));
        let reason = team.reason(step, &taxonomy::UNVERIFIED, &action, advice, sentence);
        return cues.add(step, "first-conclusion", 0.5, reason);
    }
}

/// The first piece of work, or else of deliberation, that holds the final answer, unless the task does too.
fn source_of_the_answer(team: &Team, cues: &mut Cues) {
    let run = team.context.run;
    let Some((_, answer)) = final_answer(run).filter(|(step, answer)| team.steps.contains(&step.0) && answer.len() > 2)
    else {
        return;
    };
    let is_expected =
        !run.verdict.expected_answer.is_empty() && holds_answer(&answer, &run.verdict.expected_answer.head(1024));
    if is_expected || run.task().is_some_and(|task| holds_answer(&task.text.head(4096), &answer)) {
        return;
    }
    let is_work = |step: &StepId| matches!(team.chat.turn(*step).kind, TurnKind::Report | TurnKind::Contribution);
    let mut work = team.step_ids().filter(is_work).chain(team.steps_of(TurnKind::Deliberation));
    if let Some(step) = work.find(|&step| team.said(step).contains(&answer)) {
        let (action, advice) = (
            format!("first brought up {}, which became the answer", quoted(&answer)),
            format!("Check {} against each condition of the task", quoted(&answer)),
        );
        cues.add(
            step,
            "source-of-the-answer",
            0.5,
            team.reason(step, &taxonomy::MISREAD_OUTPUT, &action, advice, &answer),
        );
    }
}
