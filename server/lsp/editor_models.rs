//! The language models and the keys that an editor has of its own, and the messages for them; see docs/protocol.md.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trajlint_llm::EditorModel;

use crate::server::Server;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub id: String,
    pub name: String,
    pub vendor: String,
    max_input_tokens: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ChooseModelParams {
    /// What is sent.
    pub message: String,
    pub choices: Vec<Choice>,
}

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    /// Follows "to".
    pub recipient: String,
}

pub enum ChooseModel {}

impl Request for ChooseModel {
    type Params = ChooseModelParams;
    type Result = Option<usize>;
    const METHOD: &str = "trajlint/chooseModel";
}

enum Models {}

impl Request for Models {
    type Params = Value;
    type Result = Vec<Listed>;
    const METHOD: &str = "trajlint/models";
}

enum Key {}

impl Request for Key {
    type Params = Value;
    type Result = Option<String>;
    const METHOD: &str = "trajlint/key";
}

enum Complete {}

impl Request for Complete {
    type Params = Value;
    type Result = String;
    const METHOD: &str = "trajlint/complete";
}

/// tower-lsp does not tell the id of a request that it sends, so `$/cancelRequest` cannot be used.
enum CancelCompletion {}

impl Notification for CancelCompletion {
    type Params = Value;
    const METHOD: &str = "trajlint/cancelCompletion";
}

pub async fn list(server: &Server) -> Vec<Listed> {
    if !server.editor.options().plugin.models {
        return Vec::new();
    }
    server.editor.ask::<Models>(json!({})).await.unwrap_or_default()
}

/// The key that the editor keeps, or asks the user for, in the place of this environment variable.
pub async fn key(server: &Server, variable: String) -> Option<String> {
    if !server.editor.options().plugin.models {
        return None;
    }
    server.editor.ask::<Key>(json!({"variable": variable})).await.ok()?
}

pub fn connect(server: &Arc<Server>, listed: Listed) -> EditorModel {
    let (server, model) = (server.clone(), listed.id.clone());
    EditorModel {
        id: listed.id,
        name: listed.name,
        input_tokens: listed.max_input_tokens,
        complete: Box::new(move |prompt| Box::pin(complete(server.clone(), model.clone(), prompt))),
    }
}

async fn complete(server: Arc<Server>, model: String, prompt: String) -> Result<String, String> {
    static SENT: AtomicU64 = AtomicU64::new(0);
    let id = SENT.fetch_add(1, Ordering::Relaxed);
    let mut pending = CancelOnDrop { server: &server, id: Some(id) };
    let answer = server.editor.ask::<Complete>(json!({"id": id, "model": model, "prompt": prompt})).await;
    pending.id = None;
    answer.map_err(|error| error.message.into_owned())
}

struct CancelOnDrop<'a> {
    server: &'a Server,
    id: Option<u64>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.server.editor.notify::<CancelCompletion>(json!({"id": id}));
        }
    }
}
