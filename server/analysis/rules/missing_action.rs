use trajlint_model::{Outcome, Severity};

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Deviations, identifiers};
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "missing-action",
    severity: Severity::Warning,
    mode: &taxonomy::MISSING_DELIVERABLE,
    prior: 0.1,
    summary: "The run ended without a change that the harness expected, or without telling the user an expected value.",
    details: "Where the verdict lists the calls of a right run, each one that changes something must have been made. \
              The finding stands on the last step; the diagnosis looks for the refusal or oversight behind it.\n\n\
              Expected look-ups do not count. A call made with other arguments is an `unexpected-action`.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let deviations = Deviations::find(context.run, context.facts);
    let Some(((last, _), what)) = context.run.numbered_steps().next_back().zip(omission(&deviations)) else { return };
    let others = deviations.missing.len() + deviations.untold.len() - 1;
    sightings.push(Sighting {
        detail: if others == 0 {
            String::new()
        } else {
            format!("it also lacks {}", counted(others, "other expected result"))
        },
        instead: format!("Do not end the conversation without {what}"),
        shows_failure: context.run.verdict.outcome == Outcome::Failed,
        ..RULE.sighting(last, format!("the run ended without {what}"))
    });
}

/// The first thing left undone, as a noun.
pub fn omission(deviations: &Deviations) -> Option<String> {
    let call = deviations.missing.first().map(|call| {
        let subject = identifiers(&call.arguments).into_iter().next().unwrap_or_default();
        format!("the expected call {}", code(&format!("{} {subject}", call.tool)))
    });
    call.or_else(|| Some(format!("the expected value {}", code(deviations.untold.first()?))))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Script;

    #[test]
    fn fires_on_a_change_that_was_never_made() {
        let script = Script::new("Cancel it").say("Which order?").user("A1").say("I cannot.");
        script.expecting(&[("cancel_order", json!({"id": "A1"}))]).fires("missing-action", 2);
    }

    #[test]
    fn fires_on_a_value_only_if_it_was_never_told() {
        let told = |message| {
            let mut script = Script::new("How much?").say(message).expecting(&[]);
            script.0.verdict.expected_outputs = vec!["1200".into()];
            script
        };
        told("It is $900.").fires("missing-action", 1);
        told("It is $1,200.").silent("missing-action");
    }

    #[test]
    fn silent_on_a_skipped_lookup() {
        Script::new("Hello").say("Hello.").expecting(&[("get_order", json!({"id": "A1"}))]).silent("missing-action");
    }
}
