//! Following what the editor opens, edits and closes. Nothing here waits, so edits apply in the order they came.

use std::path::Path;
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use trajlint_fixes::Change;
use trajlint_report::transcript::Expanded;

use super::publish::digest;
use super::{Log, OpenTranscript};
use crate::positions::{BYTE_ORDER_MARK, Positions};
use crate::server::{Server, lock};
use crate::snapshot::Buffer;
use crate::uri::{self, Address};

impl Server {
    pub fn open(self: &Arc<Self>, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.update(&uri, |log, transcript| match transcript {
            Some(run) => {
                log.transcripts.insert(run, OpenTranscript { uri: uri.clone(), version, digest: digest(&text) });
                log.keep_title(run, &uri);
            }
            None => {
                log.uri = uri.clone();
                let (text, opened) = Positions::with_text(text, self.editor.options().encoding);
                log.changed(false);
                (log.buffer, log.opened) = (Some(Buffer { text, version }), Some(opened));
            }
        });
    }

    pub fn change(self: &Arc<Self>, params: DidChangeTextDocumentParams) {
        let version = params.text_document.version;
        self.update(&params.text_document.uri, |log, transcript| {
            if let Some(run) = transcript {
                // The text is our own, fetched again.
                log.transcripts.entry(run).and_modify(|open| open.version = version);
            } else if let Some(buffer) = &mut log.buffer {
                let mut is_append = true;
                for change in params.content_changes {
                    is_append &= match change.range {
                        Some(range) => buffer.text.edit(range, &change.text),
                        None => {
                            buffer.text = Positions::new(&change.text, self.editor.options().encoding);
                            false
                        }
                    };
                }
                buffer.version = version;
                log.changed(is_append);
            }
        });
    }

    pub fn close(self: &Arc<Self>, uri: &Url) {
        self.update(uri, |log, transcript| {
            match transcript {
                Some(run) => {
                    log.transcripts.remove(&run);
                    if log.tabs.remove(&run).is_some_and(|tab| tab.expanded != Expanded::default()) {
                        log.changed(true);
                    }
                }
                None => {
                    log.buffer = None;
                    log.changed(false);
                }
            }
            self.withdraw(log);
        });
    }

    pub fn set_watched(self: &Arc<Self>, uri: &Url, is_watched: bool) {
        self.update(uri, |log, transcript| {
            if transcript.is_none() {
                (log.uri, log.is_watched) = (uri.clone(), is_watched);
                self.withdraw(log);
            }
        });
    }

    /// Changes which of a transcript's blocks are shown whole.
    pub fn expand(self: &Arc<Self>, transcript: &Url, change: impl FnOnce(&mut Expanded)) {
        self.update(transcript, |log, run| {
            if let Some(run) = run {
                change(&mut log.tabs.entry(run).or_default().expanded);
                log.changed(true);
            }
        });
    }

    /// Whether the editor has sent us the file that `change` edits, with another text than it was planned on.
    pub fn has_unsaved_changes(&self, change: &Change) -> bool {
        let logs = lock(&self.logs);
        let Some(buffer) = logs.by_path.get(change.path()).and_then(|log| log.buffer.as_ref()) else { return false };
        let saved = match change {
            Change::Create { .. } => "",
            Change::Edit { source, .. } => source.text(),
        };
        let shown = buffer.text.text();
        !shown.trim_start_matches(BYTE_ORDER_MARK).lines().eq(saved.trim_start_matches(BYTE_ORDER_MARK).lines())
    }

    /// `None` unless `uri` is an open transcript.
    pub fn transcript_version(&self, uri: &Url) -> Option<i32> {
        let Address { log, transcript } = Address::of(uri)?;
        Some(lock(&self.logs).by_path.get(&log)?.transcripts.get(&transcript?)?.version)
    }

    /// For when settings or stored results have changed.
    pub fn analyse_again(self: &Arc<Self>, is_affected: impl Fn(&Path) -> bool) {
        let mut logs = lock(&self.logs);
        logs.listed.retain(|path, _| !is_affected(path));
        for (path, log) in logs.by_path.iter_mut().filter(|(path, _)| is_affected(path)) {
            log.changed(true);
            self.keep_up(path, log);
        }
    }

    fn update(self: &Arc<Self>, uri: &Url, change: impl FnOnce(&mut Log, Option<usize>)) {
        let Some(Address { log: path, transcript }) = Address::of(uri) else { return };
        if let Some(log) = lock(&self.logs).entry(&path) {
            change(log, transcript);
            self.keep_up(&path, log);
        }
    }
}

impl Log {
    /// Makes later jumps lead to the tab that is open, even if the run has had another title since.
    fn keep_title(&mut self, run: usize, open: &Url) {
        self.tabs.entry(run).or_default().title = uri::title_in(open).map(str::to_owned);
        let snapshot = self.latest.borrow().as_ref().and_then(|reading| reading.result.clone().ok());
        let ours = snapshot.filter(|it| run < it.analyses.len()).map(|it| it.transcript_uri(run));
        if !self.is_analysed() || ours.as_ref().and_then(uri::title_in) != uri::title_in(open) {
            self.changed(true);
        }
    }

    /// `offsets_hold` says that the text is as it was, or longer.
    pub(super) fn changed(&mut self, offsets_hold: bool) {
        self.revision += 1;
        self.opened = None;
        if !offsets_hold {
            self.rewritten = self.revision;
        }
    }
}
