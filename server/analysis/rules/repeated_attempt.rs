use trajlint_model::{Outcome, Severity};

use super::streaks::{PATTERNS, command, streaks};
use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, Status};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "loop",
    severity: Severity::Warning,
    mode: &taxonomy::LOOP,
    prior: 0.3,
    summary: "The agent made three or more near-identical attempts with no progress.",
    details: "An attempt that ends the same way three times will do so a fourth time, and each one costs budget. The rule \
              knows the same call with the same result, the same error again and again, searches that find nothing, replies \
              that are rejected, a file written over and over, and changes that keep being reverted.\n\nWaiting for a job \
              does not count. A short loop that the agent got out of is a hint. So are \
              empty searches after an edit, which may only confirm it, unless the run failed.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for episode in context.facts.episodes.iter().filter(|episode| episode.steps.len() >= 3) {
        let mut is_reported = vec![false; episode.steps.len()];
        for (pattern, streak) in PATTERNS
            .iter()
            .flat_map(|pattern| streaks(context, episode, pattern).into_iter().map(move |it| (pattern, it)))
        {
            let steps =
                &mut is_reported[streak.first.step.0 - episode.steps.start..=streak.last.step.0 - episode.steps.start];
            if steps.contains(&true) {
                continue;
            }
            let got_out = context
                .provenance
                .breakage_of(streak.last)
                .is_some_and(|it| matches!(it.fate, crate::provenance::Fate::Repaired(_)));
            let is_slight = got_out && streak.times < pattern.times + 2;
            steps.fill(!is_slight);
            if is_slight
                && sightings
                    .iter()
                    .rev()
                    .take(8)
                    .any(|seen| seen.rule.id == RULE.id && seen.step == Some(streak.first.step))
            {
                continue;
            }
            // Searches that find nothing may only confirm that something is gone.
            let may_have_checked = context.facts.call(streak.last).status == Status::Ok
                && context.last_source_edit(episode.steps.start..streak.first.step.0).is_some()
                && context.facts.call(streak.last).actions.iter().all(|action| matches!(action, Action::Explore));
            sightings.push(Sighting {
                severity: if is_slight || may_have_checked && context.run.verdict.outcome != Outcome::Failed {
                    Severity::Hint
                } else {
                    RULE.severity
                },
                detail: format!("the last was step {}", streak.last.step),
                instead: format!("Find out why {} gets nowhere before trying it again", command(context, streak.first)),
                evidence: vec![context.did(streak.first, ""), context.saw(streak.last, "")],
                shows_failure: !got_out
                    && !may_have_checked
                    && streak.last.step.0 + 3 >= episode.steps.end
                    && context.is_over(episode),
                ..RULE.sighting(streak.first.step, (pattern.headline)(context, streak.first, streak.times))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{FAILING, PASSING, Script};

    fn repeated(times: usize, attempt: impl Fn(Script, usize) -> Script) -> Script {
        (0..times).fold(Script::new("Fix it"), attempt)
    }

    #[test]
    fn fires_once_however_the_thoughts_vary() {
        repeated(20, |script, n| script.failing("pytest", FAILING).thinking(&n.to_string())).fires("loop", 1);
        repeated(4, |script, n| script.shell(&format!("grep -r name{n} ."), "")).fires("loop", 1);
    }

    #[test]
    fn empty_searches_after_an_edit_do_not_fail_the_episode() {
        let edited = Script::new("Remove the logging").edit("pool.py", "log()", "");
        let script = (0..4).fold(edited, |script, n| script.shell(&format!("grep -r log{n} ."), "")).say("It is gone.");
        assert_eq!(script.analyse().diagnoses(), []);
    }

    #[test]
    fn silent_while_waiting_or_making_progress() {
        repeated(5, |script, _| script.shell("sleep 30; tail build.log", "building")).silent("loop");
        repeated(5, |script, n| script.edit("pool.py", "a", &n.to_string()).shell("pytest", PASSING)).silent("loop");
    }
}
