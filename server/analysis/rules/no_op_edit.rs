use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, Edit, EditKind, hunks};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "no-op-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 1.5,
    summary: "An edit reported success and changed nothing.",
    details: "`sed` exits with 0 when its pattern matches no line. The rule fires when a file's only edits are of that kind \
              and the submitted patch does not touch it, or when an edit replaces text with itself.\n\nAn edit that was \
              reverted on purpose does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let facts = context.facts;
    let edits = || facts.edits_in(0..facts.steps.len()).filter(|(_, edit)| edit.applied && facts.is_source_edit(edit));
    let is_identity = |edit: &Edit| {
        matches!(edit.kind, EditKind::Replace { .. })
            && !edit.old.is_empty()
            && edit.old.size() == edit.new.size()
            && edit.old.stored() == edit.new.stored()
    };
    let mut idle: Vec<_> =
        edits().filter(|(call, edit)| is_identity(edit) && !context.is_edited_after(edit.file, call.step)).collect();
    let reverts =
        facts.calls().any(|(_, call)| call.actions.iter().any(|action| matches!(action, Action::Revert { .. })));
    if let Some(patch) = context.run.patch.as_ref().filter(|_| !reverts) {
        let patched: rustc_hash::FxHashSet<_> =
            hunks(&patch.decode()).iter().filter_map(|hunk| facts.files.find(&hunk.path)).collect();
        let mut unpatched =
            edits().filter(|(_, edit)| !patched.contains(&edit.file) && facts.files[edit.file].created.is_none());
        // A second edit may have undone the first.
        let only = unpatched
            .next()
            .filter(|(call, edit)| edit.kind.is_by_pattern() && !context.is_edited_after(edit.file, call.step));
        idle.extend(only);
    }
    for (call, edit) in idle {
        let file = context.file_name(edit.file);
        sightings.push(Sighting {
            instead: format!(
                "Check that {} matches the text of {file}, and read the result back",
                code(&edit.old.head(200))
            ),
            evidence: vec![context.did(call, "")],
            ..RULE.sighting(call.step, format!("an edit to {file} changed nothing"))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_when_the_patch_lacks_the_file() {
        let edited = Script::new("Fix it").shell("sed -i 's/a/b/' pool.py", "");
        edited.clone().patch("").fires("no-op-edit", 1);
        edited.patch("--- a/pool.py\n+++ b/pool.py\n@@ -1 +1 @@\n-a\n+b\n").silent("no-op-edit");
    }

    #[test]
    fn fires_when_text_replaces_itself() {
        Script::new("Fix it").edit("pool.py", "a", "a").fires("no-op-edit", 1);
    }
}
