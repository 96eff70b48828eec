//! Steps that seldom decide anything, and replies that the user disputed.

use trajlint_model::StepId;

use super::{Cues, Reason, Service};
use crate::facts::Action;
use crate::phrases::quoted;
use crate::rules::first_words;
use crate::speech::correction;
use crate::taxonomy;

pub fn gather(service: &Service, cues: &mut Cues) {
    let context = service.context;
    for step in service.steps.clone().map(StepId) {
        let only_looks =
            context.facts.step(step).actions().next().is_some_and(|it| matches!(it, Action::Lookup | Action::Plan));
        cues.mark(only_looks.then_some(step), "only-looks", -0.7);
    }
    for step in service.replies() {
        let (text, answer) = (service.said(step), service.user_after(step.number()));
        let Some(objection) = correction(&answer) else { continue };
        let (opening, objection) = (first_words(&text), quoted(&answer[objection]));
        let headline = format!("{} said {}, and the user answered {objection}", context.speaker(step), quoted(opening));
        let reason = Reason::new(&taxonomy::MISREAD_TASK, headline, String::new(), context.said(step, opening));
        return cues.add(step, "disputed", 0.8, reason);
    }
}
