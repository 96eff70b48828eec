use rustc_hash::FxHashMap;
use trajlint_model::{Severity, StepId};

use super::conversation::{Speaker, first_words};
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::chat::{TurnKind, said};
use crate::phrases::{Phrases, code, quoted};
use crate::speech::Act;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "lost-handoff",
    severity: Severity::Warning,
    mode: &taxonomy::LOST_HANDOFF,
    prior: 0.3,
    preview: false,
    summary: "An agent handed work to another, which never answered while the chat went on.",
    details: "The work is then missing from the result, and nobody says so.\n\nA request near the end of the log does \
              not count, since its answer may still come. Nor does a message to the user or to everyone.",
    check,
};

struct LostHandoff {
    from: Speaker,
    to: String,
    request: String,
}

impl Wording for LostHandoff {
    fn headline(&self) -> String {
        format!("{} never answered {}, who asked {}", code(&self.to), self.from, quoted(&self.request))
    }

    fn advice(&self) -> String {
        format!("Wait for the answer of {}, or give its work to another agent", code(&self.to))
    }
}

/// How many messages must follow for the chat to have gone on.
const LATER_MESSAGES: usize = 3;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    static NO_AGENTS: Phrases = Phrases::new(&["user", "human", "all", "everyone", "team"]);
    let Some(chat) = &context.facts.chat else { return };
    let mut last_spoke: FxHashMap<_, _> =
        context.run.numbered_steps().map(|(id, step)| (step.agent_name(), id)).collect();
    for (id, step) in context.run.numbered_steps().take(context.run.steps.len().saturating_sub(LATER_MESSAGES)) {
        if !matches!(chat.turn(id).kind, TurnKind::Order | TurnKind::Contribution) {
            continue;
        }
        let text = said(step);
        let by_name = || {
            chat.turn(id).that(Act::Asks).find_map(|sentence| {
                let (name, _) = sentence.split_once(',')?;
                Some((*last_spoke.get_key_value(name)?.0, sentence))
            })
        };
        let addressed = step.addressee.as_deref().map(|name| (name, first_words(&text)));
        let Some((name, request)) = addressed.or_else(by_name) else { continue };
        if last_spoke.get(name).is_some_and(|&last| last >= id) || NO_AGENTS.occur_in(name) {
            continue;
        }
        // One finding for each silent agent is enough.
        last_spoke.insert(name, StepId(usize::MAX));
        let seen = LostHandoff { from: context.speaker(id), to: name.to_owned(), request: request.to_owned() };
        findings.push(
            Finding::new(&RULE, id, seen)
                .about(Subject::Name(name.to_owned()))
                .with_evidence(context.said(id, request))
                .hint_if(context.passed()),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn going_on(script: Script, next: &str) -> Script {
        script.by(next, "Done.").by("cat", "Fine.").by("ann", "Bye.")
    }

    #[test]
    fn fires_on_an_order_or_a_request_by_name() {
        going_on(Script::new("Go").by("ann", "Check the totals.").to("bob"), "cat").fires("lost-handoff", 1);
        let asked = Script::new("Go")
            .by("bob", "Hello.")
            .by("ann", "The draft is ready now, with all of its tables.\nbob, could you please check the totals?");
        going_on(asked, "cat").fires("lost-handoff", 2);
    }

    #[test]
    fn silent_when_it_is_answered_or_still_open() {
        going_on(Script::new("Go").by("ann", "Check the totals.").to("bob"), "bob").silent("lost-handoff");
        Script::new("Go").by("cat", "Hello.").by("ann", "Check the totals.").to("bob").silent("lost-handoff");
    }
}
