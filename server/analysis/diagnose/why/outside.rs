//! Faults that are not the agent's, told by what the verifier and the agent both met.

use trajlint_model::CallId;

use super::Answer;
use crate::checks::{Failure, FailureKind, TestReport};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{base_name, ends_of, has_test_name, is_code_path};
use crate::incidents::Fate;
use crate::phrases::{code, find_word};
use crate::taxonomy;
use crate::verdict::{Rejection, Want};

/// What is wrong with the verifier, and what to do about it.
type Fault = (String, String);

/// Every failure of the verifier's is its own, so that the verdict says nothing of the run.
pub fn verifier_fault(problem: &Problem) -> Option<Answer> {
    let (context, rejections) = (&problem.context, problem.context.rejections());
    if !context.failed() || rejections.iter().any(|it| passes_through_the_work(context, &it.failure)) {
        return None;
    }
    let first = rejections.first();
    let by_rejections = || {
        let first = first?;
        let fault = unreachable(context, first).or_else(|| own_dependency(problem, first));
        fault.or_else(|| own_file(context, first)).or_else(|| uncollected(context, first))
    };
    let (headline, advice) = never_started(context).or_else(by_rejections)?;
    let mut answer = Answer::shown(&taxonomy::VERIFIER_FAULT, headline, advice + ", and score the run again");
    answer.reason.evidence = first.and_then(|first| first.evidence(context));
    Some(answer.detail(
        first.and_then(|first| met_before(context, first)).map(|call| format!("step {} met the same fault", call.step)),
    ))
}

fn passes_through_the_work(context: &Context, failure: &Failure) -> bool {
    let files = &context.facts.files;
    let mut named = failure.positions.iter().filter_map(|position| files.find(&position.path));
    named.any(|file| files[file].last_changed.is_some())
}

/// The log ends while the verifier is still getting what it needs.
fn never_started(context: &Context) -> Option<Fault> {
    let verdict = &context.run.verdict;
    let log = ends_of(&verdict.output);
    let names_a_test = context.rejections().iter().any(|rejection| rejection.failure.test.is_some());
    let installs = ["Downloading", "downloading", "Collecting ", "Reading package lists", "Resolved "]
        .iter()
        .any(|it| log.contains(it));
    if !installs
        || names_a_test
        || !verdict.tests.is_empty()
        || TestReport::parse(&log).is_some()
        || log.contains("test session starts")
    {
        return None;
    }
    let advice = "Give the verifier what it downloads".to_owned();
    if let Some(failed) = context.rejections().iter().find(|rejection| rejection.want == Want::Network) {
        return Some((
            format!("no test ran, because a download of the verifier's failed with {}", code(failed.complaint())),
            advice,
        ));
    }
    let last = log.lines().rev().take(3).find(|line| line.to_lowercase().contains("timeout"))?;
    Some((
        format!("no test ran, because the verifier was stopped with {} while it was still installing", code(last)),
        advice,
    ))
}

/// No failed test got as far as the work, because the network was in the way.
fn unreachable(context: &Context, first: &Rejection) -> Option<Fault> {
    if first.failure.test.is_none() || context.rejections().iter().any(|rejection| rejection.want != Want::Network) {
        return None;
    }
    // The task may be to mend the network or to set up the gateway, and a fault that stopped the agent too is not only the verifier's.
    let has_own_gateway =
        context.delivered().iter().flat_map(|site| &site.added).any(|line| line.contains("proxy_pass"));
    let is_the_task = !is_a_proxys(first) && !context.facts.mends_existing_code();
    if has_own_gateway || is_the_task || stopped_the_agent(context, first).is_some() {
        return None;
    }
    let headline =
        format!("each failed test was stopped by the network, {} with {}", first.tester(), code(first.complaint()));
    Some((headline, format!("Let {} reach its host", first.tester())))
}

fn is_a_proxys(rejection: &Rejection) -> bool {
    matches!(network_fault(&rejection.failure.message), Some("proxy" | "502"))
}

