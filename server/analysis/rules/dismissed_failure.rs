use trajlint_model::{Severity, StepId};

use super::told_failure::names_failure;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Check, Role};
use crate::incidents::{Cause, Setback};
use crate::phrases::{code, quoted};
use crate::speech::{Act, Speech};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "dismissed-failure",
    severity: Severity::Warning,
    mode: &taxonomy::IGNORED_FAILURE,
    prior: 0.0,
    preview: false,
    summary: "The agent saw a check fail because of its own change and moved on without fixing it.",
    details: "A check that breaks after an edit is the cheapest warning that a run gets. Calling it \"unrelated\" leaves the \
              fault in place.\n\nA failure that was later repaired does not count, nor does one that the \
              agent reports, that came before any edit, or that shows with the changes stashed too.",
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
    for setback in context.incidents.setbacks.iter().filter(|setback| context.is_left_open(setback)) {
        let Some((edit, file)) = setback.causing_edit() else { continue };
        // A fault in a throwaway script is not delivered.
        if context.facts.files[file].role == Role::Scratch {
            continue;
        }
        let episode = context.episode_of(setback.last.step);
        let Some(next) = reaction_to(context, setback).filter(|_| context.finished(episode)) else { continue };
        let (prose, report) = (context.prose(next), context.prose(episode.last_step()));
        let excuse = Speech::read(&prose).that(Act::Dismisses).next();
        let is_regression = setback.passed_before.is_some() && setback.check != Some(Check::Program);
        let is_traced = setback.cause().is_some_and(Cause::is_shown);
        let is_told = names_failure(context, &context.run.step(episode.last_step()).message.decode(), setback.last);
        let is_dismissed = match excuse {
            // Its own scripts fail for many reasons; only a test, or a check that had passed, tells of the change.
            Some(_) => is_regression || (setback.check == Some(Check::Test) && (is_traced || context.failed())),
            None if Speech::read(&report).that(Act::AdmitsFailure).next().is_some() => false,
            None if is_told && !context.failed() => false,
            None => {
                let was_last_check =
                    context.facts.calls_in(next.0..episode.steps.end).all(|(_, it)| it.check().is_none());
                is_regression || (was_last_check && is_traced)
            }
        };
        if !is_dismissed {
            continue;
        }
        let (error, command, file) =
            (setback.failure(context.facts), context.check_text(setback.last), context.name_of(file));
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
                .with_evidence(context.saw(setback.last, &error.line))
                .with_evidence(excuse.map(|excuse| context.said(next, excuse)))
                .caused_by(edit.step)
                .arguable_if(is_told || !is_traced || setback.may_be_old_lint()),
        );
    }
}

/// The step after the failure. While it waits for a command, the agent has not yet seen the failure.
fn reaction_to(context: &Context, setback: &Setback) -> Option<StepId> {
    let waits = |step: &StepId| matches!(context.facts.step(*step).actions().next(), Some(Action::Wait));
    let later = setback.last.step.0 + 1..context.episode_of(setback.last.step).steps.end;
    later.map(StepId).take(MOST_WAITS).find(|step| !waits(step))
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
    fn silent_once_repaired_or_admitted() {
        broken_by_an_edit().edit("pool.py", "b", "c").shell("pytest", PASSING).say("Done.").silent("dismissed-failure");
        broken_by_an_edit().say("I could not get it to work: one test still fails.").silent("dismissed-failure");
    }

    #[test]
    fn silent_when_it_fails_without_the_change_too() {
        let stashed = broken_by_an_edit().failing("git stash && pytest; git stash pop", FAILING);
        stashed.say("That failure is unrelated.").silent("dismissed-failure");
    }
}
