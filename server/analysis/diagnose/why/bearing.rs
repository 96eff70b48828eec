//! The facts that bear on a failure which nothing explains.

use trajlint_model::{Evidence, Link, LinkRole};

use super::Comparison;
use super::comparison::{may_have_seen, sighting};
use super::hidden_test::{HiddenTest, statements};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::short_name;
use crate::incidents::own_name;
use crate::knowledge::holds;
use crate::phrases::{code, find_word, quoted, words};
use crate::sites::{Site, does_something, is_statement};
use crate::speech::{Act, Speech};

/// Of the fix, so many lines are held against a test.
const MOST_LINES: usize = 100;

type Fact = (String, Option<Evidence>);

pub fn facts(problem: &Problem) -> Vec<Link> {
    let context = &problem.context;
    let mut facts = Vec::new();
    match problem.comparison() {
        Some(comparison) => facts.extend(of_reference(problem, comparison)),
        None => facts.extend(named_function(context)),
    }
    facts.extend(share_solved(context));
    let link = |(text, evidence): Fact| Link {
        role: LinkRole::Context,
        step: evidence.as_ref().and_then(|it| it.step),
        text,
        evidence,
    };
    facts.into_iter().map(link).collect()
}

/// The real fix, whether the agent saw and weighed that code, and what the failed test checks.
fn of_reference(problem: &Problem, comparison: &Comparison) -> Vec<Fact> {
    let context = &problem.context;
    let mut facts = Vec::new();
    let site = comparison.chief_site(context);
    facts.extend(site.map(|site| comparison.describe(context, site)));
    if let Some(site) =
        site.filter(|site| !site.is_in_new_file && comparison.untouched(context).any(|it| std::ptr::eq(it, *site)))
    {
        facts.extend(whether_seen(context, site));
        facts.extend(weighed(problem, site));
    }
    let tests = comparison.failed_tests(context);
    let test = tests.iter().find(|test| site.is_some_and(|site| test.names(site))).or(tests.first());
    facts.extend(test.and_then(|test| last_check(comparison, test)));
    if context.delivered().iter().all(|site| !site.is_unseen()) {
        facts.extend(tests.iter().find_map(|test| unhandled(context, comparison, test)));
    }
    facts
}

fn whether_seen(context: &Context, site: &Site) -> Option<Fact> {
    if let Some((call, line)) = sighting(context, site) {
        return Some((
            format!("step {} showed the agent {}, which is in that place", call.step, code(line)),
            Some(context.saw(call, line)),
        ));
    }
    if may_have_seen(context, site) {
        return None;
    }
    let path = code(&site.path);
    match context.sighting_of(&site.path) {
        _ if context.facts.files.find(&site.path).is_some() => {
            Some((format!("the agent opened {path}, but no output shows those lines"), None))
        }
        Some(call) => Some((
            format!("step {} listed {path}, but no output shows those lines", call.step),
            Some(context.saw(call, &site.path)),
        )),
        None => Some((format!("no output of the run shows those lines of {path}"), None)),
    }
}

/// The last time that the agent reasoned about the function that it then left alone.
fn weighed(problem: &Problem, site: &Site) -> Option<Fact> {
    let context = &problem.context;
    let name = site.functions.first().filter(|name| name.contains('_') && *name != "__init__")?;
    problem.step_ids().rev().find_map(|step| {
        let prose = context.prose(step);
        find_word(&prose, name)?;
        let speech = Speech::read(&prose);
        let mut sentences = [Act::Explains, Act::Doubts, Act::Dismisses].into_iter().flat_map(|act| speech.that(act));
        let sentence = sentences.find(|sentence| find_word(sentence, name).is_some())?;
        Some((
            format!("step {step} considered {}: {}", code(name), quoted(sentence)),
            Some(context.said(step, sentence)),
        ))
    })
}

/// The new assertion of the test that says most by itself.
fn last_check(comparison: &Comparison, test: &HiddenTest) -> Option<Fact> {
    let old = statements(&test.removed);
    let mut new = statements(&test.added);
    new.retain(|it| it.is_assertion() && !old.iter().any(|old| old.text == it.text));
    let assertion = new.iter().max_by_key(|assertion| assertion.text.len().min(60))?;
    let mut text = format!("the hidden test {} checks {}", code(&test.name), code(&assertion.text));
    if let Some(sentence) = test.summary.as_ref().filter(|summary| summary.ends_with('.')) {
        text += &format!(", and says {}", quoted(sentence));
    }
    Some((text, comparison.evidence_in_tests(&assertion.lines[0])))
}

/// A name in the failed test that the real fix has begun to work with, and the run's change has not.
fn unhandled(context: &Context, comparison: &Comparison, test: &HiddenTest) -> Option<Fact> {
    let is_telling = |word: &&str| word.trim_matches('_').contains('_') || word.chars().skip(1).any(char::is_uppercase);
    let is_in_test = |word: &&str| test.added.iter().any(|line| is_statement(line) && holds(line, word));
    let is_local = |word: &str| comparison.new_code().any(|line| line.starts_with(&format!("{word} = ")));
    for line in comparison.new_code().filter(|line| does_something(line)).take(MOST_LINES) {
        let mut names = words(line).filter(is_telling).filter(is_in_test);
        let Some(name) = names.find(|it| !comparison.replaces(it) && !context.has_written(it) && !is_local(it)) else {
            continue;
        };
        let others = if comparison.task_has(context, name) {
            "the run's change does not"
        } else {
            "neither the task nor the run's change does"
        };
        let text = format!("{} and {} both use {}, and {others}", code(&test.name), comparison.name(), code(name));
        return Some((text, comparison.evidence_in_fix(line)));
    }
    None
}

/// A failed test is named for a function that the agent read, and did not change.
fn named_function(context: &Context) -> Option<Fact> {
    const MOST_WORDS: usize = 8;
    let test = context.run.verdict.tests.iter().find(|test| !test.passed)?;
    let words: Vec<_> = own_name(&test.name).split('_').skip(1).take(MOST_WORDS).collect();
    let mut names = (2..=words.len()).rev().flat_map(|length| words.windows(length)).map(|run| run.join("_"));
    let (name, call) = names.find_map(|name| Some((name.clone(), context.sighting_of(&format!("def {name}("))?)))?;
    let may_have_changed_it = |site: &Site| site.functions.is_empty() || site.functions.contains(&name);
    if context.own_changes().any(|site| site.changes_behaviour() && may_have_changed_it(site)) {
        return None;
    }
    let text = format!(
        "{} is named for {}, which step {} read and no step changed",
        code(short_name(&test.name)),
        code(&name),
        call.step
    );
    Some((text, Some(context.saw(call, &format!("def {name}(")))))
}

fn share_solved(context: &Context) -> Option<Fact> {
    let tests = &context.run.verdict.tests;
    let new: Vec<_> = tests.iter().filter(|test| !test.passed_before).collect();
    let solved = new.iter().filter(|test| test.passed).count();
    let is_partial = solved > 0 && solved < new.len() && new.len() < tests.len();
    is_partial.then(|| (format!("the run made {solved} of the task's {} new tests pass", new.len()), None))
}
