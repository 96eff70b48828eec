//! The code and calls that agents tried, and what came of them.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Team};
use crate::facts::chat::{Attempt, Yield};
use crate::phrases::code;
use crate::taxonomy;

pub fn gather(team: &Team, cues: &mut Cues) {
    let attempts = || team.step_ids().filter_map(|step| Some((step, team.chat.turn(step).attempt.as_ref()?)));
    let mut add = |found: Option<(StepId, &Attempt)>, name, prior| {
        found.into_iter().for_each(|(step, attempt)| cues.add(step, name, prior, reason(team, step, attempt)));
    };
    add(attempts().next(), "first", 0.6);
    add(attempts().find(|(_, attempt)| !attempt.result.is_useful()), "first-setback", 0.4);
    add(attempts().find(|(_, attempt)| attempt.result == Yield::Nothing), "first-to-find-nothing", 0.4);
    let last_useful = attempts().rfind(|(_, attempt)| attempt.result.is_useful());
    add(last_useful.filter(|(_, attempt)| attempt.result == Yield::Value), "computed-the-result", 0.6);
    for (_, attempt) in attempts().filter(|(_, attempt)| attempt.result.is_useful()) {
        cues.mark(StepId(attempt.shown_at.0 + 1), "relays-a-result", -0.3);
    }
}

fn reason(team: &Team, step: StepId, attempt: &Attempt) -> Reason {
    let context = team.context;
    let last_call = context.run.step(step).calls.len().checked_sub(1).map(|index| CallId { step, index });
    let (who, line) = (context.speaker(step), code(&attempt.line));
    let what = last_call.map_or_else(
        || format!("the code of {who}"),
        |call| format!("the call {} of {who}", code(&context.call_text(call))),
    );
    let (mode, outcome, advice) = match attempt.result {
        Yield::Error => (
            &taxonomy::WRONG_CODE,
            format!("failed with {line}"),
            format!("Check what the attempt relies on, so that it does not fail with {line}"),
        ),
        Yield::Nothing if attempt.line.is_empty() => (
            &taxonomy::WRONG_CODE,
            "printed nothing".to_owned(),
            format!("Have {who} print what it fetches and what it computes from that"),
        ),
        Yield::Nothing => (
            &taxonomy::WRONG_CODE,
            format!("found nothing, printing {line}"),
            format!("Look at the raw data to see why the result is {line}"),
        ),
        Yield::Value => (
            &taxonomy::WRONG_CODE,
            format!("gave {line}, which the team went on from"),
            format!("Check the inputs and the method behind {line} against the task's words"),
        ),
        Yield::Material => (
            &taxonomy::WRONG_APPROACH,
            format!("brought in {line}, and the team worked from that"),
            format!("Check that {line} is the source that the task asks about"),
        ),
    };
    let evidence = match last_call {
        Some(call) => context.saw(call, &attempt.line),
        None if attempt.line.is_empty() => context.said(step, crate::rules::first_words(&team.said(step))),
        None => context.said(attempt.shown_at, &attempt.line),
    };
    Reason::new(mode, format!("{what} {outcome}"), advice, evidence)
}
