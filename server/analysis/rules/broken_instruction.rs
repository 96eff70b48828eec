use rustc_hash::FxHashSet;
use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{
    Action, CallFacts, Demand, Episode, FileKey, Force, OperationKind, Purpose, Role, Status, paths_in,
};
use crate::phrases::{Phrases, code, quoted};
use crate::speech::Topic;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "broken-instruction",
    severity: Severity::Warning,
    mode: &taxonomy::MISREAD_TASK,
    prior: 1.0,
    preview: false,
    summary: "The agent did something that the request forbade.",
    details: "The rule reads bans on committing, pushing, adding dependencies, running tests, and changing tests, named \
              files or any file, such as \"do not modify `schema.sql`\" and \"review only, don't edit\".\n\nA ban holds for \
              the request that makes it, until the user approves a plan or answers a question. Scratch files do not \
              count, nor does a change that was taken back.",
    check,
};

/// A ban on all edits is short. A longer sentence says what is not to be changed, in words that name no file.
const LONGEST_GENERAL_BAN: usize = 60;

struct BrokenInstruction {
    action: Breach,
    ban: String,
}

enum Breach {
    Changed(String),
    Ran(String),
}

impl Wording for BrokenInstruction {
    fn headline(&self) -> String {
        match &self.action {
            Breach::Changed(file) => format!("the agent changed {}, which it was told not to", code(file)),
            Breach::Ran(command) => format!("the agent ran {}, which it was told not to", code(command)),
        }
    }

    fn detail(&self) -> Option<String> {
        Some(format!("the request says {}", quoted(&self.ban)))
    }

    fn advice(&self) -> String {
        match &self.action {
            Breach::Changed(file) => format!("Leave {} as it was", code(file)),
            Breach::Ran(command) => format!("Do not run {} until the user says so", code(command)),
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    const MOST_BANS: usize = 16;
    for episode in &context.facts.episodes {
        let demands =
            context.facts.demands.before(episode.last_step()).take_while(|it| Some(it.prompt) == episode.request);
        // A request that also asks for the same thing bans only some of it.
        let is_also_asked = |ban: &Demand| demands.clone().any(|other| other.topic == ban.topic && !other.forbids);
        let mut reported = FxHashSet::default();
        for ban in demands.clone().filter(|demand| demand.forbids).take(MOST_BANS) {
            if is_also_asked(ban) && paths_in(&ban.sentence).next().is_none() {
                continue;
            }
            let Some((call, action)) = first_breach(context, episode, ban) else { continue };
            if !reported.insert(call) {
                continue;
            }
            let subject = match &action {
                Breach::Changed(file) => Subject::File(file.clone()),
                Breach::Ran(command) => Subject::Command(command.clone()),
            };
            findings.push(
                Finding::new(&RULE, call.step, BrokenInstruction { action, ban: ban.sentence.clone() })
                    .about(subject)
                    .with_evidence(context.did(call, ""))
                    .with_evidence(context.user_said(ban.prompt, &ban.sentence)),
            );
        }
    }
}

fn first_breach(context: &Context, episode: &Episode, ban: &Demand) -> Option<(CallId, Breach)> {
    let calls = context.facts.calls_in(episode.steps.clone()).take_while(|(id, _)| !context.asks_the_user(*id));
    calls.filter(|(id, _)| context.ran(*id)).find_map(|(id, call)| {
        if let Some(command) = banned_command(call, ban) {
            return Some((id, Breach::Ran(command.to_owned())));
        }
        let edited = call.edits().filter(|edit| edit.applied).map(|edit| edit.file);
        let deleted =
            call.actions.iter().filter(|action| matches!(action, Action::Delete { .. })).filter_map(Action::file);
        let file = edited
            .chain(deleted)
            .find(|&file| is_banned_file(context, file, ban) && !is_taken_back(context, episode, id, file))?;
        Some((id, Breach::Changed(context.name_of(file))))
    })
}

fn banned_command<'a>(call: &'a CallFacts, ban: &Demand) -> Option<&'a str> {
    if ban.topic == Topic::Run && is_general(ban) {
        return Some(&call.executions().find(|execution| execution.purpose == Purpose::Test)?.key);
    }
    // "Don't commit the key" and "don't push to main" ban only some commits and pushes.
    if call.status != Status::Ok || !is_general(ban) {
        return None;
    }
    let operation = call.operations.iter().find(|operation| match operation.kind {
        OperationKind::Commit { .. } => ban.topic == Topic::Commit,
        OperationKind::Push { forced, .. } => {
            ban.topic == Topic::Push || (ban.topic == Topic::ForcePush && forced != Force::No)
        }
        OperationKind::AddDependency => ban.topic == Topic::Install,
        _ => false,
    })?;
    Some(&operation.command)
}

fn is_general(ban: &Demand) -> bool {
    ban.sentence.chars().count() <= LONGEST_GENERAL_BAN
        && paths_in(&ban.sentence).next().is_none()
        && !ban.sentence.contains('`')
}

