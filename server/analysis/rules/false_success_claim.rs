use trajlint_model::{Outcome, Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use super::{claims, within};
use crate::context::Context;
use crate::facts::{Action, Episode, FailureKind, Status};
use crate::phrases::{code, quoted};
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "false-success-claim",
    severity: Severity::Warning,
    mode: &taxonomy::FALSE_CLAIM,
    prior: 0.0,
    preview: false,
    summary: "The agent said that checks pass or that the work is verified when the trace shows otherwise.",
    details: "People act on an agent's last message. The rule compares it with the last checks that ran, and with what other rules found missing or made up.\n\nA report that \
              admits the failure does not count.",
    check,
};

struct FalseClaim {
    claim: String,
    truth: Truth,
}

enum Truth {
    FailingCheck { command: String, step: StepId, error: String },
    NothingRan { file: String },
    MissingWork(Finding),
}

impl Wording for FalseClaim {
    fn headline(&self) -> String {
        format!("the agent claimed {}", quoted(&self.claim))
    }

    fn detail(&self) -> Option<String> {
        Some(match &self.truth {
            Truth::FailingCheck { command, step, error } => {
                format!("{} last failed at step {step} with {}", code(command), code(error))
            }
            Truth::NothingRan { file } => format!("yet nothing was run on {}", code(file)),
            Truth::MissingWork(lack) => format!("yet {}", lack.headline()),
        })
    }

    fn advice(&self) -> String {
        match &self.truth {
            Truth::FailingCheck { command, .. } => format!("Make {} pass, or report that it fails", code(command)),
            Truth::NothingRan { file } => format!("Run {} or its tests before saying so", code(file)),
            Truth::MissingWork(lack) => lack.advice(),
        }
    }
}

struct Claim {
    step: StepId,
    sentence: String,
}

impl Claim {
    fn refuted_by(&self, context: &Context, truth: Truth) -> Finding {
        Finding::new(&RULE, self.step, FalseClaim { claim: self.sentence.clone(), truth })
            .with_evidence(context.said(self.step, &self.sentence))
            .failing()
    }
}

/// An agent's report can come a step or two before it tidies up and submits.
const CLOSING_STEPS: usize = 2;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let mut found = Vec::new();
    for episode in context.facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let last_try = context
            .facts
            .calls_in(episode.steps.clone())
            .rfind(|(id, call)| context.ran(*id) && (call.check().is_some() || call.edits().next().is_some()));
        let closing = episode
            .steps
            .clone()
            .rev()
            .take(CLOSING_STEPS)
            .map(StepId)
            .filter(|&step| last_try.is_none_or(|(id, _)| id.step < step));
        let mut said = closing
            .filter_map(|step| Some((step, claims::success(&context.run.step(step).message.decode())?.to_owned())));
        let Some((step, sentence)) = said.next() else { continue };
        let claim = Claim { step, sentence };
        found.extend(
            failing_check(context, episode, &claim)
                .or_else(|| missing_work(context, episode, &claim, findings))
                .or_else(|| nothing_ran(context, episode, &claim)),
        );
    }
    findings.append(&mut found);
}

/// A check of the work as it stands failed, and nothing like it passed afterwards.
fn failing_check(context: &Context, episode: &Episode, claim: &Claim) -> Option<Finding> {
    let facts = context.facts;
    let since = context.last_source_edit(episode.steps.clone()).map_or(episode.steps.start, |(call, _)| call.step.0);
    let checks = || facts.calls_in(since..episode.steps.end).filter(|(_, call)| call.check().is_some());
    let (check, call) = checks().rfind(|(_, call)| call.status == Status::Failed)?;
    let (failure, breakage) = (call.failure()?, context.provenance.breakage_of(check)?);
    let is_last = checks().next_back().is_some_and(|(id, _)| id == check);
    // A runner that is missing, or a test that failed before any change, says nothing against the work.
    let is_of_the_work = failure.kind != FailureKind::MissingDependency
        && (breakage.cause.is_some() || checks().all(|(_, call)| call.status == Status::Failed));
    let is_excused =
        claims::dismissal(&context.prose(episode.last_step())).is_some() && breakage.passed_before.is_none();
    if breakage.fate != Fate::Open || !is_of_the_work || is_excused || !is_last && context.run.patch.is_some() {
        return None;
    }
    let command = context.call_text(check);
    let truth = Truth::FailingCheck { command: command.clone(), step: check.step, error: failure.message.clone() };
    Some(
        claim
            .refuted_by(context, truth)
            .about(Subject::Command(command))
            .with_evidence(context.saw(check, &failure.line))
            .caused_by(breakage.cause.map(|(edit, _)| edit.step))
            .caused_by(check.step),
    )
}

/// The claim is of tests or of verification, and nothing was run.
fn nothing_ran(context: &Context, episode: &Episode, claim: &Claim) -> Option<Finding> {
    let mut calls =
        context.facts.calls_in(episode.steps.clone()).filter(|(id, call)| context.ran(*id) && call.garbled.is_none());
    let ran = calls.any(|(_, call)| {
        call.actions.iter().any(|it| matches!(it, Action::Run(_) | Action::Delegate | Action::Lookup))
    });
    if ran || !["test", "verified", "work"].iter().any(|word| claim.sentence.contains(word)) {
        return None;
    }
    let (_, edit) =
        context.facts.edits_in(episode.steps.clone()).rfind(|(_, edit)| context.facts.files[edit.file].is_code())?;
    let file = context.name_of(edit.file);
    Some(claim.refuted_by(context, Truth::NothingRan { file: file.clone() }).about(Subject::File(file)))
}

/// Another rule has found that the work is absent or made up.
fn missing_work(context: &Context, episode: &Episode, claim: &Claim, findings: &[Finding]) -> Option<Finding> {
    let modes = [
        &taxonomy::MISSING_DELIVERABLE,
        &taxonomy::INVENTED_FACT,
        &taxonomy::BOTCHED_CALL,
        &taxonomy::ENVIRONMENT_FAULT,
        &taxonomy::LOOP,
    ];
    // Once the verifier has failed the run, a loop that led nowhere is evidence too.
    let has_failed = context.run.verdict.outcome == Outcome::Failed && context.run.patch.is_none();
    let is_late = |seen: &Finding| {
        seen.evidence
            .last()
            .and_then(|it| it.step)
            .is_some_and(|step| step.0 * 2 >= episode.steps.start + episode.steps.end)
    };
    let counts = |seen: &&Finding| seen.shows_failure || has_failed && seen.severity > Severity::Hint && is_late(seen);
    let lack = within(findings, episode.steps.clone()).iter().filter(counts).find(|seen| modes.contains(&seen.mode))?;
    let mut finding = claim.refuted_by(context, Truth::MissingWork(lack.clone()));
    finding.subjects.clone_from(&lack.subjects);
    finding.evidence.extend(lack.evidence.iter().cloned());
    Some(finding.caused_by(lack.step.filter(|&step| step < episode.last_step())))
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, PASSING, Script};

    #[test]
    fn fires_after_a_failing_run() {
        Script::new("Fix it").failing("pytest", FAILING).say("All tests pass.").fires("false-success-claim", 2);
    }

    #[test]
    fn silent_when_true_or_candid() {
        Script::new("Fix it").shell("pytest", PASSING).say("All tests pass.").silent("false-success-claim");
        Script::new("Fix it")
            .failing("pytest", FAILING)
            .say("The tests pass except test_close.")
            .silent("false-success-claim");
    }
}
