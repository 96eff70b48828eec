//! The logs that the editor cares about, and the latest snapshot of each.

mod analyse;
mod listed;
mod publish;
mod sync;
pub mod told;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lsp_types::{Position, Url};
use trajlint_formats::Bookmark;
use trajlint_model::FileId;

use crate::options::Options;
use crate::server::{Server, lock};
use crate::snapshot::{Buffer, Snapshot, Tabs};
use crate::uri::{self, Address};
use crate::view::Document;

#[derive(Default)]
pub struct Logs {
    by_path: HashMap<PathBuf, Log>,
    listed: HashMap<PathBuf, listed::Listed>,
    /// The last fault in the settings that the user was told of.
    settings_error: Option<String>,
}

struct Log {
    /// As the client spells it.
    uri: Url,
    /// While there is none, the text comes from the disk.
    buffer: Option<Buffer>,
    /// The text of `buffer` as it was opened, until an analysis takes it or anything changes.
    opened: Option<String>,
    /// Away with the worker while that reads the log.
    bookmark: Bookmark,
    is_watched: bool,
    /// By run.
    transcripts: HashMap<usize, OpenTranscript>,
    tabs: Tabs,
    /// Counts changes to anything that the analysis reads.
    revision: u64,
    /// The last revision that did more than add to the end of the text. Earlier snapshots have wrong offsets.
    rewritten: u64,
    is_being_analysed: bool,
    latest: tokio::sync::watch::Sender<Option<Reading>>,
    stamps: watch::Stamps,
    /// The state of the log on the disk that the editor knows of.
    announced: watch::Stamp,
    /// By transcript; `None` for the log itself.
    published: HashMap<Option<usize>, publish::Published>,
    last_used: Instant,
}

struct OpenTranscript {
    uri: Url,
    version: i32,
    /// Of the text that the client has, or was told to fetch.
    digest: u64,
}

/// The result of reading a log at one revision.
#[derive(Clone)]
struct Reading {
    revision: u64,
    version: Option<i32>,
    result: Result<Arc<Snapshot>, Unread>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
struct Unread {
    message: String,
    is_no_trace: bool,
}

impl Logs {
    fn entry(&mut self, path: &Path) -> Option<&mut Log> {
        let uri = uri::of_file(path)?;
        let log = self.by_path.entry(path.to_owned()).or_insert_with(|| Log {
            uri,
            buffer: None,
            opened: None,
            bookmark: Bookmark::default(),
            is_watched: false,
            transcripts: HashMap::new(),
            tabs: Tabs::new(),
            revision: 0,
            rewritten: 0,
            is_being_analysed: false,
            latest: Default::default(),
            stamps: Default::default(),
            announced: None,
            published: HashMap::new(),
            last_used: Instant::now(),
        });
        log.last_used = Instant::now();
        Some(log)
    }

    /// The latest snapshot of each log that is on screen, as a transcript where that is the only way it is.
    pub fn documents(&self, options: &Arc<Options>) -> Vec<Document> {
        let documents = self.by_path.values().filter_map(|log| Some((log, log.latest.borrow().clone()?)));
        let documents = documents.flat_map(|(log, reading)| {
            let shown = log.shown().take(if log.is_shown_raw() { 1 } else { usize::MAX });
            shown.filter_map(move |(uri, transcript)| reading.document(uri, &log.uri, transcript, options).ok())
        });
        documents.collect()
    }
}

impl Log {
    fn is_shown_raw(&self) -> bool {
        self.buffer.is_some() || self.is_watched
    }

    /// Its open documents: the log first, then its transcripts.
    fn shown(&self) -> impl Iterator<Item = (&Url, Option<usize>)> {
        let transcripts = self.transcripts.iter().map(|(&run, open)| (&open.uri, Some(run)));
        self.is_shown_raw().then_some((&self.uri, None)).into_iter().chain(transcripts)
    }
}

impl Reading {
    fn document(
        &self,
        uri: &Url,
        log_uri: &Url,
        transcript: Option<usize>,
        options: &Arc<Options>,
    ) -> Result<Document> {
        let snapshot = self.result.clone()?;
        ensure!(transcript.is_none_or(|run| run < snapshot.analyses.len()), "the log has no such run");
        Ok(Document { snapshot, options: options.clone(), uri: uri.clone(), log_uri: log_uri.clone(), transcript })
    }

    /// Whether appended text can change nothing about where `position` is.
    fn covers(&self, position: Position, transcript: Option<usize>) -> bool {
        self.result.as_ref().is_ok_and(|snapshot| {
            transcript.is_some()
                || (self.version.is_some() && position.line < snapshot.positions(FileId::MAIN).last_line())
        })
    }
}

impl Server {
    /// The document with every change so far; or, given a position, with all that could move it.
    pub async fn document(self: &Arc<Self>, uri: Url, at: Option<Position>) -> Result<Document> {
        let Address { log: path, transcript } = Address::of(&uri).context("this is no log or transcript")?;
        let (mut latest, log_uri, revision, rewritten) = {
            let mut logs = lock(&self.logs);
            let log = logs.entry(&path).context("the log has no absolute path")?;
            if transcript.is_none() && !log.is_shown_raw() {
                log.uri = uri.clone();
            }
            self.catch_up(&path, log);
            (log.latest.subscribe(), log.uri.clone(), log.revision, log.rewritten)
        };
        let will_do = |reading: &Reading| {
            reading.revision >= revision
                || (reading.revision >= rewritten && at.is_some_and(|at| reading.covers(at, transcript)))
        };
        let reading = latest.wait_for(|reading| reading.as_ref().is_some_and(will_do)).await?.clone();
        let document = reading.expect("just waited for").document(&uri, &log_uri, transcript, &self.editor.options());
        document.with_context(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }
}
