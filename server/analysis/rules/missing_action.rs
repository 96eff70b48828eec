use std::fmt;

use trajlint_model::Severity;

use super::conversation::Speaker;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Deviations, identifiers};
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "missing-action",
    severity: Severity::Warning,
    mode: &taxonomy::MISSING_DELIVERABLE,
    prior: 0.1,
    preview: false,
    summary: "The run ended without a change that the harness expected, or without telling the user an expected value.",
    details: "Where the verdict lists the calls of a right run, each one that changes something must have been made. \
              The finding stands on the last step; the diagnosis looks for the refusal or oversight behind it.\n\n\
              Expected look-ups do not count. A call made with other arguments is an `unexpected-action`.",
    check,
};

struct MissingAction {
    speaker: Speaker,
    first: Omission,
    others: usize,
}

impl Wording for MissingAction {
    fn headline(&self) -> String {
        format!("{} ended without {}", self.speaker, self.first)
    }

    fn detail(&self) -> Option<String> {
        (self.others > 0).then(|| format!("it also lacks {}", counted(self.others, "other expected result")))
    }

    fn advice(&self) -> String {
        String::new()
    }
}

/// Something left undone. It displays as what follows "without".
pub enum Omission {
    Call(String),
    Value(String),
}

impl Omission {
    pub fn first(deviations: &Deviations) -> Option<Self> {
        let Some(call) = deviations.missing.first() else {
            return deviations.untold.first().cloned().map(Self::Value);
        };
        let record = identifiers(&call.arguments).into_iter().next().unwrap_or_default();
        Some(Self::Call(format!("{} {record}", call.tool)))
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Call(call) => write!(f, "making the expected call {}", code(call)),
            Self::Value(value) => write!(f, "telling the user the expected value {}", code(value)),
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let deviations = Deviations::find(context.run, context.facts);
    let Some(first) = Omission::first(&deviations) else { return };
    let Some((last, _)) = context.run.numbered_steps().next_back() else { return };
    let subject = match &first {
        Omission::Call(call) => Subject::Command(call.clone()),
        Omission::Value(value) => Subject::Value(value.clone()),
    };
    let others = deviations.missing.len() + deviations.untold.len() - 1;
    findings.push(
        Finding::new(&RULE, last, MissingAction { speaker: context.speaker(last), first, others })
            .about(subject)
            .failing_if(context.failed()),
    );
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
