//! From the text of a log to its runs. The format is told by content; nothing here does I/O.
//!
//! A reader takes [`json`] records from a `Log` and hands what they say to a `RunBuilder`.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod bookmark;
mod builder;
mod chat;
pub mod json;
mod log;
pub mod mapping;
mod notes;
pub mod parts;
mod readers;
pub mod skim;
mod spans;
#[cfg(test)]
mod tests;
mod verdicts;
pub mod write;

use std::path::Path;
use std::sync::Arc;

pub use bookmark::Bookmark;
use log::Log;
pub use log::{Files, NoFiles};
pub use readers::{built_in, event_number, rollout_thread};
use trajlint_model::{DamageKind, FileId, Outcome, Run, Source, Span, Trace};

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
    #[error("not an agent trace: it is text with some JSON in it")]
    QuotesJson,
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
    check_size(&source)?;
    let log = Log::new(source, files);
    let (format, runs) = readers::read(&log).ok_or_else(|| why_unread(&log))?;
    complete(log, &format, runs)
}

/// As [`read`], for a log that is read again and again. Where it can, it reads only what was added since the last time.
pub fn read_on(source: Arc<Source>, files: &dyn Files, bookmark: &mut Bookmark) -> Result<Trace, ReadError> {
    check_size(&source)?;
    let new_log = || Log::keeping_place(source.clone(), files, bookmark.neighbours.clone());
    let mut log = new_log();
    let new_records = bookmark.place.as_ref().and_then(|place| place.new_records(&log));
    let (format, runs) = if let Some(records) = new_records
        && let Some(place) = bookmark.place.take()
    {
        (bookmark.format.clone(), bookmark::read(&log, log.return_to(place), records.into_iter()))
    } else {
        log = new_log();
        readers::read(&log).ok_or_else(|| why_unread(&log))?
    };
    // A half-written end leaves no place. The one before it serves again once the record is whole.
    if let Some(place) = log.take_place() {
        (bookmark.place, bookmark.format) = (Some(place), format.clone());
    }
    let trace = complete(log, &format, runs)?;
    bookmark.neighbours = trace.sources[1..].to_vec();
    Ok(trace)
}

fn check_size(source: &Source) -> Result<(), ReadError> {
    if source.text().len() > SIZE_LIMIT {
        return Err(ReadError::TooLarge);
    }
    if source.text().trim_start_matches('\u{feff}').trim_start().is_empty() {
        return Err(ReadError::Empty);
    }
    Ok(())
}

/// Refuses what only looks like a log, and adds the verdicts.
fn complete(log: Log, format: &str, mut runs: Vec<Run>) -> Result<Trace, ReadError> {
    runs.retain(|run| !(run.steps.is_empty() && run.prompts.is_empty() && run.events.is_empty()));
    if runs.is_empty() {
        return Err(if opens_with_text(&log) { ReadError::QuotesJson } else { ReadError::NoTrace });
    }
    if only_quotes_records(&log, format, &runs) {
        return Err(ReadError::QuotesJson);
    }
    if let [run] = &mut runs[..] {
        run.span = log.source().span(0..log.source().text().len());
        verdicts::add_from_neighbours(&log, run);
    } else {
        tracing::debug!("{:?} holds several runs, so no verdict is looked for beside it", log.source().path());
    }
    runs.iter_mut().for_each(verdicts::disown_inherited);
    Ok(log.into_trace(format, runs))
}

/// The run of a trial whose log at `path` gave none, if the files around it hold a verdict or say why there is none.
pub fn read_lost(path: &Path, problem: &str, files: &dyn Files) -> Option<Trace> {
    let (log, mut run) = (Log::new(Source::new(FileId::MAIN, path, String::new()), files), Run::default());
    verdicts::add_from_neighbours(&log, &mut run);
    if run.verdict.outcome == Outcome::Unknown && run.task_id.is_none() {
        return None;
    }
    let message = format!("the trial's log {problem}, so the run is counted by its verdict alone");
    log.report(DamageKind::LostLog, Span::default(), message);
    Some(log.into_trace("none", vec![run]))
}

fn stray_text(log: &Log) -> Vec<Span> {
    let damage = log.damage();
    let stray = damage.iter().filter(|it| it.kind == DamageKind::StrayText && it.span.file == FileId::MAIN);
    stray.map(|it| it.span).collect()
}

fn opens_with_text(log: &Log) -> bool {
    let text = log.source().text();
    stray_text(log).first().is_some_and(|span| text[..span.start].trim_start_matches('\u{feff}').trim().is_empty())
}

fn is_mostly_text(log: &Log) -> bool {
    stray_text(log).iter().map(|span| span.range().len()).sum::<usize>() > log.source().text().len() / 2
}

/// A manual, a program or a test log can show records without being a log.
fn only_quotes_records(log: &Log, format: &str, runs: &[Run]) -> bool {
    if format != readers::PLAIN_MESSAGES {
        return is_mostly_text(log) && runs.iter().map(|run| run.steps.len()).sum::<usize>() < 3;
    }
    // Any program that talks to a model may print messages, so they count for less than an agent's own records.
    is_mostly_text(log) || opens_with_text(log) && ends_with_a_report(log)
}

/// More than a fence or a closing banner: several lines, or a tally of tests.
fn ends_with_a_report(log: &Log) -> bool {
    let text = log.source().text();
    let Some(last) = stray_text(log).pop().filter(|span| text[span.end..].trim().is_empty()) else { return false };
    let ending = text[last.range()].to_lowercase();
    ending.lines().count() > 3 || ending.contains("fail") || ending.contains("pass")
}

fn why_unread(log: &Log) -> ReadError {
    let sample = log.sample();
    if log.source().text().starts_with("PK\u{3}\u{4}") {
        return ReadError::Archive;
    }
    let is_like_a_trace = sample.iter().any(|it| readers::looks_like_a_trace(it.root())) || mapping::fits(&sample);
    if is_like_a_trace && !is_mostly_text(log) {
        let invalid = log.files.mappings().into_iter().find_map(Result::err);
        return invalid.map_or(ReadError::UnknownLayout, ReadError::BadMapping);
    }
    // A list of plain values is JSON, though it holds no record.
    if opens_with_text(log) && json::Document::parse(log.source(), 0..log.source().text().len()).is_none() {
        return if sample.iter().all(json::Document::is_cut) { ReadError::NoJson } else { ReadError::QuotesJson };
    }
    let broken = log.damage().iter().find(|it| it.kind != DamageKind::StrayText).map(|it| it.message.clone());
    match broken {
        Some(message) if sample.iter().all(json::Document::is_cut) => ReadError::Unreadable(message),
        _ => ReadError::NoTrace,
    }
}
