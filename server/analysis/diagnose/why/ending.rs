//! How the run ended, and whether that is why its work is not done.

use trajlint_model::{EndingKind, StepId};

use super::{Answer, hung, stopped_short};
use crate::diagnose::problem::Problem;
use crate::phrases::quoted;
use crate::speech::{Act, Speech};
use crate::taxonomy;
use crate::verdict::Rejection;

/// Something that the run should have ended with, and did not.
pub struct Lack<'a> {
    /// A clause, such as "`sum.txt` was never written".
    pub fact: String,
    /// An order, such as "write `sum.txt`".
    pub remedy: String,
    pub rejection: Option<&'a Rejection>,
}

/// The ending that accounts for `lack`, unless the agent simply finished.
pub fn explain(problem: &Problem, lack: &Lack) -> Option<Answer> {
    let by_rule =
        |rule| problem.findings.iter().find(|it| it.rule.id == rule && it.shows_failure).map(Answer::of_finding);
    let last = problem.step_ids().next_back()?;
    let answer = by_rule("garbled-call")
        .filter(|answer| answer.steps == [last])
        .or_else(|| by_rule("empty-turn"))
        .or_else(|| by_rule("blocked-by-permissions"))
        .or_else(|| hung::find(problem))
        .or_else(|| by_rule("loop"))
        .or_else(|| cut_off(problem, lack))
        .or_else(|| stopped_short::leaving(problem, &lack.remedy))?;
    Some(answer.detail(lack.fact.clone()).rejected_by(&problem.context, lack.rejection))
}

/// The agent finished, or its log stops, and `lack` is all that can be said.
pub fn plain(problem: &Problem, lack: &Lack) -> Option<Answer> {
    let context = &problem.context;
    let last: StepId = problem.step_ids().next_back()?;
    let advice = format!("Before finishing, {}", lack.remedy);
    let mut answer = Answer::shown(&taxonomy::MISSING_DELIVERABLE, lack.fact.clone(), advice);
    let message = context.run.step(last).message.decode();
    if let Some(claim) = Speech::read(&message).that(Act::ClaimsDone).next() {
        answer = answer.fact(format!("yet step {last} says {}", quoted(claim)), Some(context.said(last, claim)));
    }
    Some(answer.rejected_by(context, lack.rejection))
}

fn cut_off(problem: &Problem, lack: &Lack) -> Option<Answer> {
    let finding = problem.finding("limit-reached")?;
    if problem.context.run.ending.kind == EndingKind::Crashed {
        return Some(Answer::of_finding(finding));
    }
    let headline = format!("{} with the work unfinished", finding.headline());
    let advice = format!("First {} from the best result so far, and only then improve on it", lack.remedy);
    Some(Answer::shown(finding.mode, headline, advice))
}

/// With nothing known to be missing, that the run was cut off may still be beside the point.
pub fn lead(problem: &Problem) -> Option<Answer> {
    let limit = problem.finding("limit-reached");
    if let Some(looped) = problem.finding("loop").filter(|finding| finding.shows_failure) {
        return Some(Answer::of_finding(looped).shown_if(limit.is_some(), looped.advice()));
    }
    limit.map(|finding| Answer::lead(finding.mode, finding.headline()))
}
