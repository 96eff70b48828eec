use trajlint_model::Severity;

use super::conversation::Speaker;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::chat::TurnKind;
use crate::facts::{Answer, holds_answer};
use crate::phrases::quoted;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "wrong-answer",
    severity: Severity::Warning,
    mode: &taxonomy::UNVERIFIED,
    prior: 0.1,
    preview: false,
    summary: "The final answer is not the reference answer that the harness recorded.",
    details: "This is where the failure shows, and seldom where it began, so it is never the cause that a diagnosis shows.\n\nCase, word order, thousands separators and \
              extra words do not count. Nor does anything in a run that passed.",
    check,
};

struct WrongAnswer {
    speaker: Speaker,
    answer: String,
    expected: String,
}

impl Wording for WrongAnswer {
    fn headline(&self) -> String {
        format!("{} answered {}", self.speaker, quoted(&self.answer))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("the reference answer is {}", quoted(&self.expected)))
    }

    fn advice(&self) -> String {
        String::new()
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let expected = context.run.verdict.expected_answer.head(1024).into_owned();
    if expected.is_empty() || context.passed() {
        return;
    }
    let Some(Answer { step, text, .. }) = Answer::marked(context.run, 0..context.run.steps.len()) else { return };
    if holds_answer(&text, &expected) {
        return;
    }
    // A harness may put the team's answer under the last report, whoever made that.
    let is_a_report = context.facts.chat.as_ref().is_some_and(|chat| chat.turn(step).kind == TurnKind::Report);
    let speaker = if is_a_report { Speaker::Team } else { context.speaker(step) };
    findings.push(
        Finding::new(&RULE, step, WrongAnswer { speaker, answer: text.clone(), expected })
            .with_evidence(context.said(step, &text))
            .about(Subject::Value(text)),
    );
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