/// A module that all failed tests lack, and that is no part of the task, the run or the real fix.
fn own_dependency(problem: &Problem, first: &Rejection) -> Option<Fault> {
    let context = &problem.context;
    let Want::Dependency(module) = &first.want else { return None };
    let is_imported_by_the_test =
        |it: &Rejection| it.want == first.want && it.failure.line.contains(module.as_str()) && is_in_a_test(it);
    let package = module.split('.').next().unwrap_or(module);
    let is_in_the_fix = problem.reference.is_some_and(|reference| reference.fix.stored().contains(package));
    let is_in_the_task = context.task_text().to_lowercase().contains(&package.to_lowercase());
    if !context.rejections().iter().all(is_imported_by_the_test)
        || is_in_the_fix
        || is_in_the_task
        || context.has_written(package)
    {
        return None;
    }
    let module = code(module);
    let headline =
        format!("the tests themselves import {module}, which is not installed, and which the task does not mention");
    Some((headline, format!("Install {module} for the verifier")))
}

fn is_in_a_test(rejection: &Rejection) -> bool {
    rejection.failure.positions.first().is_some_and(|position| has_test_name(&position.path))
}

/// The tests miss a file in their own folder, which the agent never saw.
fn own_file(context: &Context, first: &Rejection) -> Option<Fault> {
    let is_the_tests_own = |rejection: &Rejection| match &rejection.want {
        Want::File(path) => {
            path.contains("/tests/")
                && !context.task_has(base_name(path))
                && context.mention_of(base_name(path)).is_none()
        }
        _ => false,
    };
    let Want::File(path) = &first.want else { return None };
    let headline = format!("the tests lack their own file {}, which the run never touched", code(path));
    context.rejections().iter().all(is_the_tests_own).then(|| (headline, format!("Give the verifier {}", code(path))))
}

/// A test file crashed as it was loaded, in code that the run has no part in.
fn uncollected(context: &Context, first: &Rejection) -> Option<Fault> {
    let is_a_crash_on_loading = |it: &Rejection| {
        let is_of_a_file = it.failure.test.as_deref().is_some_and(|test| is_code_path(test) && !test.contains("::"));
        let is_its_own_slip = it.want == Want::Other || (it.failure.line.starts_with("NameError") && is_in_a_test(it));
        is_of_a_file && is_its_own_slip && it.failure.kind != FailureKind::Assertion
    };
    // A change to existing code can break a test from afar.
    if context.facts.mends_existing_code() || !context.rejections().iter().all(is_a_crash_on_loading) {
        return None;
    }
    let (file, error) = (first.tester(), code(first.complaint()));
    Some((
        format!("no test of {file} ran, because it crashed with {error} in code that the run never touched"),
        format!("Mend {error}"),
    ))
}

/// The tests could not reach another machine, and the same had stopped the agent.
pub fn met_by_both(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let (rejection, call) = context.rejections().iter().find_map(|it| Some((it, stopped_the_agent(context, it)?)))?;
    let failure = context.facts.call(call).failure()?;
    let (command, error) = (code(&context.call_text(call)), code(&failure.message));
    let headline = format!("{command} failed with {error}, and the tests met the same fault of the network");
    let answer = Answer::shown(&taxonomy::ENVIRONMENT_FAULT, headline, String::new());
    Some(answer.at(context.saw(call, &failure.line)).rejected_by(context, rejection))
}

/// The call that met the test's fault of the network, if the agent did not get round it.
fn stopped_the_agent(context: &Context, rejection: &Rejection) -> Option<CallId> {
    let call = met_before(context, rejection)?;
    let is_lasting =
        context.incidents.setback_of(call).is_some_and(|setback| !matches!(setback.fate, Fate::Repaired { .. }));
    (is_lasting && !context.claims_done()).then_some(call)
}

fn met_before(context: &Context, rejection: &Rejection) -> Option<CallId> {
    let fault = network_fault(&rejection.failure.message).filter(|_| rejection.want == Want::Network)?;
    let is_alike = |failure: &Failure| network_fault(&failure.message) == Some(fault);
    context.facts.calls().find(|(_, call)| call.failure().is_some_and(is_alike)).map(|(id, _)| id)
}

fn network_fault(message: &str) -> Option<&'static str> {
    const FAULTS: [&str; 6] =
        ["502", "proxy", "name resolution", "could not resolve", "network is unreachable", "sslerror"];
    let message = message.to_lowercase();
    FAULTS
        .into_iter()
        .find(|fault| if *fault == "502" { find_word(&message, fault).is_some() } else { message.contains(fault) })
}
