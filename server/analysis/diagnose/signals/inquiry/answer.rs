//! The answering step, and where the answer parts from what the tools showed.

use trajlint_model::{CallId, StepId};

use super::{Cues, Inquiry, Reason};
use crate::diagnose::signals::answers::{reference, source_name, unsourced_reason};
use crate::facts::Answer;
use crate::facts::chat::{Attempt, Unsourced, Yield};
use crate::phrases::{code, quoted};
use crate::taxonomy;

pub fn gather(inquiry: &Inquiry, cues: &mut Cues) {
    let Some(answer) = &inquiry.answer else { return unanswered(inquiry, cues) };
    cues.add(answer.step, "given", 4.0, given(inquiry, answer));
    if let Some(unsourced) = &inquiry.unsourced {
        value_from_nowhere(inquiry, answer, unsourced, cues);
    }
    overlooked_reference(inquiry, answer, cues);
}

fn given(inquiry: &Inquiry, answer: &Answer) -> Reason {
    let context = inquiry.context;
    let (who, words) = (context.speaker(answer.step), quoted(&answer.text));
    let (mode, basis) = match inquiry.lookups.iter().rfind(|(_, attempt)| attempt.is_useful) {
        Some((call, attempt)) => (&taxonomy::WRONG_APPROACH, after(inquiry, *call, attempt)),
        None => (&taxonomy::UNVERIFIED, "with no look-up's result to go on".to_owned()),
    };
    let evidence = context.said(answer.step, crate::rules::first_words(&answer.text));
    let reason = Reason::new(mode, format!("{who} answered {words} {basis}"), String::new(), evidence);
    Reason { detail: reference(&context), ..reason }
}

fn after(inquiry: &Inquiry, call: CallId, attempt: &Attempt) -> String {
    let what = code(&inquiry.context.call_text(call));
    match &inquiry.context.run.call(call).result {
        Some(result) if attempt.result == Yield::Value => {
            format!("after {what} gave {}", code(&result.output.head(400)))
        }
        _ => format!("after reading the result of {what}"),
    }
}

fn unanswered(inquiry: &Inquiry, cues: &mut Cues) {
    let (context, step) = (inquiry.context, StepId(inquiry.steps.end - 1));
    let Some(call) = context.first_call(step) else { return };
    let (who, what) = (context.speaker(step), code(&context.call_text(call)));
    let headline = format!("{who} never answered: the log ends on its call {what}");
    let reason = Reason::new(&taxonomy::MISSING_DELIVERABLE, headline, String::new(), context.did(call, ""));
    cues.add(step, "never-given", 3.0, reason);
}

fn value_from_nowhere(inquiry: &Inquiry, answer: &Answer, unsourced: &Unsourced, cues: &mut Cues) {
    let context = inquiry.context;
    let mut reason = unsourced_reason(&context, answer, unsourced);
    if let Some((source, line)) = inquiry.sources.contradiction(unsourced) {
        let (who, what) = (context.speaker(unsourced.step), source_name(&context, source));
        reason.mode = &taxonomy::MISREAD_OUTPUT;
        reason.headline =
            format!("{who} stated {}, where {what} had given {}", quoted(&unsourced.sentence), code(line));
        reason.advice = format!("Take the figure from {what}, {}, and not {}", code(line), code(&unsourced.value));
        reason.causes.push(source.step);
    } else if let Some((call, attempt)) =
        super::lookups::lasting_setback(inquiry).filter(|it| it.0.step < unsourced.step)
    {
        reason.detail = format!("at step {} {}", call.step, super::lookups::outcome(inquiry, call, attempt));
        reason.causes.push(call.step);
    }
    // One value of a long text may be beside the point.
    if answer.is_short() {
        reason.is_shown = answer.is_wrong(context.run) && !unsourced.may_be_derived;
        cues.add(unsourced.step, "value-from-nowhere", 6.0, reason);
    } else {
        cues.add(unsourced.step, "detail-from-nowhere", 4.2, reason);
    }
}

/// A tool showed the reference answer, and the agent gave another.
fn overlooked_reference(inquiry: &Inquiry, answer: &Answer, cues: &mut Cues) {
    let context = inquiry.context;
    let Some((source, sentence)) = inquiry.sources.with_reference(answer) else { return };
    let Some(call) = source.call else { return };
    let (who, what) = (context.speaker(answer.step), source_name(&context, source));
    let headline = format!("{who} answered {}, although {what} had shown the reference answer", quoted(&answer.text));
    let advice = format!("The answer is in the result of {what}: read it again");
    let reason = Reason::new(&taxonomy::MISREAD_OUTPUT, headline, advice, context.saw(call, sentence));
    let detail = format!("step {} has {}", source.step, quoted(sentence));
    let reason = Reason { detail, causes: vec![source.step], is_shown: answer.is_wrong(context.run), ..reason };
    cues.add(answer.step, "overlooked-the-reference", 4.5, reason);
}
