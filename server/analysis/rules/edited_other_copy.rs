use trajlint_model::{CallId, Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Edit, Role};
use crate::incidents::Fate;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "edited-other-copy",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 4.0,
    preview: false,
    summary: "The agent edited files outside the folder in which its check runs, and the check went on failing unchanged.",
    details: "In a Git worktree, an absolute path can lead to the main checkout. The edits then change the wrong copy, and \
              the tests never see them.\n\nIt does not count if any edit between the failing runs was inside the folder.",
    check,
};

struct EditedOtherCopy {
    path: String,
    folder: String,
    command: String,
    failed_again: StepId,
}

impl Wording for EditedOtherCopy {
    fn headline(&self) -> String {
        format!(
            "the agent edited {}, outside {} where {} runs",
            code(&self.path),
            code(&self.folder),
            code(&self.command)
        )
    }

    fn detail(&self) -> Option<String> {
        Some(format!("step {} failed just as before the edit", self.failed_again))
    }

    fn advice(&self) -> String {
        format!("Take the edit to {} back, and make it in the copy under {}", code(&self.path), code(&self.folder))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let facts = context.facts;
    let root = facts.files.root();
    for setback in
        context.incidents.setbacks.iter().filter(|it| it.check.is_some() && it.times > 1 && it.fate == Fate::Open)
    {
        if root.is_empty() || !context.is_in_project(&facts.call(setback.last).folder) {
            continue;
        }
        let is_work = |(call, edit): &(CallId, &Edit)| {
            *call > setback.first && edit.applied && matches!(facts.files[edit.file].role, Role::Source | Role::Test)
        };
        let mut edits = facts.edits_in(setback.first.step.0..setback.last.step.0).filter(is_work).peekable();
        let Some(&(call, edit)) = edits.peek() else { continue };
        let is_other_copy = |(_, edit): (CallId, &Edit)| {
            let file = &facts.files[edit.file];
            file.is_code() && file.created.is_none() && !context.is_in_project(&file.path)
        };
        if !edits.all(is_other_copy) {
            continue;
        }
        let path = facts.files[edit.file].path.clone();
        let seen = EditedOtherCopy {
            path: path.clone(),
            folder: root.to_owned(),
            command: context.check_text(setback.last),
            failed_again: setback.last.step,
        };
        findings.push(
            Finding::new(&RULE, call.step, seen)
                .about(Subject::File(path.clone()))
                .with_evidence(context.did(call, &path))
                .with_evidence(context.saw(setback.last, &setback.failure(facts).line))
                .failing_if(context.finished(context.episode_of(setback.last.step))),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, Script};

    #[test]
    fn fires_when_the_check_cannot_see_the_edit() {
        let edits =
            |path| Script::new("Fix it").failing("pytest", FAILING).edit(path, "a", "b").failing("pytest", FAILING);
        edits("/main/pool.py").fires("edited-other-copy", 2);
        edits("/repo/pool.py").silent("edited-other-copy");
    }
}
