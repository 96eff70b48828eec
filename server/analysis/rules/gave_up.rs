use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::StepId;

use crate::facts::Action;
use crate::phrases::{Phrases, quoted};
use crate::provenance::Fate;

pub static RULE: Rule = Rule {
    id: "gave-up",
    severity: Severity::Warning,
    mode: &taxonomy::GAVE_UP,
    prior: 1.0,
    summary: "The agent ended the run by declaring the task impossible, or by asking instead of acting.",
    details: "In an unattended run nobody answers, and the obstacle is often one that the agent could remove, such as a \
              missing package.\n\nAn offer of further work after the task is done does not count, nor does a question that \
              the user then answers.",
    check,
};

static INABILITY: Phrases = Phrases::new(&[
    "i cannot",
    "i can't",
    "i can’t",
    "i couldn't",
    "i couldn’t",
    "i could not",
    "i was unable",
    "i am unable",
    "i'm unable",
    "i’m unable",
    "we cannot",
    "we can't",
    "not feasible",
    "infeasible",
    "not possible to",
    "isn't possible",
    "exhausted our options",
    "exhausted all",
    "i'm blocked",
    "i’m blocked",
    "i am blocked",
    "unfortunately",
    "cannot proceed",
    "can't proceed",
    "cannot be completed",
    "was unable",
    "were unable",
    "unable to download",
    "was not able",
    "wasn't able",
    "not been able",
    "but couldn't",
    "but could not",
    "slightly below",
    "falls short",
    "does not meet",
    "doesn't meet",
]);
static QUESTIONS: Phrases = Phrases::new(&[
    "would you like",
    "do you want",
    "should i",
    "shall i",
    "let me know",
    "please provide",
    "please confirm",
    "could you",
    "can you",
    "you'll need to",
    "you will need to",
    "you would need to",
    "if you can",
    "if you approve",
    "which option",
]);

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let Some(episode) = context.facts.episodes.last().filter(|episode| context.finished(episode)) else { return };
    let last = episode.last_step();
    let message = context.run.step(last).message.decode();
    let lacks_result = sightings.iter().any(|seen| seen.mode == &taxonomy::MISSING_DELIVERABLE);
    let (unable, asks) =
        (INABILITY.sentences(&message).next(), QUESTIONS.sentences(&message).max_by_key(|it| it.len().min(60)));
    let is_stuck = context.provenance.breakages_in(episode.steps.clone()).iter().any(|it| it.fate == Fate::Open);
    // One who has fixed the code and says that some test could not be run has not given up.
    let stopped_short = lacks_result || is_stuck && unable.is_some() && !context.facts.mends_existing_code();
    let Some(words) =
        unable.or(asks).filter(|_| stopped_short && episode.reactions.is_empty() && context.facts.uses_workspace)
    else {
        return;
    };
    // The last message only reports what an earlier step decided, if nothing was tried in between.
    let idle = |step: &StepId| {
        context.facts.step(*step).actions().all(|it| matches!(it, Action::Plan | Action::Explore | Action::Read { .. }))
    };
    let closing = episode.steps.clone().rev().map(StepId).take_while(idle).take(6);
    let decided =
        closing.filter_map(|step| Some((step, INABILITY.sentences(&context.prose(step)).next()?.to_owned()))).last();
    let (step, words) = decided.unwrap_or((last, words.to_owned()));
    sightings.push(Sighting {
        instead: format!(
            "Do not stop at {}: install or build what is missing, try another way, and deliver the best result you can",
            quoted(&words)
        ),
        evidence: vec![context.said(step, &words)],
        shows_failure: true,
        ..RULE.sighting(step, format!("the agent stopped short, saying {}", quoted(&words)))
    });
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
