//! The look-ups that the answer rests on, and those that it had to do without.

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::{Cues, Inquiry, Story};
use crate::facts::Action;
use crate::facts::chat::{Vocabulary, Yield};
use crate::phrases::{closest_line, code};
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
    let (mode, outcome) = match attempt.result {
        Yield::Error => (&taxonomy::BOTCHED_CALL, format!("failed with {line}")),
        _ if attempt.line.is_empty() => (&taxonomy::WRONG_APPROACH, "returned nothing".to_owned()),
        _ => (&taxonomy::WRONG_APPROACH, format!("returned only {line}")),
    };
    let headline = format!("{what} {outcome}, and that tool gave nothing from then on");
    let instead = format!("Get what {what} was meant to find, with other arguments or another tool, before answering");
    cues.tell(call.step, "lasting-setback", 1.5, Story::new(mode, headline, instead, context.saw(call, &attempt.line)));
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
        (best.map(|(_, result)| result), "source-of-the-answer", 0.7, "the answer was taken from that"),
        (inquiry.results().next_back(), "last", 0.4, "the agent looked no further"),
        (inquiry.results().next(), "first", 0.2, "the agent worked from that"),
    ];
    for (result, name, prior, sequel) in found {
        result
            .into_iter()
            .for_each(|(call, text)| cues.tell(call.step, name, prior, story(inquiry, call, &text, sequel)));
    }
}

fn story(inquiry: &Inquiry, call: CallId, result: &str, sequel: &str) -> Story {
    let (context, answer) = (inquiry.context, inquiry.answer.as_ref().map_or("", |answer| &answer.text));
    let line = code(closest_line(result, answer).unwrap_or_default());
    let what = code(&context.call_text(call));
    let instead = format!("Check that {what} asks for just what the task does, and confirm {line} in another way");
    Story::new(&taxonomy::WRONG_APPROACH, format!("{what} gave {line}, and {sequel}"), instead, context.did(call, ""))
}
