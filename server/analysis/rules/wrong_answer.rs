use trajlint_model::{Outcome, Severity};

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{final_answer, holds_answer};
use crate::phrases::quoted;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "wrong-answer",
    severity: Severity::Warning,
    mode: &taxonomy::UNVERIFIED,
    prior: 0.1,
    summary: "The final answer is not the reference answer that the harness recorded.",
    details: "This is where the failure shows, and seldom where it began.\n\nCase, word order, thousands separators and \
              extra words do not count. Nor does anything in a run that passed.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let verdict = &context.run.verdict;
    if verdict.expected_answer.is_empty() || verdict.outcome == Outcome::Passed {
        return;
    }
    let expected = verdict.expected_answer.head(1024);
    let Some((step, answer)) = final_answer(context.run).filter(|(_, answer)| !holds_answer(answer, &expected)) else {
        return;
    };
    let headline = format!("the run answered {}", quoted(&answer));
    sightings.push(Sighting {
        detail: format!("the reference answer is {}", quoted(&expected)),
        instead: format!("Check {} against a source before giving it as the answer", quoted(&answer)),
        shows_failure: verdict.outcome == Outcome::Failed,
        ..RULE.heard(context, step, &answer, headline)
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn answering(message: &str) -> Script {
        let mut script = Script::new("How far?").say(message);
        script.0.verdict.expected_answer = "1200".into();
        script
    }

    #[test]
    fn fires_on_another_number() {
        answering("I saw 1200 once. Final answer: **900 km**").fires("wrong-answer", 1);
    }

    #[test]
    fn silent_on_the_same_number_and_where_no_answer_is_given() {
        answering("The answer is 1,200 km.").silent("wrong-answer");
        answering("Let me look that up.").silent("wrong-answer");
    }
}
