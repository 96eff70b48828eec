use trajlint_model::{EndingKind, Severity, StepId};

use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::Action;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "empty-turn",
    severity: Severity::Warning,
    mode: &taxonomy::EMPTY_TURN,
    prior: 1.5,
    preview: false,
    summary: "The run ended in the middle of the work, because the model returned nothing or its API failed.",
    details: "A harness takes a turn with no call for the end of the run, and reports success. The fault is the model \
              server's.\n\nAn API error that a retry overcame does not count.",
    check,
};

enum EmptyTurn {
    ApiFailed { error: Option<String> },
    Blank,
    NoReplyTo { command: String },
}

impl Wording for EmptyTurn {
    fn headline(&self) -> String {
        match self {
            Self::ApiFailed { error: Some(error) } => format!("the model's API failed with {}", code(error)),
            Self::ApiFailed { error: None } => "the model's API failed".to_owned(),
            Self::Blank => "the model returned an empty turn, which ended the run".to_owned(),
            Self::NoReplyTo { command } => {
                format!("after {} the model returned an empty turn, which ended the run", code(command))
            }
        }
    }

    fn advice(&self) -> String {
        String::new()
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let last = context.facts.episodes.last().map(|episode| episode.last_step());
    match (context.run.ending.kind, last) {
        // The request was at fault, and `damaged-log` says where.
        (EndingKind::ApiError, _) if context.damage.iter().any(|damage| damage.was_refused) => {}
        (EndingKind::ApiError, _) => {
            let evidence = context.ending();
            let error = evidence.as_ref().map(|evidence| evidence.quote.clone());
            findings.push(Finding::new(&RULE, last, EmptyTurn::ApiFailed { error }).with_evidence(evidence).failing());
        }
        (EndingKind::Finished, Some(last)) => findings.extend(stopped_in_mid_work(context, last)),
        _ => {}
    }
}

fn stopped_in_mid_work(context: &Context, last: StepId) -> Option<Finding> {
    let step = context.run.step(last);
    if !context.facts.uses_workspace || step.parent.is_some() {
        return None;
    }
    let Some(call) = context.first_call(last) else {
        let is_blank = step.thought.is_empty() && matches!(step.message.head(40).trim(), "" | "None");
        return is_blank.then(|| Finding::new(&RULE, last, EmptyTurn::Blank).with_evidence(context.ending()).failing());
    };
    let hands_over =
        context.facts.step(last).actions().any(|action| matches!(action, Action::Submit | Action::AskUser));
    if hands_over || step.calls.iter().any(|call| call.result.is_none()) {
        return None;
    }
    let seen = EmptyTurn::NoReplyTo { command: context.call_text(call) };
    Some(Finding::new(&RULE, last, seen).with_evidence(context.did(call, "")).failing())
}

#[cfg(test)]
mod tests {
    use trajlint_model::EndingKind;

    use crate::testing::Script;

    #[test]
    fn fires_when_a_result_gets_no_reply() {
        let working = Script::new("Fix it").shell("ls", "a");
        working.clone().ending(EndingKind::Finished).fires("empty-turn", 1);
        working.clone().say("Done.").ending(EndingKind::Finished).silent("empty-turn");
        working.silent("empty-turn");
    }
}
