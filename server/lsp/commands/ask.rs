//! Questions for the user. No answer is never a yes.

use anyhow::{Result, ensure};
use lsp_types::request::ShowMessageRequest;
use lsp_types::{MessageActionItem, MessageType, ShowMessageRequestParams};

use crate::editor::inert;
use crate::protocol::{Input, InputParams};
use crate::server::Server;

/// `None` if the user cancels.
pub async fn for_text(server: &Server, params: InputParams) -> Result<Option<String>> {
    ensure!(server.editor.options().plugin.prompts, "this editor cannot ask for text; use the command line");
    Ok(server.editor.ask::<Input>(InputParams { prompt: inert(&params.prompt), ..params }).await?)
}

/// Whether the user chooses `yes`.
pub async fn whether(server: &Server, question: &str, yes: &str) -> Result<bool> {
    let item = |title: &str| MessageActionItem { title: title.to_owned(), properties: Default::default() };
    let actions = Some(vec![item(yes), item("Cancel")]);
    let question = ShowMessageRequestParams { typ: MessageType::INFO, message: inert(question), actions };
    Ok(server.editor.ask::<ShowMessageRequest>(question).await?.is_some_and(|item| item.title == yes))
}
