use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Role, hunks};
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "empty-patch",
    severity: Severity::Error,
    mode: &taxonomy::MISSING_DELIVERABLE,
    prior: 0.0,
    preview: false,
    summary: "The submitted patch is empty, or holds only the agent's scratch files.",
    details: "Such a patch cannot solve anything. The cause is earlier: edits that never ran, matched nothing or were \
              reverted.\n\nIt applies only to formats that record the submitted patch.",
    check,
};

struct EmptyPatch {
    scratch_file: Option<String>,
}

impl Wording for EmptyPatch {
    fn headline(&self) -> String {
        match &self.scratch_file {
            Some(file) => format!("the submitted patch held only scratch files, such as {}", code(file)),
            None => "the submitted patch was empty".to_owned(),
        }
    }

    fn advice(&self) -> String {
        "Look at `git diff` before submitting, and make the change if it is not there".to_owned()
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let (Some(patch), Some(episode)) = (&context.facts.patch, context.facts.episodes.last()) else { return };
    let (text, files) = (patch.decode(), &context.facts.files);
    let hunks = hunks(&text);
    let is_scratch = |path: &str| files.find(path).is_some_and(|file| files[file].role == Role::Scratch);
    let scratch_file = match hunks.first() {
        None if text.trim().is_empty() => None,
        Some(first) if hunks.iter().all(|hunk| hunk.creates_file && is_scratch(&hunk.path)) => {
            Some(first.path.to_string())
        }
        _ => return,
    };
    let step = episode.last_step();
    findings.push(
        Finding::new(&RULE, step, EmptyPatch { scratch_file: scratch_file.clone() })
            .about(scratch_file.map(Subject::File))
            .with_evidence(context.first_call(step).map(|call| context.did(call, "")))
            .failing(),
    );
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_without_a_change_to_the_work() {
        let script = Script::new("Fix it").write("repro.py", "a");
        script.clone().patch("").fires("empty-patch", 1);
        script.clone().patch("--- /dev/null\n+++ b/repro.py\n@@ -0,0 +1 @@\n+a\n").fires("empty-patch", 1);
        script.patch("--- a/pool.py\n+++ b/pool.py\n@@ -1 +1 @@\n-a\n+b\n").silent("empty-patch");
    }
}
