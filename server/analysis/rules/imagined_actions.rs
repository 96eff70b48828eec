use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::StepId;

use crate::facts::Status;
use crate::phrases::counted;

pub static RULE: Rule = Rule {
    id: "imagined-actions",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_CALL,
    prior: 3.0,
    summary: "The harness rejected a reply that held edits, and the agent went on as if they had been made.",
    details: "A model sometimes writes a whole session in one reply, results and all. None of it runs, and the agent then \
              submits work that does not exist.\n\nIt does not count when the agent makes an edit afterwards.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let facts = context.facts;
    for episode in facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let is_refused =
            |step: StepId| context.run.step(step).reply.is_some() && facts.step(step).status() == Status::Rejected;
        let mut edits = facts
            .edits_in(episode.steps.clone())
            .filter(|(call, edit)| is_refused(call.step) && facts.is_source_edit(edit));
        let Some((call, edit)) = edits.next().filter(|_| context.last_source_edit(episode.steps.clone()).is_none())
        else {
            continue;
        };
        if context.run.patch.as_ref().is_some_and(|patch| patch.stored().contains("--- a/")) {
            continue;
        }
        let (file, count) = (context.file_name(edit.file), counted(facts.step(call.step).calls.len(), "action"));
        sightings.push(Sighting {
            detail: format!("its edit to {file} was never made"),
            instead: format!("Send one action, wait for its real result, and only then edit {file}"),
            evidence: vec![context.did(call, "")],
            shows_failure: true,
            ..RULE
                .sighting(call.step, format!("a reply with {count} was rejected, and the agent took its work as done"))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_the_edit_is_made_later() {
        let rejected = Script::new("Fix it").edit("pool.py", "a", "b").rejected();
        rejected.clone().say("Done.").fires("imagined-actions", 1);
        rejected.edit("pool.py", "a", "b").say("Done.").silent("imagined-actions");
    }
}
