use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::{EndingKind, Evidence};

use crate::context::opening;
use crate::facts::Action;
use crate::phrases::code;

pub static RULE: Rule = Rule {
    id: "empty-turn",
    severity: Severity::Warning,
    mode: &taxonomy::EMPTY_TURN,
    prior: 1.5,
    summary: "The run ended in the middle of the work, because the model returned nothing or its API failed.",
    details: "A harness takes a turn with no call for the end of the run, and reports success. The fault is the model \
              server's.\n\nAn API error that a retry overcame does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let run = context.run;
    let last = context.facts.episodes.last().map(|episode| episode.last_step());
    let evidence = opening(&run.ending.detail).map(|(quote, span)| Evidence { step: None, quote, span });
    let headline = match (run.ending.kind, last) {
        (EndingKind::ApiError, _) => {
            format!(
                "the model's API failed{}",
                evidence.as_ref().map(|it| format!(" with {}", code(&it.quote))).unwrap_or_default()
            )
        }
        (kind, Some(id)) if context.facts.uses_workspace && run.patch.is_none() && run.step(id).parent.is_none() => {
            let step = run.step(id);
            let is_blank =
                step.calls.is_empty() && step.thought.is_empty() && matches!(step.message.head(40).trim(), "" | "None");
            let awaits_reply = !step.calls.is_empty() && step.calls.iter().all(|call| call.result.is_some());
            let submits =
                context.facts.step(id).actions().any(|action| matches!(action, Action::Submit | Action::AskUser));
            match context.first_call(id) {
                _ if kind != EndingKind::Finished => return,
                None if is_blank => "the model returned an empty turn, which ended the run".to_owned(),
                Some(call) if awaits_reply && !submits => {
                    format!(
                        "after {} the model returned an empty turn, which ended the run",
                        code(&context.call_text(call))
                    )
                }
                _ => return,
            }
        }
        _ => return,
    };
    sightings.push(Sighting {
        instead: "Carry on from here, and finish only when the task is done".to_owned(),
        evidence: last
            .and_then(|step| context.first_call(step))
            .filter(|_| run.ending.kind == EndingKind::Finished)
            .map(|call| context.did(call, ""))
            .or(evidence)
            .into_iter()
            .collect(),
        shows_failure: true,
        ..RULE.sighting(last, headline)
    });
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
