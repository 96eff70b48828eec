use trajlint_model::Severity;

use super::broken_edit::{self, BrokenEdit};
use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::EditKind;
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "stale-line-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 4.0,
    summary: "An edit by line number hit the wrong lines, because an earlier edit had moved them.",
    details: "`sed -i '22,24d'` succeeds whatever stands on those lines. After an edit above them adds or removes lines, \
              the numbers from the last read are out of date.\n\nIt counts only when a lasting error follows, since the \
              agent may have allowed for the shift.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for BrokenEdit { call, edit, breakage, drift } in broken_edit::all(context) {
        let (Some(drift), EditKind::Lines(lines)) = (drift, &edit.kind) else { continue };
        let (file, range) = (context.file_name(edit.file), format!("lines {}-{}", lines.start(), lines.end()));
        let headline = match &breakage.removed {
            Some(removed) => format!("an edit by stale line numbers removed {}", code(removed)),
            None => format!(
                "an edit by stale line numbers left {file} {}",
                broken_edit::state(breakage.failure(context.facts))
            ),
        };
        let shift = format!(
            "{} {}",
            if drift.lines > 0 { "inserted" } else { "removed" },
            counted(drift.lines.unsigned_abs(), "line")
        );
        sightings.push(Sighting {
            detail: format!(
                "step {} read {file} and step {} then {shift}, so {range} had moved",
                drift.seen.step, drift.moved_by.step
            ),
            instead: format!("Read {file} again before editing {range}, or match the text instead of line numbers"),
            evidence: vec![context.did(call, ""), context.saw(breakage.last, &breakage.failure(context.facts).line)],
            causes: vec![drift.seen.step, drift.moved_by.step],
            shows_failure: context.finished(context.episode_of(call.step)),
            ..RULE.sighting(call.step, headline)
        });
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
