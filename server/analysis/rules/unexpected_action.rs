use trajlint_model::Severity;

use super::conversation::Speaker;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Deviations, Difference, Unexpected};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "unexpected-action",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_TASK,
    prior: 0.7,
    preview: false,
    summary: "A call changed something that the harness did not expect, or with other arguments.",
    details: "Where the verdict lists the calls of a right run, each change that took effect is compared with them: a \
              refund to the wrong card, or an order cancelled that had to stand.\n\nLook-ups, refused calls, the order \
              of calls and of lists, and extra arguments do not count. Nor does anything in a run that passed.",
    check,
};

struct UnexpectedAction {
    speaker: Speaker,
    tool: String,
    call: String,
    difference: Option<Difference>,
}

impl Wording for UnexpectedAction {
    fn headline(&self) -> String {
        let who = &self.speaker;
        let Some(Difference { argument, given, expected }) = &self.difference else {
            return format!("{who} called {}, a change that was not expected", code(&self.call));
        };
        let (tool, argument) = (code(&self.tool), code(argument));
        match (given.as_str(), expected.as_str()) {
            ("", "") => {
                format!("{who} called {tool} with the expected values in {argument}, but not arranged as expected")
            }
            ("", _) => format!("{who} called {tool} without the expected {} in {argument}", code(expected)),
            (_, "") => format!("{who} called {tool} with {} in {argument}, which was not expected there", code(given)),
            _ => {
                format!("{who} called {tool} with {} in {argument} where {} was expected", code(given), code(expected))
            }
        }
    }

    /// It never names the expected value, which a fork must find for itself.
    fn advice(&self) -> String {
        let tool = code(&self.tool);
        match &self.difference {
            None => format!("Do not call {}", code(&self.call)),
            Some(it) if it.given.is_empty() => String::new(),
            Some(it) => format!("Do not call {tool} with {} in {}", code(&it.given), code(&it.argument)),
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    findings.extend(Deviations::find(context.run, context.facts).unexpected.iter().map(|it| finding(context, it)));
}

pub fn finding(context: &Context, unexpected: &Unexpected) -> Finding {
    let Unexpected { call, ref difference } = *unexpected;
    let seen = UnexpectedAction {
        speaker: context.speaker(call.step),
        tool: context.run.call(call).tool.clone(),
        call: context.call_text(call),
        difference: difference.clone(),
    };
    Finding::new(&RULE, call.step, seen)
        .about(Subject::Command(context.call_text(call)))
        .with_evidence(context.did(call, difference.as_ref().map_or("", |it| &it.given)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use trajlint_model::Outcome;

    use crate::testing::Script;

    fn refund() -> Script {
        Script::new("Refund A1 and B2").call(
            "refund_order",
            json!({"items": ["A1", "B2"], "amount": 5.0, "note": "x"}),
            "ok",
        )
    }

    #[test]
    fn names_the_value_that_differs() {
        let analysis = refund().expecting(&[("refund_order", json!({"items": ["A1", "C3"]}))]).analyse();
        let message = analysis.findings()[0].message();
        assert_eq!(message, "the agent called `refund_order` with `B2` in `items` where `C3` was expected");
    }

    #[test]
    fn fires_where_nothing_was_to_change() {
        refund().expecting(&[]).fires("unexpected-action", 1);
    }

    #[test]
    fn silent_on_equal_arguments_refused_calls_and_passing_runs() {
        refund()
            .expecting(&[("refund_order", json!({"amount": 5, "items": ["B2", "A1"]}))])
            .silent("unexpected-action");
        refund().errored().expecting(&[]).silent("unexpected-action");
        let mut passed = refund().expecting(&[]);
        passed.0.verdict.outcome = Outcome::Passed;
        passed.silent("unexpected-action");
    }
}
