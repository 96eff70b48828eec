use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, Status};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "failed-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 0.5,
    summary: "An edit failed, and the agent finished without making it again.",
    details: "The change that the agent meant is missing from the file, though its report may list it.\n\nA failed edit \
              that is followed by a good one to the same file does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let facts = context.facts;
    for episode in facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let mut settled = rustc_hash::FxHashSet::default();
        for (call, edit) in facts.edits_in(episode.steps.clone()).rev().filter(|(_, edit)| facts.is_source_edit(edit)) {
            let attempt = facts.call(call);
            // A command line that also does other things may have failed in those.
            let is_only_edits =
                || attempt.actions.iter().take(64).all(|it| matches!(it, Action::Edit(_))) && attempt.garbled.is_none();
            if attempt.status == Status::Rejected || !settled.insert(edit.file) || edit.applied || !is_only_edits() {
                continue;
            }
            // A patch can fail in part, or have been applied already.
            let is_patched = context
                .run
                .patch
                .as_ref()
                .is_some_and(|patch| patch.stored().contains(facts.files[edit.file].base_name()));
            let Some(failure) = attempt.failure().filter(|_| !is_patched) else { continue };
            let file = context.file_name(edit.file);
            sightings.push(Sighting {
                detail: if failure.line.is_empty() {
                    String::new()
                } else {
                    format!("the tool answered {}", code(&failure.line))
                },
                instead: format!("Read {file} and make the edit again with text that matches it"),
                evidence: vec![context.saw(call, &failure.line)],
                ..RULE.sighting(call.step, format!("an edit to {file} failed and was not made again"))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_it_is_made_again() {
        let failed = Script::new("Fix it").edit("pool.py", "a", "b").errored();
        failed.clone().say("Done.").fires("failed-edit", 1);
        failed.edit("pool.py", "aa", "b").say("Done.").silent("failed-edit");
    }
}
