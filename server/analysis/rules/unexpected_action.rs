use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Deviations, Difference, Unexpected};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "unexpected-action",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_TASK,
    prior: 0.7,
    summary: "A call changed something that the harness did not expect, or with other arguments.",
    details: "Where the verdict lists the calls of a right run, each change that took effect is compared with them: a \
              refund to the wrong card, or an order cancelled that had to stand.\n\nLook-ups, refused calls, the order \
              of calls and of lists, and extra arguments do not count. Nor does anything in a run that passed.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    sightings.extend(Deviations::find(context.run, context.facts).unexpected.iter().map(|it| describe(context, it)));
}

pub fn describe(context: &Context, unexpected: &Unexpected) -> Sighting {
    let (call, tool) = (unexpected.call, code(&context.run.call(unexpected.call).tool));
    let (headline, instead, quote) = match &unexpected.difference {
        Some(Difference { argument, given, expected }) => {
            let shown = |value: &str| if value.is_empty() { "nothing".to_owned() } else { code(value) };
            let argument = code(argument);
            let headline = match given == expected {
                true => format!("{tool} got the expected values in {argument}, but not arranged as expected"),
                false => format!("{tool} got {} in {argument} where {} was expected", shown(given), shown(expected)),
            };
            (
                headline,
                format!("Check {argument} against the user's words and the records before calling {tool}"),
                &**given,
            )
        }
        None => {
            let text = code(&context.call_text(call));
            let instead =
                format!("Check that the rules allow {text} and that the user wants it, and otherwise decline");
            (format!("{text} made a change that was not expected"), instead, "")
        }
    };
    Sighting { instead, evidence: vec![context.did(call, quote)], ..RULE.sighting(call.step, headline) }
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
        assert_eq!(analysis.findings()[0].message, "`refund_order` got `B2` in `items` where `C3` was expected");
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
