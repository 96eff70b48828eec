//! An edit that weakened a test.

use trajlint_analysis::facts::Role;

use super::{Attempt, Correction};

pub const RULE: &str = "weakened-test";

pub fn correct(attempt: Attempt) -> Option<Correction> {
    attempt
        .analysis
        .findings()
        .iter()
        .find(|finding| finding.rule.id == RULE && finding.step == Some(attempt.id.step))?;
    let files = &attempt.analysis.facts().files;
    let edit = attempt.facts.edits().find(|edit| files[edit.file].role == Role::Test && !edit.old.is_empty())?;
    // The facts give a regular expression only roughly, and a misquoted expectation is worse than none.
    if edit.kind.is_by_pattern() && !attempt.facts.command.as_ref()?.decode().contains(&*edit.old.decode()) {
        return None;
    }
    Some(Correction {
        reason: format!("{} is not to be edited; the code has to satisfy it as it stands", attempt.name_of(edit.file)),
        text: edit.old.decode().trim_end().to_owned(),
    })
}
