//! Steps that seldom decide anything, and replies that the user disputed.

use trajlint_model::StepId;

use super::{Cues, Reason, Service};
use crate::facts::Action;
use crate::phrases::{Phrases, quoted};
use crate::rules::first_words;
use crate::taxonomy;

pub fn gather(service: &Service, cues: &mut Cues) {
    static DISPUTES: Phrases = Phrases::new(&[
        "that's not right",
        "that's not correct",
        "that's not what",
        "that's wrong",
        "doesn't seem right",
        "doesn't sound right",
        "misunderstanding",
        "mix-up",
        "i didn't ask",
        "i already told",
        "i said",
    ]);
    let context = service.context;
    for step in service.steps.clone().map(StepId) {
        let only_looks =
            context.facts.step(step).actions().next().is_some_and(|it| matches!(it, Action::Lookup | Action::Plan));
        cues.mark(only_looks.then_some(step), "only-looks", -0.7);
    }
    let disputed = service
        .replies()
        .find_map(|step| Some((step, quoted(DISPUTES.sentences(&service.user_after(step.number())).next()?))));
    if let Some((step, objection)) = disputed {
        let text = service.said(step);
        let headline = format!("the agent said {}, and the user objected: {objection}", quoted(first_words(&text)));
        let advice = format!("Read the user's request again, given the objection {objection}");
        cues.add(
            step,
            "disputed",
            0.8,
            Reason::new(&taxonomy::MISREAD_TASK, headline, advice, context.said(step, first_words(&text))),
        );
    }
}
