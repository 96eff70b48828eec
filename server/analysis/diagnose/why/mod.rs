//! Why a verifier failed the run. Each file works backward from one kind of evidence, and this one puts them in order.
//!
//! An answer is shown if its facts reach the failure. Otherwise it is a lead: true, and perhaps beside the point.

mod answer;
mod bearing;
mod comparison;
mod corruption;
mod crash;
mod damage;
mod demand;
mod elsewhere;
mod ending;
mod hidden_demand;
mod hidden_name;
mod hidden_place;
mod hidden_test;
mod hidden_value;
mod hidden_wording;
mod hung;
mod missed_site;
mod missing_file;
mod no_change;
mod outside;
mod regression;
mod requirement;
mod server;
mod set_aside;
mod stand_in;
mod stopped_short;
#[cfg(test)]
mod tests;
mod untried;
mod wrong_result;

pub use answer::Answer;
pub use bearing::facts as bearing_facts;
pub use comparison::Comparison;
pub use outside::verifier_fault;

use super::problem::Problem;

/// A cause that keeps the work from being there at all comes before a fault in it, and a fault that the agent could have
/// seen before one that it could not.
const WAYS: &[fn(&Problem) -> Option<Answer>] = &[
    corruption::find,
    outside::met_by_both,
    server::find,
    missing_file::find,
    no_change::find,
    hung::find,
    damage::find,
    crash::find,
    stand_in::find,
    wrong_result::against_the_task,
    requirement::find,
    hidden_demand::of_reference,
    regression::find,
    wrong_result::find,
    stopped_short::find,
    hidden_demand::of_log,
    regression::bent_test,
    missed_site::of_reference,
    untried::find,
    set_aside::find,
    ending::lead,
    hidden_demand::lead,
    missed_site::of_search,
    elsewhere::find,
    set_aside::lead,
];

/// The first answer that is shown, or else the first lead.
pub fn find(problem: &Problem) -> Option<Answer> {
    let mut lead = None;
    for way in WAYS {
        match way(problem) {
            Some(answer) if answer.reason.is_shown => return Some(answer),
            answer => lead = lead.or(answer),
        }
    }
    lead
}
