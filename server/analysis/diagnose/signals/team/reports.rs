//! What agents brought back to a coordinator, and how it reacted.

use trajlint_model::StepId;

use super::{Cues, Team};
use crate::facts::chat::TurnKind;
use crate::phrases::Phrases;

/// With no more reports than this, the team stopped before it could have got lost.
const FEW_REPORTS: usize = 4;

pub fn gather(team: &Team, cues: &mut Cues) {
    let reports = team.steps_of(TurnKind::Report);
    cues.mark(reports.clone().find(|&step| obstacle(team, step).is_some()), "first-obstacle", 0.7);
    cues.mark(reports.clone().find(|&step| redirection(team, step).is_some()), "first-sent-back", 0.5);
    if team.steps_of(TurnKind::Order).next().is_none() {
        return;
    }
    let last = reports.clone().next_back();
    cues.mark(last, "last", 0.5);
    if reports.count() <= FEW_REPORTS {
        cues.mark(last, "last-of-few", 0.7);
    }
}

/// The sentence near the start of a report that says that something could not be had.
pub fn obstacle(team: &Team, report: StepId) -> Option<String> {
    // A report is mostly the text of a page or of an error, which is no agent's speech.
    static OBSTACLES: Phrases = Phrases::new(&["error", "not found", "could not", "unable"]);
    let opening = team.context.run.step(report).message.head(400);
    OBSTACLES.sentences(&opening).next().map(str::to_owned)
}

/// The order that answers a report by asking for another try, and its sentence that does so.
pub fn redirection(team: &Team, report: StepId) -> Option<(StepId, String)> {
    static REDIRECTS: Phrases =
        Phrases::new(&["again", "instead", "return to", "go back", "alternative", "different", "retry", "another"]);
    let order = team.order_among(report.0 + 1..team.steps.end)?;
    REDIRECTS.sentences(&team.said(order)).next().map(|sentence| (order, sentence.to_owned()))
}
