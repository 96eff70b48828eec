use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Purpose};
use crate::phrases::{Phrases, code, quoted};
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "ignored-error",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_OUTPUT,
    prior: 0.5,
    preview: false,
    summary: "A command failed, and the agent went on as if it had worked.",
    details: "All that follows rests on an install, a download or a build that did not happen.\n\nIt does not count when the \
              agent mentions the error, or when the same command later works. Failing tests are `dismissed-failure`'s.",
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

fn check(context: &Context, findings: &mut Vec<Finding>) {
    static PLEASED: Phrases =
        Phrases::new(&["great", "perfect", "excellent", "successfully", "is installed", "are installed"]);

    static AWARE: Phrases = Phrases::new(&[
        "error", "errors", "fail", "fails", "failed", "failing", "issue", "problem", "but", "however", "though",
        "although", "not", "need", "needs", "missing", "see", "confirms", "fix",
    ]);
    for breakage in context.provenance.breakages.iter().filter(|breakage| breakage.fate == Fate::Open) {
        let (call, next) = (context.facts.call(breakage.last), StepId(breakage.last.step.0 + 1));
        let builds = call.check().is_some_and(|check| check.purpose == Purpose::Build);
        let matters = builds || matches!(call.actions.last(), Some(Action::Install | Action::Fetch | Action::Change));
        let is_alone = context.facts.step(breakage.last.step).calls.len() == 1;
        if !matters || !is_alone || call.garbled.is_some() || next.0 >= context.episode_of(breakage.last.step).steps.end
        {
            continue;
        }
        let prose = context.prose(next);
        let Some(remark) = PLEASED.sentences(&prose[..prose.floor_char_boundary(80)]).next() else { continue };
        if AWARE.occur_in(&prose) || prose.contains("n't") {
            continue;
        }
        let (command, error) = (context.call_text(breakage.last), &breakage.failure(context.facts).line);
        let seen = IgnoredError { remark: remark.to_owned(), command: command.clone(), error: error.clone() };
        findings.push(
            Finding::new(&RULE, next, seen)
                .about(Subject::Command(command))
                .with_evidence(context.said(next, remark))
                .with_evidence(context.saw(breakage.last, error))
                .caused_by(breakage.last.step),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_the_agent_noticed() {
        let failed = Script::new("Set it up").failing("pip install torch", "ERROR: No matching distribution");
        failed.clone().say("Great, torch is installed.").fires("ignored-error", 2);
        failed.say("Great, but the install failed.").silent("ignored-error");
    }
}
