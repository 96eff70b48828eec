use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, EditKind, FileKey, Status};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "missing-deliverable",
    severity: Severity::Warning,
    mode: &taxonomy::MISSING_DELIVERABLE,
    prior: 0.0,
    preview: false,
    summary: "The task asks for a file, and the run ended with nothing having written it.",
    details: "The rule takes the paths that follow words such as \"create\" and \"save\" in the task, and looks for a call \
              that worked and names each, or for a result that shows it.\n\nIt is silent while a run is still going, and for \
              work that changes existing code.",
    check,
};

struct MissingDeliverable {
    first: String,
    others: Vec<String>,
}

impl Wording for MissingDeliverable {
    fn headline(&self) -> String {
        format!("{}, which the task asks for, was never written", code(&self.first))
    }

    fn detail(&self) -> Option<String> {
        let others: Vec<_> = self.others.iter().map(|path| code(path)).collect();
        (!others.is_empty()).then(|| format!("nor was {}", others.join(" or ")))
    }

    fn advice(&self) -> String {
        format!("Write {} before finishing", code(&self.first))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let facts = context.facts;
    let [episode] = &facts.episodes[..] else { return };
    if !context.is_over(episode) || !facts.uses_workspace || facts.mends_existing_code() {
        return;
    }
    let is_produced = |path: &str| facts.calls().any(|(call, _)| may_have_written(context, call, path));
    let mut missing = facts.task.deliverables.iter().filter(|path| !is_produced(path)).cloned();
    let Some(first) = missing.next() else { return };
    let seen = MissingDeliverable { first: first.clone(), others: missing.collect() };
    findings.push(Finding::new(&RULE, episode.last_step(), seen).about(Subject::File(first)).failing());
}

/// Whether the call wrote the file, or shows that it exists.
fn may_have_written(context: &Context, id: CallId, path: &str) -> bool {
    let (call, facts) = (context.run.call(id), context.facts.call(id));
    if facts.garbled.is_some() || facts.status == Status::Rejected {
        return false;
    }
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_it = |file: FileKey| context.facts.files[file].base_name() == name;
    if facts.edits().any(|edit| edit.kind == EditKind::Write && edit.applied && is_it(edit.file)) {
        return true;
    }
    let only_looks = facts.actions.iter().all(|it| matches!(it, Action::Plan | Action::Explore | Action::Read { .. }));
    if !only_looks && facts.status != Status::Failed && call.input.stored().contains(name) {
        return true;
    }
    if facts.status != Status::Ok || matches!(facts.actions[..], [Action::Plan]) {
        return false;
    }
    facts.actions.iter().filter_map(Action::file).any(is_it)
        || call.result.as_ref().is_some_and(|result| result.output.stored().contains(name))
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
