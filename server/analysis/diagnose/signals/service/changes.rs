//! The change that went wrong, traced back to the offer or the first attempt that settled it.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Service};
use crate::facts::{Unexpected, identifiers};
use crate::phrases::{code, find_word, quoted, sentence_around};
use crate::rules::unexpected_action;
use crate::speech::Act;
use crate::taxonomy;

pub fn gather(service: &Service, cues: &mut Cues) {
    let context = service.context;
    match &service.deviations {
        Some(deviations) => {
            if let Some(first) = deviations.unexpected.first() {
                known_wrong(service, first, cues);
            }
        }
        None => suspects(service, cues),
    }
    let refused = service.changes.iter().find_map(|&call| Some((call, context.facts.call(call).failure()?)));
    if let Some((call, failure)) = refused {
        let (who, what) = (context.speaker(call.step), code(&context.call_text(call)));
        let headline = format!("{who}'s call {what} was refused with {}", code(&failure.line));
        let reason = Reason::new(&taxonomy::BOTCHED_CALL, headline, String::new(), context.saw(call, &failure.line));
        cues.add(call.step, "first-refused", 0.6, reason);
    }
}

/// The verdict shows the change to be wrong. The step that settled it gets the signal.
fn known_wrong(service: &Service, unexpected: &Unexpected, cues: &mut Cues) {
    let context = service.context;
    let (call, made_at) = (first_attempt(service, unexpected), unexpected.call.step);
    let wrong = Reason { is_shown: context.failed(), ..Reason::from(&unexpected_action(&context, unexpected)) };
    let led_to = |step: StepId, sentence: &str| Reason {
        headline: format!(
            "{} said {}, and at step {made_at} {}",
            context.speaker(step),
            quoted(sentence),
            wrong.headline
        ),
        evidence: Some(context.said(step, sentence)),
        ..wrong.clone()
    };
    if let Some((step, sentence)) = choice_of_value(service, call.step, unexpected) {
        return cues.add(step, "chose-the-wrong-value", 4.0, led_to(step, &sentence));
    }
    // Where nothing like the call was expected, the mistake was to hold that it may be made.
    if unexpected.difference.is_none()
        && let Some((step, sentence)) = offer_of(service, call)
    {
        return cues.add(step, "allowed-the-wrong", 4.0, led_to(step, &sentence));
    }
    let detail = if call == unexpected.call {
        user_named_the_value(service, unexpected).unwrap_or_default()
    } else {
        format!("the call was refused here, and went through at step {made_at}")
    };
    let given = unexpected.difference.as_ref().map_or("", |difference| &difference.given);
    cues.add(call.step, "first-wrong", 4.0, Reason { detail, evidence: Some(context.did(call, given)), ..wrong });
}

/// With nothing to compare them with, every change may be the wrong one, and the first most of all.
fn suspects(service: &Service, cues: &mut Cues) {
    let context = service.context;
    let Some(&first) = service.changes.first() else { return };
    for &call in service.changes.iter().filter(|&&call| service.took_effect(call)) {
        let (who, what) = (context.speaker(call.step), code(&context.call_text(call)));
        let headline = format!("{who} changed the service's records with {what}");
        let reason = Reason::new(&taxonomy::MISREAD_TASK, headline, String::new(), context.did(call, ""));
        cues.add(call.step, "any", 0.8, reason);
    }
    cues.mark(first.step, "first", 0.9);
    let Some((offer, sentence)) = offer_of(service, first) else { return };
    let (who, what) = (context.speaker(offer), code(&context.call_text(first)));
    let headline = format!("{who} said {}, and at step {} called {what}", quoted(&sentence), first.step);
    let reason = Reason::new(&taxonomy::MISREAD_TASK, headline, String::new(), context.said(offer, &sentence));
    cues.add(offer, "offered-the-first", 1.5, reason);
}

/// The earliest refused call that already had the mistake.
fn first_attempt(service: &Service, unexpected: &Unexpected) -> CallId {
    let (run, made) = (service.context.run, service.context.run.call(unexpected.call));
    let is_same = |call: &CallId| {
        let call = run.call(*call);
        call.tool == made.tool
            && match &unexpected.difference {
                Some(it) => call.arg(&it.argument).is_some_and(|value| find_word(&value.decode(), &it.given).is_some()),
                None => identifiers(&call.input).first() == identifiers(&made.input).first(),
            }
    };
    let earlier = service.changes.iter().copied().take_while(|&call| call < unexpected.call);
    earlier.filter(|&call| !service.took_effect(call)).find(is_same).unwrap_or(unexpected.call)
}

/// The last reply before `call`, if it asked the user something and no look-up came between, with its first sentence
/// on what the call does.
fn offer_of(service: &Service, call: CallId) -> Option<(StepId, String)> {
    let last = service.replies().rfind(|&step| step < call.step)?;
    service.sentence_that(last, Act::Asks)?;
    if service.context.facts.calls_in(last.0..call.step.0).any(|(_, call)| call.looks_up()) {
        return None;
    }
    let text = service.said(last);
    let at = super::find_verb(&text, &service.context.run.call(call).tool)?;
    Some((last, sentence_around(&text, at..at).to_owned()))
}

/// The first reply that names the wrong value, unless the user brought it up or the reply offers the right one too.
fn choice_of_value(service: &Service, before: StepId, unexpected: &Unexpected) -> Option<(StepId, String)> {
    let difference = unexpected.difference.as_ref().filter(|it| is_distinctive(&it.given))?;
    let value = &difference.given;
    let (step, at) = service
        .replies()
        .take_while(|&step| step < before)
        .find_map(|step| Some((step, find_word(&service.said(step), value)?)))?;
    let text = service.said(step);
    let is_one_option = !difference.expected.is_empty() && find_word(&text, &difference.expected).is_some();
    let is_the_users = (0..=step.0).any(|steps| find_word(&service.user_after(steps), value).is_some());
    if is_one_option || is_the_users {
        return None;
    }
    Some((step, sentence_around(&text, at..at + value.len()).to_owned()))
}

/// A clause that quotes the user's last mention of the expected value.
fn user_named_the_value(service: &Service, unexpected: &Unexpected) -> Option<String> {
    let value = &unexpected.difference.as_ref().filter(|it| it.expected.len() > 3)?.expected;
    (0..=unexpected.call.step.0).rev().find_map(|steps| {
        let text = service.user_after(steps);
        let at = find_word(&text, value)?;
        Some(format!("the user had said {}", quoted(sentence_around(&text, at..at + value.len()))))
    })
}

/// Short numbers and common words turn up everywhere.
fn is_distinctive(value: &str) -> bool {
    value.len() >= 3 && value.contains(|c: char| c.is_ascii_digit())
}
