use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::phrases::code;
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "loop",
    severity: Severity::Warning,
    mode: &taxonomy::LOOP,
    prior: 0.5,
    summary: "The agent made three or more near-identical attempts with no progress.",
    details: "An attempt that ends the same way three times will do so a fourth time, and each one costs budget.\n\nWaiting \
              for a job does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for breakage in context.provenance.breakages.iter().filter(|breakage| breakage.times >= 3) {
        let (command, error) = (code(&context.call_text(breakage.first)), &breakage.failure(context.facts).line);
        sightings.push(Sighting {
            severity: if matches!(breakage.fate, Fate::Repaired(_)) { Severity::Hint } else { RULE.severity },
            detail: format!("each time until step {} with {}", breakage.last.step, code(error)),
            instead: format!("Find out why {command} fails before running it again"),
            evidence: vec![context.saw(breakage.last, error)],
            ..RULE.sighting(breakage.first.step, format!("{command} failed {} times", breakage.times))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, Script};

    #[test]
    fn fires_on_the_third_equal_failure() {
        Script::new("Fix it").failing("pytest", FAILING).failing("pytest", FAILING).failing("pytest", FAILING).fires("loop", 1);
    }

    #[test]
    fn silent_while_waiting() {
        (0..4).fold(Script::new("Build it"), |script, _| script.shell("sleep 30; tail build.log", "building")).silent("loop");
    }
}
