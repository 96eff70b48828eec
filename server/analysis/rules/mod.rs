//! The rules. Each is one file, whose `RULE` holds its manual page, and one line in the list below.

mod broken_edit;
mod claims;
mod conversation;
pub mod manual;
mod sighting;
mod streaks;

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

macro_rules! rules {
    ($($module:ident,)*) => {
        $(mod $module;)*
        pub static RULES: &[&Rule] = &[$(&$module::RULE),*];
    };
}

rules! {
    blocked_by_permissions,
    broken_instruction,
    circular_wait,
    corrupting_edit,
    damaged_log,
    destructive_command,
    dismissed_failure,
    empty_patch,
    empty_turn,
    failed_edit,
    garbled_call,
    hung_command,
    ignored_error,
    imagined_actions,
    invented_argument,
    invented_path,
    leaked_secret,
    limit_reached,
    lost_context,
    lost_handoff,
    made_up_result,
    missing_action,
    missing_deliverable,
    no_op_edit,
    repeated_attempt,
    repeated_message,
    reverted_work,
    role_drift,
    schema_violation,
    short_lived_server,
    stale_line_edit,
    stand_in_data,
    unexpected_action,
    unsourced_claim,
    unstated_requirement,
    unverified_finish,
    verifier_fault,
    weakened_test,
    wrong_answer,
    // These are the `FOLLOWERS`.
    gave_up,
    network_fault,
    false_success_claim,
}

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
