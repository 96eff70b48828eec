use trajlint_model::{EndingKind, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::FailureKind;
use crate::incidents::Fate;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "hung-command",
    severity: Severity::Hint,
    mode: &taxonomy::LOST_PROCESS,
    prior: 0.5,
    preview: false,
    summary: "A command never returned and was stopped by a time limit.",
    details: "An editor, a prompt for input or a deadlock uses up the run's time. It is a warning when the run itself then \
              runs out of time.\n\nA command that later finishes does not count.",
    check,
};

struct HungCommand {
    command: String,
}

impl Wording for HungCommand {
    fn headline(&self) -> String {
        format!("{} hung until it was stopped", code(&self.command))
    }

    fn advice(&self) -> String {
        format!(
            "Run {} with a short `timeout` and with its input closed, and find what it waits for",
            code(&self.command)
        )
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let commands = context.incidents.setbacks.iter().filter(|it| context.facts.call(it.first).command.is_some());
    let mut open = commands.filter(|setback| setback.fate == Fate::Open);
    let Some(hung) = open.find(|setback| setback.failure(context.facts).kind == FailureKind::Timeout) else { return };
    let command = context.call_text(hung.first);
    let timed_out = context.run.ending.kind == EndingKind::TimeLimit;
    findings.push(
        Finding::new(&RULE, hung.first.step, HungCommand { command: command.clone() })
            .about(Subject::Command(command))
            .with_severity(if timed_out { Severity::Warning } else { RULE.severity })
            .with_evidence(context.saw(hung.last, &hung.failure(context.facts).line))
            .caused_by(hung.causing_edit().map(|(edit, _)| edit.step)),
    );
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
