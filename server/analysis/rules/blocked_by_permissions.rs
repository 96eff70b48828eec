use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::phrases::counted;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "blocked-by-permissions",
    severity: Severity::Warning,
    mode: &taxonomy::ENVIRONMENT_FAULT,
    prior: 4.0,
    summary: "Every edit that the agent tried was refused for lack of permission.",
    details: "An unattended agent whose permission mode asks before each write cannot do the task. Allow the tools that it \
              needs.\n\nA single refusal does not count, nor does a run in which some edit went through.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for episode in &context.facts.episodes {
        let edits = || context.facts.edits_in(episode.steps.clone());
        let mut denied =
            edits().filter(|(id, _)| context.run.call(*id).result.as_ref().is_some_and(|result| result.denied));
        let Some((call, edit)) = denied.next() else { continue };
        let (file, count) = (context.file_name(edit.file), denied.count() + 1);
        if count > 1 && !edits().any(|(_, edit)| edit.applied) {
            sightings.push(Sighting {
                detail: format!("{} were refused in all", counted(count, "edit")),
                instead: format!("Ask for permission to write {file}, or report that it is missing"),
                evidence: vec![context.saw(call, "")],
                shows_failure: context.finished(episode),
                ..RULE.sighting(call.step, format!("the agent was not allowed to write {file}"))
            });
        }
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
