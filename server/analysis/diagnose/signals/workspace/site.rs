//! The place that the run went on to change. An agent that has made up its mind checks that place, and names it.

use std::ops::Range;

use super::{Cues, Work};
use crate::code;
use crate::facts::{Action, FileKey, Purpose, paths_in};
use crate::speech::Act;
use crate::workspace::Line;

/// Each is searched for in every step.
const MOST_NAMES: usize = 12;
const MOST_PARSED_LINES: usize = 1500;

pub fn gather(work: &Work, cues: &mut Cues) {
    let (problem, facts) = (work.problem, work.problem.context.facts);
    for id in problem.step_ids().skip(1) {
        let tried = facts.steps[id.0 - 1]
            .calls
            .iter()
            .any(|call| call.check().is_some_and(|it| it.purpose == Purpose::Program));
        cues.mark(tried.then_some(id), "follows-an-experiment", 0.2);
    }
    let mut files: Vec<_> = problem
        .lineage()
        .lines
        .iter()
        .map(|(file, _)| *file)
        .filter(|&file| facts.files[file].created.is_none())
        .collect();
    files.sort();
    files.dedup();
    let mut names: Vec<_> = files.iter().take(MOST_NAMES).map(|&file| facts.files[file].base_name()).collect();
    if names.is_empty() {
        return;
    }
    let mut has_looked = false;
    for id in problem.step_ids() {
        let mut commands =
            facts.step(id).calls.iter().filter_map(|call| call.command.as_ref()).map(|command| command.head(400));
        let touches = facts.step(id).actions().filter_map(Action::file).any(|file| files.binary_search(&file).is_ok())
            || commands.any(|command| paths_in(&command).any(|path| names.iter().any(|name| path.ends_with(name))));
        let edits =
            facts.step(id).actions().any(|action| matches!(action, Action::Edit(edit) if facts.is_source_edit(edit)));
        cues.mark((!has_looked).then_some(id), "not-yet-seen", -0.6);
        cues.mark((touches && !edits).then_some(id), "looks-at-it", 0.6);
        has_looked |= touches;
    }

    let changed = changed_definitions(work, &files);
    names.extend(changed.iter().map(String::as_str).filter(|name| name.len() > 3).take(MOST_NAMES));
    let deciding = problem.step_ids().filter(|&id| {
        work.speech(id).that(Act::Decides).any(|sentence| names.iter().any(|name| sentence.contains(name)))
    });
    for (index, id) in deciding.enumerate() {
        cues.mark(id, "decides-on-it", 0.2);
        cues.mark((index == 0).then_some(id), "first-to-decide-on-it", 0.3);
    }
}

/// The functions and types in `files` that hold a line of the run's own, as far as the log shows the files.
fn changed_definitions(work: &Work, files: &[FileKey]) -> Vec<String> {
    let (problem, context) = (work.problem, work.problem.context);
    let Some((last, _)) = context.facts.calls_in(problem.steps.clone()).next_back() else { return Vec::new() };
    let is_own = |line: &Line| line.author.is_some_and(|author| problem.steps.contains(&author.step.0));
    let (mut names, mut lines_left) = (Vec::new(), MOST_PARSED_LINES);
    for &file in files.iter().take(MOST_NAMES) {
        let (mut text, mut own_lines) = (String::new(), Vec::new());
        let lines: Vec<_> = context.history(file).after(last).known_lines().map(|(_, line)| line).collect();
        // Parsing is slow, so only the top-level blocks that hold such a line are parsed.
        let blocks =
            lines.chunk_by(|above, line| !above.text.is_empty() || !line.text.starts_with(char::is_alphabetic));
        let blocks = blocks.filter(|block| block.iter().any(|line| is_own(line)));
        for (index, line) in blocks.flatten().take(lines_left).enumerate() {
            lines_left -= 1;
            text.extend([&*line.text, "\n"]);
            if is_own(line) {
                own_lines.push(index);
            }
        }
        let holds_own_line = |lines: &Range<usize>| {
            own_lines
                .get(own_lines.partition_point(|&line| line < lines.start))
                .is_some_and(|line| lines.contains(line))
        };
        let definitions = code::definitions(&context.facts.files[file].path, &text);
        names.extend(definitions.into_iter().filter(|it| holds_own_line(&it.lines)).map(|it| it.name));
    }
    names
}
