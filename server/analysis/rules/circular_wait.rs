use trajlint_model::{Severity, StepId};

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::chat::TurnKind;
use crate::phrases::{Phrases, quoted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "circular-wait",
    severity: Severity::Warning,
    mode: &taxonomy::LOST_HANDOFF,
    prior: 0.5,
    summary: "Agents kept asking each other for something that none of them went to get.",
    details: "Three or more messages in a row, from at least two agents, each end by waiting for someone else, and none \
              runs anything or brings a new fact. The chat spends its turns standing still.\n\nA request that is answered \
              does not count.",
    check,
};

static WAITS: Phrases = Phrases::new(&[
    "please share",
    "please provide",
    "please send",
    "could you provide",
    "could you share",
    "can you provide",
    "can you share",
    "once you",
    "waiting for",
    "wait for",
    "awaiting",
    "let me know once",
    "let me know when",
    "share it",
]);

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let Some(chat) = &context.facts.chat else { return };
    let wait_at = |step: StepId| {
        let turn = chat.turn(step);
        let is_idle = turn.attempt.is_none() && turn.statement.is_none();
        let ending = context.run.step(step).message.tail(400);
        WAITS.sentences(&ending).last().filter(|_| is_idle).map(str::to_owned)
    };
    let steps = context.run.numbered_steps().map(|(step, _)| step);
    let spoken = steps
        .filter(|&step| !matches!(chat.turn(step).kind, TurnKind::Output | TurnKind::Deliberation | TurnKind::Brief));
    let waits: Vec<_> = spoken.map(|step| (step, wait_at(step))).collect();
    for streak in waits.split(|(_, wait)| wait.is_none()).filter(|streak| streak.len() >= 3) {
        let ([(first, Some(request)), ..], [.., (last, _)]) = (streak, streak) else { continue };
        let mut speakers = streak.iter().map(|(step, _)| context.speaker(*step));
        let Some(other) = speakers.find(|name| *name != context.speaker(*first)) else { continue };
        let headline = format!("{} and {other} waited for each other until step {last}", context.speaker(*first));
        sightings.push(Sighting {
            detail: format!("it began with {}", quoted(request)),
            instead: format!("Name one agent to do the work instead of asking {}", quoted(request)),
            shows_failure: last.number() == context.run.steps.len(),
            ..RULE.heard(context, *first, request, headline)
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn chat(second: &str) -> Script {
        Script::new("Sum the report")
            .by("ann", "Please share the report so that the sums get done.")
            .by("bob", second)
            .by("ann", "I am still waiting for the report before I start on it.")
    }

    #[test]
    fn fires_when_everyone_waits() {
        chat("Let me know once you have the report, and I will check it.").fires("circular-wait", 1);
    }

    #[test]
    fn silent_when_one_delivers() {
        chat("The report lists 12 and 30 as its totals. Let me know once you have the sum.").silent("circular-wait");
    }
}
