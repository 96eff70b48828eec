//! `trajlint show --file` and `--diff`.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use trajlint_analysis::facts::FileKey;
use trajlint_analysis::workspace::Body;
use trajlint_fixes::Past;
use trajlint_report::past;

use crate::dialogue::{note, print};

/// The status is 1 unless a whole file was printed.
pub fn file(past: Past, path: &str, steps: usize) -> Result<ExitCode> {
    let found = past.file(find(past, path)?, steps);
    write(&past::text(&found.body))?;
    if found.body == Body::Absent {
        note(&format!("there was no {path} then"));
    }
    if let Some(doubt) = found.doubt {
        note(&format!("warning: not exact: {}", past::doubt(doubt)));
    }
    Ok(if matches!(found.body, Body::Whole(_)) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file that is here is meant, and not its namesake in another folder.
fn find(past: Past, path: &str) -> Result<FileKey> {
    let from_here = std::path::absolute(path).unwrap_or_default();
    if let Some(file) = past.find_at(&from_here) {
        return Ok(file);
    }
    let file = past.find(path)?;
    let name = &past.analysis.facts().files[file].name;
    if let (Ok(meant), Some(place)) = (from_here.canonicalize(), past.place(file)) {
        ensure!(place.canonicalize()? == meant, "the run does not touch {}, only {name}", from_here.display());
    }
    if name != path {
        note(&format!("this is {name}"));
    }
    Ok(file)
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
