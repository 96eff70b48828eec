//! `trajlint show --file` and `--diff`.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::process::ExitCode;

use anyhow::Result;
use trajlint_analysis::workspace::Body;
use trajlint_fixes::Past;
use trajlint_report::past;

use crate::dialogue::{note, print};

/// The status is 1 unless a whole file was printed.
pub fn file(past: Past, path: &str, steps: usize) -> Result<ExitCode> {
    let from_here = std::path::absolute(path).unwrap_or_default();
    let file = past.find_at(&from_here).map_or_else(|| past.find(path), Ok)?;
    let found = past.file(file, steps);
    write(&past::text(&found.body))?;
    if found.body == Body::Absent {
        note(&format!("there was no {path} then"));
    }
    if let Some(doubt) = found.doubt {
        note(&format!("warning: not exact: {}", past::doubt(doubt)));
    }
    Ok(if matches!(found.body, Body::Whole(_)) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn diff(past: Past, steps: Range<usize>) -> Result<ExitCode> {
    let diff = past.diff(steps);
    write(&past::patch(past.analysis, &diff))?;
    if diff.files.is_empty() {
        note("the log shows no change to any file");
    }
    Ok(ExitCode::SUCCESS)
}

/// A file or a pipe gets the very bytes.
fn write(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() { print(text) } else { io::stdout().write_all(text.as_bytes()) }
}
