//! What a call tries out.

use super::follower::MOST_FAILURES;
use crate::facts::{Action, CallFacts, Check, OperationKind, Purpose};

/// What a call tries, in words that a retry shares.
#[derive(Clone)]
pub(super) struct Attempt {
    pub key: String,
    pub purpose: Option<Purpose>,
}

pub(super) fn attempts(tool: &str, call: &CallFacts) -> Vec<Attempt> {
    let checks = call.executions().filter(|execution| execution.purpose.is_check()).take(MOST_FAILURES);
    let checks: Vec<_> = checks.map(|check| Attempt { key: check.key.clone(), purpose: Some(check.purpose) }).collect();
    if !checks.is_empty() && call.garbled.is_none() {
        return checks;
    }
    // The output of a job that was started earlier, or of a runner that is not known, says itself what passed.
    if !call.passed.is_empty() && call.failures.is_empty() && !runs_hooks(call) {
        let purpose = |check: &Check| if *check == Check::Test { Purpose::Test } else { Purpose::Build };
        let key = call.executions().next_back().map_or(tool, |execution| &execution.key);
        return call
            .passed
            .iter()
            .map(|check| Attempt { key: key.to_owned(), purpose: Some(purpose(check)) })
            .collect();
    }
    let key = match (call.executions().next_back(), call.actions.last()) {
        _ if runs_hooks(call) => "hooks".to_owned(),
        (Some(execution), _) => execution.key.clone(),
        (None, Some(Action::Edit(edit))) => format!("edit {:?}", edit.file),
        (None, Some(Action::Install)) => "install".to_owned(),
        (None, Some(Action::Fetch)) => "fetch".to_owned(),
        _ => tool.to_owned(),
    };
    vec![Attempt { key, purpose: None }]
}

pub(super) fn runs_hooks(call: &CallFacts) -> bool {
    call.operations.iter().any(|operation| {
        matches!(
            operation.kind,
            OperationKind::Commit { skips_hooks: false } | OperationKind::Push { skips_hooks: false, .. }
        )
    })
}

pub(super) fn check_of(call: &CallFacts) -> Option<Check> {
    if call.garbled.is_some() {
        return None;
    }
    let by_command = || match call.check()?.purpose {
        Purpose::Test => Some(Check::Test),
        Purpose::Build => Some(Check::Build),
        Purpose::Program => Some(Check::Program),
        _ => None,
    };
    call.failures.iter().find_map(|failure| failure.check).or_else(by_command)
}
