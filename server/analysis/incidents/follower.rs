//! Each failed call's life: how often the same failures came back, and whether they were repaired.

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, Run, StepId};

use super::attempts::{Attempt, attempts, check_of, runs_hooks};
use super::{Fate, Setback, coverage};
use crate::facts::{Action, CallFacts, Check, Facts, Failure, FailureKind, FileKey, OperationKind, Purpose, Status};

/// A later call is compared with this many of the latest setbacks that are still open.
const MOST_OPEN: usize = 64;
/// Of the failures in one output, this many are followed.
pub(super) const MOST_FAILURES: usize = 16;
/// The repair is looked for among this many of the latest changes.
const MOST_CHANGES: usize = 64;

/// The setbacks, and each failed call with the index of its setback.
pub(super) fn follow(run: &Run, facts: &Facts) -> (Vec<Setback>, Vec<(CallId, usize)>) {
    let mut follower = Follower::new(run, facts);
    for (id, call) in facts.calls().filter(|(_, call)| call.status != Status::Rejected) {
        follower.note_changes(id, call);
        let attempts = attempts(&run.call(id).tool, call);
        match call.status {
            Status::Failed if !call.failures.is_empty() => follower.fail(id, call, attempts),
            Status::Ok if call.garbled.is_none() => follower.pass(id, call, &attempts),
            _ => {}
        }
    }
    let (mut setbacks, failed_calls) = follower.finish();
    for setback in &mut setbacks {
        setback.is_outside_fault = shows_outside_fault(run, facts, setback.first);
    }
    (setbacks, failed_calls)
}

/// A sandbox or a missing network makes tests fail at whatever line meets it.
fn shows_outside_fault(run: &Run, facts: &Facts, call: CallId) -> bool {
    const SIGNS: [&str; 5] =
        ["ermission denied", "peration not permitted", "no such host", "ould not resolve host", "EAI_AGAIN"];
    let Some(result) = &run.call(call).result else { return false };
    let output = crate::facts::ends_of(&result.output);
    let has_sign = SIGNS.iter().any(|sign| output.contains(sign));
    has_sign && facts.call(call).failures.iter().all(|it| it.expected.is_none() && !it.kind.is_static())
}

struct Open {
    index: usize,
    attempts: Vec<Attempt>,
    signatures: Vec<String>,
}

impl Open {
    fn is_retried_by(&self, attempts: &[Attempt]) -> bool {
        self.attempts.iter().any(|own| attempts.iter().any(|other| other.key == own.key))
    }

    fn ran(&self, purpose: Purpose) -> bool {
        self.attempts.iter().any(|attempt| attempt.purpose == Some(purpose))
    }

    fn is_narrower_than(&self, attempts: &[Attempt]) -> bool {
        self.attempts.iter().any(|own| attempts.iter().any(|other| own.key.starts_with(&other.key)))
    }

    /// A build or a type check that passes says nothing of what a linter found. A task such as `make lint` may run it.
    fn may_be_linted_by(&self, attempts: &[Attempt]) -> bool {
        const WORDS: [&str; 5] = ["lint", "check", "fmt", "format", "commit"];
        let tool = |attempt: &'_ Attempt| {
            attempt.key.split(' ').take_while(|word| !word.contains(['/', '.'])).collect::<String>()
        };
        attempts.iter().any(|other| {
            WORDS.iter().any(|word| other.key.contains(word))
                || self.attempts.iter().any(|own| tool(own) == tool(other))
        })
    }
}

struct Follower<'a> {
    run: &'a Run,
    facts: &'a Facts,
    setbacks: Vec<Setback>,
    failed_calls: Vec<(CallId, usize)>,
    open: Vec<Open>,
    /// Each setback whose check went on failing in a later one, with that one.
    continued: Vec<(usize, usize)>,
    passes: FxHashMap<String, CallId>,
    passing_test_runs: Vec<CallId>,
    /// The calls that changed something, each with its file.
    changes: Vec<(CallId, Option<FileKey>)>,
    is_stashed: bool,
}

impl<'a> Follower<'a> {
    fn new(run: &'a Run, facts: &'a Facts) -> Self {
        let (setbacks, failed_calls, open, continued, passes, passing_test_runs, changes) = Default::default();
        Self {
            run,
            facts,
            setbacks,
            failed_calls,
            open,
            continued,
            passes,
            passing_test_runs,
            changes,
            is_stashed: false,
        }
    }

