//! Following what the editor opens, edits and closes. Nothing here waits, so edits apply in the order they came.

use std::path::Path;
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use trajlint_fixes::Change;
use trajlint_project::Overrides;

use super::publish::digest;
use super::{Log, OpenTranscript};
use crate::positions::{BYTE_ORDER_MARK, Positions};
use crate::server::{Server, lock};
use crate::snapshot::Buffer;
use crate::uri::Address;

impl Server {
    pub fn open(self: &Arc<Self>, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.update(&uri, |log, transcript| match transcript {
            Some(run) => {
                _ = log.transcripts.insert(run, OpenTranscript { uri: uri.clone(), version, digest: digest(&text) })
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
                Some(run) => _ = log.transcripts.remove(&run),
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

    /// Takes the user's word for the outcome of a run.
    pub fn set_told(self: &Arc<Self>, path: &Path, run: usize, overrides: Option<Overrides>) {
        match overrides {
            Some(overrides) => lock(&self.logs).told.entry(path.to_owned()).or_default().insert(run, overrides.into()),
            None => lock(&self.logs).told.get_mut(path).and_then(|told| told.remove(&run)),
        };
        self.analyse_again(|log| log == path);
    }

    pub fn was_told(&self, path: &Path, run: usize) -> bool {
        lock(&self.logs).told.get(path).is_some_and(|told| told.contains_key(&run))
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
    /// `offsets_hold` says that the text is as it was, or longer.
    pub(super) fn changed(&mut self, offsets_hold: bool) {
        self.revision += 1;
        self.opened = None;
        if !offsets_hold {
            self.rewritten = self.revision;
        }
    }
}
