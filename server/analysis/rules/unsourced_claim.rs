use trajlint_model::{Severity, StepId};

use super::conversation::Speaker;
use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::chat::{Chat, TurnKind, said};
use crate::phrases::{Phrases, quoted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "unsourced-claim",
    severity: Severity::Warning,
    mode: &taxonomy::INVENTED_FACT,
    prior: 1.0,
    preview: false,
    summary: "An agent in a chat reported what an outside source says, although nothing had fetched it.",
    details: "\"I have reviewed the museum's website\" needs a call, a run of code or a pasted page before it. Without \
              one the findings come from the model's memory, and the other agents take them for verified.\n\nA review of \
              the chat's own reasoning or code does not count. Only the first such claim is reported.",
    check,
};

struct UnsourcedClaim {
    speaker: Speaker,
    claim: String,
    fact: Option<String>,
}

impl Wording for UnsourcedClaim {
    fn headline(&self) -> String {
        format!("{} said {} with no look-up behind it", self.speaker, quoted(&self.claim))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("nothing in the chat had shown {}", quoted(self.fact.as_ref()?)))
    }

    fn advice(&self) -> String {
        format!("Fetch the source with a tool before stating {}", quoted(self.fact.as_ref().unwrap_or(&self.claim)))
    }
}

static LOOKED: Phrases = Phrases::new(&[
    "have verified",
    "have reviewed",
    "have located",
    "have found",
    "have confirmed",
    "have gathered",
    "have successfully",
    "i found",
    "after reviewing",
    "retrieved from",
]);

static SOURCES: Phrases = Phrases::new(&[
    "website",
    "websites",
    "site",
    "page",
    "pages",
    "database",
    "online",
    "http",
    "https",
    "com",
    "gov",
    "org",
    "source",
    "sources",
    "video",
    "image",
    "article",
    "paper",
    "records",
    "schedule",
    "schedules",
    "listings",
    "reviews",
    "manual",
    "manually",
]);

/// A plan, or a reading of what the chat has shown.
static NO_CLAIM: Phrases = Phrases::new(&["will", "next step", "search result", "search results", "above"]);

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(chat) = &context.facts.chat else { return };
    for step in chat.steps_of(TurnKind::Contribution).filter(|&step| !follows_a_source(chat, step)) {
        let text = said(context.run.step(step));
        let Some(claim) = LOOKED.sentences(&text).find(|it| SOURCES.occur_in(it) && !NO_CLAIM.occur_in(it)) else {
            continue;
        };
        let fact = chat.turn(step).statement.as_ref().map(|statement| statement.sentence.clone());
        let seen = UnsourcedClaim { speaker: context.speaker(step), claim: claim.to_owned(), fact };
        findings
            .push(Finding::new(&RULE, step, seen).with_evidence(context.said(step, claim)).hint_if(context.passed()));
        return;
    }
}

fn follows_a_source(chat: &Chat, step: StepId) -> bool {
    const REACH: usize = 4;
    let recent = &chat.turns[step.0.saturating_sub(REACH)..step.0];
    recent
        .iter()
        .any(|turn| turn.kind == TurnKind::Report || turn.attempt.as_ref().is_some_and(|it| it.result.is_useful()))
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    const CLAIM: &str = "I have reviewed the museum's website. A ticket costs $18.";

    #[test]
    fn fires_when_nothing_was_fetched() {
        Script::new("Price?").by("ann", "Who can look?").by("bob", CLAIM).fires("unsourced-claim", 2);
    }

    #[test]
    fn silent_after_a_fetch_and_on_a_review_of_the_chat() {
        let fetched =
            Script::new("Price?").by("ann", "```python\nfetch()\n```").by("shell", "exit code 0\nTickets: $18");
        fetched.by("bob", CLAIM).silent("unsourced-claim");
        let review = "I have reviewed your arithmetic, and the total is right.";
        Script::new("Sum?").by("ann", "It is 18.").by("bob", review).silent("unsourced-claim");
    }
}
