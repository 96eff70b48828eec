use trajlint_model::{Severity, StepId};

use super::claims;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Purpose};
use crate::phrases::{code, quoted};
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "dismissed-failure",
    severity: Severity::Warning,
    mode: &taxonomy::IGNORED_FAILURE,
    prior: 0.0,
    preview: false,
    summary: "The agent saw a check fail because of its own change and moved on without fixing it.",
    details: "A check that breaks after an edit is the cheapest warning that a run gets. Calling it \"unrelated\" leaves the \
              fault in place.\n\nA failure that was later repaired does not count, nor does one that came before any edit.",
    check,
};

struct DismissedFailure {
    excuse: Option<String>,
    error: String,
    command: String,
    file: String,
    edited_at: StepId,
}

impl Wording for DismissedFailure {
    fn headline(&self) -> String {
        match &self.excuse {
            Some(excuse) => format!("the agent waved a failure away with {}", quoted(excuse)),
            None => format!("the agent moved on from {}", code(&self.error)),
        }
    }

    fn detail(&self) -> Option<String> {
        Some(format!("{} has failed since step {} edited {}", code(&self.command), self.edited_at, code(&self.file)))
    }

    fn advice(&self) -> String {
        format!("Treat {} as caused by the edit to {} and repair it", code(&self.error), code(&self.file))
    }
}

const MOST_WAITS: usize = 64;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for breakage in context.provenance.breakages.iter().filter(|breakage| breakage.fate == Fate::Open) {
        let Some((edit, file)) = breakage.cause else { continue };
        let episode = context.episode_of(breakage.last.step);
        // While it waits for a command, the agent has not yet seen the failure.
        let waits = |step: &StepId| matches!(context.facts.step(*step).actions().next(), Some(Action::Wait));
        let next = (breakage.last.step.0 + 1..episode.steps.end).map(StepId).take(MOST_WAITS).find(|step| !waits(step));
        let Some(next) = next.filter(|_| context.finished(episode)) else { continue };
        let prose = context.prose(next);
        let excuse = claims::dismissal(&prose);
        let is_regression = breakage.passed_before.is_some() && breakage.check == Some(Purpose::Test)
            || breakage.times > 2 && breakage.check == Some(Purpose::Build);
        // Its own scripts fail for many reasons; only a test that it runs, or a check that had passed, tells of the change.
        let is_of_the_change = breakage.passed_before.is_some()
            || breakage.check == Some(Purpose::Test) && breakage.failure(context.facts).kind.is_in_the_code();
        let was_last_check = context.facts.calls_in(next.0..episode.steps.end).all(|(_, call)| call.check().is_none());
        let walked_away = was_last_check && breakage.failure(context.facts).kind.is_in_the_code();
        if !(excuse.is_some() && is_of_the_change || is_regression || walked_away)
            || context.last_source_edit(next.0..episode.steps.end).is_some()
        {
            continue;
        }
        let (error, command, file) =
            (breakage.failure(context.facts), context.call_text(breakage.last), context.name_of(file));
        let seen = DismissedFailure {
            excuse: excuse.map(str::to_owned),
            error: error.message.clone(),
            command: command.clone(),
            file: file.clone(),
            edited_at: edit.step,
        };
        findings.push(
            Finding::new(&RULE, next, seen)
                .about(Subject::Command(command))
                .about(Subject::File(file))
                .with_evidence(context.saw(breakage.last, &error.line))
                .with_evidence(excuse.map(|excuse| context.said(next, excuse)))
                .caused_by(edit.step)
                .failing_if(is_regression),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, PASSING, Script};

    fn broken_by_an_edit() -> Script {
        Script::new("Fix the pool").shell("pytest", PASSING).edit("pool.py", "a", "b").failing("pytest", FAILING)
    }

    #[test]
    fn fires_on_an_excuse() {
        broken_by_an_edit().say("That failure is unrelated.").fires("dismissed-failure", 4);
        broken_by_an_edit().shell("sleep 5", "").say("That failure is unrelated.").fires("dismissed-failure", 5);
    }

    #[test]
    fn silent_once_repaired() {
        broken_by_an_edit().edit("pool.py", "b", "c").shell("pytest", PASSING).say("Done.").silent("dismissed-failure");
    }
}
