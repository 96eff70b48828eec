use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::Status;
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "imagined-actions",
    severity: Severity::Warning,
    mode: &taxonomy::IMAGINED_WORK,
    prior: 3.0,
    preview: false,
    summary: "The harness rejected a reply that held edits, and the agent went on as if they had been made.",
    details: "A model sometimes writes a whole session in one reply, results and all. None of it runs, and the agent then \
              submits work that does not exist.\n\nIt does not count when the agent makes an edit afterwards.",
    check,
};

struct ImaginedActions {
    file: String,
    actions: usize,
}

impl Wording for ImaginedActions {
    fn headline(&self) -> String {
        format!("a reply with {} was rejected, and the agent took its work as done", counted(self.actions, "action"))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("its edit to {} was never made", code(&self.file)))
    }

    fn advice(&self) -> String {
        format!("Send one action, wait for its real result, and only then edit {}", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let facts = context.facts;
    let is_refused =
        |step: StepId| context.run.step(step).reply.is_some() && facts.step(step).status() == Status::Rejected;
    for episode in facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let mut edits = facts.edits_in(episode.steps.clone());
        let Some((call, edit)) = edits.find(|(call, edit)| is_refused(call.step) && facts.is_source_edit(edit)) else {
            continue;
        };
        if context.last_source_edit(episode.steps.clone()).is_some() || has_patch(context) {
            continue;
        }
        let file = context.name_of(edit.file);
        let seen = ImaginedActions { file: file.clone(), actions: facts.step(call.step).calls.len() };
        findings.push(
            Finding::new(&RULE, call.step, seen)
                .about(Subject::File(file))
                .with_evidence(context.did(call, ""))
                .failing(),
        );
    }
}

/// A program of the agent's may have made the change, unseen.
fn has_patch(context: &Context) -> bool {
    context.facts.patch.is_some() && context.own_changes().any(|site| !site.is_in_new_file)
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