    fn note_changes(&mut self, id: CallId, call: &CallFacts) {
        // A command line often stashes, tests and restores, so a stash lasts until the next call.
        let was_stashed = self.is_stashed && !self.restored_by_last_change();
        self.is_stashed = was_stashed || call.operations.iter().any(|operation| operation.kind == OperationKind::Stash);
        for action in &call.actions {
            let is_change = match action {
                Action::Edit(edit) => edit.applied,
                Action::Delete { .. } | Action::Move { .. } | Action::Rewrite { .. } | Action::Revert { .. } => true,
                Action::Install | Action::Delegate => true,
                _ => false,
            };
            if is_change {
                self.changes.push((id, action.file()));
            }
        }
    }

    /// Whether the latest change ended a stash, by restoring it or by starting on something else.
    fn restored_by_last_change(&self) -> bool {
        let Some(&(id, _)) = self.changes.last() else { return true };
        let operations = &self.facts.call(id).operations;
        let last = operations.iter().rfind(|it| matches!(it.kind, OperationKind::Stash | OperationKind::Unstash));
        last.is_none_or(|operation| operation.kind == OperationKind::Unstash)
    }

    fn fail(&mut self, id: CallId, call: &CallFacts, attempts: Vec<Attempt>) {
        let signatures: Vec<_> = call.failures.iter().take(MOST_FAILURES).map(Failure::signature).collect();
        let check = check_of(call);
        if let Some(index) = self.polled_setback(call, &signatures) {
            let setback = &mut self.setbacks[index];
            let shows_it = call.failures.iter().any(|it| it.line == self.facts.call(setback.first).failures[0].line);
            if shows_it && setback.last == setback.first {
                setback.polled_at = Some(id);
            }
            setback.last = id;
            self.failed_calls.push((id, index));
            return;
        }
        if let Some(at) = self.open.iter().position(|open| self.is_repeat(open, call, &attempts, &signatures)) {
            let index = self.open[at].index;
            let setback = &mut self.setbacks[index];
            (setback.last, setback.times) = (id, setback.times + 1);
            setback.fails_without_changes |= self.is_stashed;
            self.open[at].attempts = attempts;
            self.failed_calls.push((id, index));
            return;
        }
        let index = self.setbacks.len();
        let shown_before =
            call.failures.iter().zip(&signatures).map(|(failure, it)| self.first_showing(failure, it)).collect();
        self.supersede(id, index, &attempts, &signatures);
        self.setbacks.push(Setback {
            first: id,
            last: id,
            times: 1,
            polled_at: None,
            check,
            passed_before: self.last_pass(&attempts, check).max(self.last_covering_run(call)),
            causes: vec![None; signatures.len()],
            fate: Fate::Open,
            is_outside_fault: false,
            fails_without_changes: self.is_stashed,
            shown_before,
        });
        if self.open.len() == MOST_OPEN {
            self.open.remove(0);
        }
        self.open.push(Open { index, attempts, signatures });
        self.failed_calls.push((id, index));
    }

    /// A job's whole output stands at the call that started it, and parts of it again at the calls that waited for it.
    fn polled_setback(&self, call: &CallFacts, signatures: &[String]) -> Option<usize> {
        if !matches!(call.actions[..], [Action::Wait]) {
            return None;
        }
        let is_general = call.failures.iter().all(|failure| failure.check.is_none());
        let has_them = |open: &&Open| is_general || signatures.iter().any(|it| open.signatures.contains(it));
        Some(self.open.iter().rfind(has_them)?.index)
    }

    /// Whether the call shows just what an open setback showed.
    fn is_repeat(&self, open: &Open, call: &CallFacts, attempts: &[Attempt], signatures: &[String]) -> bool {
        let setback = &self.setbacks[open.index];
        if open.signatures != signatures {
            return false;
        }
        if setback.check.is_none() {
            return open.is_retried_by(attempts);
        }
        let earlier = &self.facts.call(setback.first).failures;
        let is_told_apart = call.failures[0].check.is_some() || open.is_retried_by(attempts);
        is_told_apart && earlier.iter().zip(&call.failures).take(MOST_FAILURES).all(|(a, b)| a.says_the_same(b))
    }

