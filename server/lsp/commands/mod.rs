//! `workspace/executeCommand`. Each module makes the commands that lenses and actions offer, and carries them out.

mod confirm;
pub mod fix;
mod investigate;
pub mod navigate;
pub mod outcome;
pub mod silence;
mod workspace_edit;

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use lsp_types::{Command, ExecuteCommandParams};
use serde::Serialize;
use serde_json::from_value;
use trajlint_model::{StepId, one_line};

use crate::server::Server;
use crate::view::View;

pub const ALL: [&str; 8] = [
    navigate::SHOW_COUNTERPART,
    navigate::SHOW_STEP,
    navigate::SHOW_FLOW,
    confirm::CONFIRM,
    fix::APPLY,
    investigate::INVESTIGATE,
    outcome::SET,
    silence::SILENCE,
];

pub async fn execute(server: &Arc<Server>, params: ExecuteCommandParams) -> Result<()> {
    let argument = params.arguments.into_iter().next().context("the command needs an argument")?;
    match params.command.as_str() {
        navigate::SHOW_COUNTERPART => navigate::show_counterpart(server, from_value(argument)?).await,
        navigate::SHOW_STEP => navigate::show_step(server, from_value(argument)?).await,
        navigate::SHOW_FLOW => navigate::show_flow(server, from_value(argument)?).await,
        fix::APPLY => fix::apply(server, from_value(argument)?).await,
        outcome::SET => outcome::set(server, from_value(argument)?).await,
        silence::SILENCE => silence::silence(server, from_value(argument)?).await,
        investigate::INVESTIGATE => {
            investigate::investigate(server, from_value(argument)?, params.work_done_progress_params.work_done_token)
                .await
        }
        confirm::CONFIRM => confirm::confirm(server, from_value(argument)?).await,
        unknown => bail!("there is no command {unknown:?}"),
    }
}

/// What can be said at `step` about the verdict itself.
pub fn on_verdict(view: View, step: StepId) -> Vec<Command> {
    confirm::command(view, step).into_iter().chain(investigate::command(view)).collect()
}

fn command(title: &str, name: &str, argument: impl Serialize) -> Command {
    Command::new(one_line(title, 300), name.to_owned(), Some(vec![serde_json::json!(argument)]))
}
