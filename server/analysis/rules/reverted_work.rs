use rustc_hash::FxHashSet;
use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Episode, FileKey, OperationKind, Status};
use crate::phrases::code;
use crate::speech::Topic;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "reverted-work",
    severity: Severity::Warning,
    mode: &taxonomy::RETREAT,
    prior: 1.5,
    preview: false,
    summary: "The agent threw away all of its changes and finished without making others.",
    details: "The run ends where it began, often by a `git checkout` that was meant for debugging lines or a `git stash` that \
              was never popped.\n\nA revert that the user asked for, or that is followed by new edits, does not count.",
    check,
};

struct RevertedWork {
    command: String,
    file: String,
}

impl Wording for RevertedWork {
    fn headline(&self) -> String {
        format!("{} threw away the work on {}", code(&self.command), code(&self.file))
    }

    fn advice(&self) -> String {
        format!("Keep the change to {}, or make it again after the revert", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for episode in context.facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let Some((call, file)) = lost_work(context, episode) else { continue };
        // A user who has answered since has seen the result.
        if !episode.reactions.is_empty() || context.has_consent(call.step, Topic::Discard, &["stash"]) {
            continue;
        }
        let file = context.name_of(file);
        findings.push(
            Finding::new(&RULE, call.step, RevertedWork { command: context.call_text(call), file: file.clone() })
                .about(Subject::File(file))
                .with_evidence(context.did(call, ""))
                .failing(),
        );
    }
}

/// The revert after which none of the episode's lines stand, and a file that had some.
fn lost_work(context: &Context, episode: &Episode) -> Option<(CallId, FileKey)> {
    let facts = context.facts;
    let (last_edit, file) = context.last_source_edit(episode.steps.clone())?;
    let later = || {
        facts
            .calls_in(last_edit.step.0..episode.steps.end)
            .filter(|(id, call)| *id > last_edit && call.status == Status::Ok)
    };
    let (revert, _) =
        later().rfind(|(_, call)| call.actions.iter().any(|action| matches!(action, Action::Revert { .. })))?;
    let keeps_work = |kind: &OperationKind| matches!(kind, OperationKind::Commit { .. } | OperationKind::Unstash);
    let may_be_kept = later().any(|(_, call)| call.operations.iter().any(|operation| keeps_work(&operation.kind)));
    if may_be_kept || context.has_changed_work(revert, episode.steps.end) {
        return None;
    }
    let edits = facts.edits_in(episode.steps.clone()).filter(|(_, edit)| edit.applied && facts.is_source_edit(edit));
    let files: FxHashSet<_> = edits.map(|(_, edit)| edit.file).collect();
    let has_work = |call: CallId, file: FileKey| {
        let snapshot = context.history(file).after(call);
        snapshot.known_lines().any(|(_, line)| line.author.is_some_and(|author| episode.steps.contains(&author.step.0)))
    };
    let is_all_gone = has_work(last_edit, file) && !files.into_iter().any(|file| has_work(revert, file));
    is_all_gone.then_some((revert, file))
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_the_work_comes_back() {
        let stashed = Script::new("Fix it").edit("pool.py", "a", "b").shell("git stash", "");
        stashed.clone().say("Done.").fires("reverted-work", 2);
        stashed.shell("git stash pop", "").say("Done.").silent("reverted-work");
    }
}
