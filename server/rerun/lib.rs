//! Takes a project's files back to a step of a run. A [`Rerun`] continues a fork there with the real agent, and
//! [`bisect`] runs the user's check there, each in a copy. Only [`rewind`] changes the user's own files.
//!
//! Planning only reads. [`Rerun::execute`] writes only to its own folder and to the agent's store of sessions.

mod agent;
pub mod bisect;
mod changed;
mod checkout;
mod commit;
mod describe;
mod environment;
mod execute;
mod model;
mod paths;
mod process;
mod replay;
mod restore;
pub mod rewind;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use trajlint_fixes::Fixer;
use trajlint_model::StepId;
use trajlint_project::Project;

use agent::Agent;
use checkout::{Checkout, Ignored};
pub use execute::Report;
use model::Model;
use paths::PathMap;
pub use process::{Interrupted, Stop, ask_to_stop};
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
        let ignored = if options.copies_ignored { Ignored::All } else { Ignored::None };
        let checkout = Checkout::open(&options.workspace, run, ignored)?;
        let folder = private_folder(&options.parent, "trajlint-rerun-", &checkout)?;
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
fn private_folder(parent: &Path, prefix: &str, checkout: &Checkout) -> Result<TempDir> {
    let parent = paths::resolved(parent)?;
    ensure!(
        trajlint_project::links::inside(&checkout.root, &parent).is_none(),
        "{} is inside the workspace; choose another place with --into",
        parent.display()
    );
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(&parent).with_context(|| format!("cannot make a folder in {}", parent.display()))
}
