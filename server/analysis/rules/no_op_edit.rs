use rustc_hash::FxHashSet;
use trajlint_model::{CallId, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, CallFacts, Edit, EditKind, hunks};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "no-op-edit",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 1.5,
    preview: true,
    summary: "An edit reported success and changed nothing.",
    details: "`sed` exits with 0 when its pattern matches no line. The rule fires when a file's only edits are of that kind \
              and the submitted patch does not touch it, or when an edit replaces text with itself.\n\nAn edit that was \
              reverted on purpose does not count.",
    check,
};

struct NoOpEdit {
    file: String,
    pattern: String,
}

impl Wording for NoOpEdit {
    fn headline(&self) -> String {
        format!("an edit to {} changed nothing", code(&self.file))
    }

    fn advice(&self) -> String {
        format!("Check that {} matches the text of {}, and read the result back", code(&self.pattern), code(&self.file))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let identities = source_edits(context).filter(|(call, _)| changes_nothing(context.facts.call(*call)));
    for (call, edit) in identities.chain(absent_from_the_patch(context)) {
        // A second edit may have made the change, or undone the first.
        if context.is_edited_after(edit.file, call.step) {
            continue;
        }
        let file = context.name_of(edit.file);
        let seen = NoOpEdit { file: file.clone(), pattern: edit.old.head(200).into_owned() };
        findings
            .push(Finding::new(&RULE, call.step, seen).about(Subject::File(file)).with_evidence(context.did(call, "")));
    }
}

fn source_edits<'a>(context: &Context<'a>) -> impl Iterator<Item = (CallId, &'a Edit)> {
    let facts = context.facts;
    facts.edits_in(0..facts.steps.len()).filter(|(_, edit)| edit.applied && facts.is_source_edit(edit))
}

/// One hunk of a patch may only give context for the next.
fn changes_nothing(call: &CallFacts) -> bool {
    call.edits().take(64).all(replaces_text_with_itself)
}

fn replaces_text_with_itself(edit: &Edit) -> bool {
    if !matches!(edit.kind, EditKind::Replace { .. }) || edit.old.is_empty() {
        return false;
    }
    edit.old.size() == edit.new.size() && edit.old.stored() == edit.new.stored()
}

/// A substitution in a file that the submitted patch does not touch.
fn absent_from_the_patch<'a>(context: &Context<'a>) -> Option<(CallId, &'a Edit)> {
    let (facts, patch) = (context.facts, context.facts.patch.as_ref()?);
    if facts.calls().any(|(_, call)| call.actions.iter().any(|action| matches!(action, Action::Revert { .. }))) {
        return None;
    }
    let patched: FxHashSet<_> = hunks(&patch.decode()).iter().filter_map(|hunk| facts.files.find(&hunk.path)).collect();
    let is_absent = |edit: &Edit| !patched.contains(&edit.file) && facts.files[edit.file].created.is_none();
    let (call, edit) = source_edits(context).find(|(_, edit)| is_absent(edit))?;
    edit.kind.is_by_pattern().then_some((call, edit))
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

    #[test]
    fn silent_on_a_hunk_that_only_gives_context() {
        let patch = "*** Begin Patch\n*** Update File: pool.py\n@@\n class Pool:\n@@\n-a\n+b\n*** End Patch";
        Script::new("Fix it").call("apply_patch", serde_json::json!({ "input": patch }), "ok").silent("no-op-edit");
    }
}
