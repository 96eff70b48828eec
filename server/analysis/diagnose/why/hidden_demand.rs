//! The tests demand a name, a value or a wording that neither the task nor the code gave.

use super::comparison::HiddenTest;
use super::{Answer, Comparison, hidden_name, hidden_value};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::knowledge::holds;
use crate::phrases::code;
use crate::sites::is_statement;
use crate::taxonomy;
use crate::verdict::unstated;

/// Each is searched for in the whole run.
pub const MOST_CANDIDATES: usize = 16;

pub struct Demand {
    /// "the parameter `dry_run`, which the task never names"
    pub what: String,
    pub text: String,
    /// The test's line.
    pub line: String,
    /// What the run has in its place, as a clause.
    pub instead: Option<String>,
}

impl Demand {
    pub fn new(what: String, text: &str, line: &str) -> Self {
        Self { what, text: text.to_owned(), line: line.to_owned(), instead: None }
    }
}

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
    find(problem, &[hidden_name::find, hidden_value::new_wording, hidden_value::changed_expectation], true)
}

/// A failed test wants something that the task does not give, and that may still follow from it.
pub fn lead(problem: &Problem) -> Option<Answer> {
    find(
        problem,
        &[
            hidden_name::kind_of_error,
            hidden_value::exact_text,
            hidden_name::unmentioned_function,
            hidden_name::inner_detail,
        ],
        false,
    )
}

fn find(problem: &Problem, ways: &[Way], is_shown: bool) -> Option<Answer> {
    let (context, comparison) = (&problem.context, problem.comparison()?);
    context.run.task()?;
    let mut tests = comparison.failed_tests(context);
    // An import that fails takes every test of its file with it.
    let imports = comparison.imports_of(&tests);
    tests.push(&imports);
    let mut demands =
        ways.iter().flat_map(|way| tests.iter().filter_map(move |test| Some((*test, way(context, comparison, test)?))));
    let (test, demand) = demands.next()?;

    let name = code(if test.name.is_empty() { &test.path } else { &test.name });
    let headline = format!("the hidden test {name} demands {}", demand.what);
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

/// Neither the task nor any step has `text`, and it was not in the code that the fix replaces.
pub fn is_unheard_of(context: &Context, comparison: &Comparison, text: &str) -> bool {
    !comparison.replaces(text) && !comparison.task_has(context, text) && context.mention_of(text).is_none()
}
