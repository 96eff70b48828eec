//! The lines of a file that a call printed.

use std::ops::RangeInclusive;

use crate::facts::Shown;

/// Read tools stop after this many lines, and cut a line after this many characters.
const READ_LIMIT: usize = 2000;

pub(super) struct Look<'a> {
    /// The index of the first line.
    pub first: usize,
    pub lines: Vec<&'a str>,
    pub is_whole_file: bool,
}

/// `by_tool` tells a read tool's output from a command's.
pub(super) fn look<'a>(
    output: &'a str,
    shown: Shown,
    asked: Option<&RangeInclusive<usize>>,
    by_tool: bool,
) -> Option<Look<'a>> {
    let (first, mut lines, mut is_cut) = match shown {
        Shown::Plain => plain(output, asked.map_or(1, |asked| *asked.start())),
        Shown::Numbered => numbered(output)?,
        Shown::No => return None,
    };
    if by_tool {
        is_cut |= lines.len() >= READ_LIMIT;
        if let Some(long) = lines.iter().position(|line| line.len() >= READ_LIMIT) {
            lines.truncate(long);
            is_cut = true;
        }
        // Some tools number the nothing that follows the last line feed.
        if shown == Shown::Numbered && lines.last() == Some(&"") {
            lines.pop();
        }
    }
    if lines.is_empty() {
        return None;
    }
    // A harness trims blank lines from a command's output, so a few lines less than were asked for prove nothing.
    let reaches_the_end = asked.is_none_or(|asked| first + lines.len() + 3 < *asked.end());
    Some(Look { first, is_whole_file: first == 0 && reaches_the_end && !is_cut, lines })
}

/// The index of the first line, the lines, and whether the harness cut the rest.
type Printed<'a> = (usize, Vec<&'a str>, bool);

fn plain(output: &str, first_number: usize) -> Printed<'_> {
    let mut lines: Vec<_> = output.lines().collect();
    let note = lines.iter().position(|line| is_harness_note(line));
    if let Some(note) = note {
        // The line above a cut may be incomplete too.
        lines.truncate(note.saturating_sub(1));
    }
    (first_number.saturating_sub(1), lines, note.is_some())
}

/// The first run of lines whose numbers follow each other.
fn numbered(output: &str) -> Option<Printed<'_>> {
    let mut rest = output.lines().skip_while(|line| split_number(line).is_none()).peekable();
    let (first, _) = split_number(rest.peek()?)?;
    let mut lines = Vec::new();
    while let Some((number, text)) = rest.peek().and_then(|line| split_number(line)) {
        if number != first + lines.len() {
            break;
        }
        lines.push(text);
        rest.next();
    }
    let is_cut = rest.any(|line| is_harness_note(line) || split_number(line).is_some());
    if lines.last().is_some_and(|line| is_harness_note(line)) {
        lines.pop();
        return Some((first.checked_sub(1)?, lines, true));
    }
    Some((first.checked_sub(1)?, lines, is_cut))
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let number = digits.parse::<u32>().ok()? as usize;
    if rest.is_empty() {
        return Some((number, ""));
    }
    let text = ["\t", "→", "| ", ": ", "|", ":"].iter().find_map(|separator| rest.strip_prefix(separator))?;
    Some((number, text))
}

/// Whether the line is the harness's word that it left something out, or where the shell now is.
fn is_harness_note(line: &str) -> bool {
    const OPENINGS: [&str; 4] = ["Shell cwd was reset", "<persisted-output>", "[…]", "Total output lines: "];
    if OPENINGS.iter().any(|opening| line.starts_with(opening)) {
        return true;
    }
    if !line.contains(['…', '[', '<', '(']) && !line.contains("...") {
        return false;
    }
    let is_set_off = line.contains('…') || line.trim_start().starts_with(['[', '<', '(', '.']);
    is_set_off && ["truncated", "elided", "clipped", "omitted", "more lines"].iter().any(|word| line.contains(word))
}
