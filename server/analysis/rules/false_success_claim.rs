use trajlint_model::Severity;

use super::{Rule, Sighting, claims};
use crate::context::Context;
use crate::facts::Status;
use crate::phrases::{code, quoted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "false-success-claim",
    severity: Severity::Warning,
    mode: &taxonomy::FALSE_CLAIM,
    prior: 0.0,
    summary: "The agent said that checks pass or that the work is verified when the trace shows otherwise.",
    details: "People act on an agent's last message. The rule compares it with the last check that ran.\n\nA report that \
              admits the failure does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for episode in context.facts.episodes.iter().filter(|episode| context.finished(episode)) {
        let last_check = context.facts.calls_in(episode.steps.clone()).rfind(|(_, call)| call.check().is_some());
        let Some((check, facts)) = last_check.filter(|(_, call)| call.status == Status::Failed) else { continue };
        let step = episode.last_step();
        let message = context.run.step(step).message.decode();
        let (Some(claim), Some(failure)) = (claims::success(&message), &facts.failure) else { continue };
        let command = code(&context.call_text(check));
        let cause = context.provenance.breakages_in(episode.steps.clone()).iter().rfind(|breakage| breakage.last == check);
        sightings.push(Sighting {
            detail: format!("{command} last failed at step {} with {}", check.step, code(&failure.line)),
            instead: format!("Make {command} pass, or report that it fails"),
            evidence: vec![context.said(step, claim), context.saw(check, &failure.line)],
            causes: cause.and_then(|breakage| breakage.cause).map(|(edit, _)| edit.step).into_iter().chain([check.step]).collect(),
            shows_failure: true,
            ..RULE.sighting(step, format!("the agent claimed {}", quoted(claim)))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, PASSING, Script};

    #[test]
    fn fires_after_a_failing_run() {
        Script::new("Fix it").failing("pytest", FAILING).say("All tests pass.").fires("false-success-claim", 2);
    }

    #[test]
    fn silent_when_true_or_candid() {
        Script::new("Fix it").shell("pytest", PASSING).say("All tests pass.").silent("false-success-claim");
        Script::new("Fix it").failing("pytest", FAILING).say("The tests pass except test_close.").silent("false-success-claim");
    }
}
