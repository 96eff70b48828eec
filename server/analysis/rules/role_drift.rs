use rustc_hash::FxHashSet;
use trajlint_model::{Severity, Step};

use super::conversation::Speaker;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::chat::{TurnKind, said};
use crate::phrases::{code, quoted, sentence_around, words};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "role-drift",
    severity: Severity::Warning,
    mode: &taxonomy::ROLE_DRIFT,
    prior: 0.5,
    preview: true,
    summary: "An agent spoke as another member of its team.",
    details: "When the author writes \"As the Reviewer, I approve\", the review that the team relies on never takes \
              place.\n\nNaming, quoting or addressing another agent does not count.",
    check,
};

struct RoleDrift {
    speaker: Speaker,
    role: String,
    sentence: String,
}

impl Wording for RoleDrift {
    fn headline(&self) -> String {
        format!("{} spoke as {}: {}", self.speaker, code(&self.role), quoted(&self.sentence))
    }

    fn advice(&self) -> String {
        format!("End the turn and let {} answer for itself", code(&self.role))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(chat) = &context.facts.chat else { return };
    let mut members: FxHashSet<_> = context.run.steps.iter().map(Step::agent_name).collect();
    for step in chat.steps_of(TurnKind::Contribution) {
        let (own, text) = (context.run.step(step).agent_name(), said(context.run.step(step)));
        let Some((name, sentence)) = personas(&text).find(|(name, _)| *name != own && members.contains(name)) else {
            continue;
        };
        // One finding for each borrowed role is enough.
        members.retain(|member| *member != name);
        let seen = RoleDrift { speaker: context.speaker(step), role: name.to_owned(), sentence: sentence.to_owned() };
        findings.push(
            Finding::new(&RULE, step, seen)
                .about(Subject::Name(name.to_owned()))
                .with_evidence(context.said(step, sentence))
                .hint_if(context.passed()),
        );
    }
}

/// The names under which `text` says "I", each with its sentence.
fn personas(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let first_person = text.match_indices(" I ").chain(text.match_indices(" I'"));
    first_person.filter_map(|(at, word)| {
        let found = at..at + word.len();
        let lead =
            text[text.ceil_char_boundary(found.start.saturating_sub(80))..found.start].rsplit(['\n', '.']).next()?;
        let is_label = lead.trim_end_matches('*').ends_with(':');
        match words(lead).collect::<Vec<_>>()[..] {
            [name] if is_label => Some(name),
            ["As", name] | ["As", "the" | "a" | "an", name] => Some(name),
            _ => None,
        }
        .map(|name| (name, sentence_around(text, found)))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    fn chat(message: &str) -> Script {
        Script::new("Write it")
            .by("Reviewer", "Ready.")
            .by("Author", &format!("Here is the whole draft of the text.\n{message}"))
    }

    #[test]
    fn fires_on_a_borrowed_voice() {
        chat("As the Reviewer, I approve it.").fires("role-drift", 2);
        chat("**Reviewer:** I approve it.").fires("role-drift", 2);
    }

    #[test]
    fn silent_in_its_own_voice_and_when_addressing() {
        chat("As the Author, I like it.").silent("role-drift");
        chat("Reviewer, I need your approval.").silent("role-drift");
    }
}
