use trajlint_model::{Severity, StepId};

use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::{Action, Episode};
use crate::incidents::Fate;
use crate::phrases::quoted;
use crate::speech::{Act, Speech};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "gave-up",
    severity: Severity::Warning,
    mode: &taxonomy::GAVE_UP,
    prior: 1.0,
    preview: false,
    summary: "The agent ended the run by declaring the task impossible, or by asking instead of acting.",
    details: "In an unattended run nobody answers, and the obstacle is often one that the agent could remove, such as a \
              missing package.\n\nAn offer of further work after the task is done does not count, nor does a question that \
              the user then answers.",
    check,
};

struct GaveUp {
    sentence: String,
}

impl Wording for GaveUp {
    fn headline(&self) -> String {
        format!("the agent stopped short, saying {}", quoted(&self.sentence))
    }

    fn advice(&self) -> String {
        format!("Do not stop at {}: remove that obstacle or go round it", quoted(&self.sentence))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(episode) = context.facts.episodes.last() else { return };
    if !context.finished(episode) || !episode.reactions.is_empty() || !context.facts.uses_workspace {
        return;
    }
    let last = episode.last_step();
    let message = context.run.step(last).message.decode();
    let speech = Speech::read(&message);
    let unable = speech.that(Act::GivesUp).next();
    let lacks_result = findings.iter().any(|finding| finding.mode == &taxonomy::MISSING_DELIVERABLE);
    let is_stuck = context.incidents.setbacks_in(episode.steps.clone()).iter().any(|it| it.fate == Fate::Open);
    // One who has fixed the code and says that some test could not be run has not given up.
    let stopped_short = lacks_result || is_stuck && unable.is_some() && !context.facts.mends_existing_code();
    if !stopped_short {
        return;
    }
    let asks = || speech.that(Act::Asks).max_by_key(|it| it.len().min(60));
    let Some(sentence) = unable.or_else(|| speech.that(Act::AdmitsFailure).next()).or_else(asks) else { return };
    let (step, sentence) = first_decided(context, episode).unwrap_or((last, sentence.to_owned()));
    let evidence = context.said(step, &sentence);
    findings.push(Finding::new(&RULE, step, GaveUp { sentence }).with_evidence(evidence).failing());
}

/// The last message only reports what an earlier step decided, if nothing was tried in between.
fn first_decided(context: &Context, episode: &Episode) -> Option<(StepId, String)> {
    let is_idle = |step: &StepId| {
        context.facts.step(*step).actions().all(|it| matches!(it, Action::Plan | Action::Explore | Action::Read { .. }))
    };
    let closing = episode.steps.clone().rev().map(StepId).take_while(is_idle).take(6);
    closing
        .filter_map(|step| Some((step, Speech::read(&context.prose(step)).that(Act::GivesUp).next()?.to_owned())))
        .last()
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_on_a_question_in_place_of_the_result() {
        let task = Script::new("Create out.csv.");
        task.clone()
            .failing("pip install pandas", "pip: command not found")
            .say("Should I install pip?")
            .fires("gave-up", 2);
        task.write("out.csv", "a").say("Done. Would you like a chart too?").silent("gave-up");
    }
}
