//! The look-up that failed and that nothing made good.

use trajlint_model::CallId;

use super::{Cues, Inquiry, Reason};
use crate::diagnose::signals::answers::admits_defeat;
use crate::facts::chat::{Attempt, Vocabulary, Yield};
use crate::phrases::{code, quoted};
use crate::taxonomy;

pub fn gather(inquiry: &Inquiry, cues: &mut Cues) {
    let context = inquiry.context;
    let Some((call, attempt)) = lasting_setback(inquiry) else { return };
    let admission = inquiry.answer.as_ref().and_then(|answer| admits_defeat(&answer.text));
    let brought_nothing = inquiry.lookups.iter().all(|(id, it)| *id < call || !it.is_useful);
    // Then the agent did without it, and what it did instead is at fault.
    let went_on = inquiry.unsourced.is_some() || !brought_nothing;
    if inquiry.answer.is_some() && admission.is_none() && went_on {
        return;
    }
    let mode = match attempt.result {
        Yield::Error if attempt.is_outage => &taxonomy::ENVIRONMENT_FAULT,
        Yield::Error => &taxonomy::BOTCHED_CALL,
        _ => &taxonomy::WRONG_APPROACH,
    };
    let headline = format!("{}, and no later look-up made that good", outcome(inquiry, call, attempt));
    let mut reason = Reason::new(mode, headline, String::new(), context.saw(call, &attempt.line));
    reason.detail = match (&inquiry.answer, admission) {
        (Some(answer), Some(admission)) => format!("step {} then said {}", answer.step, quoted(admission)),
        (Some(answer), None) => format!("step {} answered {} without it", answer.step, quoted(&answer.text)),
        (None, _) => "the run ended without an answer".to_owned(),
    };
    // An answer that passes over the failure may not have needed the look-up.
    reason.is_shown = context.failed() && (admission.is_some() || (inquiry.answer.is_none() && brought_nothing));
    cues.add(call.step, "never-made-good", 5.5, reason);
}

/// The first look-up that brought nothing, where no later one with its tool or on its subject brought anything.
pub fn lasting_setback<'a>(inquiry: &'a Inquiry) -> Option<(CallId, &'a Attempt)> {
    /// So many of the last look-ups are compared with each other.
    const MOST_COMPARED: usize = 64;
    let run = inquiry.context.run;
    let (mut useful, mut first) = (Vec::new(), None);
    for (id, attempt) in inquiry.lookups.iter().rev().take(MOST_COMPARED) {
        let call = run.call(*id);
        let arguments: Vec<_> = call.args.iter().map(|arg| arg.value.head(512)).collect();
        let subject = Vocabulary::of(&arguments.join(" "));
        if attempt.is_useful {
            useful.push((&call.tool, subject));
        } else if !useful.iter().any(|(tool, later)| **tool == call.tool || subject.share_in(later) >= 0.3) {
            first = Some((*id, attempt));
        }
    }
    first
}

/// What came of a look-up that brought nothing.
pub fn outcome(inquiry: &Inquiry, call: CallId, attempt: &Attempt) -> String {
    let context = inquiry.context;
    let what = format!("{}'s call {}", context.speaker(call.step), code(&context.call_text(call)));
    match attempt.result {
        Yield::Error => format!("{what} failed with {}", code(&attempt.line)),
        _ if attempt.line.is_empty() => format!("{what} returned nothing"),
        _ => format!("{what} returned only {}", code(&attempt.line)),
    }
}