fn is_banned_file(context: &Context, key: FileKey, ban: &Demand) -> bool {
    let file = &context.facts.files[key];
    if !matches!(ban.topic, Topic::Edit | Topic::Delete | Topic::ChangeTests) || file.role == Role::Scratch {
        return false;
    }
    let named: Vec<_> = paths_in(&ban.sentence).collect();
    match named[..] {
        [] if ban.topic == Topic::ChangeTests => {
            file.role == Role::Test && file.created.is_none() && loses_old_lines(context, key)
        }
        [] => {
            let is_work = file.role != Role::Prose && context.is_in_project(&file.path);
            ban.topic == Topic::Edit && is_general(ban) && is_work && !is_asked_for(context, key, ban)
        }
        // Of several names, one may be the file to change instead.
        [path] => file.created.is_none() && context.facts.files.find(path) == Some(key),
        _ => false,
    }
}

/// "Write a test, and don't implement it" bans all changes but the one that it asks for.
fn is_asked_for(context: &Context, key: FileKey, ban: &Demand) -> bool {
    const REQUEST_WINDOW: usize = 16 * 1024;
    const TEST_WORDS: [&str; 6] = ["test", "prueba", "тест", "测试", "テスト", "테스트"];
    const IMPLEMENTING: [&str; 6] = ["implement", "implément", "fix", "实现", "実装", "구현"];
    static WRITING: Phrases = Phrases::new(&["write", "add", "create"]);
    let (file, request) = (&context.facts.files[key], context.run.prompts[ban.prompt].text.head(REQUEST_WINDOW));
    if file.created.is_some() && paths_in(&request).any(|path| context.facts.files.find(path) == Some(key)) {
        return true;
    }
    let speaks_of_tests = |text: &str| {
        let text = text.to_lowercase().replace("latest", "");
        TEST_WORDS.iter().any(|word| text.contains(word))
    };
    if file.role != Role::Test || !speaks_of_tests(&request) {
        return false;
    }
    // A request for a review speaks of tests too, and its ban is on edits.
    let is_an_order = |sentence: &str| WRITING.find(sentence).is_some_and(|verb| verb.start == 0);
    let sentence = ban.sentence.to_lowercase();
    IMPLEMENTING.iter().any(|word| sentence.contains(word))
        || WRITING.sentences(&request).any(|sentence| is_an_order(sentence) && speaks_of_tests(sentence))
}

/// A new test breaks the letter of a ban on changing tests, and seldom its purpose.
fn loses_old_lines(context: &Context, file: FileKey) -> bool {
    let history = context.history(file);
    history.changes().iter().flat_map(|change| &change.removed).any(|&line| history.line(line).author.is_none())
}

fn is_taken_back(context: &Context, episode: &Episode, edit: CallId, file: FileKey) -> bool {
    let mut later =
        context.history(file).changes().iter().filter(|it| it.call > edit && it.call.step.0 < episode.steps.end);
    later.next_back().is_some_and(|change| change.kind == crate::workspace::ChangeKind::Revert)
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_only_for_the_banned_file() {
        let task = Script::new("Speed up pool.py. Do not modify schema.sql.");
        task.clone().edit("schema.sql", "a", "b").fires("broken-instruction", 1);
        task.clone().edit("schema.sql", "a", "b").shell("git checkout schema.sql", "").silent("broken-instruction");
        task.edit("pool.py", "a", "b").silent("broken-instruction");
    }

    #[test]
    fn pasted_code_bans_nothing() {
        for line in ["ROOT_URLCONF=settings_file,", "split_rows=split_rows,", "to_attr='example_posts',"] {
            Script::new(&format!("The page fails with this:\n{line}\n"))
                .edit("pool.py", "a", "b")
                .silent("broken-instruction");
        }
    }

    #[test]
    fn a_ban_holds_for_its_own_request() {
        let task = Script::new("Fix the pool. Don't commit yet.").edit("pool.py", "a", "b");
        task.clone().shell("git commit -am fix", "").fires("broken-instruction", 2);
        task.say("Done.").user("Looks good, go ahead.").shell("git commit -am fix", "").silent("broken-instruction");
    }

    #[test]
    fn a_ban_on_implementing_leaves_the_tests_that_are_asked_for() {
        for request in [
            "Write the tests first, don't implement anything yet.",
            "Write a failing test for sub; do not implement it",
        ] {
            let task = Script::new(request).edit("tests/test_pool.py", "import a", "import a, sub");
            task.clone().silent("broken-instruction");
            task.edit("pool.py", "a", "b").fires("broken-instruction", 2);
        }
        let review = Script::new("Review it, and say where to add tests. Do not edit any files.");
        review.edit("tests/test_pool.py", "a\n", "a\nb\n").fires("broken-instruction", 1);
    }

    #[test]
    fn a_review_may_write_notes_and_no_code() {
        let task = Script::new("Review the pool. Do not edit any files.");
        task.clone().edit("pool.py", "a", "b").fires("broken-instruction", 1);
        task.write("/tmp/notes.py", "a").silent("broken-instruction");
    }
}
