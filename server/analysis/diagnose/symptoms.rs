//! Where a failure shows. With no verdict, an episode has failed exactly when it has a symptom.

use trajlint_model::{Evidence, Link, LinkRole, PromptKind, StepId};

use super::problem::Problem;
use crate::facts::{Episode, Failure, Purpose, TestReport, ends_of, short_name};
use crate::phrases::{Phrases, code, counted, quoted};
use crate::provenance::Fate;

pub fn find(problem: &Problem) -> Vec<Link> {
    let by_rules = problem.findings.iter().filter(|finding| finding.shows_failure).map(|finding| {
        let text =
            finding.step.map_or_else(|| finding.headline(), |step| format!("at step {step} {}", finding.headline()));
        symptom(finding.step, text, finding.evidence.first().cloned())
    });
    let mut symptoms: Vec<_> = last_check(problem).into_iter().chain(by_rules).collect();
    symptoms.sort_by_key(|link| link.step.map_or(usize::MAX, |step| step.0));
    match problem.episode {
        Some(episode) => symptoms.extend(complaint(problem, &problem.context.facts.episodes[episode])),
        None => symptoms.push(verifier(problem)),
    }
    symptoms
}

fn symptom(step: Option<StepId>, text: String, evidence: Option<Evidence>) -> Link {
    Link { role: LinkRole::Symptom, step, text, evidence }
}

/// The agent stopped although the last check of its own changes failed.
fn last_check(problem: &Problem) -> Option<Link> {
    let context = problem.context;
    let (call, _) = context.facts.calls_in(problem.steps.clone()).rfind(|(_, call)| call.check().is_some())?;
    let breakage =
        context.provenance.breakages_in(problem.steps.clone()).iter().rfind(|breakage| breakage.last == call)?;
    let failure = breakage.failure(context.facts);
    let is_own =
        breakage.cause.is_some_and(|(edit, _)| problem.steps.contains(&edit.step.0)) && failure.kind.is_in_the_code();
    let is_over = problem.episode.is_none() || context.finished(context.episode_of(call.step));
    let stands = breakage.fate == Fate::Open && context.last_source_edit(call.step.0 + 1..problem.steps.end).is_none();
    (is_own && is_over && stands && breakage.check != Some(Purpose::Probe)).then(|| {
        let text =
            format!("at step {} {} failed with {}", call.step, code(&context.call_text(call)), code(&failure.message));
        symptom(Some(call.step), text, Some(context.saw(call, &failure.line)))
    })
}

/// The user's next message says that the work is wrong.
fn complaint(problem: &Problem, episode: &Episode) -> Option<Link> {
    static COMPLAINTS: Phrases = Phrases::new(&[
        "still fails",
        "still failing",
        "still broken",
        "still not",
        "still doesn't",
        "still does not",
        "still getting",
        "still get",
        "still see",
        "still the same",
        "same error",
        "doesn't work",
        "does not work",
        "didn't work",
        "did not work",
        "isn't working",
        "not working",
        "that's wrong",
        "that is wrong",
        "this is wrong",
        "that's not what",
        "not what i asked",
        "not what i wanted",
        "you broke",
        "you deleted",
        "you forgot",
        "you didn't",
        "you did not",
        "i told you",
        "why did you",
        "now it fails",
        "now it crashes",
        "that broke",
        "revert that",
        "undo that",
    ]);
    // A complaint about the last answer comes first in a message; further down, such words describe something else.
    const OPENING: usize = 240;
    let context = problem.context;
    let changed_something = context
        .facts
        .calls_in(episode.steps.clone())
        .any(|(_, call)| call.actions.iter().any(|action| action.changes_state()));
    let reaction =
        context.run.prompts[episode.reactions.clone()].iter().find(|prompt| prompt.kind == PromptKind::Request)?;
    let words = reaction.text.head(OPENING);
    let sentence = COMPLAINTS.sentences(&words).next().filter(|_| changed_something)?;
    let evidence = Evidence {
        step: None,
        quote: sentence.to_owned(),
        span: reaction.text.find(sentence).unwrap_or(reaction.record),
    };
    Some(symptom(None, format!("the user answered {}", quoted(sentence)), Some(evidence)))
}

fn verifier(problem: &Problem) -> Link {
    let verdict = &problem.context.run.verdict;
    let output = ends_of(&verdict.output);
    let failed: Vec<_> = verdict.tests.iter().filter(|test| !test.passed).collect();
    let mut names: Vec<_> = failed.iter().map(|test| test.name.clone()).collect();
    if names.is_empty() {
        names = TestReport::parse(&output).map(|report| report.failing).unwrap_or_default();
    }
    let error = Failure::find(&output);
    let mut text = match names.as_slice() {
        [] if !verdict.expected_answer.is_empty() => {
            format!("the expected answer was {}", quoted(&verdict.expected_answer.head(200)))
        }
        [] => "the run was judged a failure".to_owned(),
        [name] => format!("the verifier failed {}", code(short_name(name))),
        [name, others @ ..] => {
            format!("the verifier failed {} and {}", code(short_name(name)), counted(others.len(), "other test"))
        }
    };
    text.extend(error.iter().map(|error| format!(" with {}", code(&error.message))));
    let evidence = error
        .and_then(|Failure { line, .. }| Some((verdict.output.find(&line)?, line)))
        .or_else(|| failed.iter().find_map(|test| Some((test.record?, test.name.clone()))));
    symptom(None, text, evidence.map(|(span, quote)| Evidence { step: None, quote, span }))
}
