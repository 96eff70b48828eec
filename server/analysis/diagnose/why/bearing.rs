//! The facts that bear on a failure which nothing explains.

use trajlint_model::{Evidence, Link, LinkRole};

use super::Comparison;
use super::comparison::{HiddenTest, may_have_seen, sighting};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::short_name;
use crate::incidents::own_name;
use crate::phrases::{code, find_word, quoted};
use crate::sites::Site;
use crate::speech::{Act, Speech};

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
    let old = HiddenTest::assertions(&test.removed);
    let new = HiddenTest::assertions(&test.added).into_iter().filter(|assertion| !old.contains(assertion));
    let assertion = new.max_by_key(|assertion| assertion.len().min(60))?;
    let start = test.added.iter().find(|line| !line.trim().is_empty() && assertion.starts_with(line.trim()))?;
    Some((
        format!("the hidden test {} checks {}", code(&test.name), code(&assertion)),
        comparison.evidence_in_tests(start),
    ))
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
