use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "imagined-result",
    severity: Severity::Warning,
    mode: &taxonomy::IMAGINED_WORK,
    prior: 3.0,
    preview: false,
    summary: "The model wrote a tool's result itself, and the run ended on that without the tool having run.",
    details: "Where calls are written as text, a model that is not stopped after `Action Input:` goes on to write the \
              `Observation:` too, and answers from it. Set `Observation:` as a stop sequence.\n\nIt does not count when \
              the tool's real result follows.",
    check,
};

/// How harnesses that take calls as text open a result.
const OPENINGS: [&str; 3] = ["Observation:", "<observation>", "<tool_result>"];

struct ImaginedResult {
    call: String,
    result: String,
}

impl Wording for ImaginedResult {
    fn headline(&self) -> String {
        format!("the model wrote {} itself, and {} never ran", code(&self.result), code(&self.call))
    }

    fn advice(&self) -> String {
        format!("Stop after calling {}, and answer only from its real result", code(&self.call))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for episode in &context.facts.episodes {
        let (id, step) = (episode.last_step(), context.run.step(episode.last_step()));
        let Some(index) = step.calls.iter().position(|call| call.result.is_none()) else { continue };
        let message = step.message.decode();
        let is_a_result = |line: &&str| {
            OPENINGS.iter().any(|opening| line.strip_prefix(opening).is_some_and(|rest| !rest.is_empty()))
        };
        let Some(result) = message.lines().map(str::trim).find(is_a_result) else { continue };
        let call = context.call_text(CallId { step: id, index });
        // Before the call, such a line only repeats the last result.
        let evidence = context.said(id, result);
        if step.calls[index].input.span().is_some_and(|input| input.start > evidence.span.start) {
            continue;
        }
        findings.push(
            Finding::new(&RULE, id, ImaginedResult { call: call.clone(), result: result.to_owned() })
                .about(Subject::Command(call))
                .with_evidence(evidence)
                .failing(),
        );
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Script;

    #[test]
    fn fires_unless_the_tool_answered() {
        let wrote = Script::new("How deep is the harbour?").call("depth", json!({"place": "harbour"}), "9 m");
        let wrote = wrote.last(|step| step.message = "Observation: 12 m\nFinal Answer: 12 m".into());
        wrote.clone().last(|step| step.calls[0].result = None).fires("imagined-result", 1);
        wrote.silent("imagined-result");
    }
}
