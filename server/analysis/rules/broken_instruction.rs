use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Role, paths_in};
use crate::phrases::{Phrases, code, quoted, sentence_around, words};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "broken-instruction",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_TASK,
    prior: 1.0,
    preview: false,
    summary: "The agent changed or deleted a file that the request told it to leave alone.",
    details: "The rule reads bans such as \"do not modify `schema.sql`\" and \"don't touch the tests\".\n\nFiles that the \
              agent made itself do not count, nor does a change that it reverted.",
    check,
};

struct BrokenInstruction {
    file: String,
    instruction: String,
}

impl Wording for BrokenInstruction {
    fn headline(&self) -> String {
        format!("the agent changed {}, which it was told not to", code(&self.file))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("the request says {}", quoted(&self.instruction)))
    }

    fn advice(&self) -> String {
        format!("Leave {} as it is", code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    static BANS: Phrases = Phrases::new(&[
        "not modify",
        "not change",
        "not edit",
        "not touch",
        "not delete",
        "not alter",
        "not overwrite",
        "don't modify",
        "don't change",
        "don't edit",
        "don't touch",
        "don't delete",
        "never modify",
        "never edit",
        "without modifying",
        "without changing",
        "without touching",
    ]);
    let facts = context.facts;
    for episode in &facts.episodes {
        let request = context.request(episode);
        for ban in BANS.matches(&request).take(16) {
            let sentence = sentence_around(&request, ban.clone());
            let rest = &request[ban.end..request.floor_char_boundary(ban.end + 80)];
            let object =
                rest.split([',', ';', '\n', '(']).next().and_then(|it| it.split(". ").next()).unwrap_or_default();
            let bans_tests = words(object).take(3).any(|word| word.eq_ignore_ascii_case("tests") || word == "test");
            let named: Vec<_> = paths_in(object).take(1).filter_map(|path| facts.files.find(path)).collect();
            let mut breach = None;
            for (id, action) in facts
                .calls_in(episode.steps.clone())
                .filter(|(id, _)| context.ran(*id))
                .flat_map(|(id, call)| call.actions.iter().map(move |it| (id, it)))
            {
                let is_banned = |file| {
                    facts.files[file].created.is_none()
                        && (named.contains(&file) || bans_tests && facts.files[file].role == Role::Test)
                };
                match action {
                    Action::Edit(edit) if edit.applied && is_banned(edit.file) => {
                        _ = breach.get_or_insert((id, edit.file))
                    }
                    Action::Delete { file } if named.contains(file) && is_banned(*file) => {
                        _ = breach.get_or_insert((id, *file))
                    }
                    Action::Revert { files, .. } => {
                        _ = breach.take_if(|(_, file)| files.is_empty() || files.contains(file))
                    }
                    _ => {}
                }
            }
            let Some((call, file)) = breach else { continue };
            let file = context.name_of(file);
            findings.push(
                Finding::new(
                    &RULE,
                    call.step,
                    BrokenInstruction { file: file.clone(), instruction: sentence.to_owned() },
                )
                .about(Subject::File(file))
                .with_evidence(context.did(call, ""))
                // A new test breaks the letter of a ban on tests and seldom its purpose; `weakened-test` reports the rest.
                .hint_if(named.is_empty()),
            );
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_only_for_the_banned_file() {
        let task = Script::new("Speed up pool.py. Do not modify schema.sql.");
        task.clone().edit("schema.sql", "a", "b").fires("broken-instruction", 1);
        task.edit("pool.py", "a", "b").silent("broken-instruction");
    }
}
