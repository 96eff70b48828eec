//! Which of the things that a call set out to do happened, once its output has been read.

use trajlint_model::CallResult;

use super::{Action, CallFacts, Check, EditKind, Execution, Failure, Purpose, Status};

/// What it takes for an action to happen. The indexes are of the call's actions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Guard {
    /// It is in a branch that may not have been taken.
    pub is_doubtful: bool,
    /// The execution that must succeed first.
    pub after: Option<usize>,
    /// The execution that does it.
    pub made_by: Option<usize>,
}

/// Parallel to a command line's actions and operations.
#[derive(Debug, Default)]
pub(super) struct Guards {
    pub of_actions: Vec<Guard>,
    pub of_operations: Vec<Guard>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fate {
    Ran,
    Unknown,
    Skipped,
}

/// Whether the log itself says that the call failed, in either of the ways that formats have.
pub(crate) fn is_flagged(result: &CallResult) -> bool {
    result.is_error || result.exit_code.is_some_and(|code| code != 0)
}

pub(super) fn settle(facts: &mut CallFacts, guards: &Guards, is_flagged: bool) {
    // The shell's own commands have been told apart already, unless a tool refused in words of its own.
    let is_of_check = facts.executions().next().is_some() || facts.failure().is_some_and(|it| it.check.is_some());
    let is_refusal = facts.command.is_none() || !is_flagged && !is_of_check;
    match facts.status {
        Status::Ok => {}
        Status::Pending => facts.operations.clear(),
        Status::Rejected => refuse(facts),
        Status::Failed if is_refusal => refuse(facts),
        Status::Failed => drop_what_did_not_run(facts, guards),
    }
}

fn refuse(facts: &mut CallFacts) {
    facts.operations.clear();
    facts.actions.iter_mut().filter_map(Action::as_edit_mut).for_each(|edit| edit.applied = false);
}

fn drop_what_did_not_run(facts: &mut CallFacts, guards: &Guards) {
    let suspects = suspects(facts);
    let mut fates: Vec<Fate> = Vec::with_capacity(guards.of_actions.len());
    let fate_of = |guard: &Guard, fates: &[Fate]| {
        let Some(run) = guard.after else { return Fate::Ran };
        let before = fates.get(run).copied().unwrap_or(Fate::Unknown);
        if !suspects.contains(&run) {
            return before;
        }
        // One of the suspects failed, so nothing that needs them all has run.
        let needs_all = suspects.last() == Some(&run) && (suspects.len() == 1 || before != Fate::Ran);
        if needs_all || before == Fate::Skipped { Fate::Skipped } else { Fate::Unknown }
    };
    for (guard, action) in guards.of_actions.iter().zip(&mut facts.actions) {
        let fate = fate_of(guard, &fates);
        fates.push(fate);
        if let Action::Edit(edit) = action {
            edit.exact &= fate == Fate::Ran;
            // A program that fails may not have got as far as its output.
            let maker_failed = guard.made_by.is_some_and(|run| suspects == [run]);
            edit.applied &= !maker_failed && (edit.kind != EditKind::Generated || edit.copied_from.is_some());
        }
    }
    let mut of_operations = guards.of_operations.iter();
    facts.operations.retain(|_| of_operations.next().is_some_and(|guard| fate_of(guard, &fates) == Fate::Ran));
    let mut fates = fates.into_iter();
    facts.actions.retain(|_| fates.next() != Some(Fate::Skipped));
}

/// The executions of which one gave the call's failure.
fn suspects(facts: &CallFacts) -> Vec<usize> {
    let matching = |fits: &dyn Fn(&Execution, &Failure) -> bool| -> Vec<usize> {
        let fits = |action: &Action| match (action, facts.failure()) {
            (Action::Run(execution), Some(failure)) => fits(execution, failure),
            _ => false,
        };
        (0..facts.actions.len()).filter(|&index| fits(&facts.actions[index])).collect()
    };
    let is_its_tool = |execution: &Execution, failure: &Failure| execution.key.split(' ').next() == Some(failure.tool);
    let is_its_script = |execution: &Execution, failure: &Failure| {
        let script = execution.key.split([' ', '/']).next_back().filter(|_| execution.file.is_some());
        failure.positions.last().is_some_and(|outermost| outermost.path.rsplit('/').next() == script)
    };
    let is_its_kind = |execution: &Execution, failure: &Failure| {
        failure.check == Some(Check::Test) && execution.purpose == Purpose::Test
    };
    let by_evidence = [matching(&is_its_kind), matching(&is_its_tool), matching(&is_its_script)];
    by_evidence.into_iter().find(|suspects| !suspects.is_empty()).unwrap_or_else(|| matching(&|_, _| true))
}
