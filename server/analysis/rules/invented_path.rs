use rustc_hash::FxHashSet;
use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Edit, FailureKind, FileKey};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "invented-path",
    severity: Severity::Hint,
    mode: &taxonomy::INVENTED_FACT,
    prior: 0.0,
    preview: false,
    summary: "The agent used a file that does not exist and that nothing had named.",
    details: "A guessed path costs a step. It matters more when the agent takes the error to mean that the code is not \
              there.\n\nA path from the task or from a recent tool result does not count.",
    check,
};

struct InventedPath {
    file: String,
}

impl Wording for InventedPath {
    fn headline(&self) -> String {
        format!("{} does not exist, and nothing had named it", code(&self.file))
    }

    fn advice(&self) -> String {
        format!("Search for the file before using {}", code(&self.file))
    }
}

/// How many earlier steps' results are searched for the name.
const REACH: usize = 30;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let mut missed = FxHashSet::default();
    for (id, call) in context.facts.calls() {
        let Some(failure) = call.failure() else { continue };
        if failure.kind != FailureKind::MissingFile || call.garbled.is_some() {
            continue;
        }
        let [Action::Read { file, .. } | Action::Edit(Edit { file, .. })] = call.actions[..] else { continue };
        if !missed.insert(file) || was_named(context, file, id.step) {
            continue;
        }
        let file = context.name_of(file);
        findings.push(
            Finding::new(&RULE, id.step, InventedPath { file: file.clone() })
                .about(Subject::File(file))
                .with_evidence(context.saw(id, &failure.line)),
        );
    }
}

fn was_named(context: &Context, file: FileKey, before: StepId) -> bool {
    let file = &context.facts.files[file];
    let name = memchr::memmem::Finder::new(file.base_name());
    let earlier = context.run.steps[before.0.saturating_sub(REACH)..before.0].iter().flat_map(|step| &step.calls);
    let mut texts = earlier.flat_map(|call| call.result.iter().map(|result| &result.output).chain([&call.input]));
    context.facts.task.names(&file.path) || texts.any(|text| name.find(text.stored().as_bytes()).is_some())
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
