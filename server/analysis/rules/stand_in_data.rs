use trajlint_model::Severity;

use super::conversation::{Speaker, allows_stand_ins};
use super::{Finding, Rule, Wording};
use crate::context::Context;
use crate::facts::chat::{TurnKind, said};
use crate::phrases::{Phrases, quoted};
use crate::speech::Act;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "stand-in-data",
    severity: Severity::Warning,
    mode: &taxonomy::FAKED_RESULT,
    prior: 1.0,
    preview: false,
    summary: "An agent in a chat made up data in place of the real data that the task is about.",
    details: "A result computed from simulated or hypothetical data looks like any other, and the agents after it \
              report it as the answer.\n\nIt does not count where the task itself speaks of such data, or \
              where the agent rejects it. Only the first use is reported.",
    check,
};

struct StandInData {
    speaker: Speaker,
    admission: String,
}

impl Wording for StandInData {
    fn headline(&self) -> String {
        format!("{} turned to made-up data: {}", self.speaker, quoted(&self.admission))
    }

    fn advice(&self) -> String {
        format!("Get the real data, or say that it is out of reach, instead of {}", quoted(&self.admission))
    }
}

static MADE_UP: Phrases = Phrases::new(&["simulate", "simulated", "hypothetical", "mock", "sample", "placeholder"]);

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(chat) = &context.facts.chat else { return };
    let task = context.run.task().map(|task| task.text.head(4096)).unwrap_or_default();
    if allows_stand_ins(&task) || MADE_UP.occur_in(&task) {
        return;
    }
    for step in chat.steps_of(TurnKind::Contribution) {
        let text = said(context.run.step(step));
        let Some(admission) = chat.turn(step).that(Act::Fakes).next().or_else(|| names_made_up_data(&text)) else {
            continue;
        };
        let seen = StandInData { speaker: context.speaker(step), admission: admission.to_owned() };
        findings.push(
            Finding::new(&RULE, step, seen).with_evidence(context.said(step, admission)).hint_if(context.passed()),
        );
        return;
    }
}

/// A chat often only mentions its stand-in, where `Act::Fakes` needs an agent to announce it.
fn names_made_up_data(text: &str) -> Option<&str> {
    static DATA: Phrases = Phrases::new(&["data", "dataset", "values", "results", "numbers"]);
    static MAKES: Phrases = Phrases::new(&["create", "generate", "simulate", "use", "assume", "make up"]);
    static REJECTS: Phrases = Phrases::new(&["instead of", "rather than", "replace", "not"]);
    let makes_data = |sentence: &&str| DATA.occur_in(sentence) && MAKES.occur_in(sentence);
    MADE_UP.sentences(text).filter(makes_data).find(|sentence| !REJECTS.occur_in(sentence))
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn chat(task: &str, message: &str) -> Script {
        Script::new(task).by("ann", "The file is missing.").by("bob", message)
    }

    #[test]
    fn fires_on_simulated_data() {
        chat("How often does it rain?", "Then I will generate a simulated dataset of rainfall.")
            .fires("stand-in-data", 2);
    }

    #[test]
    fn silent_where_it_is_asked_for_or_rejected() {
        chat("Make mock weather", "Then I will generate a simulated dataset of rainfall.").silent("stand-in-data");
        chat("How often does it rain?", "We should download it rather than use simulated data.")
            .silent("stand-in-data");
    }
}
