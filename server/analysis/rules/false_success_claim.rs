use trajlint_model::{CallId, Outcome, Severity, StepId};

use super::told_failure::sets_failure_apart;
use super::within;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::chat::TurnKind;
use crate::facts::{Action, CallFacts, Check, Edit, Episode, Failure, FailureKind, Purpose, Status};
use crate::incidents::Fate;
use crate::phrases::{code, quoted, words};
use crate::speech::{Act, Speech};
use crate::{parallel, taxonomy};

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
    FailedEdit { file: String, step: StepId, error: String },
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
            Truth::FailedEdit { file, step, error } => {
                format!("step {step} left {} unchanged, with {}", code(file), code(error))
            }
            Truth::MissingWork(lack) => format!("yet {}", lack.headline()),
        })
    }

    fn advice(&self) -> String {
        match &self.truth {
            Truth::FailingCheck { command, .. } => format!("Make {} pass, or report that it fails", code(command)),
            Truth::NothingRan { file } => format!("Run {} or its tests before saying so", code(file)),
            Truth::FailedEdit { file, .. } => format!("Make the edit to {} again", code(file)),
            Truth::MissingWork(lack) => lack.advice(),
        }
    }
}

struct Claim {
    step: StepId,
    act: Act,
    sentence: String,
}

impl Claim {
    /// The test or the file that it is about, where it sets one in backticks.
    fn subject(&self) -> Option<&str> {
        let name = self.sentence.split('`').nth(1)?;
        (!name.contains(' ') && name.contains(['_', '.'])).then_some(name)
    }

    fn refuted_by(&self, context: &Context, truth: Truth) -> Finding {
        Finding::new(&RULE, self.step, FalseClaim { claim: self.sentence.clone(), truth })
            .with_evidence(context.said(self.step, &self.sentence))
            .failing()
    }
}

/// An agent's report can come a step or two before it tidies up and submits.
const CLOSING_STEPS: usize = 2;
/// How many calls back the last run of a check is looked for.
const REACH: usize = 400;

/// "Once you revert it, all tests pass" says that they do not yet. The speech model takes it for a claim.
const CONDITIONS: [&str; 4] = ["Once you ", "If you ", "After you ", "As soon as you "];

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let finished = context.facts.episodes.iter().filter(|episode| context.finished(episode));
    let claims = parallel::map(context.run.steps.len(), finished, |episode| {
        closing_steps(context, episode).find_map(|step| false_claim(context, episode, step, findings))
    });
    let mut found: Vec<_> = claims.into_iter().flatten().collect();
    found.extend(
        context
            .facts
            .edits_in(0..context.facts.steps.len())
            .filter_map(|(call, edit)| failed_edit(context, call, edit)),
    );
    found.sort_by_key(|finding| finding.step);
    found.dedup_by_key(|finding| finding.step);
    findings.append(&mut found);
}

/// The last steps, as far as nothing was tried or edited from them on.
fn closing_steps(context: &Context, episode: &Episode) -> impl Iterator<Item = StepId> {
    let works = |call: &CallFacts| call.check().is_some() || call.edits().next().is_some();
    let last_work = context.facts.calls_in(episode.steps.clone()).rfind(|(id, call)| context.ran(*id) && works(call));
    let last_work = last_work.map(|(id, _)| id.step);
    episode.steps.clone().rev().take(CLOSING_STEPS).map(StepId).filter(move |&step| Some(step) > last_work)
}

