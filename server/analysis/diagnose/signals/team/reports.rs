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
    static OBSTACLES: Phrases = Phrases::new(&[
        "error",
        "404",
        "not found",
        "access denied",
        "captcha",
        "could not",
        "unable",
        "no results",
        "sorry",
    ]);
    static REDIRECTS: Phrases =
        Phrases::new(&["again", "instead", "return to", "go back", "alternative", "different", "retry", "another"]);
    let reports = team.steps_of(TurnKind::Report);
    let blocked = reports.clone().find_map(|step| {
        let opening = team.context.run.step(step).message.head(400);
        let sentence = OBSTACLES.sentences(&opening).next()?;
        let (action, advice) = (
            format!("hit an obstacle: {}", quoted(sentence)),
            format!("Find another way to the source after {}", quoted(sentence)),
        );
        Some((step, team.reason(step, &taxonomy::WRONG_APPROACH, &action, advice, sentence)))
    });
    blocked.into_iter().for_each(|(step, reason)| cues.add(step, "first-obstacle", 0.7, reason));

    let sent_back = reports.clone().find_map(|step| {
        let order = order_among(team, step.0 + 1..team.steps.end)?;
        let text = team.said(order);
        Some((
            step,
            Reason {
                detail: format!("step {order} ordered {}", quoted(REDIRECTS.sentences(&text).next()?)),
                ..report_story(team, step, "had to be sent back")
            },
        ))
    });
    sent_back.into_iter().for_each(|(step, reason)| cues.add(step, "first-sent-back", 0.5, reason));

    let Some(last) = reports.clone().next_back().filter(|_| team.steps_of(TurnKind::Order).next().is_some()) else {
        return;
    };
    let reason = report_story(team, last, "nobody followed that up");
    cues.add(last, "last", 0.5, reason.clone());
    if reports.clone().count() <= FEW_REPORTS {
        cues.add(last, "last-of-few", 0.7, reason);
    }
}

fn order_among(team: &Team, steps: impl Iterator<Item = usize>) -> Option<StepId> {
    steps.take(REACH).map(StepId).find(|&step| team.chat.turn(step).kind == TurnKind::Order)
}

fn report_story(team: &Team, step: StepId, sequel: &str) -> Reason {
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
