use trajlint_model::{Severity, StepId};

use super::conversation::Speaker;
use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::chat::{Chat, TurnKind};
use crate::phrases::quoted;
use crate::speech::Act;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "circular-wait",
    severity: Severity::Warning,
    mode: &taxonomy::LOST_HANDOFF,
    prior: 0.5,
    preview: true,
    summary: "Agents kept asking each other for something that none of them went to get.",
    details: "Three or more messages in a row, from at least two agents, each end by waiting for someone else, and none \
              runs anything or brings a new fact. The chat spends its turns standing still.\n\nA request that is answered \
              does not count.",
    check,
};

struct CircularWait {
    first: Speaker,
    other: Speaker,
    request: String,
    until: StepId,
}

impl Wording for CircularWait {
    fn headline(&self) -> String {
        format!("{} and {} waited for each other until step {}", self.first, self.other, self.until)
    }

    fn detail(&self) -> Option<String> {
        Some(format!("it began with {}", quoted(&self.request)))
    }

    fn advice(&self) -> String {
        format!("Name one agent to do the work instead of asking {}", quoted(&self.request))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(chat) = &context.facts.chat else { return };
    let mut waits = Vec::new();
    for (step, _) in context.run.numbered_steps() {
        if !matches!(chat.turn(step).kind, TurnKind::Output | TurnKind::Deliberation | TurnKind::Brief) {
            waits.push((step, idle_request(context, chat, step)));
        }
    }
    for streak in waits.split(|(_, wait)| wait.is_none()) {
        let [(start, Some(request)), _, .., (until, _)] = streak else { continue };
        let first = context.speaker(*start);
        let mut speakers = streak.iter().map(|(step, _)| context.speaker(*step));
        let Some(other) = speakers.find(|speaker| *speaker != first) else { continue };
        findings.push(
            Finding::new(&RULE, *start, CircularWait { first, other, request: request.clone(), until: *until })
                .with_evidence(context.said(*start, request))
                .hint_if(context.passed())
                .failing_if(until.number() == context.run.steps.len()),
        );
    }
}

/// The request that ends a message which runs nothing and brings no fact.
fn idle_request(context: &Context, chat: &Chat, step: StepId) -> Option<String> {
    let turn = chat.turn(step);
    if turn.attempt.is_some() || turn.statement.is_some() {
        return None;
    }
    let request = turn.that(Act::Asks).last()?;
    context.run.step(step).message.tail(400).contains(request).then(|| request.to_owned())
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn chat(second: &str) -> Script {
        Script::new("Sum the report")
            .by("ann", "Could you please share the report, so that the sums get done?")
            .by("bob", second)
            .by("ann", "Can you please provide the report before the work starts?")
    }

    #[test]
    fn fires_when_everyone_waits() {
        chat("Could you send me the report first, so that it gets checked?").fires("circular-wait", 1);
    }

    #[test]
    fn silent_when_one_delivers() {
        chat("The report lists 12 and 30 as its totals. Let me know once you have the sum.").silent("circular-wait");
    }
}
