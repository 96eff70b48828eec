//! Long work that the user can watch and cancel.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::*;
use tokio::sync::Notify;

use crate::editor::inert;
use crate::server::{Server, lock};

/// How to cancel each piece of work.
pub type Running = HashMap<ProgressToken, Arc<Notify>>;

/// Ends when it is dropped, however the work ends.
pub struct Progress<'a> {
    server: &'a Server,
    /// `None` for a client that shows no progress.
    token: Option<ProgressToken>,
    cancel: Arc<Notify>,
}

impl<'a> Progress<'a> {
    /// `offered` is the token that came with the request.
    pub async fn begin(server: &'a Server, offered: Option<ProgressToken>, title: &str) -> Self {
        let token = match offered {
            None => create_token(server).await,
            offered => offered,
        };
        let progress = Self { server, token, cancel: Arc::default() };
        lock(&server.running).extend(progress.token.clone().map(|token| (token, progress.cancel.clone())));
        let begin = WorkDoneProgressBegin { title: inert(title), cancellable: Some(true), ..Default::default() };
        progress.send(WorkDoneProgress::Begin(begin));
        progress
    }

    pub fn report(&self, message: &str) {
        self.send(WorkDoneProgress::Report(WorkDoneProgressReport {
            message: Some(inert(message)),
            ..Default::default()
        }));
    }

    pub async fn cancelled(&self) {
        self.cancel.notified().await;
    }

    fn send(&self, news: WorkDoneProgress) {
        if let Some(token) = self.token.clone() {
            self.server
                .editor
                .notify::<notification::Progress>(ProgressParams { token, value: ProgressParamsValue::WorkDone(news) });
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
        lock(&self.server.running).retain(|token, _| Some(token) != self.token.as_ref());
    }
}

pub fn cancel(server: &Server, token: &ProgressToken) {
    if let Some(cancel) = lock(&server.running).get(token) {
        cancel.notify_one();
    }
}

async fn create_token(server: &Server) -> Option<ProgressToken> {
    static CREATED: AtomicI32 = AtomicI32::new(0);
    if !server.editor.options().has("/window/workDoneProgress") {
        return None;
    }
    let token = ProgressToken::String(format!("trajlint-{}", CREATED.fetch_add(1, Ordering::Relaxed)));
    server.editor.ask::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() }).await.ok()?;
    Some(token)
}
