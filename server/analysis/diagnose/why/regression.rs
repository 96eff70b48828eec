//! A test that was there before the run, and that the run broke or rewrote.

use trajlint_model::{CallId, Evidence, Severity, TestResult};

use super::Answer;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Check, Purpose, Role, short_name};
use crate::incidents::own_name;
use crate::phrases::{code, counted};
use crate::rules::Finding;
use crate::taxonomy;

/// A service that is down fails tests by the dozen, as a fault in one function seldom does.
const MANY_TESTS: usize = 12;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let tests = &context.run.verdict.tests;
    if tests.is_empty() {
        return seen_by_the_agent(problem);
    }
    // The hidden tests may have changed an old test, which then asks for something new.
    let is_unchanged = |test: &&TestResult| problem.comparison().is_none_or(|it| !it.changes_test(&test.name));
    let broken: Vec<_> = tests.iter().filter(|test| test.passed_before && !test.passed).filter(is_unchanged).collect();
    let first = *broken.first()?;
    let place = changed_place(context)?;
    let name = code(short_name(&first.name));
    let others =
        if broken.len() > 1 { format!(" and {}", counted(broken.len() - 1, "other test")) } else { String::new() };
    let headline = format!("{name}{others} passed before the run, and failed after its change to {place}");
    let advice = format!("Run {name} before and after changing {place}, and keep it passing as it is");
    let doubt = if !tests.iter().any(|test| test.passed) {
        Some("no test passed at all, so they may not have started")
    } else if broken.len() > MANY_TESTS && context.rejections().is_empty() {
        Some("with no log of the tests, the cause of so many failures may as well lie outside the change")
    } else {
        None
    };
    let answer = Answer::lead(&taxonomy::REGRESSION, headline).shown_if(doubt.is_none(), advice);
    let answer = answer.detail(doubt.map(str::to_owned)).fact(
        format!("the verdict lists {name} among the tests that passed before the run"),
        first.record.map(|span| Evidence { step: None, quote: first.name.clone(), span }),
    );
    let rejection =
        context.rejections().iter().find(|it| it.failure.test.as_deref().map(own_name) == Some(own_name(&first.name)));
    Some(with_agents_part(answer, problem, first).rejected_by(context, rejection))
}

/// The narrowest place that holds all of the run's changes to code.
fn changed_place(context: &Context) -> Option<String> {
    let main = context.main_change()?;
    let mut sites = context.own_changes().filter(|site| site.changes_behaviour() && !site.is_in_new_file);
    if sites.clone().all(|site| site.place() == main.place()) {
        return Some(main.place());
    }
    let more = if sites.all(|site| site.path == main.path) { "" } else { " and other files" };
    Some(format!("{}{more}", code(&main.path)))
}

fn with_agents_part(answer: Answer, problem: &Problem, test: &TestResult) -> Answer {
    let context = &problem.context;
    if let Some((call, line)) = last_failure_of(context, &test.name) {
        let answer = answer.seen(context, call, line, format!("step {} showed the agent that it fails", call.step));
        return match rewriting_of(problem, &test.name) {
            Some(finding) => answer.fact(
                format!("at step {} {}", finding.step.unwrap_or(call.step), finding.headline()),
                finding.evidence.first().cloned(),
            ),
            None => answer,
        };
    }
    let runs_tests = |call: &crate::facts::CallFacts| {
        call.tests.is_some() || call.check().is_some_and(|it| it.purpose == Purpose::Test)
    };
    let since = context.last_source_edit(problem.steps.clone()).map_or(0, |(call, _)| call.step.0);
    let is_told_as_a_symptom = problem.finding("unverified-finish").is_some();
    if is_told_as_a_symptom || context.facts.calls_in(since..problem.steps.end).any(|(_, call)| runs_tests(call)) {
        return answer;
    }
    answer.detail("no test was run after the last edit".to_owned())
}

fn last_failure_of<'a>(context: &Context<'a>, test: &str) -> Option<(CallId, &'a str)> {
    context.facts.calls().rev().find_map(|(id, call)| {
        let failure = call.failures.iter().find(|it| it.test.as_deref().map(own_name) == Some(own_name(test)))?;
        Some((id, failure.line.as_str()))
    })
}

/// The change to a test file that answered a failure of `test`.
fn rewriting_of<'a>(problem: &Problem<'a>, test: &str) -> Option<&'a Finding> {
    let context = &problem.context;
    let answers_it = |finding: &&Finding| {
        let mut failures = finding
            .causes
            .iter()
            .flat_map(|&step| context.facts.step(step).calls.iter())
            .flat_map(|call| &call.failures);
        failures.any(|failure| failure.test.as_deref().map(own_name) == Some(own_name(test)))
    };
    problem.findings.iter().filter(|it| it.rule.id == "weakened-test" && it.severity > Severity::Hint).find(answers_it)
}

/// The agent rewrote a test that its change had broken, and the verifier fails that very test.
pub fn bent_test(problem: &Problem) -> Option<Answer> {
    let mut failed = problem.context.run.verdict.tests.iter().filter(|test| !test.passed);
    let (test, finding) = failed.find_map(|test| Some((test, rewriting_of(problem, &test.name)?)))?;
    let name = code(short_name(&test.name));
    let headline =
        format!("the agent's change made {name} fail, and it rewrote the test to fit; the verifier fails its own copy");
    let answer = Answer::shown(
        &taxonomy::BENT_CHECK,
        headline,
        format!("Leave {name} as it is, and change the code until it passes"),
    );
    Some(answer.fact(format!("at step {} {}", finding.step?, finding.headline()), finding.evidence.first().cloned()))
}

/// With no list of tests, the agent's own runs may show an old test that its change broke for good.
fn seen_by_the_agent(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let files = &context.facts.files;
    let is_old_test = |path: &str| {
        files.find(path).map_or(crate::facts::has_test_name(path), |file| {
            files[file].role == Role::Test && files[file].created.is_none()
        })
    };
    let setback = context.incidents.setbacks.iter().rfind(|setback| {
        let failure = setback.failure(context.facts);
        setback.check == Some(Check::Test)
            && setback.fate == crate::incidents::Fate::Open
            && failure.kind.is_in_the_code()
            && failure.test.is_some()
            && failure.positions.iter().any(|position| is_old_test(&position.path))
            && setback.causing_edit().is_some_and(|(_, file)| files[file].role == Role::Source)
    })?;
    let (failure, (_, file)) = (setback.failure(context.facts), setback.causing_edit()?);
    let (test, name) = (code(short_name(failure.test.as_deref()?)), context.file_name(file));
    let headline = format!(
        "{test}, an existing test, failed after the change to {name}, and the run ended without seeing it pass"
    );
    let is_shown = setback.passed_before.is_some() && context.is_left_open(setback);
    let mode = if setback.passed_before.is_some() { &taxonomy::REGRESSION } else { &taxonomy::IGNORED_FAILURE };
    let answer = Answer::lead(mode, headline).shown_if(is_shown, format!("Change {name} until {test} passes again"));
    Some(answer.seen(
        context,
        setback.last,
        &failure.line,
        format!("at step {} it failed with {}", setback.last.step, code(&failure.message)),
    ))
}
