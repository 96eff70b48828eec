use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::FailureKind;
use crate::phrases::code;
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "hung-command",
    severity: Severity::Hint,
    mode: &taxonomy::LOST_PROCESS,
    prior: 0.5,
    summary: "A command never returned and was stopped by a time limit.",
    details: "An editor, a prompt for input or a deadlock uses up the run's time. It is a warning when the run itself then \
              runs out of time.\n\nA command that later finishes does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let mut hung = context
        .provenance
        .breakages
        .iter()
        .filter(|it| it.fate == Fate::Open && it.failure(context.facts).kind == FailureKind::Timeout);
    let Some(breakage) = hung.next() else { return };
    let command = code(&context.call_text(breakage.first));
    let timed_out = context.run.ending.kind == trajlint_model::EndingKind::TimeLimit;
    sightings.push(Sighting {
        severity: if timed_out { Severity::Warning } else { RULE.severity },
        instead: format!("Run {command} with a short `timeout` and with its input closed, and find what it waits for"),
        evidence: vec![context.saw(breakage.last, &breakage.failure(context.facts).line)],
        causes: breakage.cause.map(|(edit, _)| edit.step).into_iter().collect(),
        ..RULE.sighting(breakage.first.step, format!("{command} hung until it was stopped"))
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_it_later_finishes() {
        let hung = Script::new("Play").failing("python play.py", "Command timed out after 2m 0s");
        hung.clone().fires("hung-command", 1);
        hung.shell("python play.py", "won").silent("hung-command");
    }
}
