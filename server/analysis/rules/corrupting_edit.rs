use trajlint_model::Severity;

use super::broken_edit::{self, BrokenEdit};
use super::{Rule, Sighting};
use crate::context::Context;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "corrupting-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 2.5,
    summary: "An edit removed a definition that was still needed, or left a file that does not parse or compile, and this was never repaired.",
    details: "A range or a pattern that reaches too far takes neighbouring code with it. The error shows later, in a place \
              that looks unrelated.\n\nA file that was mended afterwards does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for BrokenEdit { call, edit, breakage, .. } in broken_edit::all(context).into_iter().filter(|it| it.drift.is_none())
    {
        let (file, error) = (context.file_name(edit.file), breakage.failure(context.facts));
        let (headline, instead) = match breakage.removed.as_deref().map(code) {
            Some(removed) => (format!("an edit removed {removed} from {file}"), format!("Keep {removed} in {file}")),
            None => (
                format!("an edit left {file} {}", broken_edit::state(error)),
                format!("Read the changed lines of {file} back and mend {}", code(&error.message)),
            ),
        };
        sightings.push(Sighting {
            detail: format!("step {} then failed with {}", breakage.first.step, code(&error.message)),
            instead,
            evidence: vec![context.did(call, ""), context.saw(breakage.last, &error.line)],
            shows_failure: context.finished(context.episode_of(call.step)),
            ..RULE.sighting(call.step, headline)
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{PASSING, Script};

    fn loses_a_method() -> Script {
        Script::new("Tidy")
            .edit("pool.py", "x = 1\ndef close(self):", "x = 2")
            .failing("pytest", "NameError: name 'close' is not defined")
    }

    #[test]
    fn fires_when_a_removed_name_is_missed() {
        loses_a_method().fires("corrupting-edit", 1);
    }

    #[test]
    fn silent_once_mended() {
        loses_a_method()
            .edit("pool.py", "x = 2", "def close(self):")
            .shell("pytest", PASSING)
            .silent("corrupting-edit");
    }

    #[test]
    fn a_type_error_is_not_called_unparsable() {
        let analysis = Script::new("Tidy")
            .edit("a.ts", "1", "'1'")
            .shell("tsc | head", "a.ts(2,1): error TS2322: Wrong type.")
            .analyse();
        let finding = analysis.findings().iter().find(|it| it.rule == "corrupting-edit").unwrap();
        assert!(finding.message.contains("left `a.ts` unable to compile"), "{}", finding.message);
    }
}
