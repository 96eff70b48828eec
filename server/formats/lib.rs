//! From the text of a log to its runs. The format is told by content; nothing here does I/O.
//!
//! A reader takes [`json`] records from a `Log` and hands what they say to a `RunBuilder`.

mod builder;
mod chat;
pub mod json;
mod log;
pub mod mapping;
mod notes;
pub mod parts;
mod readers;
mod spans;
#[cfg(test)]
mod tests;
mod verdicts;
pub mod write;

use std::sync::Arc;

use log::Log;
pub use log::{Files, NoFiles};
pub use readers::{built_in, event_number, rollout_thread};
use trajlint_model::{DamageKind, Run, Source, Trace};

/// The most text that one file may hold. Offsets within a file fit 32 bits.
pub const SIZE_LIMIT: usize = u32::MAX as usize;

/// How deep subagents that have a log of their own may start others.
const NESTING_LIMIT: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the file is empty")]
    Empty,
    #[error("not an agent trace: it holds no JSON records")]
    NoJson,
    #[error("not an agent trace: it is JSON, but holds no agent's messages or tool calls")]
    NoTrace,
    #[error(
        "it looks like an agent trace in an unknown layout; `trajlint format learn FILE` teaches trajlint to read it"
    )]
    UnknownLayout,
    #[error("it is in no known layout, and {0}")]
    BadMapping(String),
    #[error("it is a zip archive, but no whole Inspect AI log; unpack it first")]
    Archive,
    #[error("no whole record could be read: {0}")]
    Unreadable(String),
    #[error("it holds more than 4 GiB of text, which is the limit")]
    TooLarge,
}

/// Reads every run in `source`, with the subagent logs and verdict files that lie beside it.
pub fn read(source: Arc<Source>, files: &dyn Files) -> Result<Trace, ReadError> {
    if source.text().len() > SIZE_LIMIT {
        return Err(ReadError::TooLarge);
    }
    if source.text().trim_start_matches('\u{feff}').trim_start().is_empty() {
        return Err(ReadError::Empty);
    }
    let log = Log::new(source, files);
    let Some((format, mut runs)) = readers::read(&log) else { return Err(why_unread(&log)) };
    runs.retain(|run| !(run.steps.is_empty() && run.prompts.is_empty() && run.events.is_empty()));
    if runs.is_empty() || only_quotes_a_record(&log, &runs) {
        return Err(ReadError::NoTrace);
    }
    if let [run] = &mut runs[..] {
        run.span = log.source().span(0..log.source().text().len());
        verdicts::add_from_neighbours(&log, run);
    }
    runs.iter_mut().for_each(verdicts::disown_inherited);
    Ok(log.into_trace(&format, runs))
}

/// A manual or a program can show a record or two without being a log.
fn only_quotes_a_record(log: &Log, runs: &[Run]) -> bool {
    let damage = log.damage();
    let stray = damage.iter().filter(|it| it.kind == DamageKind::StrayText).map(|it| it.span.range().len());
    stray.sum::<usize>() > log.source().text().len() / 2 && runs.iter().map(|run| run.steps.len()).sum::<usize>() < 3
}

fn why_unread(log: &Log) -> ReadError {
    let sample = log.sample();
    if log.source().text().starts_with("PK\u{3}\u{4}") {
        return ReadError::Archive;
    }
    if sample.iter().any(|document| readers::looks_like_a_trace(document.root())) || mapping::fits(&sample) {
        let invalid = log.files.mappings().into_iter().find_map(Result::err);
        return invalid.map_or(ReadError::UnknownLayout, ReadError::BadMapping);
    }
    let broken = log.damage().iter().find(|it| it.kind != DamageKind::StrayText).map(|it| it.message.clone());
    match broken {
        Some(message) if sample.iter().all(json::Document::is_cut) => ReadError::Unreadable(message),
        _ if sample.is_empty() && !log.source().text().trim_start().starts_with('[') => ReadError::NoJson,
        _ => ReadError::NoTrace,
    }
}
