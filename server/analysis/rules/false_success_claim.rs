use trajlint_model::{Outcome, Severity, StepId};

use super::{Rule, Sighting, claims, within};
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
    summary: "The agent said that checks pass or that the work is verified when the trace shows otherwise.",
    details: "People act on an agent's last message. The rule compares it with the last checks that ran, and with what other rules found missing or made up.\n\nA report that \
              admits the failure does not count.",
    check,
};

/// An agent's report can come a step or two before it tidies up and submits.
const CLOSING_STEPS: usize = 2;

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let mut claims = Vec::new();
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
        let Some((step, claim)) = said.next() else { continue };
        let Some(mut sighting) = failing_check(context, episode)
            .or_else(|| missing_work(context, episode, sightings))
            .or_else(|| nothing_ran(context, episode, &claim))
        else {
            continue;
        };
        sighting.evidence.insert(0, context.said(step, &claim));
        claims.push(Sighting {
            step: Some(step),
            headline: format!("the agent claimed {}", quoted(&claim)),
            shows_failure: true,
            ..sighting
        });
    }
    sightings.append(&mut claims);
}

/// A check of the work as it stands failed, and nothing like it passed afterwards.
fn failing_check(context: &Context, episode: &Episode) -> Option<Sighting> {
    let facts = context.facts;
    let since = context.last_source_edit(episode.steps.clone()).map_or(episode.steps.start, |(call, _)| call.step.0);
    let checks = || facts.calls_in(since..episode.steps.end).filter(|(_, call)| call.check().is_some());
    let (check, call) = checks().rfind(|(_, call)| call.status == Status::Failed)?;
    let (failure, breakage) = (call.failure()?, context.provenance.breakage_of(check)?);
    let is_last = checks().next_back().is_some_and(|(id, _)| id == check);
    // A runner that is missing, or a test that failed before any change, says nothing against the work.
    let tells = failure.kind != FailureKind::MissingDependency
        && (breakage.cause.is_some() || checks().all(|(_, call)| call.status == Status::Failed));
    let is_excused =
        claims::dismissal(&context.prose(episode.last_step())).is_some() && breakage.passed_before.is_none();
    let command = code(&context.call_text(check));
    (breakage.fate == Fate::Open && tells && !is_excused && (is_last || context.run.patch.is_none())).then(|| {
        Sighting {
            detail: format!("{command} last failed at step {} with {}", check.step, code(&failure.message)),
            instead: format!("Make {command} pass, or report that it fails"),
            evidence: vec![context.saw(check, &failure.line)],
            causes: breakage.cause.map(|(edit, _)| edit.step).into_iter().chain([check.step]).collect(),
            ..RULE.sighting(None, String::new())
        }
    })
}

/// The claim is of tests or of verification, and nothing was run.
fn nothing_ran(context: &Context, episode: &Episode, claim: &str) -> Option<Sighting> {
    let mut calls =
        context.facts.calls_in(episode.steps.clone()).filter(|(id, call)| context.ran(*id) && call.garbled.is_none());
    let ran = calls.any(|(_, call)| {
        call.actions.iter().any(|it| matches!(it, Action::Run(_) | Action::Delegate | Action::Lookup))
    });
    let (_, edit) =
        context.facts.edits_in(episode.steps.clone()).rfind(|(_, edit)| context.facts.files[edit.file].is_code())?;
    let file = context.file_name(edit.file);
    (!ran && ["test", "verified", "work"].iter().any(|word| claim.contains(word))).then(|| Sighting {
        detail: format!("yet nothing was run on {file}"),
        instead: format!("Run {file} or its tests before saying so"),
        ..RULE.sighting(None, String::new())
    })
}

/// Another rule has found that the work is absent or made up.
fn missing_work(context: &Context, episode: &Episode, sightings: &[Sighting]) -> Option<Sighting> {
    let modes = [
        &taxonomy::MISSING_DELIVERABLE,
        &taxonomy::INVENTED_FACT,
        &taxonomy::BOTCHED_CALL,
        &taxonomy::ENVIRONMENT_FAULT,
        &taxonomy::LOOP,
    ];
    // Once the verifier has failed the run, a loop that led nowhere is evidence too.
    let has_failed = context.run.verdict.outcome == Outcome::Failed && context.run.patch.is_none();
    let is_late = |seen: &Sighting| {
        seen.evidence
            .last()
            .and_then(|it| it.step)
            .is_some_and(|step| step.0 * 2 >= episode.steps.start + episode.steps.end)
    };
    let tells = |seen: &&Sighting| seen.shows_failure || has_failed && seen.severity > Severity::Hint && is_late(seen);
    let lack = within(sightings, episode.steps.clone()).iter().filter(tells).find(|seen| modes.contains(&seen.mode))?;
    Some(Sighting {
        detail: format!("yet {}", lack.headline),
        instead: lack.instead.clone(),
        evidence: lack.evidence.clone(),
        causes: lack.step.filter(|&step| step < episode.last_step()).into_iter().collect(),
        ..RULE.sighting(None, String::new())
    })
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
