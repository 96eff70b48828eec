//! Continues a fork with the real agent in a copy of the workspace, and runs the user's check.
//!
//! [`Rerun::plan`] only reads. [`Rerun::execute`] writes only to its own folder and to the agent's store of sessions.

mod agent;
mod checkout;
mod describe;
mod environment;
mod execute;
mod model;
mod paths;
mod process;
mod replay;
mod restore;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use trajlint_fixes::Fixer;
use trajlint_model::StepId;
use trajlint_project::Project;

use agent::Agent;
use checkout::Checkout;
pub use execute::Report;
use model::Model;
use paths::PathMap;
pub use process::{Interrupted, Stop};
use restore::Restoration;

const VOIDED_THINKING: &str = "the model's earlier thinking, if it is a newer Claude: that is signed for a history with \
    the original's paths, so the model goes on without it";

pub struct Options {
    /// The first step to take anew.
    pub step: StepId,
    /// Instead of the fork's default.
    pub directive: Option<String>,
    /// A shell command that succeeds when the task is solved.
    pub check: String,
    /// The checkout to copy.
    pub workspace: PathBuf,
    /// Where that checkout was when the log was written, if the log does not say.
    pub recorded_root: Option<String>,
    /// Where to make the rerun's folder.
    pub parent: PathBuf,
    pub copies_ignored: bool,
    pub replays_commands: bool,
    /// A name under `[rerun.agents]`, instead of the fork's format.
    pub agent: Option<String>,
    pub agent_arguments: Vec<String>,
    pub max_steps: usize,
    /// For the agent, for the check and for each replayed command.
    pub timeout: Duration,
}

/// Prints as the plan that the user approves.
pub struct Rerun<'a> {
    project: &'a Project,
    options: Options,
    /// Removed again unless the rerun is executed.
    folder: TempDir,
    checkout: Checkout,
    paths: PathMap,
    restoration: Restoration,
    agent: Agent,
    /// With its paths mapped onto the copy.
    fork_text: String,
    companions: Vec<(PathBuf, String)>,
}

impl<'a> Rerun<'a> {
    pub fn plan(project: &'a Project, fixer: Fixer, mut options: Options) -> Result<Self> {
        let run = fixer.analysis.run();
        let started = run.steps.first().and_then(|step| step.time);
        let checkout = Checkout::open(&options.workspace, started, options.copies_ignored)?;
        let parent = paths::resolved(&options.parent)?;
        ensure!(
            trajlint_project::links::inside(&checkout.root, &parent).is_none(),
            "{} is inside the workspace; choose another place with --into",
            parent.display()
        );
        let folder =
            private_folder(&parent).with_context(|| format!("cannot make a folder in {}", parent.display()))?;
        let recorded = options.recorded_root.as_deref().or(run.cwd.as_deref());
        // As deep as the original, so that a replayed `../../x` stays in the rerun's folder.
        let depth =
            if options.replays_commands { recorded.map_or(0, |root| root.matches(['/', '\\']).count()) } else { 0 };
        let copy = folder.path().join("up/".repeat(depth.saturating_sub(1))).join("workspace").components().collect();
        let paths = PathMap::new(&checkout.root, &options.workspace, recorded, copy)?;

        let directive = options.directive.clone().unwrap_or_else(|| fixer.directive(options.step));
        let directive = format!("{directive}\n\nThe files are now in {}. Work only there.", paths.copy.display());
        let fork = fixer.forked_log(options.step, &directive)?;
        options.step = fork.step;
        options.check = paths.in_text(&options.check);
        let mut restoration = Restoration::plan(fixer.analysis, &checkout, &paths, &options);
        let model = Model::at(fixer.trace, run, fork.step);
        let agent = Agent::new(&project.config.rerun, &fork, folder.path(), &checkout, &paths, &model, &options)?;
        let fork_text = trajlint_fixes::rewrite_unsigned(&fork.text, |text| paths.in_json(text));
        if model.name.is_none() {
            restoration.gaps.push("the model, which the log does not name; the agent uses its default".to_owned());
        }
        if fork_text != fork.text && fork.text.contains("\"signature\"") {
            restoration.gaps.push(VOIDED_THINKING.to_owned());
        }
        Ok(Self {
            project,
            options,
            folder,
            checkout,
            paths,
            restoration,
            agent,
            fork_text,
            companions: fork.companions,
        })
    }
}

/// The copy holds the user's code and the log may hold secrets, so other users of the machine are kept out.
fn private_folder(parent: &std::path::Path) -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("trajlint-rerun-").tempdir_in(parent)
}
