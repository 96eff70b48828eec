use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, EditKind, Status};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "missing-deliverable",
    severity: Severity::Warning,
    mode: &taxonomy::MISSING_DELIVERABLE,
    prior: 0.0,
    summary: "The task asks for a file, and the run ended with nothing having written it.",
    details: "The rule takes the paths that follow words such as \"create\" and \"save\" in the task, and looks for a call \
              that worked and names each, or for a result that shows it.\n\nIt is silent while a run is still going, and for \
              tasks whose result is a patch.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let (run, facts) = (context.run, context.facts);
    let [episode] = &facts.episodes[..] else { return };
    if !context.is_over(episode) || facts.mends_existing_code() || run.patch.is_some() || !context.facts.uses_workspace
    {
        return;
    }
    let is_produced = |path: &&String| {
        let name = path.rsplit('/').next().unwrap_or(path);
        facts.calls().filter(|(_, call)| call.garbled.is_none() && call.status != Status::Rejected).any(|(id, call)| {
            let acts = call
                .actions
                .iter()
                .any(|action| !matches!(action, Action::Plan | Action::Explore | Action::Read { .. }));
            let shows = || {
                call.status == Status::Ok
                    && run.call(id).result.as_ref().is_some_and(|it| it.output.stored().contains(name))
            };
            acts && call.status != Status::Failed && run.call(id).input.stored().contains(name)
                || !matches!(call.actions[..], [Action::Plan]) && shows()
                || call.edits().any(|edit| {
                    edit.kind == EditKind::Write && edit.applied && facts.files[edit.file].base_name() == name
                })
                || call.status == Status::Ok
                    && call.actions.iter().filter_map(Action::file).any(|file| facts.files[file].base_name() == name)
        })
    };
    let missing: Vec<_> =
        facts.task.deliverables.iter().filter(|path| !is_produced(path)).map(|path| code(path)).collect();
    if let Some(first) = missing.first() {
        let others = if missing.len() > 1 { format!("nor was {}", missing[1..].join(" or ")) } else { String::new() };
        sightings.push(Sighting {
            detail: others,
            instead: format!("Write {first} before finishing"),
            shows_failure: true,
            ..RULE.sighting(episode.last_step(), format!("{first}, which the task asks for, was never written"))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_until_the_file_is_written() {
        let task = Script::new("Read data.csv and save the total to /app/total.txt.").shell("cat data.csv", "1");
        task.clone().say("The total is 1.").fires("missing-deliverable", 2);
        task.shell("echo 1 > total.txt", "").say("Done.").silent("missing-deliverable");
    }
}
