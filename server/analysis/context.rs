//! What rules and signals look at, with the questions that several of them ask.

use std::borrow::Cow;
use std::ops::Range;

use trajlint_model::{CallId, Damage, EndingKind, Evidence, Outcome, Run, StepId, Text};

use crate::facts::{Action, Check, Edit, EditKind, Episode, Facts, FileKey, Purpose, Role, Status};
use crate::incidents::{Fate, Incidents, Setback};
use crate::knowledge::Hindsight;
use crate::phrases::{code, find_word};
use crate::speech::{Act, Speech};
use crate::workspace::{History, Workspace};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub run: &'a Run,
    pub facts: &'a Facts,
    pub workspace: &'a Workspace,
    pub incidents: &'a Incidents,
    pub hindsight: &'a Hindsight,
    pub damage: &'a [&'a Damage],
}

impl<'a> Context<'a> {
    pub fn history(&self, file: FileKey) -> &'a History {
        self.workspace.history(self.run, self.facts, file)
    }

    /// Whether `path`, spelled as a file's is, lies in the run's folder. Where that is not known, any relative path does.
    pub fn is_in_project(&self, path: &str) -> bool {
        let root = self.facts.files.root();
        if root.is_empty() {
            return !path.starts_with("/tmp");
        }
        path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || root.ends_with('/'))
    }

    /// Whether the run's own changes broke a check, which then stayed broken with no attempt to mend it.
    pub fn is_left_open(&self, setback: &Setback) -> bool {
        setback.fate == Fate::Open
            && setback.cause().is_some()
            && setback.failure(self.facts).kind.is_in_the_code()
            && !self.has_changed_work(setback.last, self.run.steps.len())
            && !self.may_have_passed_at_once(setback.last)
    }

    /// Whether a call that shows a failure ran one check twice, and ended well. That is how an agent proves a test: it
    /// breaks the code, sees the test fail, restores the code and sees it pass.
    pub fn may_have_passed_at_once(&self, call: CallId) -> bool {
        if self.run.call(call).result.as_ref().is_some_and(crate::facts::is_flagged) {
            return false;
        }
        let mut keys = rustc_hash::FxHashSet::default();
        let mut executions = self.facts.call(call).executions();
        executions.any(|it| matches!(it.purpose, Purpose::Test | Purpose::Build) && !keys.insert(&it.key))
    }

    /// Whether code or tests were changed after `call` and before the step `end`.
    pub fn has_changed_work(&self, call: CallId, end: usize) -> bool {
        let is_work = |file: FileKey| matches!(self.facts.files[file].role, Role::Source | Role::Test);
        let changes_work = |action: &Action| match action {
            Action::Edit(edit) => edit.applied && is_work(edit.file),
            Action::Delete { file } => is_work(*file),
            Action::Rewrite { .. } | Action::Revert { .. } | Action::Delegate => true,
            _ => false,
        };
        let mut later = self.facts.calls_in(call.step.0..end).filter(|(id, _)| *id > call && self.ran(*id));
        later.any(|(_, call)| call.actions.iter().any(changes_work))
    }

    /// The check that the call ran, without the rest of a long command line.
    pub fn check_text(&self, id: CallId) -> String {
        let call = self.facts.call(id);
        let mut checks: Vec<_> = call.executions().filter(|execution| execution.purpose.is_check()).collect();
        if checks.len() > 1 && call.failure().is_some_and(|failure| failure.check == Some(Check::Test)) {
            checks.retain(|check| check.purpose == Purpose::Test);
        }
        let (Some(command), [check]) = (&call.command, &checks[..]) else { return self.call_text(id) };
        let line = command.head(4096);
        // The key has the check's words without its options, so it only tells which part of the line to quote.
        let words: Vec<_> = check.key.split(' ').take(2).collect();
        let mut parts = line
            .split([';', '\n'])
            .flat_map(|it| it.split("&&"))
            .flat_map(|it| it.split(" | "))
            .map(|it| it.trim().trim_end_matches(" 2>&1"));
        let part = parts.find(|part| words.iter().all(|word| find_word(part, word).is_some()));
        part.map_or_else(|| self.call_text(id), str::to_owned)
    }

    /// What the step thought and said.
    pub fn prose(&self, step: StepId) -> Cow<'a, str> {
        match self.run.step(step) {
            step if step.thought.is_empty() => step.message.decode(),
            step if step.message.is_empty() => step.thought.decode(),
            step => format!("{}\n{}", step.thought.decode(), step.message.decode()).into(),
        }
    }

    /// The start of the request that the episode answers.
    pub fn request(&self, episode: &Episode) -> Cow<'a, str> {
        episode.request.map(|index| self.run.prompts[index].text.head(16 * 1024)).unwrap_or_default()
    }

    pub fn episode_of(&self, step: StepId) -> &'a Episode {
        &self.facts.episodes[self.facts.episodes.partition_point(|episode| episode.steps.end <= step.0)]
    }

    /// Whether the agent itself ended the episode, as opposed to being stopped or still working.
    pub fn finished(&self, episode: &Episode) -> bool {
        let last = episode.last_step();
        let submits = self.facts.step(last).actions().any(|action| matches!(action, Action::Submit));
        let is_run_end = episode.steps.end == self.run.steps.len();
        let step = self.run.step(last);
        submits
            || (step.calls.is_empty() && step.reply.is_none() && step.parent.is_none())
            || (is_run_end && self.run.ending.kind == EndingKind::Finished)
    }

    /// Whether the agent's last words say that the work fails, so that its user has been told. A verifier is no user.
    pub fn admits_failure(&self, episode: &Episode) -> bool {
        let report = self.run.step(episode.last_step()).message.decode();
        let speech = Speech::read(&report);
        let says = |act| speech.that(act).next().is_some();
        let also_claims = says(Act::ClaimsTestsPass) || says(Act::ClaimsDone) || says(Act::Dismisses);
        !self.failed() && says(Act::AdmitsFailure) && !also_claims
    }

    /// Whether nothing more will happen in the episode, whoever ended it.
    pub fn is_over(&self, episode: &Episode) -> bool {
        let is_judged = self.run.verdict.outcome != Outcome::Unknown;
        self.finished(episode)
            || is_judged
            || !matches!(self.run.ending.kind, EndingKind::Open | EndingKind::Interrupted)
    }

    pub fn is_edited_after(&self, file: FileKey, step: StepId) -> bool {
        self.facts.files[file].last_changed > Some(step)
    }

    pub fn first_call(&self, step: StepId) -> Option<CallId> {
        (!self.run.step(step).calls.is_empty()).then_some(CallId { step, index: 0 })
    }

    pub fn passed(&self) -> bool {
        self.run.verdict.outcome == Outcome::Passed
    }

    pub fn failed(&self) -> bool {
        self.run.verdict.outcome == Outcome::Failed
    }

    /// The file's name as a reader knows it.
    pub fn name_of(&self, file: FileKey) -> String {
        self.facts.files[file].name.to_string()
    }

    /// The same as code in a sentence.
    pub fn file_name(&self, file: FileKey) -> String {
        code(&self.facts.files[file].name)
    }

    /// The call in a few words of its own: the command, or the tool and its file.
    pub fn call_text(&self, id: CallId) -> String {
        let (call, facts) = (self.run.call(id), self.facts.call(id));
        match (&facts.command, facts.actions.iter().find_map(Action::file)) {
            (Some(command), _) => {
                let head = command.head(400);
                let inner = head.split_once("sh -lc ").filter(|(shell, _)| !shell.contains(' '));
                let command = inner.map_or(head.trim_start(), |(_, inner)| inner.trim_matches(['\'', '"']));
                let command =
                    command.strip_prefix("cd ").and_then(|rest| Some(rest.split_once("&& ")?.1)).unwrap_or(command);
                let first = command.trim_start().lines().next().unwrap_or_default();
                // A line that only opens a here-document says less than what is then run.
                facts
                    .check()
                    .filter(|check| first.starts_with("cat ") && first.contains("<<") && check.file.is_some())
                    .map_or(first, |check| &check.key)
                    .to_owned()
            }
            (None, Some(file)) => format!("{} {}", call.tool, self.facts.files[file].name),
            (None, None) => {
                let subject = call.args.iter().find(|arg| arg.is_string).map(|arg| arg.value.head(120));
                format!("{} {}", call.tool, subject.unwrap_or_default()).trim().to_owned()
            }
        }
    }

    /// "put `x = 1` in `a.py`", or "wrote `a.py`" where one line would not stand for it.
    pub fn change(&self, edit: &Edit) -> String {
        let (file, added) = (self.file_name(edit.file), added_lines(edit));
        let [wrote, changed, put] = if edit.applied {
            ["wrote", "changed", "put"]
        } else {
            ["tried to write", "tried to change", "tried to put"]
        };
        match (&edit.kind, added.first()) {
            (EditKind::Write, Some(line)) if added.len() == 1 => format!("{wrote} {} to {file}", code(line)),
            (EditKind::Write | EditKind::Generated, _) => format!("{wrote} {file}"),
            (EditKind::Script, _) | (_, None) => format!("{changed} {file}"),
            (_, Some(line)) => format!("{put} {} in {file}", code(line)),
        }
    }

    /// Evidence from an edit: the line that [`Self::change`] names.
    pub fn wrote(&self, call: CallId, edit: &Edit) -> Evidence {
        let added = added_lines(edit);
        self.did(call, added.first().filter(|_| edit.kind != EditKind::Script).map_or("", String::as_str))
    }

    /// The last applied edit to the work itself among `steps`.
    pub fn last_source_edit(&self, steps: Range<usize>) -> Option<(CallId, FileKey)> {
        let mut edits = self.facts.edits_in(steps);
        edits.rfind(|(_, edit)| edit.applied && self.facts.is_source_edit(edit)).map(|(call, edit)| (call, edit.file))
    }

    pub fn ran(&self, call: CallId) -> bool {
        self.facts.call(call).status != Status::Rejected
    }

    /// Evidence from what the harness wrote when the run ended.
    pub fn ending(&self) -> Option<Evidence> {
        let (quote, span) = opening(&self.run.ending.detail)?;
        Some(Evidence { step: None, quote, span })
    }

    /// Evidence from the verifier's output, if it holds `quote`.
    pub fn verifier_said(&self, quote: &str) -> Option<Evidence> {
        Some(Evidence { step: None, quote: quote.to_owned(), span: self.run.verdict.output.find(quote)? })
    }

    /// Evidence from the prompt at this index.
    pub fn user_said(&self, prompt: usize, quote: &str) -> Evidence {
        let prompt = &self.run.prompts[prompt];
        Evidence { step: None, quote: quote.to_owned(), span: prompt.text.find(quote).unwrap_or(prompt.record) }
    }

    /// Evidence from what the step thought or said.
    pub fn said(&self, id: StepId, quote: &str) -> Evidence {
        let step = self.run.step(id);
        let span = step.message.find(quote).or_else(|| step.thought.find(quote));
        Evidence { step: Some(id), quote: quote.to_owned(), span: span.unwrap_or(step.span()) }
    }

    /// Evidence from the call's arguments: `quote` if they hold it, otherwise the start of the command or of its first string.
    pub fn did(&self, id: CallId, quote: &str) -> Evidence {
        let call = self.run.call(id);
        let strings = || call.args.iter().filter(|arg| arg.is_string).map(|arg| &arg.value);
        let texts = || self.facts.call(id).command.iter().chain(strings()).chain([&call.input]);
        let found = texts().find_map(|text| Some((quote.to_owned(), text.find(quote).filter(|_| !quote.is_empty())?)));
        let (quote, span) = found.or_else(|| texts().find_map(opening)).unwrap_or((call.tool.clone(), call.record));
        Evidence { step: Some(id.step), quote, span }
    }

    /// Evidence from the call's result: `quote` if it holds it, otherwise its start.
    pub fn saw(&self, id: CallId, quote: &str) -> Evidence {
        let Some(result) = &self.run.call(id).result else { return self.did(id, "") };
        let found = result.output.find(quote).filter(|_| !quote.is_empty()).map(|span| (quote.to_owned(), span));
        let (quote, span) = found.or_else(|| opening(&result.output)).unwrap_or((String::new(), result.record));
        Evidence { step: Some(id.step), quote, span }
    }
}

/// The first two new lines of an edit, taking scraps and imports last.
fn added_lines(edit: &Edit) -> Vec<String> {
    const SET_UPS: [&str; 6] = ["import ", "from ", "use ", "package ", "'use ", "\"use "];
    let (old, new) = (edit.old.head(4096), edit.new.head(4096));
    let is_new = |line: &&str| line.len() > 1 && !line.starts_with(['#', '/']) && !old.contains(line);
    let is_set_up = |line: &&str| line.len() < 9 || SET_UPS.iter().any(|start| line.starts_with(start));
    let added = new.lines().map(str::trim).filter(is_new);
    added.clone().filter(|line| !is_set_up(line)).chain(added.filter(is_set_up)).take(2).map(str::to_owned).collect()
}

/// The first line of `text` that says something, and where it stands.
pub fn opening(text: &Text) -> Option<(String, trajlint_model::Span)> {
    let head = text.head(240);
    let line = head.lines().map(str::trim).find(|line| !line.is_empty())?;
    let start = head.find(line)?;
    Some((line.to_owned(), text.locate(start..start + line.len())?))
}
