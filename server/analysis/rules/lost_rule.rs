use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "lost-rule",
    severity: Severity::Warning,
    mode: &taxonomy::DAMAGED_LOG,
    prior: 0.0,
    preview: false,
    summary: "One of trajlint's rules crashed on this run, so its findings are missing.",
    details: "This is a bug in trajlint and says nothing about the agent. The other rules still ran. Please report it, with \
              the message on standard error.",
    // `rules::check` makes these findings.
    check: |_, _| {},
};

struct LostRule {
    id: &'static str,
}

impl Wording for LostRule {
    fn headline(&self) -> String {
        format!("trajlint's rule `{}` crashed on this run, so its findings are missing", self.id)
    }

    fn advice(&self) -> String {
        String::new()
    }
}

pub fn finding(lost: &Rule) -> Finding {
    Finding::new(&RULE, None, LostRule { id: lost.id }).about(Subject::Name(lost.id.to_owned()))
}
