//! The rules. Each is one file, whose `RULE` holds its manual page, and one line in the list below.

mod claims;
mod sighting;

pub use sighting::Sighting;
use trajlint_model::Severity;

use crate::context::Context;
use crate::taxonomy::Mode;

macro_rules! rules {
    ($($module:ident,)*) => {
        $(mod $module;)*
        pub static RULES: &[&Rule] = &[$(&$module::RULE),*];
    };
}

rules! {
    damaged_log,
    dismissed_failure,
    false_success_claim,
    garbled_call,
    repeated_attempt,
    unverified_finish,
    weakened_test,
}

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

pub(crate) fn check(context: &Context) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for rule in RULES {
        (rule.check)(context, &mut sightings);
    }
    sightings.sort_by_key(|sighting| sighting.step);
    sightings
}
