//! A file as it stood, and a net diff, with what is unsure in them put into words.

use std::ops::Range;

use trajlint_analysis::Analysis;
use trajlint_analysis::workspace::{Body, Doubt, FileDiff, NetDiff};
use trajlint_model::one_line;

use crate::line_diff::{self, Row};

const CONTEXT: usize = 3;
const GAP: &str = "⋯ not in the log ⋯\n";

/// The file's text, with a line that says so wherever lines may be missing. Empty where there is no file.
pub fn text(body: &Body) -> String {
    let (lines, numbered) = match body {
        Body::Absent => return String::new(),
        Body::Whole(text) => return text.clone(),
        Body::Parts { lines, numbered } => (lines, *numbered),
    };
    let (mut text, mut start) = (String::new(), 0);
    for run in lines.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let end = start + run.len();
        match run[0] {
            Some(_) => text.extend(run.iter().flatten().flat_map(|line| [line, "\n"])),
            None if end <= numbered => text += &format!("⋯ lines {} to {end} are not in the log ⋯\n", start + 1),
            None => text += GAP,
        }
        start = end;
    }
    if text.ends_with(GAP) { text } else { text + GAP }
}

/// A clause that follows "not exact:".
pub fn doubt(doubt: Doubt) -> String {
    match doubt {
        Doubt::Gaps => "the log shows only parts of the file".to_owned(),
        Doubt::UnseenChange => "a formatter, a script, Git or a subagent may have changed it".to_owned(),
        Doubt::Contradicted(step) => format!("something outside the log changed it before step {step}"),
        Doubt::FromLaterLook(step) => format!("it is worked back from step {step}, and may have changed before that"),
        Doubt::FromDisk => "what the log does not show is taken from the file as it is now".to_owned(),
        Doubt::MayHaveExisted => "the log does not say whether there was such a file before".to_owned(),
        Doubt::WithOutsideChanges => "it includes changes from outside the log".to_owned(),
        Doubt::WithoutStep(step) => format!("the log does not show what step {step} did to it"),
    }
}

/// What a net diff may lack, as a sentence without a full stop.
pub fn caveat(diff: &NetDiff) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let steps: Vec<_> = diff.sweeping_steps.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    let (noun, more) = match diff.sweeping_steps.len() {
        0 => return None,
        1 => ("step", ""),
        count => ("steps", if count > MOST_NAMED { " and others" } else { "" }),
    };
    Some(format!("{noun} {}{more} may have changed files in ways that the log does not show", steps.join(", ")))
}

/// As Git prints it. What is unsure stands in lines that open with `#`, which `git apply` passes over.
pub fn patch(analysis: &Analysis, diff: &NetDiff) -> String {
    let caveat = caveat(diff).map(|caveat| format!("# {caveat}\n"));
    caveat.into_iter().chain(diff.files.iter().map(|file| file_patch(analysis, file))).collect()
}

pub(crate) fn file_patch(analysis: &Analysis, diff: &FileDiff) -> String {
    let name = one_line(&analysis.facts().files[diff.file].name, usize::MAX);
    let mut patch = diff.doubt.map(|it| format!("# {name} is not exact: {}\n", doubt(it))).unwrap_or_default();
    if diff.before == diff.after {
        return patch;
    }
    for (marks, side, body) in [("---", "a", &diff.before), ("+++", "b", &diff.after)] {
        let path = if *body == Body::Absent {
            "/dev/null".to_owned()
        } else {
            format!("{side}/{}", name.trim_start_matches('/'))
        };
        patch += &format!("{marks} {path}\n");
    }
    let has_numbers = ![&diff.before, &diff.after].iter().any(|body| matches!(body, Body::Parts { .. }));
    let (before, after) = (text(&diff.before), text(&diff.after));
    let rows = line_diff::rows(before.split_inclusive('\n'), after.split_inclusive('\n'));
    let (mut counted, mut above) = (0, [0, 0]);
    for hunk in hunks(&rows) {
        let skipped = lengths(&rows[counted..hunk.start]);
        (counted, above) = (hunk.start, [above[0] + skipped[0], above[1] + skipped[1]]);
        patch += &if has_numbers { header(above, lengths(&rows[hunk.clone()])) } else { "@@ @@\n".to_owned() };
        for Row { sign, text } in &rows[hunk] {
            let ending = if text.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            patch += &format!("{sign}{text}{ending}");
        }
    }
    patch
}

/// The changed rows with their context, joined where they meet.
fn hunks(rows: &[Row]) -> Vec<Range<usize>> {
    let mut hunks: Vec<Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|&at| rows[at].sign != ' ') {
        let around = at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1);
        match hunks.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => hunks.push(around),
        }
    }
    hunks
}

/// How many lines of the old text and of the new the rows hold.
fn lengths(rows: &[Row]) -> [usize; 2] {
    ['+', '-'].map(|other| rows.iter().filter(|row| row.sign != other).count())
}

/// An empty side is numbered by the line above it.
fn header(above: [usize; 2], lengths: [usize; 2]) -> String {
    let [old, new] = [0, 1].map(|side| format!("{},{}", above[side] + lengths[side].min(1), lengths[side]));
    format!("@@ -{old} +{new} @@\n")
}
