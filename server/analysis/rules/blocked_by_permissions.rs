use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "blocked-by-permissions",
    severity: Severity::Warning,
    mode: &taxonomy::ENVIRONMENT_FAULT,
    prior: 4.0,
    preview: false,
    summary: "Every edit that the agent tried was refused for lack of permission.",
    details: "An unattended agent whose permission mode asks before each write cannot do the task. Allow the tools that it \
              needs.\n\nA single refusal does not count, nor does a run in which some edit went through.",
    check,
};

struct Blocked {
    file: String,
    refusals: usize,
}

impl Wording for Blocked {
    fn headline(&self) -> String {
        format!("the agent was not allowed to write {}", code(&self.file))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("{} were refused in all", counted(self.refusals, "edit")))
    }

    fn advice(&self) -> String {
        format!("Ask for permission to write {}, or report that it is missing", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let was_denied = |call: CallId| context.run.call(call).result.as_ref().is_some_and(|result| result.denied);
    for episode in &context.facts.episodes {
        let edits = || context.facts.edits_in(episode.steps.clone());
        let denied: Vec<_> =
            edits().filter(|(call, _)| was_denied(*call) && context.facts.call(*call).garbled.is_none()).collect();
        if denied.len() < 2 || edits().any(|(_, edit)| edit.applied) {
            continue;
        }
        let (call, edit) = denied[0];
        let file = context.name_of(edit.file);
        findings.push(
            Finding::new(&RULE, call.step, Blocked { file: file.clone(), refusals: denied.len() })
                .about(Subject::File(file))
                .with_evidence(context.saw(call, ""))
                .failing_if(context.finished(episode)),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_when_no_edit_gets_through() {
        let denied = |script: Script| {
            script.write("a.py", "a").last(|step| step.calls[0].result.as_mut().unwrap().denied = true)
        };
        let twice = denied(denied(Script::new("Write it")));
        twice.clone().fires("blocked-by-permissions", 1);
        twice.write("a.py", "a").silent("blocked-by-permissions");
    }
}
