//! Blame and rebuilt files on people's sessions, against what plain text replacement and the agent's own reads give.

use std::collections::BTreeMap;
use std::path::Path;

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, EditKind, FileKey, Status};
use trajlint_analysis::workspace::Body;
use trajlint_fixes::Past;
use trajlint_model::{CallId, StepId};
use trajlint_project::sessions::Sessions;
use trajlint_project::{Project, discover};

use crate::support::corpus;

/// Each session, analysed in an empty project.
fn each_session(mut visit: impl FnMut(&Project, &Path, &Analysis)) -> Option<()> {
    let (folder, root) = (corpus()?.join("sessions"), tempfile::tempdir().unwrap());
    let project = Project::with_defaults(root.path());
    for log in discover::traces(&folder) {
        if let Ok(trace) = project.load(&log) {
            visit(&project, &log, &project.analyse_offline(&trace, 0));
        }
    }
    Some(())
}

/// A file's text, and the step that wrote each line.
#[derive(Default)]
struct Written {
    text: String,
    authors: Vec<Option<StepId>>,
}

impl Written {
    fn become_text(&mut self, text: String, author: Option<StepId>) {
        let (old, new): (Vec<_>, Vec<_>) = (self.text.lines().collect(), text.lines().collect());
        let mut authors = vec![author; new.len()];
        for change in similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new) {
            if change.tag() == similar::DiffTag::Equal {
                authors[change.new_range()].copy_from_slice(&self.authors[change.old_range()]);
            }
        }
        *self = Self { text, authors };
    }
}

/// The file at the end, if its whole history is in the log: its first text, and then only edits that apply to that.
fn replayed(analysis: &Analysis, file: FileKey) -> Option<Written> {
    let (facts, mut written) = (analysis.facts(), None::<Written>);
    let edits = facts.edits_in(0..facts.steps.len()).filter(|(_, edit)| edit.file == file && edit.applied);
    for (call, edit) in edits {
        let recorded = analysis.run().call(call).result.as_ref()?.changes.first().and_then(|it| it.before.as_ref());
        if let Some(before) = recorded.map(|before| before.decode().into_owned()) {
            match &written {
                Some(written) if written.text != before => return None,
                Some(_) => {}
                None => written.insert(Written::default()).become_text(before, None),
            }
        }
        let (old, new) = (edit.old.decode(), edit.new.decode());
        let text = match (&edit.kind, &written) {
            _ if !edit.exact => return None,
            (EditKind::Write, Some(_)) => new.into_owned(),
            (EditKind::Write, None) if facts.files[file].created.is_some() => new.into_owned(),
            (EditKind::Replace { all: true }, Some(it)) => it.text.replace(&*old, &new),
            (EditKind::Replace { all: false }, Some(it)) if it.text.matches(&*old).count() == 1 => {
                it.text.replace(&*old, &new)
            }
            _ => return None,
        };
        written.get_or_insert_default().become_text(text, Some(call.step));
    }
    written
}

#[derive(Debug, Default)]
struct Tally {
    written: usize,
    right: usize,
    /// The lines that no step wrote, and those of them that were blamed on one.
    others: usize,
    wrongly_blamed: usize,
}

#[test]
fn lines_are_blamed_on_the_step_that_wrote_them() {
    let (mut tallies, mut files) = (BTreeMap::<&str, Tally>::new(), 0);
    let found = each_session(|project, log, analysis| {
        for (key, file) in analysis.facts().files.iter().filter(|(_, file)| !file.is_outside()) {
            let Some(written) = replayed(analysis, key) else { continue };
            files += 1;
            let as_left: Vec<_> = written.text.lines().map(str::to_owned).zip(written.authors).collect();
            let mut changed = Vec::new();
            for (index, (line, author)) in as_left.iter().enumerate() {
                changed.push((line.replace('\t', "  ").replace('\'', "\"").replace(", ", ","), *author));
                changed.extend((index % 20 == 7).then(|| (format!("by_hand({index})"), None)));
            }
            changed.rotate_left(as_left.len() / 2);
            let renamed = file.name.replace(file.base_name(), &format!("new-{}", file.base_name()));
            let cases =
                [("as left", &file.name, &as_left), ("changed", &file.name, &changed), ("renamed", &renamed, &as_left)];
            for (case, name, lines) in cases {
                let text: String = lines.iter().flat_map(|(line, _)| [line, "\n"]).collect();
                let blames = Sessions::at(project, &[log.to_owned()]).blame(&project.root.join(name), &text);
                let tally = tallies.entry(case).or_default();
                for ((_, author), blamed) in lines.iter().zip(&blames.lines) {
                    let blamed = blamed.as_ref().map(|blamed| blamed.author.step);
                    if author.is_some() {
                        (tally.written, tally.right) =
                            (tally.written + 1, tally.right + usize::from(blamed == *author));
                    } else {
                        tally.others += 1;
                        tally.wrongly_blamed += usize::from(blamed.is_some());
                    }
                }
            }
        }
    });
    if found.is_some() {
        println!("{files} files: {tallies:#?}");
        assert!(files > 100);
        for tally in [&tallies["as left"], &tallies["changed"]] {
            assert!(tally.right * 100 >= tally.written * 95 && tally.wrongly_blamed * 100 <= tally.others);
        }
    }
}

/// The numbers and lines that a read tool printed.
fn read_lines(analysis: &Analysis, call: CallId) -> Vec<(usize, String)> {
    let output = analysis.run().call(call).result.as_ref().map(|result| result.output.decode()).unwrap_or_default();
    let numbered = output.lines().map_while(|line| {
        let (number, text) = line.trim_start_matches(' ').split_once(['\t', '→'])?;
        Some((number.parse().ok().filter(|&number| number > 0)?, text.to_owned()))
    });
    // The tool cuts long lines.
    numbered.filter(|(_, text)| text.len() < 2000).collect()
}

fn agrees(text: &str, read: &[(usize, String)]) -> bool {
    let lines: Vec<_> = text.lines().collect();
    read.iter().all(|(number, line)| lines.get(number - 1).unwrap_or(&"").trim_end() == line.trim_end())
}

#[test]
fn a_file_that_is_called_exact_is_as_the_agent_next_reads_it() {
    let (mut exact, mut agreeing) = (0, 0);
    let found = each_session(|project, _, analysis| {
        for (id, call) in
            analysis.facts().calls().filter(|(_, call)| call.status == Status::Ok && call.command.is_none())
        {
            let ([Action::Read { file: key, .. }], read) = (&call.actions[..], read_lines(analysis, id)) else {
                continue;
            };
            let mut same_step = analysis.facts().calls_in(id.step.0..id.step.0 + 1).take(id.index);
            if read.is_empty() || same_step.any(|(_, call)| call.actions.iter().any(Action::changes_state)) {
                continue;
            }
            // A file that is only worked back from this very read would prove nothing.
            let file = Past { analysis, workspace: project }.file(*key, id.step.0);
            if analysis.history(*key).after_steps(id.step.0).is_exact() && file.doubt.is_none() {
                exact += 1;
                agreeing += usize::from(matches!(file.body, Body::Whole(text) if agrees(&text, &read)));
            }
        }
    });
    if found.is_some() {
        println!("{agreeing} of {exact} files agree");
        assert!(exact > 100 && agreeing * 100 >= exact * 99);
    }
}
