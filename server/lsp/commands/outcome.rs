//! The user's word on how a run turned out, for logs that record no verdict or the wrong one.

use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::{Command, Url};
use serde::{Deserialize, Serialize};
use trajlint_model::Outcome;
use trajlint_project::read_file;

use super::command;
use crate::logs::told::{self, Told};
use crate::protocol::Target;
use crate::server::Server;
use crate::uri;
use crate::view::View;

pub const SET: &str = "trajlint.server.setOutcome";
const CLIENT_SET_TEST_OUTPUT: &str = "trajlint.setTestOutput";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    #[serde(flatten)]
    target: Target,
    outcome: Option<Outcome>,
    test_output: Option<Url>,
}

pub fn commands(view: View) -> Vec<Command> {
    let set = |title, outcome| command(title, SET, Params { target: view.as_target(), outcome, test_output: None });
    if view.snapshot().told.contains(&view.index) {
        return vec![set("Go back to the recorded outcome", None)];
    }
    let mut commands = Vec::new();
    if view.run().verdict.outcome == Outcome::Unknown {
        commands.push(set("Mark the run as failed", Some(Outcome::Failed)));
        if !view.analysis().diagnoses().is_empty() {
            commands.push(set("Mark the run as passed", Some(Outcome::Passed)));
        }
        if view.document.options.implements(CLIENT_SET_TEST_OUTPUT) {
            commands.push(command("Add the test output…", CLIENT_SET_TEST_OUTPUT, view.as_target()));
        }
    }
    commands
}

pub async fn set(server: &Arc<Server>, Params { target, outcome, test_output }: Params) -> Result<()> {
    let test_output =
        test_output.map(|uri| uri::file_path(&uri).context("the test output must be a file")).transpose()?;
    let read = move |view: View| {
        let text = |path: &std::path::Path| read_file(path).with_context(|| path.display().to_string());
        let test_output = test_output.map(|path| text(&path).map(|text| (path, text))).transpose()?;
        let says_something = outcome.is_some() || test_output.is_some();
        let path = view.snapshot().path.clone();
        told::store(&path, view.index, says_something.then(|| Told::new(view.run(), outcome, test_output)))?;
        Ok(path)
    };
    let path = server.with_run(&target, read).await?;
    server.analyse_again(|log| log == path);
    Ok(())
}
