//! The run changed one place, and another needed the same.

use rustc_hash::FxHashSet;

use super::comparison::{sighting, was_edited};
use super::{Answer, Comparison};
use crate::code::literals;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, base_name, has_test_name, is_code_path, paths_in};
use crate::phrases::{code, words};
use crate::sites::{Site, does_something, is_statement};
use crate::taxonomy;

/// The reference makes one change in several places, and the run made it in only some.
pub fn of_reference(problem: &Problem) -> Option<Answer> {
    let (context, comparison) = (&problem.context, problem.comparison()?);
    let own: Vec<_> = context.delivered().iter().filter(|site| site.changes_behaviour() || site.is_unseen()).collect();
    let own_pairs: FxHashSet<_> = own.iter().flat_map(|site| new_pairs(site)).collect();
    // Only an idiom that the fix brings in marks its change.
    let own_pairs = &own_pairs - &comparison.fix.iter().flat_map(|site| pairs(&site.removed)).collect();
    let (reached, left): (Vec<_>, Vec<_>) = comparison
        .fix
        .iter()
        .filter(|site| site.changes_behaviour())
        .partition(|site| is_reached(&own, site) || was_edited(context, site));
    let reached_pairs: Vec<_> = reached.iter().map(|site| (*site, new_pairs(site))).collect();
    let is_apart = |site: &Site| !own.iter().any(|own| own.may_be_beside(site));
    let mut left = left.into_iter().filter(|site| {
        if is_apart(site) { site.is_light() || is_copied(site, &reached) } else { site.is_light() && only_wraps(site) }
    });
    let (missed, done) = left.find_map(|site| {
        let shared = &new_pairs(site) & &own_pairs;
        let (twin, _) = reached_pairs.iter().find(|(_, pairs)| !pairs.is_disjoint(&shared))?;
        Some((site, *own.iter().find(|own| own.may_be_beside(twin))?))
    })?;
    let headline = match missed.removed.iter().find(|line| is_statement(line)).filter(|_| !is_apart(missed)) {
        Some(line) => format!(
            "the fix is incomplete: {} in {} needs the same change, and was left as it was",
            code(line),
            missed.place()
        ),
        None => format!(
            "the run changed {}, and missed {}, which needs the same change",
            done.place(),
            missed.place_with_line()
        ),
    };
    let (fact, evidence) = comparison.describe(context, missed);
    let shown_at =
        sighting(context, missed).or_else(|| Some((context.sighting_of(&missed.path)?, missed.path.as_str())));
    let is_named = missed.definition().is_some_and(|name| comparison.task_has(context, name))
        || comparison.task_has(context, base_name(&missed.path));
    let advice = format!("Make the same change in {}", missed.place());
    let answer = Answer::lead(&taxonomy::MISSED_SITE, headline)
        .shown_if(shown_at.is_some() || is_named, advice)
        .fact(fact, evidence);
    Some(match shown_at {
        Some((call, quote)) => {
            answer.seen(context, call, quote, format!("step {} showed the agent {}", call.step, code(quote)))
        }
        None => answer,
    })
}

/// Whether the reference makes much the same change as at `site` in a function that the run did change.
pub fn has_twin(context: &Context, comparison: &Comparison, site: &Site) -> bool {
    let is_reached = |other: &&Site| context.delivered().iter().any(|own| own.may_be_beside(other));
    let reached: Vec<_> = comparison.main_sites().into_iter().filter(is_reached).collect();
    let own_pairs = new_pairs(site);
    is_copied(site, &reached) || (site.is_light() && reached.iter().any(|it| !new_pairs(it).is_disjoint(&own_pairs)))
}

/// Whether one of `others` adds most of the lines that `site` adds.
fn is_copied(site: &Site, others: &[&Site]) -> bool {
    const MOST_LINES: usize = 40;
    let lines: Vec<_> = site.new_code().filter(|line| does_something(line)).take(MOST_LINES).collect();
    let shared = |other: &Site| lines.iter().filter(|line| other.added.iter().any(|it| it.trim() == **line)).count();
    others.iter().any(|other| 2 * shared(other) > lines.len())
}

