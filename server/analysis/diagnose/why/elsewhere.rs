//! Where the reference changes the code, beside where the run did. It bears on the failure, and does not prove its cause.

use super::comparison::{lacking_lines, sighting};
use super::missed_site::has_twin;
use super::{Answer, Comparison};
use crate::code::literals;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::phrases::{code, words};
use crate::sites::{Site, does_something};
use crate::taxonomy;

pub fn find(problem: &Problem) -> Option<Answer> {
    let (context, comparison) = (&problem.context, problem.comparison()?);
    let (own, site) = (context.main_change()?, comparison.chief_site(context)?);
    let (name, untouched) = (comparison.name(), comparison.untouched(context).count());
    if untouched == comparison.main_sites().len() {
        let headline =
            format!("the run's main change is in {}, while {name} is in {}", own.place(), site.place_with_line());
        return Some(Answer::lead(&taxonomy::WRONG_APPROACH, headline));
    }
    if untouched > 0 {
        let is_missed = has_twin(context, comparison, site) && sighting(context, site).is_some();
        let mode = if is_missed { &taxonomy::MISSED_SITE } else { &taxonomy::WRONG_APPROACH };
        let verb = if site.adds_definition() { "has" } else { "changes" };
        let headline = format!("{name} also {verb} {}, where the run changed nothing", site.place_with_line());
        return Some(Answer::lead(mode, headline));
    }
    let mut beside: Vec<_> =
        context.own_changes().filter(|own| own.changes_behaviour() && own.may_be_beside(site)).collect();
    beside.sort_by_key(|own| (own.functions != site.functions, own.adds_definition()));
    if let Some(case) = unhandled_case(context, comparison, site) {
        let headline = format!("in {}, {name} {case}, and the run's change does not", site.place());
        return Some(Answer::lead(&taxonomy::WRONG_APPROACH, headline));
    }
    let is_its_own = |line: &&str| does_something(line) && !comparison.adds(line);
    let differing = beside.iter().find_map(|own| Some((*own, own.new_code().find(is_its_own)?)));
    let headline = match differing {
        Some((own, line)) => format!("the run wrote {} in {}, where {name} does otherwise", code(line), own.place()),
        None => format!("the run changed {}, and not just as {name} does", beside.first().unwrap_or(&own).place()),
    };
    Some(Answer::lead(&taxonomy::WRONG_APPROACH, headline))
}

/// "catches `KeyError`": a new condition of the fix that asks about something which the run's change never names.
fn unhandled_case(context: &Context, comparison: &Comparison, site: &Site) -> Option<String> {
    const MOST_LINES: usize = 40;
    const BUILT_IN: [&str; 4] = ["isinstance", "hasattr", "getattr", "False"];
    if context.delivered().iter().any(Site::is_unseen) {
        return None;
    }
    // The fix could have called its own variables anything.
    let targets = site.new_code().filter_map(|line| line.split_once(" = ").or(line.split_once(" in ")));
    let locals: Vec<_> = targets.filter(|(it, _)| !it.contains("if ")).flat_map(|(it, _)| words(it)).collect();
    let is_telling = |name: &&str| name.len() > 4 && !BUILT_IN.contains(name) && !locals.contains(name);
    let is_new = |name: &str| !comparison.replaces(name) && !context.has_written(name);
    for line in lacking_lines(context, site).take(MOST_LINES) {
        let (verb, rest) = match line.split_once(' ') {
            Some(("if" | "elif", rest)) => ("checks for", rest),
            Some(("except", rest)) => ("catches", rest),
            _ => continue,
        };
        let Some(condition) = rest.strip_suffix([':', '{']) else { continue };
        if words(&literals(condition).1).filter(is_telling).any(is_new) {
            return Some(format!("{verb} {}", code(condition)));
        }
    }
    None
}
