//! Confirming the verdict, or moving it to another step. Either stores a case.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Command, MessageType};
use trajlint_model::{Origin, Outcome, StepId};
use trajlint_project::cases::Choice;

use crate::protocol::StepParams;
use crate::server::Server;
use crate::view::View;

pub const CONFIRM: &str = "trajlint.server.confirm";

pub fn command(view: View, step: StepId) -> Option<Command> {
    let diagnoses = view.analysis().diagnoses();
    let title = match diagnoses.iter().find(|diagnosis| diagnosis.decisive() == Some(step)) {
        Some(diagnosis) if diagnosis.origin == Origin::Confirmed => return None,
        Some(_) => "Confirm the verdict".to_owned(),
        None if view.run().verdict.outcome == Outcome::Passed => return None,
        None if diagnoses.is_empty() => format!("Mark step {step} as the decisive step"),
        None => format!("Move the verdict to step {step}"),
    };
    Some(super::command(&title, CONFIRM, StepParams { target: view.as_target(), step: Some(step), view: None }))
}

pub async fn confirm(server: &Arc<Server>, StepParams { target, step, .. }: StepParams) -> Result<()> {
    let store = move |view: View| {
        let snapshot = view.snapshot();
        snapshot.project.cases().confirm(&snapshot.trace, view.analysis(), &Choice { step, ..Choice::default() })
    };
    let case = server.with_run(&target, store).await?;
    // Other open logs may be copies of this one.
    server.analyse_again(|_| true);
    server.editor.show_message(MessageType::INFO, &format!("Stored as case {}: {}", case.id.short(), case.summary()));
    Ok(())
}
