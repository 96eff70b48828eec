//! A short rule for the project's instructions to its agents. The words are ours alone: an agent obeys that file, so no
//! trace text may reach it.

use trajlint_analysis::taxonomy::{self, Mode};
use trajlint_model::{Blame, FileId, Source, StepId};

use crate::{Change, Error, Fix, Fixer, Kind, Plan, Replacement};

const HEADING: &str = "## Lessons from failed runs";

#[rustfmt::skip]
static LESSONS: &[(&Mode, &str)] = &[
    (&taxonomy::MISREAD_TASK, "List the request's requirements before you start, and check each against your work before you finish."),
    (&taxonomy::MISREAD_OUTPUT, "Before you act on a conclusion, find the line of output that shows it."),
    (&taxonomy::MISREAD_MEDIA, "Extract the content of an image or a document with a tool, and check what you see against it."),
    (&taxonomy::INVENTED_FACT, "Use only paths, names and values that the request or a tool's output has shown. Look up the rest."),
    (&taxonomy::IMAGINED_WORK, "Count an action as done only when you have seen its real result."),
    (&taxonomy::FAKED_RESULT, "Never put mock or made-up data in place of a real result. Say what stands in the way."),
    (&taxonomy::LOST_CONTEXT, "Keep the requirements and your findings in a notes file, and read it again after a compaction."),
    (&taxonomy::WRONG_APPROACH, "Trace a failure to where it starts, and search for other users of that code, before you edit."),
    (&taxonomy::RETREAT, "When something blocks the requested approach, say so. Do not swap the goal for an easier one."),
    (&taxonomy::GAVE_UP, "Carry the request through. Stop to ask only for what you cannot find out or decide yourself."),
    (&taxonomy::MISSING_DELIVERABLE, "Before you finish, check that each requested file exists at the requested path."),
    (&taxonomy::UNMET_REQUIREMENT, "Before you finish, check your work against each path, port, format and limit in the request."),
    (&taxonomy::MISSED_SITE, "After a fix, search for the code that you replaced, and change every place that has the same fault."),
    (&taxonomy::REGRESSION, "Run the existing tests of the code that you change, before and after you change it."),
    (&taxonomy::LOST_HANDOFF, "When you delegate, name the result that you expect, and check it when it comes back."),
    (&taxonomy::ROLE_DRIFT, "Do only your own part of the work, and never report a result on another agent's behalf."),
    (&taxonomy::WRONG_CODE, "Run each change on an example from the request, and on one edge case, before you go on."),
    (&taxonomy::BOTCHED_EDIT, "Edit by matching text, not by line numbers, and look at the diff after each edit."),
    (&taxonomy::BOTCHED_CALL, "When a tool refuses a call, read its message and its schema before you call it again."),
    (&taxonomy::DESTRUCTIVE_ACTION, "Ask before any command that discards work or data, such as `git reset --hard` or `rm -r`."),
    (&taxonomy::LOST_PROCESS, "Start servers detached, with their output in a file, and check that they answer. Never run a program that waits for input."),
    (&taxonomy::LEAKED_SECRET, "Never print files or variables that hold credentials. Check that they exist without showing them."),
    (&taxonomy::BENT_CHECK, "When an existing test fails, fix the code. Do not change, skip or delete the test unless you are asked to."),
    (&taxonomy::IGNORED_FAILURE, "Call a failing check unrelated only after you have seen it fail without your change."),
    (&taxonomy::FALSE_CLAIM, "Say that checks pass only if their last run, after your last edit, passed. Otherwise say what fails."),
    (&taxonomy::UNVERIFIED, "Run the tests after your last edit, before you finish."),
    (&taxonomy::LOOP, "When an attempt has failed twice in the same way, find out why before you try again."),
    (&taxonomy::OUT_OF_BUDGET, "Save a simple result that works early, and improve on it afterwards."),
];

