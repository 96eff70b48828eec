//! `workspace/executeCommand`. Each module makes the commands that lenses and actions offer, and carries them out.

mod ask;
pub mod bisect;
mod choose_model;
mod confirm;
pub mod expand;
pub mod fix;
pub mod investigate;
pub mod navigate;
pub mod outcome;
pub mod preview;
pub mod rewind;
pub mod silence;
pub mod take_back;
pub mod workspace_edit;

use std::sync::Arc;

use anyhow::{Result, bail};
use lsp_types::{Command, ExecuteCommandParams};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trajlint_model::{StepId, one_line};

use crate::cursor::Cursor;
use crate::server::{InvalidParams, Server};
use crate::view::View;

pub const ALL: [&str; 18] = [
    navigate::SHOW_COUNTERPART,
    navigate::SHOW_STEP,
    navigate::SHOW_FLOW,
    navigate::SHOW_FILE,
    bisect::BISECT,
    confirm::CONFIRM,
    expand::EXPAND,
    fix::APPLY,
    investigate::INVESTIGATE,
    investigate::EXPLAIN,
    choose_model::CHOOSE,
    take_back::ANSWER,
    take_back::VERDICT,
    outcome::SET,
    rewind::FORK,
    rewind::REWIND,
    rewind::UNDO,
    silence::SILENCE,
];

pub async fn execute(server: &Arc<Server>, params: ExecuteCommandParams) -> Result<()> {
    let argument = params.arguments.into_iter().next().unwrap_or_default();
    match params.command.as_str() {
        navigate::SHOW_COUNTERPART => navigate::show_counterpart(server, read(argument)?).await,
        navigate::SHOW_STEP => navigate::show_step(server, read(argument)?).await,
        navigate::SHOW_FLOW => navigate::show_flow(server, read(argument)?).await,
        navigate::SHOW_FILE => navigate::show_file(server, read(argument)?).await,
        expand::EXPAND => expand::expand(server, read(argument)?).await,
        fix::APPLY => fix::apply(server, read(argument)?).await,
        outcome::SET => outcome::set(server, read(argument)?).await,
        silence::SILENCE => silence::silence(server, read(argument)?).await,
        investigate::INVESTIGATE => {
            investigate::investigate(server, read(argument)?, params.work_done_progress_params.work_done_token).await
        }
        investigate::EXPLAIN => {
            investigate::explain(server, read(argument)?, params.work_done_progress_params.work_done_token).await
        }
        choose_model::CHOOSE => choose_model::choose(server).await,
        take_back::ANSWER => take_back::answer(server, read(argument)?).await,
        take_back::VERDICT => take_back::verdict(server, read(argument)?).await,
        bisect::BISECT => {
            bisect::bisect(server, read(argument)?, params.work_done_progress_params.work_done_token).await
        }
        rewind::FORK => rewind::fork(server, read(argument)?).await,
        rewind::REWIND => rewind::rewind(server, read(argument)?).await,
        rewind::UNDO => rewind::undo(server, read(argument)?).await,
        confirm::CONFIRM => confirm::confirm(server, read(argument)?).await,
        unknown => bail!(InvalidParams(format!("there is no command {unknown:?}"))),
    }
}

fn read<T: DeserializeOwned>(argument: Value) -> Result<T, InvalidParams> {
    serde_json::from_value(argument).map_err(|error| InvalidParams(format!("the command's argument is wrong: {error}")))
}

/// The lenses about the verdict itself, on its step.
pub fn on_verdict(view: View, step: StepId) -> Vec<Command> {
    let forward = confirm::command(view, step).into_iter().chain(investigate::lens(view, step));
    forward.chain(take_back::commands(view, Some(step))).collect()
}

/// The code actions about the verdict and about a model's answers.
pub fn on_verdict_at(cursor: Cursor) -> Vec<Command> {
    let mut commands = investigate::commands(cursor);
    commands.extend(cursor.step().and_then(|step| confirm::command(cursor.view, step)));
    commands.extend(take_back::commands(cursor.view, investigate::step_at(cursor)));
    commands
}

pub fn command(title: &str, name: &str, argument: impl Serialize) -> Command {
    Command::new(one_line(title, 300), name.to_owned(), Some(vec![serde_json::json!(argument)]))
}
