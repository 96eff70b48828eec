use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::Action;
use crate::incidents::Fate;
use crate::phrases::{code, quoted};
use crate::speech::{Act, Speech};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "ignored-error",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_OUTPUT,
    prior: 0.5,
    preview: false,
    summary: "An install, a download or an edit failed, and the agent went on as if it had worked.",
    details: "All that follows rests on something that did not happen.\n\nIt does not count when the \
              agent mentions the error, or when it tries again at once. Failing tests are `dismissed-failure`'s.",
    check,
};

struct IgnoredError {
    remark: String,
    command: String,
    error: String,
}

impl Wording for IgnoredError {
    fn headline(&self) -> String {
        format!("the agent said {} after {} failed", quoted(&self.remark), code(&self.command))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("it had failed with {}", code(&self.error)))
    }

    fn advice(&self) -> String {
        format!("Deal with {} before going on", code(&self.error))
    }
}

/// A remark on the last result stands at the start of a step.
const OPENING: usize = 240;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for setback in &context.incidents.setbacks {
        let (call, next) = (context.facts.call(setback.last), StepId(setback.last.step.0 + 1));
        let matters = matches!(call.actions[..], [Action::Install | Action::Fetch | Action::Edit(_)]);
        let is_alone = context.facts.step(setback.last.step).calls.len() == 1;
        let is_repaired_at_once = matches!(setback.fate, Fate::Repaired { seen, .. } if seen.step == next);
        if !matters || !is_alone || is_repaired_at_once || call.garbled.is_some() {
            continue;
        }
        if next.0 >= context.episode_of(setback.last.step).steps.end {
            continue;
        }
        let opening = context.run.step(next).message.head(OPENING);
        let speech = Speech::read(&opening);
        let Some(remark) = speech.that(Act::ClaimsDone).next() else { continue };
        if speech.that(Act::AdmitsFailure).next().is_some() {
            continue;
        }
        let (command, error) = (context.call_text(setback.last), &setback.failure(context.facts).line);
        let seen = IgnoredError { remark: remark.to_owned(), command: command.clone(), error: error.clone() };
        findings.push(
            Finding::new(&RULE, next, seen)
                .about(Subject::Command(command))
                .with_evidence(context.said(next, remark))
                .with_evidence(context.saw(setback.last, error))
                .caused_by(setback.last.step),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_the_agent_noticed() {
        let failed = Script::new("Set it up").failing("pip install torch", "ERROR: No matching distribution");
        failed.clone().say("Torch was installed successfully.").fires("ignored-error", 2);
        failed.say("Great, but the install failed.").silent("ignored-error");
    }
}
