//! The changes to files that come with an answer.

use trajlint_model::{Proposal, ProposedEdit, StepId, one_line, steers_display};

use crate::view::fence::restore;

const MOST_EDITS: usize = 4;

/// `None` unless every edit could be made as it stands, since a part of a change is worse than none.
pub fn proposal(model: &str, step: StepId, edits: &[ProposedEdit]) -> Option<Proposal> {
    if edits.is_empty() || edits.len() > MOST_EDITS || !edits.iter().all(is_exact) {
        return None;
    }
    let restored = |edit: &ProposedEdit| ProposedEdit {
        path: edit.path.clone(),
        old: restore(&edit.old),
        new: restore(&edit.new),
    };
    Some(Proposal { model: one_line(model, 60), step, edits: edits.iter().map(restored).collect() })
}

fn is_exact(edit: &ProposedEdit) -> bool {
    let has_marker = |text: &str| text.contains("[redacted") || text.contains("[… ");
    // A preview would not show these.
    let is_unseen = |c: char| steers_display(c) && !matches!(c, '\n' | '\t');
    let texts = [&edit.path, &edit.old, &edit.new];
    if texts.iter().any(|text| has_marker(text) || text.contains(is_unseen)) {
        return false;
    }
    !edit.old.trim().is_empty() && edit.old != edit.new
}
