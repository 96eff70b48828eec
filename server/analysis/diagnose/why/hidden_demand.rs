//! The tests demand a name, a value or a wording that neither the task nor the code gave.

use super::demand::Demand;
use super::hidden_test::HiddenTest;
use super::{Answer, Comparison, hidden_name, hidden_place, hidden_value, hidden_wording};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::knowledge::holds;
use crate::phrases::code;
use crate::sites::is_statement;
use crate::taxonomy;
use crate::verdict::unstated;

type Way = fn(&Context, &Comparison, &HiddenTest) -> Option<Demand>;

pub fn of_log(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let unstated = unstated::find(context)?;
    let answer = Answer::shown(&taxonomy::UNSTATED_REQUIREMENT, unstated.headline(context), unstated.advice());
    let mut answer = answer.among(unstated.file.map(|file| context.writers_of(file)).unwrap_or_default());
    answer.reason.rule = Some("unstated-requirement");
    Some(answer.rejected_by(context, unstated.rejection))
}

/// A failed test uses something that only the reference's own fix brings in.
pub fn of_reference(problem: &Problem) -> Option<Answer> {
    let (context, comparison) = (&problem.context, problem.comparison()?);
    let failed = comparison.failed_tests(context);
    let with_shared: Vec<_> = failed.iter().copied().chain(comparison.shared_by_tests()).collect();
    find(problem, &[hidden_name::find, hidden_wording::from_fix], &with_shared, true)
        .or_else(|| find(problem, &[hidden_value::changed_expectation], &failed, true))
}

/// A failed test wants something that the task does not give, and that may still follow from it.
pub fn lead(problem: &Problem) -> Option<Answer> {
    const WAYS: &[Way] = &[
        hidden_name::kind_of_error,
        hidden_wording::exact_text,
        hidden_value::changed_result,
        hidden_place::unmentioned_function,
        hidden_place::inner_detail,
        hidden_place::mocked_call,
        hidden_place::unmentioned_module,
    ];
    find(problem, WAYS, &problem.comparison()?.failed_tests(&problem.context), false)
}

fn find(problem: &Problem, ways: &[Way], tests: &[&HiddenTest], is_shown: bool) -> Option<Answer> {
    let (context, comparison) = (&problem.context, problem.comparison()?);
    context.run.task()?;
    let mut demands =
        ways.iter().flat_map(|way| tests.iter().filter_map(move |test| Some((*test, way(context, comparison, test)?))));
    let (test, demand) = demands.next()?;

    let name = code(test.title());
    let subject = if test.name.is_empty() { "a hidden test in" } else { "the hidden test" };
    let headline = format!("{subject} {name} demands {}", demand.what);
    let advice = format!("Give {} in the task, or let {name} pass without it", code(&demand.text));
    let answer =
        Answer::lead(&taxonomy::UNSTATED_REQUIREMENT, headline).shown_if(is_shown, advice).detail(demand.instead);
    let mut answer =
        answer.fact(format!("the test says {}", code(&demand.line)), comparison.evidence_in_tests(&demand.line));
    let sites = comparison.fix.iter().filter(|site| site.changes_behaviour());
    let mut lines = sites.flat_map(|site| site.added.iter().map(move |line| (site, line)));
    if let Some((site, line)) = lines.find(|(_, line)| is_statement(line) && holds(line, &demand.text)) {
        let fact = format!("{} has it in {}: {}", comparison.name(), site.place(), code(line));
        answer = answer.fact(fact, comparison.evidence_in_fix(line));
    }
    Some(answer)
}
