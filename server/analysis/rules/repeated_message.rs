use std::collections::BTreeMap;

use trajlint_model::{Severity, StepId};

use super::conversation::{Speaker, first_words};
use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::chat::{TurnKind, Vocabulary, said};
use crate::phrases::quoted;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "repeated-message",
    severity: Severity::Warning,
    mode: &taxonomy::LOOP,
    prior: 0.3,
    preview: false,
    summary: "An agent in a chat said nearly the same thing three or more times in a row.",
    details: "Whatever the others answered in between changed nothing, so the chat is going round in a circle.\n\nShort \
              remarks, a coordinator's orders (\"scroll on\" can be progress), what a code runner says and runs with \
              a workspace do not count.",
    check,
};

struct RepeatedMessage {
    speaker: Speaker,
    opening: String,
    first: StepId,
    last: StepId,
    times: usize,
}

impl Wording for RepeatedMessage {
    fn headline(&self) -> String {
        format!("{} repeated its message of step {}, {}", self.speaker, self.first, quoted(&self.opening))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("it came {} times by step {}", self.times, self.last))
    }

    fn advice(&self) -> String {
        String::new()
    }
}

const FEWEST_WORDS: usize = 6;
const LIKENESS: f32 = 0.9;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    if context.facts.has_workspace {
        return;
    }
    let mut by_agent = BTreeMap::<&str, Vec<(StepId, Vocabulary)>>::new();
    for (id, step) in context.run.numbered_steps().filter(|(_, step)| step.calls.is_empty()) {
        let words = match context.facts.chat.as_ref().map(|chat| chat.turn(id)) {
            Some(turn) if matches!(turn.kind, TurnKind::Contribution | TurnKind::Report) => turn.words.clone(),
            Some(_) => continue,
            None => Vocabulary::of(&said(step)),
        };
        by_agent.entry(step.agent_name()).or_default().push((id, words));
    }
    let is_repeat = |(_, a): &(StepId, Vocabulary), (_, b): &(StepId, Vocabulary)| {
        a.size() >= FEWEST_WORDS && a.likeness(b) >= LIKENESS
    };
    for messages in by_agent.values() {
        let Some(streak) = messages.chunk_by(is_repeat).find(|streak| streak.len() >= 3) else { continue };
        let (first, second, last) = (streak[0].0, streak[1].0, streak[streak.len() - 1].0);
        let opening = first_words(&said(context.run.step(second))).to_owned();
        let evidence = context.said(second, &opening);
        let seen = RepeatedMessage { speaker: context.speaker(second), opening, first, last, times: streak.len() };
        findings
            .push(Finding::new(&RULE, second, seen).with_evidence(evidence).caused_by(first).hint_if(context.passed()));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    const DEMAND: &str = "Before anything else, kindly give me your booking number and postal code.";

    #[test]
    fn fires_on_the_first_repeat_of_three() {
        (0..3).fold(Script::new("Help"), |script, _| script.say(DEMAND).user("I lost it")).fires("repeated-message", 2);
    }

    #[test]
    fn silent_on_two_on_short_remarks_and_in_a_workspace() {
        Script::new("Help").say(DEMAND).user("What?").say(DEMAND).silent("repeated-message");
        (0..3).fold(Script::new("Help"), |script, _| script.say("Done.").user("Next")).silent("repeated-message");
        (0..3).fold(Script::new("Help"), |script, _| script.shell("ls", "").say(DEMAND)).silent("repeated-message");
    }
}
