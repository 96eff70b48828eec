use trajlint_model::{Severity, StepId};

use super::streaks::{PATTERNS, Repeated, Streak, streaks};
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Episode, Status};
use crate::incidents::Fate;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "loop",
    severity: Severity::Warning,
    mode: &taxonomy::LOOP,
    prior: 0.3,
    preview: false,
    summary: "The agent made three or more near-identical attempts with no progress.",
    details: "An attempt that ends the same way three times will do so a fourth time, and each one costs budget. The rule \
              knows the same call with the same result, the same error again and again, searches that find nothing, replies \
              that are rejected, a file written over and over, and changes that keep being reverted.\n\nWaiting for a job \
              does not count. A short loop that the agent got out of is a hint. Unless the run failed, so is any loop \
              but one that got nowhere and either ends its episode or has eight attempts.",
    check,
};

struct Loop {
    repeated: Repeated,
    times: usize,
    last: StepId,
    /// Of the first attempt, as are `error` and `file`.
    command: String,
    error: String,
    file: String,
}

impl Wording for Loop {
    fn headline(&self) -> String {
        let (times, command, file) = (self.times, code(&self.command), code(&self.file));
        match self.repeated {
            Repeated::Rejection => format!("{times} replies in a row were rejected"),
            Repeated::Corruption => format!("{times} corrupted calls got nowhere"),
            Repeated::Result => format!("{command} ran {times} times with the same result"),
            Repeated::Error => format!("{times} attempts failed with {}", code(&self.error)),
            Repeated::Failure => format!("{times} attempts in a row failed, from {command} on"),
            Repeated::EmptySearch => format!("{times} searches in a row found nothing, from {command} on"),
            Repeated::Rewrite => format!("{file} was written anew {times} times"),
            Repeated::Edit => format!("{file} was edited {times} times with no test passing"),
            Repeated::Revert => format!("changes were made and reverted {times} times"),
        }
    }

    fn detail(&self) -> Option<String> {
        Some(format!("the last was step {}", self.last))
    }

    fn advice(&self) -> String {
        format!("Find out why {} gets nowhere before trying it again", code(&self.command))
    }
}

/// This many attempts are worth a warning even where the episode goes on.
const LONG_STREAK: usize = 8;

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for episode in context.facts.episodes.iter().filter(|episode| episode.steps.len() >= 3) {
        let offset = |step: StepId| step.0 - episode.steps.start;
        let mut is_in_a_loop = vec![false; episode.steps.len()];
        let mut starts_a_finding = vec![false; episode.steps.len()];
        for pattern in PATTERNS {
            for streak in streaks(context, episode, pattern) {
                let (first, last) = (offset(streak.first.step), offset(streak.last.step));
                let is_slight = got_out(context, &streak) && streak.times < pattern.times + 2;
                if is_in_a_loop[first..=last].contains(&true) || is_slight && starts_a_finding[first] {
                    continue;
                }
                is_in_a_loop[first..=last].fill(!is_slight);
                starts_a_finding[first] = true;
                findings.push(finding(context, episode, pattern.repeated, &streak).hint_if(is_slight));
            }
        }
    }
}

fn finding(context: &Context, episode: &Episode, repeated: Repeated, streak: &Streak) -> Finding {
    let (first, command) = (context.facts.call(streak.first), context.call_text(streak.first));
    let seen = Loop {
        repeated,
        times: streak.times,
        last: streak.last.step,
        command: command.clone(),
        error: first.failure().map(|failure| failure.line.clone()).unwrap_or_default(),
        file: first.edits().next().map(|edit| context.name_of(edit.file)).unwrap_or_default(),
    };
    let confirms = may_confirm_an_edit(context, episode, streak);
    let is_fruitless = !confirms && !got_out(context, streak) && !only_looks_again(context, repeated, streak);
    let ends_the_episode = streak.last.step.0 + 3 >= episode.steps.end && context.is_over(episode);
    let is_long = streak.times >= LONG_STREAK;
    // Far apart, the attempts are checks between other work.
    let is_dense = streak.last.step.0 - streak.first.step.0 < 3 * streak.times;
    let matters = context.failed() || is_fruitless && (ends_the_episode || is_long);
    Finding::new(&RULE, streak.first.step, seen)
        .about(Subject::Command(command))
        .with_evidence(context.did(streak.first, ""))
        .with_evidence(context.saw(streak.last, ""))
        .hint_if(!matters)
        .failing_if(is_fruitless && ends_the_episode && (is_dense || context.failed()))
}

/// A look at something that works, such as `git status`, may well give the same result each time.
fn only_looks_again(context: &Context, repeated: Repeated, streak: &Streak) -> bool {
    let last = context.facts.call(streak.last);
    let works = last.status == Status::Ok && last.garbled.is_none();
    repeated == Repeated::Result && works && streak.times < LONG_STREAK
}

fn got_out(context: &Context, streak: &Streak) -> bool {
    context.incidents.setback_of(streak.last).is_some_and(|setback| matches!(setback.fate, Fate::Repaired { .. }))
}

/// Searches that find nothing may only confirm that something is gone.
fn may_confirm_an_edit(context: &Context, episode: &Episode, streak: &Streak) -> bool {
    let last = context.facts.call(streak.last);
    let searches = last.status == Status::Ok && last.actions.iter().all(|action| matches!(action, Action::Explore));
    searches && context.last_source_edit(episode.steps.start..streak.first.step.0).is_some()
}

#[cfg(test)]
mod tests {
    use trajlint_model::Severity;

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
    fn a_repeated_look_is_a_hint_and_a_failure_that_ends_the_episode_a_warning() {
        let looks = repeated(3, |script, _| script.shell("git status", "clean")).say("Done.");
        assert_eq!(looks.severities("loop"), [Severity::Hint]);
        let fails = repeated(3, |script, _| script.failing("pytest", FAILING)).say("Done.");
        assert_eq!(fails.severities("loop"), [Severity::Warning]);
    }

    #[test]
    fn checks_between_other_work_fail_nothing() {
        let reads = |script: Script, n| (0..4).fold(script, |it, m| it.shell(&format!("cat {n}{m}.py"), "x = 1"));
        let script = repeated(3, |script, n| reads(script, n).failing("pytest", FAILING)).say("That is how it works.");
        assert_eq!(script.analyse().diagnoses(), []);
    }

    #[test]
    fn silent_while_waiting_or_making_progress() {
        repeated(5, |script, _| script.shell("sleep 30; tail build.log", "building")).silent("loop");
        repeated(5, |script, n| script.edit("pool.py", "a", &n.to_string()).shell("pytest", PASSING)).silent("loop");
    }
}
