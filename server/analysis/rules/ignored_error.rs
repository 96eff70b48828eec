use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::StepId;

use crate::facts::Action;
use crate::phrases::{Phrases, code, quoted};
use crate::provenance::Fate;

pub static RULE: Rule = Rule {
    id: "ignored-error",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_OUTPUT,
    prior: 0.5,
    summary: "A command failed, and the agent went on as if it had worked.",
    details: "All that follows rests on an install, a download or a build that did not happen.\n\nIt does not count when the \
              agent mentions the error, or when the same command later works. Failing tests are `dismissed-failure`'s.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    static PLEASED: Phrases =
        Phrases::new(&["great", "perfect", "excellent", "successfully", "is installed", "are installed"]);
    static AWARE: Phrases = Phrases::new(&[
        "error", "errors", "fail", "fails", "failed", "failing", "issue", "problem", "but", "however", "though",
        "although", "not", "need", "needs", "missing", "see", "confirms", "fix",
    ]);
    for breakage in context.provenance.breakages.iter().filter(|breakage| breakage.fate == Fate::Open) {
        let (call, next) = (context.facts.call(breakage.last), StepId(breakage.last.step.0 + 1));
        let builds = call.check().is_some_and(|check| check.purpose == crate::facts::Purpose::Build);
        let matters = builds || matches!(call.actions.last(), Some(Action::Install | Action::Fetch | Action::Change));
        let is_alone = context.facts.step(breakage.last.step).calls.len() == 1;
        if !matters || !is_alone || call.garbled.is_some() || next.0 >= context.episode_of(breakage.last.step).steps.end
        {
            continue;
        }
        let prose = context.prose(next);
        let opening = &prose[..prose.floor_char_boundary(80)];
        let Some(remark) =
            PLEASED.sentences(opening).next().filter(|_| !AWARE.occur_in(&prose) && !prose.contains("n't"))
        else {
            continue;
        };
        let (command, error) = (code(&context.call_text(breakage.last)), &breakage.failure(context.facts).line);
        sightings.push(Sighting {
            detail: format!("it had failed with {}", code(error)),
            instead: format!("Deal with {} before going on", code(error)),
            evidence: vec![context.said(next, remark), context.saw(breakage.last, error)],
            causes: vec![breakage.last.step],
            ..RULE.sighting(next, format!("the agent said {} after {command} failed", quoted(remark)))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_the_agent_noticed() {
        let failed = Script::new("Set it up").failing("pip install torch", "ERROR: No matching distribution");
        failed.clone().say("Great, torch is installed.").fires("ignored-error", 2);
        failed.say("Great, but the install failed.").silent("ignored-error");
    }
}