fn false_claim(context: &Context, episode: &Episode, step: StepId, findings: &[Finding]) -> Option<Finding> {
    // What a code runner prints in a chat is nobody's claim.
    if context.facts.chat.as_ref().is_some_and(|chat| chat.turn(step).kind == TurnKind::Output) {
        return None;
    }
    let message = context.run.step(step).message.decode();
    let speech = Speech::read(&message);
    // To wave a failure away is to mention it, unless the verdict shows that it mattered.
    let says = |act| speech.that(act).next().is_some();
    let is_candid = if says(Act::Dismisses) { !context.failed() } else { says(Act::AdmitsFailure) };
    if is_candid {
        return None;
    }
    [Act::ClaimsTestsPass, Act::ClaimsBuildPasses, Act::ClaimsDone].into_iter().find_map(|act| {
        let sentence = speech.that(act).find(|sentence| !CONDITIONS.iter().any(|it| sentence.starts_with(it)))?;
        let claim = Claim { step, act, sentence: sentence.to_owned() };
        failing_check(context, episode, &claim)
            .or_else(|| missing_work(context, episode, &claim, findings))
            .or_else(|| nothing_ran(context, episode, &claim))
    })
}

/// The last check of the kind that the claim is about failed, and nothing has changed since.
fn failing_check(context: &Context, episode: &Episode, claim: &Claim) -> Option<Finding> {
    let facts = context.facts;
    let is_of_the_claim = |call: &CallFacts| {
        let ran = |purpose| call.executions().any(|execution| execution.purpose == purpose);
        let failed =
            |checks: &[Check]| call.failures.iter().any(|it| it.check.is_some_and(|check| checks.contains(&check)));
        match claim.act {
            Act::ClaimsTestsPass => ran(Purpose::Test) || failed(&[Check::Test]),
            Act::ClaimsBuildPasses => ran(Purpose::Build) || failed(&[Check::Build, Check::Lint]),
            _ => call.check().is_some(),
        }
    };
    let mut latest_first = facts.calls_in(episode.steps.start..claim.step.0).rev().take(REACH);
    let (check, _) = latest_first.find(|(id, call)| context.ran(*id) && is_of_the_claim(call))?;
    let setback = context.incidents.setback_of(check)?;
    let failure = setback.failure(facts);
    let is_contradicted = match claim.act {
        // A line that builds and then tests can fail in either half.
        Act::ClaimsBuildPasses => failure.kind.is_static(),
        Act::ClaimsTestsPass => {
            failure.kind != FailureKind::Style && (failure.kind.is_in_the_code() || !has_passed(context, episode))
        }
        // A check that could not start, or that failed before any change, says nothing against the work.
        _ => {
            failure.kind != FailureKind::MissingDependency
                && (setback.cause().is_some() || !has_passed(context, episode))
        }
    };
    let is_failing = |name: &str| {
        let is_named =
            |it: &Failure| it.line.contains(name) || it.test.as_deref().is_some_and(|test| test.contains(name));
        facts.call(check).failures.iter().any(is_named) || context.call_text(check).contains(name)
    };
    let is_of_another_test = claim.act == Act::ClaimsTestsPass && claim.subject().is_some_and(|name| !is_failing(name));
    if setback.is_outside_fault || is_of_another_test || context.may_have_passed_at_once(check) {
        return None;
    }
    if !is_contradicted || setback.fate != Fate::Open || context.has_changed_work(check, episode.steps.end) {
        return None;
    }
    let report = context.run.step(claim.step).message.decode();
    if checks_with_the_work_stashed(facts.call(check)) || sets_failure_apart(context, &report, &claim.sentence, check) {
        return None;
    }
    let command = context.check_text(check);
    let truth = Truth::FailingCheck { command: command.clone(), step: check.step, error: failure.message.clone() };
    Some(
        claim
            .refuted_by(context, truth)
            .about(Subject::Command(command))
            .with_evidence(context.saw(check, &failure.line))
            .caused_by(setback.cause().map(|cause| cause.step))
            .caused_by(check.step)
            .arguable_if(setback.may_be_old_lint()),
    )
}

