//! Where the reference changes the code, beside where the run did. It bears on the failure, and does not prove its cause.

use super::Answer;
use super::comparison::sighting;
use crate::diagnose::problem::Problem;
use crate::phrases::code;
use crate::sites::does_something;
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
        let is_missed = site.is_light() && sighting(context, site).is_some();
        let mode = if is_missed { &taxonomy::MISSED_SITE } else { &taxonomy::WRONG_APPROACH };
        let verb = if site.adds_definition() { "has" } else { "changes" };
        let headline = format!("{name} also {verb} {}, where the run changed nothing", site.place_with_line());
        return Some(Answer::lead(mode, headline));
    }
    let mut beside: Vec<_> =
        context.own_changes().filter(|own| own.changes_behaviour() && own.may_be_beside(site)).collect();
    beside.sort_by_key(|own| (own.functions != site.functions, own.adds_definition()));
    let is_its_own = |line: &&str| does_something(line) && !comparison.adds(line);
    let differing = beside.iter().find_map(|own| Some((*own, own.new_code().find(is_its_own)?)));
    let headline = match differing {
        Some((own, line)) => format!("the run wrote {} in {}, where {name} does otherwise", code(line), own.place()),
        None => format!("the run changed {}, and not just as {name} does", beside.first().unwrap_or(&own).place()),
    };
    Some(Answer::lead(&taxonomy::WRONG_APPROACH, headline))
}
