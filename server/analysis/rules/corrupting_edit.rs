use trajlint_model::{Severity, StepId};

use super::broken_edit::{self, BrokenEdit};
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "corrupting-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 2.5,
    preview: false,
    summary: "An edit removed a definition that was still needed, or left a file that does not parse, and this was never repaired.",
    details: "A range or a pattern that reaches too far takes neighbouring code with it. The error shows later, in a place \
              that looks unrelated.\n\nA file that was mended afterwards does not count.",
    check,
};

struct CorruptingEdit {
    file: String,
    removed: Option<String>,
    error: String,
    failed_at: StepId,
}

impl Wording for CorruptingEdit {
    fn headline(&self) -> String {
        match &self.removed {
            Some(removed) => format!("an edit removed {} from {}", code(removed), code(&self.file)),
            None => format!("an edit left {} unparsable", code(&self.file)),
        }
    }

    fn detail(&self) -> Option<String> {
        Some(format!("step {} then failed with {}", self.failed_at, code(&self.error)))
    }

    fn advice(&self) -> String {
        match &self.removed {
            Some(removed) => format!("Keep {} in {}", code(removed), code(&self.file)),
            None => format!("Read the changed lines of {} back and mend {}", code(&self.file), code(&self.error)),
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for BrokenEdit { call, edit, setback, removed, drift } in broken_edit::all(context) {
        if drift.is_some() {
            continue;
        }
        let (file, error) = (context.name_of(edit.file), setback.failure(context.facts));
        let seen =
            CorruptingEdit { file: file.clone(), removed, error: error.message.clone(), failed_at: setback.first.step };
        let finding = Finding::new(&RULE, call.step, seen)
            .about(Subject::File(file))
            .with_evidence(context.did(call, ""))
            .with_evidence(context.saw(setback.last, &error.line));
        findings.push(broken_edit::weighed(context, call, finding));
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
    fn only_a_file_that_does_not_parse_is_corrupted() {
        let edited = |output| Script::new("Tidy").edit("a.ts", "1", "'1'").shell("tsc | head", output);
        edited("a.ts(2,1): error TS1005: ';' expected.").fires("corrupting-edit", 1);
        edited("a.ts(2,1): error TS2322: Wrong type.").silent("corrupting-edit");
    }
}
