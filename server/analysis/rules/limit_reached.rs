use trajlint_model::{EndingKind, Severity};

use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "limit-reached",
    severity: Severity::Warning,
    mode: &taxonomy::OUT_OF_BUDGET,
    prior: 0.0,
    preview: false,
    summary: "The run was stopped by a limit on steps, money, time or context, or by a crash.",
    details: "The stop is a symptom. What used up the budget, such as a loop or a hung command, is usually the cause.\n\nA run \
              that the user interrupted does not count.",
    check,
};

struct LimitReached {
    ending: EndingKind,
    steps: usize,
    message: Option<String>,
}

impl Wording for LimitReached {
    fn headline(&self) -> String {
        let what = match self.ending {
            EndingKind::BudgetLimit => "ran out of budget",
            EndingKind::TimeLimit => "ran out of time",
            EndingKind::ContextLimit => "overflowed the model's context",
            _ => "crashed",
        };
        let message = self.message.as_ref().map(|message| format!(" ({})", code(message))).unwrap_or_default();
        format!("the run {what} after {}{message}", counted(self.steps, "step"))
    }

    fn advice(&self) -> String {
        String::new()
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let ending = context.run.ending.kind;
    let mode = match ending {
        EndingKind::BudgetLimit | EndingKind::TimeLimit => RULE.mode,
        EndingKind::ContextLimit => &taxonomy::LOST_CONTEXT,
        EndingKind::Crashed => &taxonomy::ENVIRONMENT_FAULT,
        EndingKind::ApiError | EndingKind::Open | EndingKind::Finished | EndingKind::Interrupted => return,
    };
    let evidence = context.ending();
    let message = evidence.as_ref().map(|evidence| evidence.quote.clone());
    let last = context.facts.episodes.last().map(|episode| episode.last_step());
    findings.push(
        Finding::new(&RULE, last, LimitReached { ending, steps: context.run.steps.len(), message })
            .with_mode(mode)
            .with_evidence(evidence)
            .failing(),
    );
}

#[cfg(test)]
mod tests {
    use trajlint_model::EndingKind;

    use crate::testing::Script;

    #[test]
    fn fires_on_a_limit_only() {
        Script::new("Fix it").shell("ls", "a").ending(EndingKind::BudgetLimit).fires("limit-reached", 1);
        Script::new("Fix it").shell("ls", "a").ending(EndingKind::Interrupted).silent("limit-reached");
    }
}
