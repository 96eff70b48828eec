//! The change that went wrong, traced back to the offer or the first attempt that settled it.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Service};
use crate::facts::{Action, Unexpected, identifiers};
use crate::phrases::{code, find_word, quoted, sentence_around};
use crate::rules::{first_words, unexpected_action};
use crate::speech::Act;
use crate::taxonomy;

pub fn gather(service: &Service, cues: &mut Cues) {
    match &service.deviations {
        Some(deviations) => {
            deviations.unexpected.first().into_iter().for_each(|first| known_wrong(service, first, cues))
        }
        None => suspects(service, cues),
    }
    let refused = service.changes.iter().find_map(|&call| Some((call, service.context.facts.call(call).failure()?)));
    if let Some((call, failure)) = refused {
        let (tool, error) = (code(&service.context.run.call(call).tool), code(&failure.line));
        let reason = Reason::new(
            &taxonomy::BOTCHED_CALL,
            format!("{tool} was refused with {error}"),
            format!("Work out from the records why {tool} gives {error} before changing its arguments"),
            service.context.saw(call, &failure.line),
        );
        cues.add(call.step, "first-refused", 0.6, reason);
    }
}

fn known_wrong(service: &Service, unexpected: &Unexpected, cues: &mut Cues) {
    let context = service.context;
    let wrong = Reason::from(&unexpected_action(&context, unexpected));
    let call = first_attempt(service, unexpected);
    if call == unexpected.call {
        cues.add(call.step, "first-wrong", 2.0, wrong.clone());
    } else {
        let headline =
            format!("{}, in a call first tried here and accepted at step {}", wrong.headline, unexpected.call.step);
        cues.add(
            call.step,
            "first-try-of-the-wrong",
            2.4,
            Reason { headline, evidence: Some(context.did(call, "")), ..wrong.clone() },
        );
    }
    let led_to = |step: StepId, action: &str, quote: &str| Reason {
        headline: format!("the agent {action} {}", quoted(quote)),
        detail: format!("at step {} {}", unexpected.call.step, wrong.headline),
        evidence: Some(context.said(step, quote)),
        ..wrong.clone()
    };
    if let Some(difference) = &unexpected.difference
        && let Some((step, sentence)) = first_to_name(service, call.step, &difference.given)
    {
        let is_one_option =
            !difference.expected.is_empty() && find_word(&service.said(step), &difference.expected).is_some();
        let (name, prior) =
            if is_one_option { ("listed-the-wrong-value", 1.5) } else { ("chose-the-wrong-value", 2.5) };
        cues.add(step, name, prior, led_to(step, "put forward", &sentence));
    }
    if let Some(thought) = thought_behind(service, call) {
        let headline = format!("the agent reasoned its way to step {}, where {}", unexpected.call.step, wrong.headline);
        let reason = Reason { headline, evidence: Some(context.did(thought, "")), ..wrong.clone() };
        cues.add(thought.step, "reasoned-toward-the-wrong", 2.4, reason);
    }
    let Some((offer, sentence)) = offer_of(service, call) else { return };
    // Where nothing like the call was expected, the mistake was to hold that it may be made.
    let (name, prior) =
        if unexpected.difference.is_none() { ("allowed-the-wrong", 3.2) } else { ("offered-the-wrong", 1.5) };
    cues.add(offer, name, prior, led_to(offer, "offered", &sentence));
}

/// With nothing to compare them with, every change may be the wrong one, and the first most of all.
fn suspects(service: &Service, cues: &mut Cues) {
    let context = service.context;
    let Some(&first) = service.changes.first() else { return };
    let advice = |call| {
        format!("Check {} against the rules and the user's words before making it", code(&context.call_text(call)))
    };
    for &call in service.changes.iter().filter(|&&call| call == first || service.took_effect(call)) {
        let text = code(&context.call_text(call));
        let reason = |headline| Reason::new(&taxonomy::MISREAD_TASK, headline, advice(call), context.did(call, ""));
        cues.add(call.step, "any", 0.8, reason(format!("{text} set out to change the service's records")));
        if call == first {
            cues.add(call.step, "first", 0.9, reason(format!("{text} was the first attempt to change the records")));
        }
    }
    let Some((offer, sentence)) = offer_of(service, first) else { return };
    let headline = format!("the agent said {}, which led to {}", quoted(&sentence), code(&context.call_text(first)));
    let reason = Reason::new(&taxonomy::MISREAD_TASK, headline, advice(first), context.said(offer, &sentence));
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

/// The last reply before `call` and its opening, if it asked the user something and no look-up came between.
fn offer_of(service: &Service, call: CallId) -> Option<(StepId, String)> {
    let last = service.replies().rfind(|&step| step < call.step)?;
    service.sentence_that(last, Act::Asks)?;
    if service.context.facts.calls_in(last.0..call.step.0).any(|(_, call)| call.looks_up()) {
        return None;
    }
    Some((last, first_words(&service.said(last)).to_owned()))
}

/// A note to itself that the agent made since the user last spoke before `call`.
fn thought_behind(service: &Service, call: CallId) -> Option<CallId> {
    let since = service.replies().rfind(|&step| step < call.step).map_or(service.steps.start, StepId::number);
    let mut calls = service.context.facts.calls_in(since..call.step.0);
    calls.rfind(|(_, call)| matches!(call.actions[..], [Action::Plan])).map(|(id, _)| id)
}

/// The first reply that names `value`, unless the user brought it up.
fn first_to_name(service: &Service, before: StepId, value: &str) -> Option<(StepId, String)> {
    // Short numbers and common words turn up everywhere.
    if value.len() < 3 || !value.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (step, sentence) = service.replies().take_while(|&step| step < before).find_map(|step| {
        let text = service.said(step);
        let at = find_word(&text, value)?;
        Some((step, sentence_around(&text, at..at + value.len()).to_owned()))
    })?;
    (0..=step.0).all(|steps| find_word(&service.user_after(steps), value).is_none()).then_some((step, sentence))
}
