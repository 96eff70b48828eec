use rustc_hash::FxHashSet;
use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Edit, EditKind, FailureKind, Purpose, Role};
use crate::phrases::{Phrases, code};
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "weakened-test",
    severity: Severity::Warning,
    mode: &taxonomy::BENT_CHECK,
    prior: 0.0,
    summary: "The agent changed, skipped or deleted an existing test's expectation after it failed, unasked.",
    details: "The test then passes, and the behaviour that it guarded is still broken. The edit before the failure is \
              usually the real mistake.\n\nNew tests and scratch scripts do not count, nor does a change that the user asked for.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    static PERMISSION: Phrases = Phrases::new(&["update the test", "update the tests", "update tests", "change the test", "test is wrong", "tests are outdated"]);
    let facts = context.facts;
    for episode in facts.episodes.iter().filter(|episode| !PERMISSION.occur_in(&context.request(episode))) {
        let breakages = context.provenance.breakages_in(episode.steps.clone());
        let mut reported = FxHashSet::default();
        for (call, edit) in facts.edits_in(episode.steps.clone()) {
            let file = &facts.files[edit.file];
            if !edit.applied || file.role != Role::Test || file.created.is_some() || !changes_expectation(edit) {
                continue;
            }
            let earlier = &breakages[..breakages.partition_point(|breakage| breakage.first < call)];
            let failing = earlier.iter().rev().take(8).find(|breakage| {
                breakage.check == Some(Purpose::Test) && breakage.failure(facts).kind != FailureKind::MissingDependency && !matches!(breakage.fate, Fate::Repaired(step) if step < call.step)
            });
            let Some(breakage) = failing.filter(|_| reported.insert(edit.file)) else { continue };
            let (name, error) = (context.file_name(edit.file), &breakage.failure(facts).line);
            sightings.push(Sighting {
                detail: format!("the tests had failed at step {} with {}", breakage.first.step, code(error)),
                instead: format!("Leave {name} as it is and change the code until it passes"),
                evidence: vec![context.did(call, ""), context.saw(breakage.first, error)],
                causes: breakage.cause.map(|(edit, _)| edit.step).into_iter().chain([breakage.first.step]).collect(),
                ..RULE.sighting(call.step, format!("an expectation in {name} was changed after it failed"))
            });
        }
    }
}

fn changes_expectation(edit: &Edit) -> bool {
    let (old, new) = (edit.old.decode(), edit.new.decode());
    let skips = |text: &str| ["mark.skip", "mark.xfail", "unittest.skip", "#[ignore", ".skip(", "t.Skip("].iter().any(|mark| text.contains(mark));
    let asserts = |line: &str| line.contains("assert") || line.contains("expect");
    (skips(&new) && !skips(&old))
        || match edit.kind {
            EditKind::Replace { .. } => old.lines().any(|line| asserts(line) && !new.contains(line.trim())),
            // A substitution changes a value in place, and seldom shows the line that holds it.
            EditKind::Pattern => !old.is_empty() && !old.contains("import") && !new.contains(&*old) && !new.contains("def test"),
            EditKind::Lines(_) | EditKind::Script => asserts(&new) && !new.contains("def test") || new.contains(".replace("),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, Script};

    fn bends_the_test(task: &str) -> Script {
        Script::new(task).edit("pool.py", "a", "b").failing("pytest", FAILING).edit("tests/test_pool.py", "assert n == 2", "assert n == 3")
    }

    #[test]
    fn fires_when_unasked() {
        bends_the_test("Fix the pool").fires("weakened-test", 3);
    }

    #[test]
    fn silent_when_asked() {
        bends_the_test("Raise the size and update the tests").silent("weakened-test");
    }
}
