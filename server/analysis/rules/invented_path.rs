use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, FailureKind};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "invented-path",
    severity: Severity::Hint,
    mode: &taxonomy::INVENTED_FACT,
    prior: 0.0,
    summary: "The agent used a file that does not exist and that nothing had named.",
    details: "A guessed path costs a step. It matters more when the agent takes the error to mean that the code is not \
              there.\n\nA path from the task or from a recent tool result does not count.",
    check,
};

/// How many earlier steps' results are searched for the name.
const REACH: usize = 30;

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let facts = context.facts;
    let mut reported = rustc_hash::FxHashSet::default();
    for (id, call) in facts.calls().filter(|(_, call)| call.garbled.is_none()) {
        let Some(failure) = call.failure().filter(|failure| failure.kind == FailureKind::MissingFile) else {
            continue;
        };
        let [Action::Read { file, .. } | Action::Edit(crate::facts::Edit { file, .. })] = call.actions[..] else {
            continue;
        };
        let name = memchr::memmem::Finder::new(facts.files[file].base_name());
        let earlier = context.run.steps[id.step.0.saturating_sub(REACH)..id.step.0].iter().flat_map(|step| &step.calls);
        let mut texts = earlier.flat_map(|call| call.result.iter().map(|result| &result.output).chain([&call.input]));
        if facts.task.names(&facts.files[file].path)
            || !reported.insert(file)
            || texts.any(|text| name.find(text.stored().as_bytes()).is_some())
        {
            continue;
        }
        let file = context.file_name(file);
        sightings.push(Sighting {
            instead: format!("Search for the file before using {file}"),
            evidence: vec![context.saw(id, &failure.line)],
            ..RULE.sighting(id.step, format!("{file} does not exist, and nothing had named it"))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_something_named_it() {
        let reads = |script: Script| script.failing("cat src/conn.py", "cat: src/conn.py: No such file or directory");
        reads(Script::new("Fix it").shell("ls src", "pool.py")).fires("invented-path", 2);
        reads(Script::new("Fix conn.py")).silent("invented-path");
    }
}
