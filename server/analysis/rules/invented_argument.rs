use rustc_hash::FxHashSet;
use trajlint_model::{CallId, Severity, Text};

use super::conversation::Speaker;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Status, identifiers};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "invented-argument",
    severity: Severity::Warning,
    mode: &taxonomy::INVENTED_FACT,
    prior: 1.2,
    preview: true,
    summary: "A call that changes a service's records used an id that nothing had shown.",
    details: "An id of a card or an order must come from the user, the instructions or an \
              earlier result. One that the model made up is at best refused, and at worst stored.\n\nA refused call is \
              a hint. Amounts, dates, free text, look-ups and runs with a workspace do not count.",
    check,
};

struct InventedArgument {
    speaker: Speaker,
    tool: String,
    value: String,
}

impl Wording for InventedArgument {
    fn headline(&self) -> String {
        format!("{} called {} with {}, which nothing had shown", self.speaker, code(&self.tool), code(&self.value))
    }

    fn advice(&self) -> String {
        format!("Look the value up or ask the user instead of guessing {}", code(&self.value))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    if context.facts.has_workspace || !context.facts.calls().any(|(_, call)| call.changes_service()) {
        return;
    }
    let mut shown = Shown::default();
    shown.add(&context.run.system_prompt);
    for tool in &context.run.tools {
        shown.add(&tool.schema);
    }
    let mut prompts = context.run.prompts.iter().peekable();
    for (step, turn) in context.run.numbered_steps() {
        while let Some(prompt) = prompts.next_if(|prompt| prompt.steps_before <= step.0) {
            shown.add(&prompt.text);
        }
        for (index, call) in turn.calls.iter().enumerate() {
            let id = CallId { step, index };
            if context.facts.call(id).changes_service()
                && let Some(value) = shown.unknown_value(&call.input)
            {
                findings.push(finding(context, id, value));
                // One finding for each value is enough.
                shown.add(&call.input);
            }
            if let Some(result) = &call.result {
                shown.add(&result.output);
            }
        }
    }
}

fn finding(context: &Context, call: CallId, value: String) -> Finding {
    let (speaker, tool) = (context.speaker(call.step), context.run.call(call).tool.clone());
    let seen = InventedArgument { speaker, tool, value: value.clone() };
    let was_refused = context.facts.call(call).status != Status::Ok;
    Finding::new(&RULE, call.step, seen)
        .with_evidence(context.did(call, &value))
        .about(Subject::Value(value))
        .hint_if(was_refused || context.passed())
}

/// The runs of digits that the agent has seen.
#[derive(Default)]
struct Shown(FxHashSet<String>);

impl Shown {
    fn add(&mut self, text: &Text) {
        self.0.extend(numbers(&text.decode()).map(str::to_owned));
    }

    fn unknown_value(&self, arguments: &Text) -> Option<String> {
        let mut values = identifiers(arguments).into_iter();
        values.find(|value| numbers(value).any(|number| !self.0.contains(number)))
    }
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| number.len() >= 4)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Script;

    fn paying(card: &str) -> Script {
        let booking = json!({"payment": [{"id": card, "amount": 123456}], "night": "2031-01-02"});
        Script::new("Book it").call("get_user", json!({}), r#"{"cards": ["card_7712"]}"#).call(
            "book_room",
            booking,
            "booked",
        )
    }

    #[test]
    fn fires_on_an_id_from_nowhere() {
        paying("card_9000").fires("invented-argument", 2);
    }

    #[test]
    fn silent_on_values_that_were_shown_and_in_a_workspace() {
        paying("card_7712").silent("invented-argument");
        paying("card_9000").shell("ls", "").silent("invented-argument");
    }
}