/// Whether the new lines keep every word of the old. In a function that the run changed, more may be another way to the same end.
fn only_wraps(site: &Site) -> bool {
    let kept: FxHashSet<_> = site.added.iter().flat_map(|line| words(line)).collect();
    site.removed.iter().flat_map(|line| words(line)).all(|word| kept.contains(word))
}

/// Whether the run changed the lines that `site` changes or, where that only adds, its function.
fn is_reached(own: &[&Site], site: &Site) -> bool {
    let mut beside = own.iter().filter(|own| own.may_be_beside(site));
    let old_lines: Vec<_> =
        site.removed.iter().map(|line| line.trim()).filter(|line| is_statement(line) && line.len() > 8).collect();
    if old_lines.is_empty() {
        return beside.next().is_some();
    }
    beside.any(|own| own.is_unseen() || own.removed.iter().any(|line| old_lines.contains(&line.trim())))
}

/// The pairs of neighbouring names that a site brings in, by which the same change is known in another place.
fn new_pairs(site: &Site) -> FxHashSet<(String, String)> {
    const MOST_LINES: usize = 8;
    // A long addition is new logic, and shares names with any other.
    if site.new_code().filter(|line| does_something(line)).count() > MOST_LINES {
        return FxHashSet::default();
    }
    &pairs(&site.added) - &pairs(&site.removed)
}

fn pairs(lines: &[String]) -> FxHashSet<(String, String)> {
    const COMMON: &str = "if else elif not is in and or for return None def try except raise as with isinstance err nil const let self this";
    let mut pairs = FxHashSet::default();
    for line in lines.iter().filter(|line| is_statement(line)) {
        let (_, bare) = literals(line);
        let names: Vec<_> = words(&bare).collect();
        let telling = names.windows(2).filter(|pair| !COMMON.split(' ').any(|word| pair.contains(&word)));
        pairs.extend(telling.map(|pair| (pair[0].to_owned(), pair[1].to_owned())));
    }
    pairs
}

/// The agent's own search showed the line that it changed in a second file, which it left alone.
pub fn of_search(problem: &Problem) -> Option<Answer> {
    const TELLING_LENGTH: usize = 24;
    const MOST_LINES: usize = 8;
    let context = &problem.context;
    let sites = context.delivered().iter().filter(|site| site.changes_behaviour() && site.removed.len() <= 3);
    let changed = sites.flat_map(|site| site.removed.iter().map(move |line| (site, line.trim())));
    let is_gone = |site: &Site, line: &str| !site.added.iter().any(|added| added.trim() == line);
    let changed: Vec<_> = changed
        .filter(|(site, line)| line.len() >= TELLING_LENGTH && does_something(line) && is_gone(site, line))
        .take(MOST_LINES)
        .collect();
    for (call, _) in context.actions().filter(|(_, action)| !changed.is_empty() && matches!(action, Action::Explore)) {
        let Some(result) = &context.run.call(call).result else { continue };
        for hit in result.output.head(64 * 1024).lines() {
            let Some((site, line)) = changed.iter().find(|(_, line)| hit.ends_with(line)) else { continue };
            let Some(path) = other_file(context, hit) else { continue };
            let headline = format!(
                "the run changed {} in {}, and left the same line in {}",
                code(line),
                code(&site.path),
                code(path)
            );
            return Some(Answer::lead(&taxonomy::MISSED_SITE, headline).seen(
                context,
                call,
                hit,
                format!("the search at step {} showed it there", call.step),
            ));
        }
    }
    None
}

/// The file that a line of search results starts with, if it is code that the run did not change.
fn other_file<'a>(context: &Context, hit: &'a str) -> Option<&'a str> {
    let path = paths_in(hit.split_once(':')?.0).next()?.trim_start_matches("./");
    let is_changed = context.delivered().iter().any(|site| site.is_in_file(path));
    (is_code_path(path) && !has_test_name(path) && !is_changed).then_some(path)
}
