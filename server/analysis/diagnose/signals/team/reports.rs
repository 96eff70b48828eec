//! What agents brought back to a coordinator, and how it reacted.

use trajlint_model::StepId;

use super::{Cues, Reason, Team};
use crate::facts::chat::TurnKind;
use crate::phrases::{Phrases, quoted};
use crate::rules::first_words;
use crate::taxonomy;

/// With no more reports than this, the team stopped before it could have got lost.
const FEW_REPORTS: usize = 4;
/// An order and its report stand within this many steps of each other.
const REACH: usize = 4;

pub fn gather(team: &Team, cues: &mut Cues) {
    first_obstacle(team, cues);
    first_sent_back(team, cues);
    let reports = team.steps_of(TurnKind::Report);
    let Some(last) = reports.clone().next_back().filter(|_| team.steps_of(TurnKind::Order).next().is_some()) else {
        return;
    };
    let reason = report_reason(team, last, "nobody followed that up");
    cues.add(last, "last", 0.5, reason.clone());
    if reports.clone().count() <= FEW_REPORTS {
        cues.add(last, "last-of-few", 0.7, reason);
    }
}

fn first_obstacle(team: &Team, cues: &mut Cues) {
    // A report is mostly the text of a page or of an error, which is no agent's speech.
    static OBSTACLES: Phrases = Phrases::new(&["error", "not found", "could not", "unable"]);
    for step in team.steps_of(TurnKind::Report) {
        let opening = team.context.run.step(step).message.head(400);
        let Some(sentence) = OBSTACLES.sentences(&opening).next() else { continue };
        let action = format!("hit an obstacle: {}", quoted(sentence));
        let advice = format!("Find another way to the source after {}", quoted(sentence));
        let reason = team.reason(step, &taxonomy::WRONG_APPROACH, &action, advice, sentence);
        return cues.add(step, "first-obstacle", 0.7, reason);
    }
}

fn first_sent_back(team: &Team, cues: &mut Cues) {
    static REDIRECTS: Phrases =
        Phrases::new(&["again", "instead", "return to", "alternative", "different", "retry", "another"]);
    for step in team.steps_of(TurnKind::Report) {
        let Some(order) = order_among(team, step.0 + 1..team.steps.end) else { continue };
        let text = team.said(order);
        let Some(sentence) = REDIRECTS.sentences(&text).next() else { continue };
        let detail = format!("step {order} ordered {}", quoted(sentence));
        return cues.add(
            step,
            "first-sent-back",
            0.5,
            Reason { detail, ..report_reason(team, step, "had to be sent back") },
        );
    }
}

fn order_among(team: &Team, steps: impl Iterator<Item = usize>) -> Option<StepId> {
    steps.take(REACH).map(StepId).find(|&step| team.chat.turn(step).kind == TurnKind::Order)
}

fn report_reason(team: &Team, step: StepId, sequel: &str) -> Reason {
    let (text, order) = (team.said(step), order_among(team, (0..step.0).rev()));
    let asked = order.map_or_else(|| "the task".to_owned(), |order| quoted(first_words(&team.said(order))));
    let (action, advice) = (
        format!("reported {}, and {sequel}", quoted(first_words(&text))),
        format!("Check that the report really answers {asked}"),
    );
    Reason {
        causes: Vec::from_iter(order),
        ..team.reason(step, &taxonomy::MISREAD_OUTPUT, &action, advice, first_words(&text))
    }
}
