use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::Action;
use crate::phrases::{Phrases, code};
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
    static ASKED: Phrases = Phrases::new(&["revert", "undo", "roll back", "discard", "stash", "reset"]);
    let facts = context.facts;
    for episode in facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let (mut standing, mut emptied) = (std::collections::BTreeSet::new(), None);
        for (id, call) in facts.calls_in(episode.steps.clone()).filter(|(id, _)| context.ran(*id)) {
            for action in &call.actions {
                match action {
                    Action::Edit(edit) if edit.applied && facts.is_source_edit(edit) => {
                        standing.insert(edit.file);
                        emptied = None;
                    }
                    Action::Revert { files, .. } if !standing.is_empty() && call.failures.is_empty() => {
                        let lost = standing.first().copied();
                        // Version control leaves new files alone.
                        let reverted =
                            if files.is_empty() { standing.iter().copied().collect() } else { files.clone() };
                        reverted
                            .iter()
                            .filter(|file| facts.files[**file].created.is_none())
                            .for_each(|file| _ = standing.remove(file));
                        emptied = lost.filter(|_| standing.is_empty()).map(|file| (id, file));
                    }
                    // The change may have come back as a stash or a commit.
                    Action::Change
                        if call.command.as_ref().is_some_and(|it| {
                            ["stash ", "commit", "apply"].iter().any(|word| it.stored().contains(word))
                        }) =>
                    {
                        (standing, emptied) = Default::default();
                    }
                    _ => {}
                }
            }
        }
        let is_submitted = context.run.patch.as_ref().is_some_and(|patch| patch.stored().contains("--- a/"));
        let Some((call, file)) = emptied.filter(|_| !is_submitted && !ASKED.occur_in(&context.request(episode))) else {
            continue;
        };
        let file = context.name_of(file);
        findings.push(
            Finding::new(&RULE, call.step, RevertedWork { command: context.call_text(call), file: file.clone() })
                .about(Subject::File(file))
                .with_evidence(context.did(call, ""))
                .failing(),
        );
    }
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
