//! Turning a rule off for the project.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Command, MessageType};
use serde::{Deserialize, Serialize};

use super::command;
use crate::protocol::Target;
use crate::server::Server;
use crate::view::View;

pub const SILENCE: &str = "trajlint.server.silenceRule";

#[derive(Serialize, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    rule: String,
}

pub fn command_for(view: View, rule: &str) -> Command {
    command(
        &format!("Turn off {rule} in this project"),
        SILENCE,
        Params { target: view.as_target(), rule: rule.to_owned() },
    )
}

pub async fn silence(server: &Arc<Server>, Params { target, rule }: Params) -> Result<()> {
    let write =
        move |view: View| Ok(format!("Turned off {rule} in {}", view.snapshot().project.silence(&rule)?.display()));
    let message = server.with_run(&target, write).await?;
    server.analyse_again(|_| true);
    server.editor.show_message(MessageType::INFO, &message);
    Ok(())
}
