//! The look-ups that the answer rests on, and those that it had to do without.

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::{Cues, Inquiry, Reason};
use crate::facts::chat::{Vocabulary, Yield};
use crate::facts::{Action, FailureKind};
use crate::phrases::code;
use crate::taxonomy;

pub fn gather(inquiry: &Inquiry, cues: &mut Cues) {
    for (id, call) in inquiry.context.facts.calls_in(inquiry.steps.clone()) {
        cues.mark(matches!(call.actions[..], [Action::Plan | Action::Wait]).then_some(id.step), "only-plans", -1.0);
    }
    setbacks(inquiry, cues);
    source_of_the_answer(inquiry, cues);
}

/// A setback is over once the same tool has brought something back.
fn setbacks(inquiry: &Inquiry, cues: &mut Cues) {
    let context = inquiry.context;
    let (mut works_later, mut first_lasting) = (FxHashSet::default(), None);
    for (call, attempt) in inquiry.lookups.iter().rev() {
        let tool = &context.run.call(*call).tool;
        if attempt.result.is_useful() {
            works_later.insert(tool);
        } else if works_later.contains(tool) {
            cues.mark(call.step, "got-over", -0.5);
        } else {
            first_lasting = Some((*call, attempt));
        }
    }
    let Some((call, attempt)) = first_lasting else { return };
    let (what, line) = (code(&context.call_text(call)), code(&attempt.line));
    let failure = context.facts.call(call).failure();
    let is_outage = failure.is_some_and(|it| matches!(it.kind, FailureKind::Network | FailureKind::Timeout));
    let (mode, outcome) = match attempt.result {
        Yield::Error if is_outage => (&taxonomy::ENVIRONMENT_FAULT, format!("failed with {line}")),
        Yield::Error => (&taxonomy::BOTCHED_CALL, format!("failed with {line}")),
        _ if attempt.line.is_empty() => (&taxonomy::WRONG_APPROACH, "returned nothing".to_owned()),
        _ => (&taxonomy::WRONG_APPROACH, format!("returned only {line}")),
    };
    let headline = format!("{what} {outcome}, and that tool gave nothing from then on");
    let advice = format!("Get what {what} was meant to find, with other arguments or another tool, before answering");
    cues.add(call.step, "lasting-setback", 1.5, Reason::new(mode, headline, advice, context.saw(call, &attempt.line)));
}

/// Nothing here shows that a look-up was wrong, so these together stay below "decisive".
fn source_of_the_answer(inquiry: &Inquiry, cues: &mut Cues) {
    const SUBSTANTIAL: f32 = 0.3;
    let shares = inquiry
        .answer
        .iter()
        .flat_map(|answer| inquiry.results().map(|result| (answer.news.share_in(&Vocabulary::of(&result.1)), result)));
    let best = shares.filter(|(share, _)| *share >= SUBSTANTIAL).reduce(|a, b| if b.0 > a.0 { b } else { a });
    let found = [
        (best.map(|(_, result)| result), "source-of-the-answer", 0.6, "the answer was taken from that"),
        (inquiry.results().next_back(), "last", 0.35, "the agent looked no further"),
        (inquiry.results().next(), "first", 0.2, "the agent worked from that"),
    ];
    for (result, name, prior, sequel) in found {
        result
            .into_iter()
            .for_each(|(call, text)| cues.add(call.step, name, prior, reason(inquiry, call, &text, sequel)));
    }
}

fn reason(inquiry: &Inquiry, call: CallId, result: &str, sequel: &str) -> Reason {
    let context = inquiry.context;
    let echo = |line: &str| inquiry.answer.as_ref().map_or(0.0, |answer| answer.news.share_in(&Vocabulary::of(line)));
    let lines = result.lines().rev().filter(|line| line.contains(char::is_alphanumeric)).map(|line| (echo(line), line));
    let line = code(lines.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, line)| line));
    let what = code(&context.call_text(call));
    let advice = format!("Check that {what} asks for just what the task does, and confirm {line} in another way");
    Reason::new(&taxonomy::WRONG_APPROACH, format!("{what} gave {line}, and {sequel}"), advice, context.did(call, ""))
}
