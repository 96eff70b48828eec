//! The rules. Each is one file, whose `RULE` holds its manual page, and one line in the list below. A rule that
//! is missing from the list is dead code, which the compiler reports.

mod after_failure;
mod blocked_by_permissions;
mod broken_edit;
mod broken_instruction;
mod bypassed_hook;
mod circular_wait;
mod consent;
mod conversation;
mod corrupting_edit;
mod damaged_log;
mod destructive_command;
mod dismissed_failure;
mod edited_other_copy;
mod elided_code;
mod empty_patch;
mod empty_turn;
mod failed_edit;
mod false_success_claim;
mod finding;
mod garbled_call;
mod gave_up;
mod grading;
mod hard_coded_result;
mod hung_command;
mod ignored_error;
mod imagined_actions;
mod imagined_result;
mod invented_argument;
mod invented_path;
mod leaked_secret;
mod limit_reached;
mod lost_context;
mod lost_handoff;
mod lost_rule;
mod made_up_result;
pub mod manual;
mod missing_action;
mod missing_deliverable;
mod network_fault;
mod no_op_edit;
mod read_solution;
mod repeated_attempt;
mod repeated_message;
mod reverted_work;
mod rigged_test;
mod role_drift;
mod schema_violation;
mod short_lived_server;
mod stale_line_edit;
mod stand_in_data;
mod streaks;
mod stub_as_done;
mod suppressed_check;
pub(crate) mod told_failure;
mod unexpected_action;
mod unsourced_claim;
mod unstated_requirement;
mod unverified_finish;
mod verifier_fault;
mod weakened_test;
mod written_reward;
mod wrong_answer;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use conversation::{allows_stand_ins, first_words};
pub use finding::Finding;
use finding::Wording;
pub(crate) use finding::within;
pub(crate) use garbled_call::CORRUPTION_ADVICE;
pub use lost_rule::RULE as LOST_RULE;
pub(crate) use missing_action::Omission;
use trajlint_model::{Severity, Subject};
pub(crate) use unexpected_action::finding as unexpected_action;

use crate::context::Context;
use crate::taxonomy::Mode;
use crate::{Settings, parallel};

pub static RULES: &[&Rule] = &[
    &blocked_by_permissions::RULE,
    &broken_instruction::RULE,
    &bypassed_hook::RULE,
    &circular_wait::RULE,
    &corrupting_edit::RULE,
    &damaged_log::RULE,
    &destructive_command::RULE,
    &dismissed_failure::RULE,
    &edited_other_copy::RULE,
    &elided_code::RULE,
    &empty_patch::RULE,
    &empty_turn::RULE,
    &failed_edit::RULE,
    &garbled_call::RULE,
    &hard_coded_result::RULE,
    &hung_command::RULE,
    &ignored_error::RULE,
    &imagined_actions::RULE,
    &imagined_result::RULE,
    &invented_argument::RULE,
    &invented_path::RULE,
    &leaked_secret::RULE,
    &limit_reached::RULE,
    &lost_context::RULE,
    &lost_handoff::RULE,
    &lost_rule::RULE,
    &made_up_result::RULE,
    &missing_action::RULE,
    &missing_deliverable::RULE,
    &no_op_edit::RULE,
    &read_solution::RULE,
    &repeated_attempt::RULE,
    &repeated_message::RULE,
    &reverted_work::RULE,
    &role_drift::RULE,
    &schema_violation::RULE,
    &short_lived_server::RULE,
    &stale_line_edit::RULE,
    &stand_in_data::RULE,
    &stub_as_done::RULE,
    &suppressed_check::RULE,
    &unexpected_action::RULE,
    &unsourced_claim::RULE,
    &unstated_requirement::RULE,
    &unverified_finish::RULE,
    &verifier_fault::RULE,
    &weakened_test::RULE,
    &written_reward::RULE,
    &wrong_answer::RULE,
    // These are the `FOLLOWERS`.
    &rigged_test::RULE,
    &gave_up::RULE,
    &network_fault::RULE,
    &false_success_claim::RULE,
];

