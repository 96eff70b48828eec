//! The code and calls that agents tried, and what came of them.

use trajlint_model::StepId;

use super::{Cues, Team};
use crate::facts::chat::{Attempt, Yield};

pub fn gather(team: &Team, cues: &mut Cues) {
    let first_that = |is_it: fn(&Attempt) -> bool| team.attempts().find(|(_, it)| is_it(it)).map(|(step, _)| step);
    cues.mark(first_that(|_| true), "first", 0.6);
    cues.mark(first_that(|attempt| !attempt.is_useful), "first-setback", 0.4);
    cues.mark(first_that(|attempt| attempt.result == Yield::Nothing), "first-to-find-nothing", 0.4);
    if let Some((step, attempt)) = team.attempts().rfind(|(_, attempt)| attempt.is_useful)
        && attempt.result == Yield::Value
    {
        cues.mark(step, "computed-the-result", 0.6);
    }
    for (_, attempt) in team.attempts().filter(|(_, attempt)| attempt.is_useful) {
        cues.mark(StepId(attempt.shown_at.0 + 1), "relays-a-result", -0.3);
    }
}
