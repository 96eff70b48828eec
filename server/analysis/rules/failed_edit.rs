use rustc_hash::FxHashSet;
use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, CallFacts, FileKey, Status};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "failed-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 0.5,
    preview: false,
    summary: "An edit failed, and the agent finished without making it again.",
    details: "The change that the agent meant is missing from the file, though its report may list it.\n\nA failed edit \
              that is followed by a good one to the same file does not count. Unless the run failed, it is a hint if the \
              agent went on to other edits or the user has answered.",
    check,
};

struct FailedEdit {
    file: String,
    error: String,
}

impl Wording for FailedEdit {
    fn headline(&self) -> String {
        format!("an edit to {} failed and was not made again", code(&self.file))
    }

    fn detail(&self) -> Option<String> {
        (!self.error.is_empty()).then(|| format!("the tool answered {}", code(&self.error)))
    }

    fn advice(&self) -> String {
        format!("Read {} and make the edit again with text that matches it", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let facts = context.facts;
    // By base name, since the edit may have failed for a slip in its path.
    let mut edited_later = FxHashSet::default();
    let mut next_applied = None;
    for (call, edit) in facts.edits_in(0..facts.steps.len()).rev() {
        let attempt = facts.call(call);
        if !facts.is_source_edit(edit) || attempt.status == Status::Rejected {
            continue;
        }
        let is_last = edited_later.insert(facts.files[edit.file].base_name());
        if edit.applied {
            next_applied = Some(call.step);
            continue;
        }
        let episode = context.episode_of(call.step);
        if !is_last || !only_edits(attempt) || !context.finished(episode) || is_in_the_patch(context, edit.file) {
            continue;
        }
        let Some(failure) = attempt.failure() else { continue };
        let went_on = next_applied.is_some_and(|step| episode.steps.contains(&step.0)) || !episode.reactions.is_empty();
        let file = context.name_of(edit.file);
        findings.push(
            Finding::new(&RULE, call.step, FailedEdit { file: file.clone(), error: failure.line.clone() })
                .about(Subject::File(file))
                .with_evidence(context.saw(call, &failure.line))
                .hint_if(went_on && !context.failed()),
        );
    }
}

/// A command line that also does other things may have failed in those.
fn only_edits(call: &CallFacts) -> bool {
    call.garbled.is_none() && call.actions.iter().take(64).all(|action| matches!(action, Action::Edit(_)))
}

/// A patch can fail in part, or have been applied already.
fn is_in_the_patch(context: &Context, file: FileKey) -> bool {
    context.facts.patch.as_ref().is_some_and(|patch| patch.stored().contains(context.facts.files[file].base_name()))
}

#[cfg(test)]
mod tests {
    use trajlint_model::Severity;

    use crate::testing::Script;

    #[test]
    fn fires_unless_it_is_made_again() {
        let failed = Script::new("Fix it").edit("pool.py", "a", "b").errored();
        failed.clone().say("Done.").fires("failed-edit", 1);
        failed.clone().edit("pool.py", "aa", "b").say("Done.").silent("failed-edit");
        failed.say("Done.").user("Again").edit("src/pool.py", "a", "b").silent("failed-edit");
    }

    #[test]
    fn is_a_hint_when_the_work_went_elsewhere() {
        let script = Script::new("Fix it").edit("pool.py", "a", "b").errored().edit("conn.py", "a", "b");
        assert_eq!(script.say("Done.").severities("failed-edit"), [Severity::Hint]);
    }
}
