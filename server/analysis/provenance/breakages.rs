//! Each error's life: the edit that brought it on, how often it came back, and whether it was repaired.

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, Run, StepId};

use crate::facts::{Action, CallFacts, Facts, Failure, FailureKind, FileKey, Purpose, Role, Status};

/// A passing check is compared with this many of the latest errors that are still open.
const MOST_OPEN: usize = 64;

#[derive(Clone, Debug)]
pub struct Breakage {
    pub first: CallId,
    pub last: CallId,
    pub times: usize,
    /// What was being run, if the error is a check's.
    pub check: Option<Purpose>,
    /// The last step at which the same check passed.
    pub passed_before: Option<StepId>,
    /// The edit to the work that most likely brought it on.
    pub cause: Option<(CallId, FileKey)>,
    /// The definition that it misses, which that edit removed.
    pub removed: Option<String>,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Open,
    /// The same thing was tried at this step, and worked.
    Repaired(StepId),
    /// The same thing was tried at this step, and failed in another way.
    Replaced(StepId),
}

impl Breakage {
    pub fn failure<'a>(&self, facts: &'a Facts) -> &'a Failure {
        facts.call(self.last).failure().expect("a breakage is made of failed calls")
    }
}

pub(super) fn trace(run: &Run, facts: &Facts) -> Vec<Breakage> {
    let mut history = History {
        run,
        facts,
        breakages: Vec::new(),
        open: Vec::new(),
        passes: FxHashMap::default(),
        edits: FxHashMap::default(),
        last_edit: None,
        last_build: None,
    };
    for (id, call) in facts.calls() {
        history.note_edits(id, call);
        let attempt = attempt(&run.call(id).tool, call);
        match (call.status, call.failure()) {
            (Status::Failed, Some(failure)) => history.fail(id, call, attempt, failure),
            (Status::Ok, _) if call.garbled.is_none() => history.pass(id, call, attempt),
            _ => {}
        }
    }
    history.breakages
}

/// What the call tries, in words that a retry shares.
fn attempt(tool: &str, call: &CallFacts) -> String {
    match (call.check().or(call.executions().next_back()), call.actions.last()) {
        (Some(execution), _) => execution.key.clone(),
        (None, Some(Action::Edit(edit))) => format!("edit {:?}", edit.file),
        (None, Some(Action::Install)) => "install".to_owned(),
        (None, Some(Action::Fetch)) => "fetch".to_owned(),
        _ => tool.to_owned(),
    }
}

struct History<'a> {
    run: &'a Run,
    facts: &'a Facts,
    breakages: Vec<Breakage>,
    /// Each attempt that last failed, with the index of its breakage.
    open: Vec<(String, usize)>,
    passes: FxHashMap<String, StepId>,
    edits: FxHashMap<FileKey, CallId>,
    last_edit: Option<(CallId, FileKey)>,
    /// The last build that passed.
    last_build: Option<CallId>,
}

impl History<'_> {
    fn note_edits(&mut self, id: CallId, call: &CallFacts) {
        for action in call.actions.iter().filter(|_| call.status != Status::Rejected) {
            match action {
                Action::Edit(edit) if edit.applied && self.facts.files[edit.file].role == Role::Source => {
                    self.edits.insert(edit.file, id);
                    self.last_edit = Some((id, edit.file));
                }
                Action::Revert { files, .. } if files.is_empty() => (self.edits, self.last_edit) = Default::default(),
                Action::Revert { files, .. } => {
                    files.iter().for_each(|file| _ = self.edits.remove(file));
                    self.last_edit.take_if(|(_, file)| files.contains(file));
                }
                _ => {}
            }
        }
    }

    fn fail(&mut self, id: CallId, call: &CallFacts, attempt: String, failure: &Failure) {
        if let Some(at) = self.open.iter().position(|(open, _)| *open == attempt) {
            let earlier = &mut self.breakages[self.open[at].1];
            if earlier.failure(self.facts).signature() == failure.signature() {
                (earlier.last, earlier.times) = (id, earlier.times + 1);
                return;
            }
            earlier.fate = Fate::Replaced(id.step);
            self.open.remove(at);
        }
        let check = call.check().map(|check| check.purpose);
        let in_stack = failure.positions.iter().find_map(|frame| {
            let file = self.facts.files.find(&frame.path)?;
            Some((*self.edits.get(&file)?, file))
        });
        let is_outside =
            matches!(failure.kind, FailureKind::MissingDependency | FailureKind::Network | FailureKind::Permission);
        let removal = super::removals::find(self.run, self.facts, id, &failure.message);
        // An edit that has compiled since is not why the code no longer does.
        let is_suspect = |(edit, _): &(CallId, FileKey)| !failure.breaks_build() || Some(*edit) > self.last_build;
        let passed_before = self.passes.get(&attempt).copied().filter(|_| check.is_some());
        // A library's warning that is raised as an error tells of the set-up, unless the check passed before the edit.
        let is_of_the_set_up = passed_before.is_none() && failure.line.contains("Warning: ");
        let cause = removal
            .as_ref()
            .map(|it| (it.call, it.file))
            .or(in_stack.filter(is_suspect))
            .or(self.last_edit.filter(|edit| is_suspect(edit) && !is_of_the_set_up))
            .filter(|_| check.is_some() && !is_outside);
        if self.open.len() == MOST_OPEN {
            self.open.remove(0);
        }
        self.open.push((attempt, self.breakages.len()));
        self.breakages.push(Breakage {
            first: id,
            last: id,
            times: 1,
            check,
            passed_before,
            cause,
            removed: removal.map(|it| it.definition),
            fate: Fate::Open,
        });
    }

    fn pass(&mut self, id: CallId, call: &CallFacts, attempt: String) {
        let check = call.check().map(|check| check.purpose);
        self.open.retain(|(failed, index)| {
            let breakage = &mut self.breakages[*index];
            let stopped_early = !matches!(
                breakage.failure(self.facts).kind,
                FailureKind::Assertion | FailureKind::Exception | FailureKind::Network | FailureKind::Timeout
            );
            // Any check that now passes shows that the code loads; only one that covers it shows that a test passes.
            let is_repaired = *failed == attempt
                || (check.is_some() && breakage.check.is_some() && stopped_early)
                || (check == Some(Purpose::Test) && breakage.check == check && failed.starts_with(&attempt));
            if is_repaired {
                breakage.fate = Fate::Repaired(id.step);
            }
            !is_repaired
        });
        if check == Some(Purpose::Build) {
            self.last_build = Some(id);
        }
        if check.is_some() {
            self.passes.insert(attempt, id.step);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn a_raised_warning_is_an_edits_fault_only_if_the_check_had_passed() {
        let has_cause = |script: Script| {
            let script = script.edit("pool.py", "a", "b").failing("pytest", "E   StaleWarning: the table has expired");
            script.analyse().provenance().breakages[0].cause.is_some()
        };
        assert!(!has_cause(Script::new("Fix it")));
        assert!(has_cause(Script::new("Fix it").shell("pytest", crate::testing::PASSING)));
    }

    #[test]
    fn an_edit_that_compiled_is_not_the_cause_of_a_later_compile_error() {
        let cause = |script: Script| {
            let analysis = script.failing("make all", "pool.c:3:1: error: unknown type name 'lock'").analyse();
            analysis.provenance().breakages[0].cause.map(|(edit, _)| edit.step.number())
        };
        let edited = Script::new("Fix it").edit("pool.c", "a", "b");
        assert_eq!((cause(edited.clone()), cause(edited.shell("make", ""))), (Some(1), None));
    }
}