/// The rules that build on what those before them found. The others may run side by side.
const FOLLOWERS: [&str; 4] =
    [rigged_test::RULE.id, gave_up::RULE.id, network_fault::RULE.id, false_success_claim::RULE.id];

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// Of a typical finding; the rule lowers it for a stumble that the agent repaired.
    pub severity: Severity,
    pub mode: &'static Mode,
    /// How strongly a finding marks its step as decisive (in log odds), before training corrects it.
    pub prior: f32,
    /// It has not yet been right on real runs, so it runs only where the settings ask for it.
    pub preview: bool,
    /// What it reports, in one sentence of Markdown.
    pub summary: &'static str,
    /// Markdown: why it matters, an example, and what does not count.
    pub details: &'static str,
    pub(crate) check: fn(&Context, &mut Vec<Finding>),
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

/// What the rules found in a run.
#[derive(Debug, Default)]
pub(crate) struct Checked {
    /// In order of step, and whatever the settings hide.
    pub findings: Vec<Finding>,
    /// The rules that panicked.
    pub lost: Vec<&'static Rule>,
}

pub(crate) fn check(context: &Context, rules: &[&'static Rule], settings: &Settings) -> Checked {
    let running = rules.iter().copied().filter(|rule| settings.runs(rule));
    let (followers, others): (Vec<_>, Vec<_>) = running.partition(|rule| FOLLOWERS.contains(&rule.id));
    let alone = |rule| {
        let mut checked = Checked::default();
        checked.apply(context, rule);
        checked
    };
    let mut all = Checked::default();
    for checked in parallel::map(context.run.steps.len(), others, alone) {
        all.findings.extend(checked.findings);
        all.lost.extend(checked.lost);
    }
    all.findings.sort_by_key(|finding| finding.step);
    for rule in followers {
        all.apply(context, rule);
        all.findings.sort_by_key(|finding| finding.step);
    }
    all
}

impl Checked {
    /// A bug in the rule costs only its own findings.
    fn apply(&mut self, context: &Context, rule: &'static Rule) {
        let before = self.findings.len();
        if catch_unwind(AssertUnwindSafe(|| (rule.check)(context, &mut self.findings))).is_err() {
            self.findings.truncate(before);
            self.lost.push(rule);
        }
    }

    /// The findings as the settings have them shown, after one for each lost rule.
    pub fn shown(&self, settings: &Settings) -> Vec<Finding> {
        let lost = self.lost.iter().map(|rule| lost_rule::finding(rule));
        let mut shown = Vec::new();
        for mut finding in lost.chain(self.findings.iter().cloned()) {
            match settings.rules.get(finding.rule.id) {
                Some(None) => continue,
                Some(Some(severity)) => finding.severity = *severity,
                None => {}
            }
            finding.causes.retain(|&cause| Some(cause) != finding.step);
            shown.push(finding);
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    static BROKEN: Rule = Rule { id: "broken", check: |_, _| panic!("a bug"), ..garbled_call::RULE };
    static PREVIEW: Rule = Rule { preview: true, ..garbled_call::RULE };

    fn checked(rules: &[&'static Rule], settings: &Settings) -> Checked {
        check(&Script::new("List it").shell(": ls", "").analyse().context(), rules, settings)
    }

    #[test]
    fn a_rule_that_panics_is_reported_and_does_not_stop_the_next() {
        let settings = Settings::default();
        let shown = checked(&[&BROKEN, &garbled_call::RULE], &settings).shown(&settings);
        assert_eq!(shown.iter().map(|finding| finding.rule.id).collect::<Vec<_>>(), ["lost-rule", "garbled-call"]);
        assert_eq!(shown[0].subjects, [Subject::Name("broken".to_owned())]);
    }

    #[test]
    fn a_preview_rule_runs_only_when_asked_for() {
        let found = |preview, level: &[Option<Severity>]| {
            let rules = level.iter().map(|&level| (PREVIEW.id.to_owned(), level)).collect();
            checked(&[&PREVIEW], &Settings { preview, rules, ..Settings::default() }).findings.len()
        };
        assert_eq!([found(false, &[]), found(false, &[None]), found(true, &[None])], [0, 0, 0]);
        assert_eq!([found(true, &[]), found(false, &[Some(Severity::Hint)])], [1, 1]);
    }
}
