//! Speaking to the client.

use std::sync::{Arc, PoisonError, RwLock};

use lsp_types::notification::{Notification, ShowMessage};
use lsp_types::request::{self, Request};
use lsp_types::{Location, MessageType, ShowDocumentParams, ShowMessageParams};
use serde_json::json;
use tower_lsp::{Client, jsonrpc};

use crate::options::Options;
use crate::transport::Outbox;

pub struct Editor {
    client: Client,
    outbox: Outbox,
    options: RwLock<Arc<Options>>,
}

impl Editor {
    pub fn new(client: Client, outbox: Outbox) -> Self {
        Self { client, outbox, options: RwLock::default() }
    }

    pub fn options(&self) -> Arc<Options> {
        self.options.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn change_options(&self, change: impl FnOnce(&mut Options)) {
        change(Arc::make_mut(&mut self.options.write().unwrap_or_else(PoisonError::into_inner)));
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.outbox.send(&json!({"jsonrpc": "2.0", "method": N::METHOD, "params": params}));
    }

    /// For our own notifications, which only a plugin of ours knows.
    pub fn notify_plugin<N: Notification>(&self, params: N::Params) {
        if self.options().plugin.notifications {
            self.notify::<N>(params);
        }
    }

    /// Sends the request whether or not the answer is awaited.
    pub fn ask<R>(&self, params: R::Params) -> impl Future<Output = jsonrpc::Result<R::Result>> + use<R>
    where
        R: Request<Params: Send + 'static, Result: Send + 'static> + 'static,
    {
        // In a task of its own, because tower-lsp panics at an answer for a handler that was cancelled meanwhile.
        let client = self.client.clone();
        let asking = tokio::spawn(async move { client.send_request::<R>(params).await });
        async { asking.await.unwrap_or_else(|_| Err(jsonrpc::Error::internal_error())) }
    }

    pub fn show_message(&self, typ: MessageType, message: &str) {
        self.notify::<ShowMessage>(ShowMessageParams { typ, message: inert(message) });
    }

    pub fn show(&self, Location { uri, range }: Location) {
        if self.options().shows_documents() {
            let selection = Some(lsp_types::Range::new(range.start, range.start));
            drop(self.ask::<request::ShowDocument>(ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection,
            }));
        }
    }

    /// For when answers have changed though no document has.
    pub fn refresh(&self) {
        let options = self.options();
        if options.has("/workspace/codeLens/refreshSupport") {
            drop(self.ask::<request::CodeLensRefresh>(()));
        }
        if options.has("/workspace/inlayHint/refreshSupport") {
            drop(self.ask::<request::InlayHintRefreshRequest>(()));
        }
        let declared = ["/workspace/diagnostics/refreshSupport", "/workspace/diagnostic/refreshSupport"];
        if options.pulls_diagnostics() && declared.iter().any(|pointer| options.has(pointer)) {
            drop(self.ask::<request::WorkspaceDiagnosticRefresh>(()));
        }
    }
}

/// Plain text for a notice. VS Code turns `[text](command:…)` in one into a link that runs the command.
pub fn inert(message: &str) -> String {
    message.replace(|c: char| c.is_control() && c != '\n', " ").replace("](", "] (")
}
