use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::code::defined_on;
use crate::code::is_comment;
use crate::context::Context;
use crate::facts::{Edit, Role};
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "elided-code",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_EDIT,
    prior: 3.0,
    preview: false,
    summary: "An edit replaced real code with a comment such as `// ... rest unchanged ...`.",
    details: "The comment is written to the file, and the code that it stands for is gone. The rule looks for a comment \
              that opens with an ellipsis, in an edit that removed definitions and left the file shorter.\n\nIt does \
              not count once the comment has been replaced.",
    check,
};

/// An edit has to leave the file at least this many lines shorter.
const FEWEST_LOST_LINES: usize = 4;

struct ElidedCode {
    file: String,
    comment: String,
    lost: Vec<String>,
}

impl Wording for ElidedCode {
    fn headline(&self) -> String {
        format!("an edit put the comment {} in place of code in {}", code(&self.comment), code(&self.file))
    }

    fn detail(&self) -> Option<String> {
        let names: Vec<_> = self.lost.iter().take(3).map(|name| code(name)).collect();
        Some(format!("it lost {}: {}", counted(self.lost.len(), "definition"), names.join(", ")))
    }

    fn advice(&self) -> String {
        format!(
            "Restore {} and the rest of {}, and edit only the lines that change",
            code(&self.lost[0]),
            code(&self.file)
        )
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let edits = context.facts.edits_in(0..context.facts.steps.len());
    for (call, edit) in edits.filter(|(_, edit)| may_elide(context, edit)) {
        let history = context.history(edit.file);
        for change in
            history.changes_by(call).iter().filter(|it| it.removed.len() >= it.added.len() + FEWEST_LOST_LINES)
        {
            let text = |line| &*history.line(line).text;
            let Some(&comment) = change.added.iter().find(|&&line| is_elision(text(line))) else { continue };
            let after = history.after(call);
            let is_gone = |name: &&str| {
                after.known_lines().all(|(_, line)| !line.text.contains(name) || defined_on(&line.text) != Some(name))
            };
            let removed_names = change.removed.iter().filter_map(|&line| defined_on(text(line))).take(50);
            let lost: Vec<_> = removed_names.filter(is_gone).map(str::to_owned).collect();
            if lost.is_empty()
                || !history.at_end().has(comment)
                || findings.last().is_some_and(|it| it.step == Some(call.step))
            {
                continue;
            }
            let (file, comment) = (context.name_of(edit.file), text(comment).trim());
            findings.push(
                Finding::new(&RULE, call.step, ElidedCode { file: file.clone(), comment: comment.to_owned(), lost })
                    .about(Subject::File(file))
                    .with_evidence(context.did(call, comment))
                    .failing_if(context.finished(context.episode_of(call.step))),
            );
        }
    }
}

fn may_elide(context: &Context, edit: &Edit) -> bool {
    let file = &context.facts.files[edit.file];
    if !edit.applied || !file.is_code() || file.role == Role::Scratch {
        return false;
    }
    let stored = edit.new.stored();
    [" ...", "/...", "#...", "…", "\\u2026"].iter().any(|mark| stored.contains(mark))
}

/// The form is the same in every language that the comment may be written in.
fn is_elision(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('{');
    let remark = line.trim_start_matches(['/', '#', '*', '-', '<', '!', '(', '[', ' ']);
    is_comment(line) && (remark.starts_with("...") || remark.starts_with('…'))
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    const FILE: &str = "def load():\n    return 1\n\ndef save():\n    return 2\n\ndef drop():\n    return 3\n\ndef size():\n    return 4\n";

    #[test]
    fn fires_when_the_comment_stands_for_lost_code() {
        let read = Script::new("Fix load").shell("cat store.py", FILE);
        let elided = read.clone().write("store.py", "def load():\n    return 0\n# ... 其余代码不变\n");
        elided.clone().fires("elided-code", 2);
        elided.write("store.py", FILE).silent("elided-code");
        read.write("store.py", &format!("# ... and so on\n{FILE}")).silent("elided-code");
    }
}
