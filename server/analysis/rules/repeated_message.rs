use std::collections::BTreeMap;

use trajlint_model::{Severity, StepId};

use super::conversation::first_words;
use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::chat::{TurnKind, Vocabulary, said};
use crate::phrases::quoted;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "repeated-message",
    severity: Severity::Warning,
    mode: &taxonomy::LOOP,
    prior: 0.3,
    summary: "An agent in a chat said nearly the same thing three or more times in a row.",
    details: "Whatever the others answered in between changed nothing, so the chat is going round in a circle.\n\nShort \
              remarks, a coordinator's orders (\"scroll on\" can be progress), the notices of a code runner and runs with \
              a workspace do not count.",
    check,
};

const FEWEST_WORDS: usize = 6;
const LIKENESS: f32 = 0.9;

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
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
    for streak in by_agent.values().filter_map(|messages| messages.chunk_by(is_repeat).find(|streak| streak.len() >= 3))
    {
        let (first, second, last) = (streak[0].0, streak[1].0, streak[streak.len() - 1].0);
        let text = said(context.run.step(second));
        let (who, words) = (context.speaker(second), first_words(&text));
        sightings.push(Sighting {
            detail: format!("it came {} times by step {last}", streak.len()),
            instead: format!("Try something else instead of repeating {}", quoted(words)),
            causes: vec![first],
            ..RULE.heard(
                context,
                second,
                words,
                format!("{who} repeated its message of step {first}, {}", quoted(words)),
            )
        });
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
