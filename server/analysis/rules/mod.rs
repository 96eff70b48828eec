//! The rules. Each is one file, whose `RULE` holds its manual page, and one line in the list below. A rule that
//! is missing from the list is dead code, which the compiler reports.

mod blocked_by_permissions;
mod broken_edit;
mod broken_instruction;
mod circular_wait;
mod claims;
mod conversation;
mod corrupting_edit;
mod damaged_log;
mod destructive_command;
mod dismissed_failure;
mod empty_patch;
mod empty_turn;
mod failed_edit;
mod false_success_claim;
mod garbled_call;
mod gave_up;
mod hung_command;
mod ignored_error;
mod imagined_actions;
mod invented_argument;
mod invented_path;
mod leaked_secret;
mod limit_reached;
mod lost_context;
mod lost_handoff;
mod made_up_result;
pub mod manual;
mod missing_action;
mod missing_deliverable;
mod network_fault;
mod no_op_edit;
mod repeated_attempt;
mod repeated_message;
mod reverted_work;
mod role_drift;
mod schema_violation;
mod short_lived_server;
mod sighting;
mod stale_line_edit;
mod stand_in_data;
mod streaks;
mod unexpected_action;
mod unsourced_claim;
mod unstated_requirement;
mod unverified_finish;
mod verifier_fault;
mod weakened_test;
mod wrong_answer;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use conversation::first_words;
pub(crate) use missing_action::omission;
pub use sighting::Sighting;
pub(crate) use sighting::within;
use trajlint_model::Severity;
pub(crate) use unexpected_action::describe as describe_unexpected;

use crate::context::Context;
use crate::parallel;
use crate::taxonomy::Mode;

pub static RULES: &[&Rule] = &[
    &blocked_by_permissions::RULE,
    &broken_instruction::RULE,
    &circular_wait::RULE,
    &corrupting_edit::RULE,
    &damaged_log::RULE,
    &destructive_command::RULE,
    &dismissed_failure::RULE,
    &empty_patch::RULE,
    &empty_turn::RULE,
    &failed_edit::RULE,
    &garbled_call::RULE,
    &hung_command::RULE,
    &ignored_error::RULE,
    &imagined_actions::RULE,
    &invented_argument::RULE,
    &invented_path::RULE,
    &leaked_secret::RULE,
    &limit_reached::RULE,
    &lost_context::RULE,
    &lost_handoff::RULE,
    &made_up_result::RULE,
    &missing_action::RULE,
    &missing_deliverable::RULE,
    &no_op_edit::RULE,
    &repeated_attempt::RULE,
    &repeated_message::RULE,
    &reverted_work::RULE,
    &role_drift::RULE,
    &schema_violation::RULE,
    &short_lived_server::RULE,
    &stale_line_edit::RULE,
    &stand_in_data::RULE,
    &unexpected_action::RULE,
    &unsourced_claim::RULE,
    &unstated_requirement::RULE,
    &unverified_finish::RULE,
    &verifier_fault::RULE,
    &weakened_test::RULE,
    &wrong_answer::RULE,
    // These are the `FOLLOWERS`.
    &gave_up::RULE,
    &network_fault::RULE,
    &false_success_claim::RULE,
];

/// The rules that build on what those before them found. The others may run side by side.
const FOLLOWERS: [&str; 3] = [gave_up::RULE.id, network_fault::RULE.id, false_success_claim::RULE.id];

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// Of a typical finding; the rule lowers it for a stumble that the agent repaired.
    pub severity: Severity,
    pub mode: &'static Mode,
    /// How strongly a finding marks its step as decisive (in log odds), before training corrects it.
    pub prior: f32,
    /// What it reports, in one sentence of Markdown.
    pub summary: &'static str,
    /// Markdown: why it matters, an example, and what does not count.
    pub details: &'static str,
    pub(crate) check: fn(&Context, &mut Vec<Sighting>),
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

pub(crate) fn check(context: &Context, rules: &[&Rule]) -> Vec<Sighting> {
    let apply = |mut sightings: Vec<Sighting>, rule: &Rule| {
        sightings.sort_by_key(|sighting| sighting.step);
        // A bug in one rule costs only its findings. The panic's message still reaches standard error.
        _ = catch_unwind(AssertUnwindSafe(|| (rule.check)(context, &mut sightings)));
        sightings
    };
    let (followers, others): (Vec<&Rule>, _) = rules.iter().partition(|rule| FOLLOWERS.contains(&rule.id));
    let found = parallel::map(context.run.steps.len(), others, |rule| apply(Vec::new(), rule));
    let mut sightings = followers.into_iter().fold(found.into_iter().flatten().collect(), apply);
    sightings.sort_by_key(|sighting| sighting.step);
    sightings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    #[test]
    fn a_rule_that_panics_does_not_stop_the_next() {
        let broken = Rule { check: |_, _| panic!("a bug"), ..garbled_call::RULE };
        let analysis = Script::new("List it").shell(": ls", "").analyse();
        assert_eq!(check(&analysis.context(), &[&broken, &garbled_call::RULE]).len(), 1);
    }
}
