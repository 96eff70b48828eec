//! Where a failure shows. With no verdict, only an episode that has a symptom is looked into.

use trajlint_model::{Evidence, Link, LinkRole, StepId};

use super::problem::Problem;
use crate::facts::{Episode, Failure, TestReport, ends_of, short_name};
use crate::incidents::Setback;
use crate::phrases::{code, counted, quoted};

pub fn find(problem: &Problem) -> Vec<Link> {
    let by_rules = problem.findings.iter().filter(|finding| finding.shows_failure).map(|finding| {
        let text =
            finding.step.map_or_else(|| finding.headline(), |step| format!("at step {step} {}", finding.headline()));
        symptom(finding.step, text, finding.evidence.first().cloned())
    });
    let mut symptoms: Vec<_> = open_incidents(problem).into_iter().chain(by_rules).collect();
    symptoms.sort_by_key(|link| link.step.map_or(usize::MAX, |step| step.0));
    match problem.episode {
        Some(episode) => symptoms.extend(correction(problem, &problem.context.facts.episodes[episode])),
        None => symptoms.push(verifier(problem)),
    }
    symptoms
}

fn symptom(step: Option<StepId>, text: String, evidence: Option<Evidence>) -> Link {
    Link { role: LinkRole::Symptom, step, text, evidence }
}

/// The checks that the run's own changes broke, and that it ended on.
fn open_incidents(problem: &Problem) -> Vec<Link> {
    let context = problem.context;
    let describe = |setback: &Setback| {
        let (call, failure) = (setback.last, setback.failure(context.facts));
        let text =
            format!("at step {} {} failed with {}", call.step, code(&context.check_text(call)), code(&failure.message));
        symptom(Some(call.step), text, Some(context.saw(call, &failure.line)))
    };
    problem.open_setbacks().map(describe).collect()
}

/// The user's next message says that the work is wrong.
fn correction(problem: &Problem, episode: &Episode) -> Option<Link> {
    let context = problem.context;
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

fn verifier(problem: &Problem) -> Link {
    let verdict = &problem.context.run.verdict;
    if let Some(rejection) = problem.context.rejections().iter().find(|it| it.failure.test.is_some()) {
        return rejection.symptom(&problem.context);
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
