//! What a reader of a huge file needs to know in order to hold little of it at a time.

use std::ops::Range;
use std::sync::Arc;

use trajlint_model::{FileId, Source, Trace};

use crate::json::{Document, Records};

/// Where the runs of a file's opening can be parted from those that follow.
pub struct Parting {
    /// The start of the last run, which may go on beyond the opening.
    pub offset: usize,
    /// The runs are items of an array, so the rest needs a new `[`.
    pub is_in_list: bool,
}

/// Whether each run of a file that opens like this can be read without the others.
pub fn has_separate_runs(opening: &Trace) -> bool {
    let source = opening.source(FileId::MAIN);
    let is_one_record =
        || Records::new(source).take(8).any(|record| record.root().span() == opening.runs[0].span && !record.is_cut());
    match &*opening.format {
        "claude-code-stream" => opening.runs.len() > 1,
        // A later line can replace an earlier run.
        "agentdebugx" => false,
        _ => is_one_record(),
    }
}

pub fn parting(opening: &Trace) -> Option<Parting> {
    let last = opening.runs.last().filter(|_| opening.runs.len() > 1)?;
    let before = opening.source(FileId::MAIN).text()[..last.span.start].trim_end();
    Some(Parting { offset: last.span.start, is_in_list: before.ends_with(',') })
}

/// Whether the format saves its whole history again at each compaction.
pub fn replays_history(opening: &Trace) -> bool {
    opening.format == "codex"
}

/// The bytes of a line that repeat earlier records, and that can be left out with the line staying valid.
pub fn replayed_history(line: &Arc<Source>) -> Option<Range<usize>> {
    memchr::memmem::find(line.text().as_bytes(), b"\"replacement_history\"")?;
    let record = Document::parse(line, 0..line.text().len())?;
    let history = Some(record.root().at("payload.replacement_history")).filter(|history| history.is_array())?.span();
    Some(history.start + 1..history.end - 1)
}
