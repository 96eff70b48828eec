use trajlint_model::{Severity, StepId};

use super::conversation::Speaker;
use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::chat::{Chat, TurnKind, is_calculation, outside_code, said};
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
        let fact = quoted(self.fact.as_ref().unwrap_or(&self.claim));
        format!("Have {} fetch the source with a tool before it states {fact}", self.speaker)
    }
}

static LOOKED: Phrases = Phrases::new(&[
    "have verified",
    "have reviewed",
    "have checked",
    "located the",
    "have found",
    "have confirmed",
    "have gathered",
    "have accessed",
    "retrieved",
    "i found",
    "i checked",
    "i've checked",
    "i've found",
    "i've verified",
    "after reviewing",
    "after checking",
    "after searching",
    "upon reviewing",
]);

static SOURCES: Phrases = Phrases::new(&[
    "website", "websites", "site", "page", "pages", "database", "online", "http", "https", "com", "gov", "org",
    "source", "sources", "video", "image", "article", "paper", "records",
]);

/// A plan, a request, or a reading of what the chat has shown.
static NO_CLAIM: Phrases = Phrases::new(&["will", "once", "if", "please", "not", "result", "results", "above"]);

const FEWEST_VALUES: usize = 2;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(chat) = &context.facts.chat else { return };
    for step in chat.steps_of(TurnKind::Contribution).filter(|&step| !follows_a_source(chat, step)) {
        let text = said(context.run.step(step));
        let statement = chat.turn(step).statement.as_ref();
        // A check of the chat's own work brings no new facts, so it need not be told by its words.
        let new_facts = statement.filter(|it| it.values >= FEWEST_VALUES && !text.lines().any(is_calculation));
        let leads_to_facts = |sentence| new_facts.is_some_and(|it| text.find(sentence) <= text.find(&it.sentence));
        let is_claim =
            |sentence| !NO_CLAIM.occur_in(sentence) && (SOURCES.occur_in(sentence) || leads_to_facts(sentence));
        let Some(claim) = outside_code(&text).flat_map(|prose| LOOKED.sentences(prose)).find(|&it| is_claim(it)) else {
            continue;
        };
        let fact = statement.map(|statement| statement.sentence.clone()).filter(|fact| !fact.contains(claim));
        let seen = UnsourcedClaim { speaker: context.speaker(step), claim: claim.to_owned(), fact };
        findings
            .push(Finding::new(&RULE, step, seen).with_evidence(context.said(step, claim)).hint_if(context.passed()));
        return;
    }
}

fn follows_a_source(chat: &Chat, step: StepId) -> bool {
    const REACH: usize = 4;
    let recent = &chat.turns[step.0.saturating_sub(REACH)..step.0];
    recent.iter().any(|turn| turn.kind == TurnKind::Report || turn.attempt.as_ref().is_some_and(|it| it.is_useful))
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
