//! Telling the editor what an analysis found, once for each version of each document.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};

use super::{Log, Reading};
use crate::protocol::{RefreshContent, Status, UriParams};
use crate::requests::{diagnostics, runs};
use crate::server::{Server, lock};

#[derive(PartialEq)]
pub struct Published {
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
    status: Status,
}

/// Editors differ on the last line break.
pub fn digest(transcript: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    transcript.trim_end().hash(&mut hasher);
    hasher.finish()
}

impl Server {
    pub(super) fn publish(&self, path: &Path) {
        let state = lock(&self.logs).by_path.get(path).and_then(|log| {
            let shown: Vec<_> = log.shown().map(|(uri, transcript)| (uri.clone(), transcript)).collect();
            Some((log.latest.borrow().clone()?, log.uri.clone(), shown))
        });
        let Some((reading, log_uri, shown)) = state else { return };
        for (uri, transcript) in shown {
            self.publish_document(path, &reading, &log_uri, uri, transcript);
        }
    }

    fn publish_document(&self, path: &Path, reading: &Reading, log_uri: &Url, uri: Url, transcript: Option<usize>) {
        let document = reading.document(&uri, log_uri, transcript, &self.editor.options()).ok();
        let error = reading.result.as_ref().err().filter(|error| !error.is_no_trace).map(ToString::to_string);
        let mut news = Published {
            version: reading.version,
            diagnostics: document.iter().flat_map(diagnostics::all).collect(),
            status: Status {
                uri: uri.clone(),
                runs: document.iter().flat_map(|it| it.views().map(runs::describe)).collect(),
                error,
            },
        };
        let text = document.as_ref().and_then(|document| Some(digest(document.view(transcript?)?.text())));

        // That took time. Sending under the lock keeps old news from overtaking newer news, or a close.
        let mut logs = lock(&self.logs);
        let Some(log) = logs.by_path.get_mut(path) else { return };
        let is_latest = log.latest.borrow().as_ref().is_some_and(|latest| latest.revision == reading.revision);
        if !is_latest || reading.revision < log.rewritten || !log.shown().any(|(_, shown)| shown == transcript) {
            return;
        }
        if let Some(open) = transcript.and_then(|run| log.transcripts.get_mut(&run)) {
            news.version = Some(open.version);
            if text.is_some_and(|text| std::mem::replace(&mut open.digest, text) != text) {
                drop(self.editor.ask::<RefreshContent>(UriParams { uri: uri.clone() }));
            }
        }
        let old = log.published.get(&transcript);
        if old == Some(&news) {
            return;
        }
        self.push(uri, news.diagnostics.clone(), news.version);
        self.editor.notify_plugin::<Status>(news.status.clone());
        if old.is_some_and(|old| old.version == news.version) {
            self.editor.refresh();
        }
        log.published.insert(transcript, news);
    }

    /// Clears the diagnostics of documents that are no longer shown.
    pub(super) fn withdraw(&self, log: &mut Log) {
        let shown: Vec<_> = log.shown().map(|(_, transcript)| transcript).collect();
        for (_, old) in log.published.extract_if(|transcript, _| !shown.contains(transcript)) {
            self.push(old.status.uri, Vec::new(), None);
        }
    }

    fn push(&self, uri: Url, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        if !self.editor.options().pulls_diagnostics() {
            self.editor.notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
        }
    }
}
