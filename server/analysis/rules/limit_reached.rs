use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::{EndingKind, Evidence};

use crate::context::opening;
use crate::phrases::{code, counted};

pub static RULE: Rule = Rule {
    id: "limit-reached",
    severity: Severity::Warning,
    mode: &taxonomy::OUT_OF_BUDGET,
    prior: 0.0,
    summary: "The run was stopped by a limit on steps, money, time or context, or by a crash.",
    details: "The stop is a symptom. What used up the budget, such as a loop or a hung command, is usually the cause.\n\nA run \
              that the user interrupted does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let run = context.run;
    let (what, mode) = match run.ending.kind {
        EndingKind::BudgetLimit => ("ran out of budget", RULE.mode),
        EndingKind::TimeLimit => ("ran out of time", RULE.mode),
        EndingKind::ContextLimit => ("overflowed the model's context", &taxonomy::LOST_CONTEXT),
        EndingKind::Crashed => ("crashed", &taxonomy::ENVIRONMENT_FAULT),
        EndingKind::ApiError | EndingKind::Open | EndingKind::Finished | EndingKind::Interrupted => return,
    };
    let evidence = opening(&run.ending.detail).map(|(quote, span)| Evidence { step: None, quote, span });
    let detail = evidence.as_ref().map(|evidence| format!(" ({})", code(&evidence.quote))).unwrap_or_default();
    sightings.push(Sighting {
        mode,
        instead: "Save a working result early, then improve it".to_owned(),
        evidence: evidence.into_iter().collect(),
        shows_failure: true,
        ..RULE.sighting(
            context.facts.episodes.last().map(|it| it.last_step()),
            format!("the run {what} after {}{detail}", counted(run.steps.len(), "step")),
        )
    });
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
