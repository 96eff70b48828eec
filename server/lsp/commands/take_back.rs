//! Taking back what a model answered or the user confirmed, so that what lay under it shows again.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lsp_types::{Command, MessageType};
use trajlint_analysis::Analysis;
use trajlint_model::{Basis, Diagnosis, StepId};
use trajlint_project::answers;

use super::investigate::step_at;
use crate::protocol::StepParams;
use crate::server::Server;
use crate::view::View;

pub const ANSWER: &str = "trajlint.server.takeBackAnswer";
pub const VERDICT: &str = "trajlint.server.takeBackVerdict";

/// What can be taken back at `step`, or with none, in the run.
pub fn commands(view: View, step: Option<StepId>) -> Vec<Command> {
    let params = || StepParams { target: view.as_target(), step, view: None };
    let mut commands = Vec::new();
    if has_answer(view.analysis(), step) {
        let title = if step.is_some() { "Take back the model's answer" } else { "Take back the model's answers" };
        commands.push(super::command(title, ANSWER, params()));
    }
    if diagnosis(view.analysis(), Basis::Confirmed, step).is_some() {
        commands.push(super::command("Take back the confirmed verdict", VERDICT, params()));
    }
    commands
}

fn diagnosis(analysis: &Analysis, basis: Basis, step: Option<StepId>) -> Option<&Diagnosis> {
    analysis.diagnoses().iter().find(|it| it.basis == basis && (step.is_none() || it.decisive() == step))
}

fn has_answer(analysis: &Analysis, step: Option<StepId>) -> bool {
    let has_comment = analysis.comments().iter().any(|comment| step.is_none_or(|step| comment.step == step));
    has_comment || diagnosis(analysis, Basis::Model, step).is_some()
}

pub async fn answer(server: &Arc<Server>, params: StepParams) -> Result<()> {
    take_back(server, params, |view, step| {
        let place = step.map_or("this run".to_owned(), |step| format!("step {step}"));
        ensure!(has_answer(view.analysis(), step), "no model has answered about {place}");
        match step {
            Some(step) => answers::forget_at(view.analysis(), step)?,
            None => answers::forget(view.analysis())?,
        }
        Ok(format!("Removed what the model said of {place}."))
    })
    .await
}

pub async fn verdict(server: &Arc<Server>, params: StepParams) -> Result<()> {
    take_back(server, params, |view, step| {
        let confirmed = |step| diagnosis(view.analysis(), Basis::Confirmed, step);
        let confirmed = confirmed(step).or_else(|| confirmed(None)).context("this run has no confirmed verdict")?;
        Ok(format!("Removed {}.", view.snapshot().project.cases().take_back(view.analysis(), confirmed)?))
    })
    .await
}

/// `remove` says what it did.
async fn take_back(
    server: &Arc<Server>,
    StepParams { target, step, .. }: StepParams,
    remove: fn(View, Option<StepId>) -> Result<String>,
) -> Result<()> {
    let position = target.position;
    let done =
        server.with_run(&target, move |view| remove(view, step.or_else(|| step_at(view.document.cursor(position?)?))));
    let done = done.await?;
    // Other open logs may be copies of this one.
    server.analyse_again(|_| true);
    server.editor.show_message(MessageType::INFO, &done);
    Ok(())
}
