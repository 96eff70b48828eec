//! The server's state, and how a request gets at a document.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use lsp_types::{Position, Url};
use tower_lsp::jsonrpc;

use crate::commands::fix::Prepared;
use crate::editor::{Editor, inert};
use crate::logs::Logs;
use crate::progress::Running;
use crate::protocol::Target;
use crate::view::{Document, View};

pub struct Server {
    pub editor: Editor,
    pub logs: Mutex<Logs>,
    pub prepared_fixes: Mutex<Prepared>,
    pub running: Mutex<Running>,
    pub questions: Mutex<crate::commands::investigate::UnderWay>,
}

/// A panic is confined to its request, so the data behind a poisoned lock stays in use.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub fn new(editor: Editor) -> Arc<Self> {
        Arc::new(Self {
            editor,
            logs: Mutex::default(),
            prepared_fixes: Mutex::default(),
            running: Mutex::default(),
            questions: Mutex::default(),
        })
    }

    /// Answers a standard request, with nothing if the file is no trace. With `at`, the answer depends only on what is
    /// at that position, so it need not wait for appended text to be analysed.
    pub async fn answer<T: Send + 'static>(
        self: &Arc<Self>,
        uri: Url,
        at: Option<Position>,
        handler: impl FnOnce(&Document) -> Option<T> + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        let Ok(document) = self.document(uri, at).await else { return Ok(None) };
        off_thread(move || Ok(handler(&document))).await.map_err(failed)
    }

    /// Works on the run that `target` names, or says why there is none.
    pub async fn with_run<T: Send + 'static>(
        self: &Arc<Self>,
        target: &Target,
        work: impl FnOnce(View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (document, target) = (self.document(target.uri.clone(), None).await?, target.clone());
        off_thread(move || work(document.target(&target).context("the log has no such run")?)).await
    }
}

/// Keeps the thread that reads messages free for edits and cancellations.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, result) = tokio::sync::oneshot::channel();
    // Boxed, because tokio compiles some forty functions for each type of task.
    let task: Box<dyn FnOnce() + Send> = Box::new(move || _ = sender.send(work()));
    tokio::task::spawn_blocking(task);
    result.await.context("trajlint has a bug")?
}

/// The client's mistake, as opposed to work that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidParams(pub String);

pub fn failed(error: anyhow::Error) -> jsonrpc::Error {
    const REQUEST_FAILED: i64 = -32803;
    let code = if error.is::<InvalidParams>() { jsonrpc::ErrorCode::InvalidParams } else { REQUEST_FAILED.into() };
    jsonrpc::Error { code, message: inert(&format!("{error:#}")).into(), data: None }
}