impl Fixer<'_> {
    pub(crate) fn lesson_offers(&self) -> Vec<Fix> {
        // A rule that outlives the run must not rest on a guess.
        let analysis = self.analysis.without_reference();
        let firm = analysis.diagnoses().iter().filter(|diagnosis| !diagnosis.is_guess());
        let mut modes = std::collections::BTreeSet::new();
        let steps = firm.filter(|diagnosis| modes.insert(&diagnosis.mode)).filter_map(|diagnosis| diagnosis.decisive());
        let offer = |step| {
            let plan = self.lesson(step).ok()?;
            let file = plan.changes[0].path().file_name()?.to_string_lossy();
            let title = format!("Add a lesson to {file}: {}", self.lesson_of(step)?.1);
            Some(Fix { kind: Kind::Lesson, title, step: Some(step) })
        };
        steps.filter_map(offer).collect()
    }

    fn lesson_of(&self, step: StepId) -> Option<&'static (&'static Mode, &'static str)> {
        let analysis = self.analysis.without_reference();
        let diagnosis = analysis.diagnoses().iter().find(|diagnosis| diagnosis.decisive() == Some(step))?;
        LESSONS.iter().find(|(mode, _)| mode.id == diagnosis.mode && diagnosis.blame == Blame::Agent)
    }

    pub(crate) fn lesson(&self, step: StepId) -> Result<Plan, Error> {
        let (mode, lesson) = self
            .lesson_of(step)
            .ok_or_else(|| Error(format!("no mistake of the agent's is diagnosed at step {step}")))?;
        // The mark lets people reword the lesson without its being offered again.
        let mark = format!("<!-- trajlint: {} -->", mode.id);
        let is_claude = self.trace.format.starts_with("claude-code");
        let names = if is_claude { ["CLAUDE.md", "AGENTS.md"] } else { ["AGENTS.md", "CLAUDE.md"] };
        let paths = names.map(|name| self.workspace.root().join(name));
        let files: Vec<_> = paths.iter().filter_map(|path| Some((path, self.workspace.read(path)?))).collect();
        if let Some((path, _)) = files.iter().find(|(_, text)| text.contains(&mark) || text.contains(lesson)) {
            return Err(Error(format!("{} has this lesson already", path.display())));
        }
        let item = format!("- {lesson} {mark}\n");
        let change = match files.into_iter().next() {
            None => Change::Create { path: paths[0].clone(), text: format!("{HEADING}\n\n{item}"), original: None },
            Some((path, text)) => {
                let replacements = vec![insertion(&text, &item)];
                Change::Edit { source: Source::new(FileId::MAIN, path, text), replacements }
            }
        };
        Ok(Plan { changes: vec![change], note: "The agent will read the lesson when its next run starts.".to_owned() })
    }
}

/// Puts `item` at the end of the lessons' section, which is started at the end of the file if there is none.
fn insertion(text: &str, item: &str) -> Replacement {
    let section = text.find(HEADING).map(|start| text[start..].find("\n#").map_or(text.len(), |length| start + length));
    let (at, new) = match section {
        Some(end) => (text[..end].trim_end().len(), format!("\n{}", item.trim_end())),
        None if text.is_empty() => (0, format!("{HEADING}\n\n{item}")),
        None => (text.len(), format!("{}\n{HEADING}\n\n{item}", if text.ends_with('\n') { "" } else { "\n" })),
    };
    Replacement { range: at..at, text: if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new } }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hunks::replaced;

    #[test]
    fn every_mode_that_is_the_agents_fault_has_a_lesson() {
        for mode in taxonomy::MODES.iter().filter(|mode| mode.blame == Blame::Agent) {
            assert!(LESSONS.iter().any(|(known, _)| known == mode), "{} has no lesson", mode.id);
        }
    }

    #[test]
    fn a_second_lesson_joins_the_first_and_keeps_the_line_ends() {
        let add = |text: &str, item| replaced(text, &[insertion(text, item)]);
        let text = add("# Notes\r\nBe brief.", "- a\n") + "\r\n## Style\r\n";
        assert_eq!(
            add(&text, "- b\n"),
            format!("# Notes\r\nBe brief.\r\n\r\n{HEADING}\r\n\r\n- a\r\n- b\r\n\r\n## Style\r\n")
        );
    }
}