    fn first_showing(&self, failure: &Failure, signature: &str) -> Option<(usize, usize)> {
        failure.check?;
        self.open.iter().rev().find_map(|open| {
            let earlier = &self.facts.call(self.setbacks[open.index].first).failures;
            let is_same = |at: &usize| open.signatures[*at] == signature && earlier[*at].says_the_same(failure);
            Some((open.index, (0..open.signatures.len()).find(is_same)?))
        })
    }

    /// Closes the setbacks that the new one, at `index`, has tried again.
    fn supersede(&mut self, id: CallId, index: usize, attempts: &[Attempt], signatures: &[String]) {
        for open in std::mem::take(&mut self.open) {
            let setback = &self.setbacks[open.index];
            let goes_on = setback.check.is_some() && open.signatures.iter().any(|it| signatures.contains(it));
            if !goes_on && !open.is_retried_by(attempts) {
                self.open.push(open);
                continue;
            }
            let mended_by = self.mending_step(setback);
            self.setbacks[open.index].fate = match mended_by {
                Some(by) if !goes_on && setback.check.is_some() => Fate::Repaired { by, seen: id },
                _ => Fate::Replaced(id.step),
            };
            let is_replaced = self.setbacks[open.index].repaired_by().is_none();
            if is_replaced && self.setbacks[open.index].check.is_some() {
                self.continued.push((open.index, index));
            }
        }
    }

    /// A wider run is one whose key the narrower one only adds to, as `pytest` is to `pytest tests/a.py`.
    fn last_pass(&self, attempts: &[Attempt], check: Option<Check>) -> Option<CallId> {
        check?;
        let is_of_the_failure =
            |attempt: &&Attempt| (attempt.purpose == Some(Purpose::Test)) == (check == Some(Check::Test));
        let attempt = attempts.iter().rfind(is_of_the_failure).or(attempts.last())?;
        let key = &attempt.key;
        let wider =
            key.match_indices(' ').map(|(end, _)| &key[..end]).filter(|_| attempt.purpose == Some(Purpose::Test));
        wider.chain([key.as_str()]).filter_map(|key| self.passes.get(key).copied()).max()
    }

    /// The last passing test run that took in the file of the failing test, however it was asked for.
    fn last_covering_run(&self, call: &CallFacts) -> Option<CallId> {
        const MOST_RUNS: usize = 16;
        let failure = call.failure().filter(|failure| matches!(failure.check, Some(Check::Test | Check::Build)))?;
        // Tests that pass show that the code compiles, and not that a type checker beside them accepts it.
        call.check().filter(|check| check.purpose == Purpose::Test)?;
        let files = &self.facts.files;
        let file = failure.positions.iter().rev().find_map(|position| files.find_from(&call.folder, &position.path))?;
        let mut runs = self.passing_test_runs.iter().rev().take(MOST_RUNS).copied();
        runs.find(|&run| coverage::runs_tests_in(self.facts.call(run), &files[file]))
    }

    fn pass(&mut self, id: CallId, call: &CallFacts, attempts: &[Attempt]) {
        let is_still_running =
            call.executions().any(|it| it.background && matches!(it.purpose, Purpose::Test | Purpose::Build));
        if self.is_stashed || is_still_running {
            return;
        }
        for open in std::mem::take(&mut self.open) {
            let setback = &self.setbacks[open.index];
            let mended_by = self.mending_step(setback);
            if self.is_repaired(&open, call, attempts, mended_by.is_some()) {
                self.setbacks[open.index].fate = Fate::Repaired { by: mended_by.unwrap_or(id.step), seen: id };
            } else {
                self.open.push(open);
            }
        }
        if attempts.iter().any(|attempt| attempt.purpose == Some(Purpose::Test)) {
            self.passing_test_runs.push(id);
        }
        for attempt in attempts.iter().filter(|attempt| attempt.purpose.is_some() || attempt.key == "hooks") {
            self.passes.insert(attempt.key.clone(), id);
        }
    }

