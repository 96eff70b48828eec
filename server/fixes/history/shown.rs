//! The lines of a file that a call printed.

use std::ops::RangeInclusive;

use trajlint_analysis::facts::{Action, CallFacts, Status};
use trajlint_model::Call;

pub struct Shown {
    /// Each with its number, from 1.
    pub lines: Vec<(usize, String)>,
    pub is_whole_file: bool,
}

/// Read tools stop after this many lines, and cut a line after this many characters.
const READ_LIMIT: usize = 2000;

pub fn lines(call: &Call, facts: &CallFacts, asked: Option<&RangeInclusive<usize>>) -> Option<Shown> {
    if facts.status != Status::Ok || !matches!(facts.actions[..], [Action::Read { .. }]) {
        return None;
    }
    let output = call.result.as_ref()?.output.decode();
    let is_cut = ["truncated", "elided", "<persisted-output>", "clipped"].iter().any(|word| output.contains(word));
    let command = facts.command.as_ref().map(|command| command.decode());
    let words: Vec<_> = command.iter().flat_map(|it| it.rsplit("&&").take(1)).flat_map(str::split_whitespace).collect();
    let counted = |first: usize| (first..usize::MAX).zip(output.lines().map(str::to_owned)).collect();
    let is_alone = command.as_ref().is_none_or(|command| !command.contains([';', '\n']) && !command.contains("echo"));
    let (mut lines, mut is_whole_file): (Vec<_>, _) = match (&words[..], asked) {
        (["cat", _], _) if is_alone && !is_cut => (counted(1), true),
        (["sed", "-n", script, _], Some(asked)) if is_alone && !is_cut && !script.contains('$') => {
            (counted(*asked.start()), false)
        }
        ([], _) => (output.lines().filter_map(numbered).collect(), call.args.iter().all(|arg| arg.is_string)),
        (["cat", "-n", rest @ ..] | ["nl", "-ba", rest @ ..], _) => {
            (output.lines().filter_map(numbered).collect(), rest.len() == 1)
        }
        _ => return None,
    };
    // Some tools number the nothing that follows the last line feed.
    if command.is_none() && lines.last().is_some_and(|(_, line)| line.is_empty()) {
        lines.pop();
    }
    lines.retain(|(_, line)| line.len() < READ_LIMIT);
    is_whole_file &= !is_cut && (1..READ_LIMIT).contains(&lines.len());
    is_whole_file &= lines.iter().zip(1..).all(|((number, _), place)| *number == place);
    Some(Shown { lines, is_whole_file })
}

fn numbered(line: &str) -> Option<(usize, String)> {
    let line = line.trim_start_matches(' ');
    let (number, text) = line.split_once(['\t', '→']).unwrap_or((line, ""));
    Some((number.parse().ok()?, text.to_owned()))
}
