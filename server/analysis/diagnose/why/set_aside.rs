//! The agent's own check, or its own words, showed that the work was wrong, and it finished all the same.

use super::Answer;
use crate::diagnose::problem::Problem;
use crate::incidents::{Fate, own_name};
use crate::phrases::code;
use crate::taxonomy;

/// The agent waved a failed check away, though the verifier is not known to fail the same.
pub fn lead(problem: &Problem) -> Option<Answer> {
    let finding = problem.finding("dismissed-failure")?;
    let answer = Answer::lead(finding.mode, finding.headline()).detail(finding.detail());
    Some(answer.fact(format!("that was at step {}", finding.step?), finding.evidence.last().cloned()))
}

/// The verifier fails with what the agent had seen last, and not mended.
pub fn find(problem: &Problem) -> Option<Answer> {
    const TELLING_LENGTH: usize = 24;
    let context = &problem.context;
    let failed_tests: Vec<_> =
        context.run.verdict.tests.iter().filter(|test| !test.passed).map(|test| own_name(&test.name)).collect();
    for setback in context.incidents.setbacks.iter().rev().filter(|setback| setback.fate == Fate::Open) {
        if context.has_changed_work(setback.last, problem.steps.end) || setback.fails_without_changes {
            continue;
        }
        for failure in &context.facts.call(setback.last).failures {
            let rejection = context
                .rejections()
                .iter()
                .find(|it| failure.line.len() > TELLING_LENGTH && it.failure.message.contains(&failure.line));
            let is_same_test = failure.test.as_deref().is_some_and(|test| failed_tests.contains(&own_name(test)));
            if rejection.is_none() && !is_same_test {
                continue;
            }
            let (check, error) = (code(&context.check_text(setback.last)), code(&failure.message));
            let headline = format!("the agent's own {check} failed with {error}, and it finished without mending that");
            let answer = Answer::shown(
                &taxonomy::IGNORED_FAILURE,
                headline,
                format!("Mend {error}, and run {check} until it passes"),
            );
            let answer = answer.seen(
                context,
                setback.last,
                &failure.line,
                format!("step {} showed what the verifier then found", setback.last.step),
            );
            return Some(answer.rejected_by(context, rejection));
        }
    }
    None
}