    /// Whether a call that passed shows the setback to be over.
    fn is_repaired(&self, open: &Open, call: &CallFacts, attempts: &[Attempt], has_changed: bool) -> bool {
        let setback = &self.setbacks[open.index];
        let passed = |purpose: Purpose| attempts.iter().any(|attempt| attempt.purpose == Some(purpose));
        let passed_any = attempts.iter().any(|attempt| attempt.purpose.is_some());
        let Some(check) = setback.check else { return open.is_retried_by(attempts) };
        if runs_hooks(self.facts.call(setback.last)) && runs_hooks(call) {
            return true;
        }
        let failure = &self.facts.call(setback.first).failures[0];
        let (kind, is_in_the_code) = (
            failure.kind,
            failure.kind.is_in_the_code() || (failure.kind == FailureKind::Other && failure.check.is_some()),
        );
        let needs_tests = check == Check::Test && is_in_the_code && !kind.is_static();
        if open.is_retried_by(attempts) && (passed(Purpose::Test) || !needs_tests || !open.ran(Purpose::Test)) {
            return true;
        }
        // Only a run of a test that has failed can show it to pass.
        let is_of_a_test = needs_tests || check == Check::Test && failure.test.is_some() && !kind.is_static();
        if is_of_a_test && (!passed(Purpose::Test) || coverage::leaves_out(call, &self.failing_places(setback))) {
            return false;
        }
        // A build often leaves the tests out.
        let is_in_a_test = self.named_files(setback).next().is_some_and(|file| self.facts.files[file].has_test_name());
        if is_in_the_code
            && is_in_a_test
            && !passed(Purpose::Test)
            && !runs_hooks(call)
            && !open.may_be_linted_by(attempts)
        {
            return false;
        }
        match check {
            // The call was at fault, or its surroundings, and now a check runs.
            _ if !is_in_the_code => passed_any && !matches!(kind, FailureKind::Network | FailureKind::Timeout),
            _ if needs_tests => has_changed || open.is_narrower_than(attempts),
            Check::Lint | Check::Format if !runs_hooks(call) && !open.may_be_linted_by(attempts) => false,
            Check::Lint | Check::Format | Check::Hook => has_changed && (passed(Purpose::Build) || runs_hooks(call)),
            Check::Program if !kind.is_static() => false,
            // Any check that now passes shows that the code loads.
            _ => has_changed && passed_any,
        }
    }

    /// The texts that may name the file or the package of its failing test.
    fn failing_places(&self, setback: &Setback) -> Vec<String> {
        let call = self.facts.call(setback.first);
        let failure = &call.failures[0];
        let mut places: Vec<_> = failure.test.iter().cloned().collect();
        for position in &failure.positions {
            let file = self.facts.files.find_from(&call.folder, &position.path);
            places.push(file.map_or(&position.path, |file| &self.facts.files[file].path).clone());
        }
        if let Some(result) = &self.run.call(setback.first).result {
            let output = crate::facts::ends_of(&result.output);
            places.extend(output.lines().filter(|line| line.starts_with("FAIL")).map(str::to_owned));
        }
        places
    }

    /// The last change since the setback last showed, preferring one to a file that it names.
    fn mending_step(&self, setback: &Setback) -> Option<StepId> {
        let since = &self.changes[self.changes.partition_point(|&(change, _)| change <= setback.last)..];
        let &(last, _) = since.last()?;
        let named: Vec<_> = self.named_files(setback).map(Some).collect();
        let in_its_files = since.iter().rev().take(MOST_CHANGES).find(|(_, file)| named.contains(file));
        Some(in_its_files.map_or(last, |&(change, _)| change).step)
    }

    /// The known file, if any, that each of its failures names first.
    fn named_files(&self, setback: &Setback) -> impl Iterator<Item = FileKey> + use<'a> {
        let (facts, call) = (self.facts, self.facts.call(setback.first));
        let positions = call.failures.iter().take(MOST_FAILURES).filter_map(|failure| failure.positions.first());
        positions.filter_map(|position| facts.files.find_from(&call.folder, &position.path))
    }

    fn finish(mut self) -> (Vec<Setback>, Vec<(CallId, usize)>) {
        for &(earlier, later) in self.continued.iter().rev() {
            if let fate @ Fate::Repaired { .. } = self.setbacks[later].fate {
                self.setbacks[earlier].fate = fate;
            }
            self.setbacks[earlier].fails_without_changes |= self.setbacks[later].fails_without_changes;
        }
        (self.setbacks, self.failed_calls)
    }
}

impl Failure {
    /// One test can fail first in one way and then, after an edit, in another.
    fn says_the_same(&self, other: &Self) -> bool {
        let words = |failure: &'_ Self| -> Vec<u8> {
            let telling = failure.line.split(' ').filter(|word| !word.contains("0x") && !word.contains("/tmp"));
            telling.flat_map(str::bytes).filter(u8::is_ascii_alphabetic).collect()
        };
        words(self) == words(other)
    }
}
