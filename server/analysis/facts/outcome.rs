//! Which of the things that a call set out to do happened.

use super::{CallFacts, Status};

/// A command line that writes a file and then runs it fails in the running.
pub(super) fn edits_took_effect(facts: &CallFacts) -> bool {
    match (facts.status, facts.failure()) {
        (Status::Rejected, _) => false,
        (Status::Failed, Some(failure)) => {
            let by_shell = ["sed: ", "bash: -c", "/bin/bash: -c", "/bin/sh: ", "patch: ", "error: "]
                .iter()
                .any(|start| failure.line.starts_with(start));
            facts.check().is_some() && !by_shell
        }
        _ => true,
    }
}
