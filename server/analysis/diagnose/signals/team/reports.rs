//! What agents brought back to a coordinator, and how it reacted.

use trajlint_model::StepId;

use super::{Cues, Story, Team};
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
        let (deed, instead) = (
            format!("hit an obstacle: {}", quoted(sentence)),
            format!("Find another way to the source after {}", quoted(sentence)),
        );
        Some((step, team.story(step, &taxonomy::WRONG_APPROACH, &deed, instead, sentence)))
    });
    blocked.into_iter().for_each(|(step, story)| cues.tell(step, "first-obstacle", 0.7, story));

    let sent_back = reports.clone().find_map(|step| {
        let order = order_among(team, step.0 + 1..team.steps.end)?;
        let text = team.said(order);
        Some((
            step,
            Story {
                detail: format!("step {order} ordered {}", quoted(REDIRECTS.sentences(&text).next()?)),
                ..report_story(team, step, "had to be sent back")
            },
        ))
    });
    sent_back.into_iter().for_each(|(step, story)| cues.tell(step, "first-sent-back", 0.5, story));

    let Some(last) = reports.clone().next_back().filter(|_| team.steps_of(TurnKind::Order).next().is_some()) else {
        return;
    };
    let story = report_story(team, last, "nobody followed that up");
    cues.tell(last, "last", 0.5, story.clone());
    if reports.clone().count() <= FEW_REPORTS {
        cues.tell(last, "last-of-few", 0.7, story);
    }
}

fn order_among(team: &Team, steps: impl Iterator<Item = usize>) -> Option<StepId> {
    steps.take(REACH).map(StepId).find(|&step| team.chat.turn(step).kind == TurnKind::Order)
}

fn report_story(team: &Team, step: StepId, sequel: &str) -> Story {
    let (text, order) = (team.said(step), order_among(team, (0..step.0).rev()));
    let asked = order.map_or_else(|| "the task".to_owned(), |order| quoted(first_words(&team.said(order))));
    let (deed, instead) = (
        format!("reported {}, and {sequel}", quoted(first_words(&text))),
        format!("Check that the report really answers {asked}"),
    );
    Story {
        causes: Vec::from_iter(order),
        ..team.story(step, &taxonomy::MISREAD_OUTPUT, &deed, instead, first_words(&text))
    }
}