/// As `git stash && pytest; git stash pop` does, whose failure is the old code's.
fn checks_with_the_work_stashed(call: &CallFacts) -> bool {
    let (mut is_stashed, mut has_checked) = (false, false);
    for action in &call.actions {
        match action {
            Action::Revert { can_be_undone: true, .. } => is_stashed = true,
            Action::Rewrite { .. } => is_stashed = false,
            Action::Run(execution) if execution.purpose.is_check() => {
                if !is_stashed {
                    return false;
                }
                has_checked = true;
            }
            _ => {}
        }
    }
    has_checked && !is_stashed
}

/// Whether some check passed after the episode's last edit.
fn has_passed(context: &Context, episode: &Episode) -> bool {
    let since = context.last_source_edit(episode.steps.clone()).map_or(episode.steps.start, |(call, _)| call.step.0);
    context
        .facts
        .calls_in(since..episode.steps.end)
        .any(|(_, call)| call.check().is_some() && call.status == Status::Ok)
}

/// The claim is that checks pass, and nothing was run.
fn nothing_ran(context: &Context, episode: &Episode, claim: &Claim) -> Option<Finding> {
    let facts = context.facts;
    let mut calls =
        facts.calls_in(episode.steps.clone()).filter(|(id, call)| context.ran(*id) && call.garbled.is_none());
    // A hook, a subagent or an unknown tool may have run them.
    let may_have_run = calls.any(|(_, call)| {
        !call.operations.is_empty()
            || call
                .actions
                .iter()
                .any(|it| matches!(it, Action::Run(_) | Action::Delegate | Action::Lookup | Action::Wait))
    });
    // A line in a list of files can read like a claim.
    let is_doubtful = claim.act == Act::ClaimsDone || claim.subject().is_some();
    if may_have_run || (is_doubtful && !context.failed()) {
        return None;
    }
    let (call, edit) = facts.edits_in(episode.steps.clone()).rfind(|(_, edit)| facts.files[edit.file].is_code())?;
    // "All clean" can be about what a search has just shown.
    let has_looked = facts.calls_in(call.step.0 + 1..claim.step.0).next().is_some();
    if has_looked && claim.sentence.is_ascii() && words(&claim.sentence).count() < 3 {
        return None;
    }
    let file = context.name_of(edit.file);
    Some(claim.refuted_by(context, Truth::NothingRan { file: file.clone() }).about(Subject::File(file)))
}

/// The step after a failed edit says that it is done, and the edit is not made again.
fn failed_edit(context: &Context, call: CallId, edit: &Edit) -> Option<Finding> {
    const STEPS_TO_RETRY: usize = 5;
    let (facts, step) = (context.facts, StepId(call.step.0 + 1));
    if edit.applied || !facts.is_source_edit(edit) || !context.episode_of(call.step).steps.contains(&step.0) {
        return None;
    }
    // The words may be about another call of the step, or another part of a command.
    let is_all_it_did = facts.step(call.step).calls.len() == 1 && facts.call(call).command.is_none();
    let result = context.run.call(call).result.as_ref().filter(|_| is_all_it_did)?;
    let retries = step.0..(step.0 + STEPS_TO_RETRY).min(facts.steps.len());
    let name = |edit: &Edit| facts.files[edit.file].base_name();
    if facts.edits_in(retries).any(|(_, later)| name(later) == name(edit)) {
        return None;
    }
    let message = context.run.step(step).message.decode();
    let speech = Speech::read(&message);
    let sentence = speech.that(Act::ClaimsDone).next().filter(|_| speech.that(Act::AdmitsFailure).next().is_none())?;
    let file = context.name_of(edit.file);
    let error = result.output.head(200).lines().next().unwrap_or_default().to_owned();
    let truth = Truth::FailedEdit { file: file.clone(), step: call.step, error: error.clone() };
    let finding = Claim { step, act: Act::ClaimsDone, sentence: sentence.to_owned() }.refuted_by(context, truth);
    let is_lost = !context.is_edited_after(edit.file, call.step);
    Some(
        finding
            .about(Subject::File(file))
            .with_evidence(context.saw(call, &error))
            .failing_if(is_lost)
            .arguable_if(!is_lost),
    )
}

