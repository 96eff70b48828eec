use trajlint_model::Severity;

use super::broken_edit::{self, BrokenEdit, Drift};
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::EditKind;
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "stale-line-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 4.0,
    preview: false,
    summary: "An edit by line number hit the wrong lines, because an earlier edit had moved them.",
    details: "`sed -i '22,24d'` succeeds whatever stands on those lines. After an edit above them adds or removes lines, \
              the numbers from the last read are out of date.\n\nIt counts only when a lasting error follows, since the \
              agent may have allowed for the shift.",
    check,
};

struct StaleLineEdit {
    file: String,
    lines: String,
    removed: Option<String>,
    drift: Drift,
}

impl Wording for StaleLineEdit {
    fn headline(&self) -> String {
        match &self.removed {
            Some(removed) => format!("an edit by stale line numbers removed {}", code(removed)),
            None => format!("an edit by stale line numbers left {} unparsable", code(&self.file)),
        }
    }

    fn detail(&self) -> Option<String> {
        let Drift { seen, moved_by, lines } = self.drift;
        let shift =
            format!("{} {}", if lines > 0 { "inserted" } else { "removed" }, counted(lines.unsigned_abs(), "line"));
        let (file, lines) = (code(&self.file), &self.lines);
        Some(format!(
            "step {} read {file} and step {} then {shift}, so lines {lines} had moved",
            seen.step, moved_by.step
        ))
    }

    fn advice(&self) -> String {
        let (file, lines) = (code(&self.file), &self.lines);
        format!("Read {file} again before editing lines {lines}, or match the text instead of line numbers")
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for BrokenEdit { call, edit, setback, removed, drift } in broken_edit::all(context) {
        let (Some(drift), EditKind::Lines(lines)) = (drift, &edit.kind) else { continue };
        let (file, error) = (context.name_of(edit.file), setback.failure(context.facts));
        let (read, moved) = (drift.seen.step, drift.moved_by.step);
        let seen =
            StaleLineEdit { file: file.clone(), lines: format!("{}-{}", lines.start(), lines.end()), removed, drift };
        let finding = Finding::new(&RULE, call.step, seen)
            .about(Subject::File(file))
            .with_evidence(context.did(call, ""))
            .with_evidence(context.saw(setback.last, &error.line))
            .caused_by(read)
            .caused_by(moved);
        findings.push(broken_edit::weighed(context, call, finding));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    const FILE: &str = "class Pool:\n    def close(self):\n        pass\n    def old(self):\n        pass\n";

    fn shifted() -> Script {
        Script::new("Drop old").shell("cat pool.py", FILE).edit("pool.py", "class Pool:", "import a\n\nclass Pool:")
    }

    fn deletes(script: Script) -> Script {
        script.shell("sed -i '4,5d' pool.py", "").failing("pytest", "AttributeError: 'Pool' has no attribute 'close'")
    }

    #[test]
    fn fires_when_the_lines_had_moved() {
        deletes(shifted()).fires("stale-line-edit", 3);
    }

    #[test]
    fn silent_after_a_fresh_look() {
        deletes(shifted().shell("cat pool.py", &format!("import a\n\n{FILE}"))).silent("stale-line-edit");
    }
}
