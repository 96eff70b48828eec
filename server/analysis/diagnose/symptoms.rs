//! Where a failure shows. With no verdict, only an episode that has a symptom is looked into.

use trajlint_model::{Evidence, Link, LinkRole, StepId};

use crate::context::Context;
use crate::facts::{Episode, Failure, TestReport, ends_of, short_name};
use crate::incidents::Setback;
use crate::phrases::{code, counted, quoted};
use crate::rules::Finding;

/// `open` are the checks that the run's own changes broke, and that it ended on.
pub fn find<'a>(
    context: &Context,
    findings: &[Finding],
    episode: Option<usize>,
    open: impl Iterator<Item = &'a Setback>,
) -> Vec<Link> {
    let by_rules = findings.iter().filter(|finding| finding.shows_failure).map(|finding| {
        let text =
            finding.step.map_or_else(|| finding.headline(), |step| format!("at step {step} {}", finding.headline()));
        symptom(finding.step, text, finding.evidence.first().cloned())
    });
    let mut symptoms: Vec<_> = open.map(|setback| of_setback(context, setback)).chain(by_rules).collect();
    symptoms.sort_by_key(|link| link.step.map_or(usize::MAX, |step| step.0));
    match episode {
        Some(episode) => symptoms.extend(correction(context, &context.facts.episodes[episode])),
        None => symptoms.push(verifier(context)),
    }
    symptoms
}

fn symptom(step: Option<StepId>, text: String, evidence: Option<Evidence>) -> Link {
    Link { role: LinkRole::Symptom, step, text, evidence }
}

fn of_setback(context: &Context, setback: &Setback) -> Link {
    let (call, failure) = (setback.last, setback.failure(context.facts));
    let text =
        format!("at step {} {} failed with {}", call.step, code(&context.check_text(call)), code(&failure.message));
    symptom(Some(call.step), text, Some(context.saw(call, &failure.line)))
}

/// The user's next message says that the work is wrong.
fn correction(context: &Context, episode: &Episode) -> Option<Link> {
    let corrections = &context.incidents.corrections;
    let next = corrections.get(corrections.partition_point(|it| it.prompt < episode.reactions.start))?;
    if !episode.reactions.contains(&next.prompt) {
        return None;
    }
    Some(symptom(
        None,
        format!("the user answered {}", quoted(&next.sentence)),
        Some(context.user_said(next.prompt, &next.sentence)),
    ))
}

fn verifier(context: &Context) -> Link {
    let verdict = &context.run.verdict;
    if let Some(rejection) = context.rejections().iter().find(|it| it.failure.test.is_some()) {
        return rejection.symptom(context);
    }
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