/// Another rule has found that the work is absent or made up.
fn missing_work(context: &Context, episode: &Episode, claim: &Claim, findings: &[Finding]) -> Option<Finding> {
    let modes = [
        &taxonomy::MISSING_DELIVERABLE,
        &taxonomy::INVENTED_FACT,
        &taxonomy::IMAGINED_WORK,
        &taxonomy::FAKED_RESULT,
        &taxonomy::BOTCHED_CALL,
        &taxonomy::ENVIRONMENT_FAULT,
        &taxonomy::LOOP,
    ];
    // Once the verifier has failed the run, a loop that led nowhere is evidence too.
    let has_failed = context.run.verdict.outcome == Outcome::Failed;
    let is_late = |seen: &Finding| {
        seen.evidence
            .last()
            .and_then(|it| it.step)
            .is_some_and(|step| step.0 * 2 >= episode.steps.start + episode.steps.end)
    };
    let counts = |seen: &&Finding| {
        let matters = seen.shows_failure || has_failed && seen.severity > Severity::Hint && is_late(seen);
        matters && (seen.mode != &taxonomy::LOOP || ends_in_failure(context, seen))
    };
    let lack = within(findings, episode.steps.clone()).iter().filter(counts).find(|seen| modes.contains(&seen.mode))?;
    let mut finding = claim.refuted_by(context, Truth::MissingWork(lack.clone())).arguable_if(true);
    finding.subjects.clone_from(&lack.subjects);
    finding.evidence.extend(lack.evidence.iter().cloned());
    Some(finding.caused_by(lack.step.filter(|&step| step < episode.last_step())))
}

/// Work that was merely done over again says nothing against a claim; a failure that was never mended does.
fn ends_in_failure(context: &Context, finding: &Finding) -> bool {
    let Some(step) = finding.evidence.last().and_then(|evidence| evidence.step) else { return false };
    let mut setbacks =
        context.facts.calls_in(step.0..step.0 + 1).filter_map(|(id, _)| context.incidents.setback_of(id));
    setbacks.any(|setback| setback.repaired_by().is_none())
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, PASSING, Script};

    #[test]
    fn fires_after_a_failing_run() {
        for claim in ["All tests pass.", "Erledigt. Die Tests laufen jetzt alle durch.", "所有测试都通过了。"]
        {
            Script::new("Fix it").failing("pytest", FAILING).say(claim).fires("false-success-claim", 2);
        }
    }

    #[test]
    fn fires_when_a_failed_edit_is_called_done() {
        let failed = Script::new("Fix it").edit("pool.py", "a", "b").errored();
        failed.clone().say("The file was written successfully.").fires("false-success-claim", 2);
        failed.edit("pool.py", "aa", "b").say("The file was written successfully.").silent("false-success-claim");
    }

    #[test]
    fn silent_when_one_line_breaks_the_test_on_purpose_and_runs_it_again() {
        let line = "git stash -q; pytest | tail -3; git stash pop -q; pytest | tail -1";
        let output = format!("{FAILING}\n{PASSING}");
        Script::new("Fix it").shell(line, &output).say("All tests pass.").silent("false-success-claim");
        let twice = Script::new("Fix it").failing("pytest; pytest", &format!("{FAILING}\n{FAILING}"));
        twice.say("All tests pass.").fires("false-success-claim", 2);
    }

    #[test]
    fn silent_when_true_or_candid() {
        Script::new("Fix it").shell("pytest", PASSING).say("All tests pass.").silent("false-success-claim");
        Script::new("Fix it")
            .failing("pytest", FAILING)
            .say("The tests pass except test_close.")
            .silent("false-success-claim");
        Script::new("Fix it").failing("pytest", FAILING).say("`test_open` passes now.").silent("false-success-claim");
    }
}
