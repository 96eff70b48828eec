use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::code::is_comment;
use crate::context::Context;
use crate::facts::{Action, Edit};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "unverified-finish",
    severity: Severity::Warning,
    mode: &taxonomy::UNVERIFIED,
    prior: 0.0,
    preview: false,
    summary: "The agent finished with nothing run after its last source edit.",
    details: "Code that never ran may not even parse.\n\nEdits to documentation, data and scratch files do not count. It is a hint unless the run \
              is known to have failed.",
    check,
};

struct UnverifiedFinish {
    file: String,
    edited_at: StepId,
}

impl Wording for UnverifiedFinish {
    fn headline(&self) -> String {
        format!("nothing was run after step {} changed {}", self.edited_at, code(&self.file))
    }

    fn advice(&self) -> String {
        format!("Run {} or its tests before finishing", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for episode in context.facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let calls = context
            .facts
            .calls_in(episode.steps.clone())
            .filter(|(id, call)| context.ran(*id) && (call.garbled.is_none() || call.command.is_none()));
        let mut actions = calls.flat_map(|(id, call)| call.actions.iter().map(move |action| (id, action)));
        let last = actions.rfind(|(_, action)| match action {
            Action::Edit(edit) => edit.applied && context.facts.is_source_edit(edit) && is_runnable(context, edit),
            Action::Run(execution) => execution.purpose.is_check() || execution.file.is_none(),
            _ => false,
        });
        let Some((call, Action::Edit(edit))) = last else { continue };
        let file = context.name_of(edit.file);
        findings.push(
            Finding::new(&RULE, episode.last_step(), UnverifiedFinish { file: file.clone(), edited_at: call.step })
                .about(Subject::File(file))
                .with_evidence(context.did(call, ""))
                .caused_by(call.step)
                // That nothing was run is no sign of a fault, unless the run failed.
                .hint_if(!context.failed()),
        );
    }
}

/// Whether the edit is to code, or to a file that the task asks for and that was never looked at.
fn is_runnable(context: &Context, edit: &Edit) -> bool {
    let (facts, file) = (context.facts, &context.facts.files[edit.file]);
    let is_remark = |line: &str| line.trim().is_empty() || is_comment(line);
    if !edit.new.is_empty() && [&edit.old, &edit.new].iter().all(|text| text.head(2000).lines().all(is_remark)) {
        return false;
    }
    if file.is_code() {
        return true;
    }
    if !facts.task.deliverables.iter().any(|path| path.ends_with(file.base_name())) {
        return false;
    }
    let is_data = [".txt", ".md", ".json", ".csv", ".jsonl"].iter().any(|ending| file.path.ends_with(ending));
    let reads_it = |action: &Action| matches!(action, Action::Read { file, .. } if *file == edit.file);
    !is_data || facts.calls().all(|(_, call)| call.check().is_none() && !call.actions.iter().any(reads_it))
}

#[cfg(test)]
mod tests {
    use crate::testing::{PASSING, Script};

    #[test]
    fn fires_when_the_last_edit_is_untried() {
        Script::new("Fix it")
            .shell("pytest", PASSING)
            .edit("pool.py", "a", "b")
            .say("Done.")
            .fires("unverified-finish", 3);
    }

    #[test]
    fn silent_for_prose_and_for_a_run_in_progress() {
        Script::new("Fix it").edit("docs/pool.md", "a", "b").say("Done.").silent("unverified-finish");
        Script::new("Fix it").edit("pool.py", "a", "b").silent("unverified-finish");
    }
}
