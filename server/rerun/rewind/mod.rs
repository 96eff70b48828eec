//! Takes the user's own files back to before a step, and forks the run there.
//!
//! It changes only what that step and the later ones wrote, all of it or none, and first keeps what it replaces.

mod backup;
mod exchange;
mod existence;
mod files;
mod removed;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{OperationKind, Status};
use trajlint_fixes::{Fixer, ForkedLog};
use trajlint_model::{StepId, one_line};
use trajlint_project::links;

use crate::changed::unseen_effects;
use crate::paths::{PathMap, resolved};
use crate::restore::listed;
pub use backup::Backup;
pub use exchange::Exchange;
use files::Files;

/// The files and folders for which the user has settled what would otherwise be refused.
#[derive(Default)]
pub struct Exceptions {
    /// They stay as they are.
    pub keep: Vec<PathBuf>,
    /// They go back even if changes are lost that the run did not make. The backup has those.
    pub overwrite: Vec<PathBuf>,
}

/// The error that names the files which stand in the way.
#[derive(Debug)]
pub struct Refused {
    /// Each by its absolute path, with a clause that names it.
    pub files: Vec<(PathBuf, String)>,
}

pub struct Rewind {
    /// The first step that is taken back.
    pub step: StepId,
    pub exchange: Exchange,
    /// The folder that the agent worked in.
    pub folder: PathBuf,
}

pub struct Rewound {
    /// `None` if no file had to change.
    pub backup: Option<Backup>,
    pub fork: PathBuf,
    /// How to go on with the fork.
    pub note: String,
}

impl std::error::Error for Refused {}

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("nothing was changed:")?;
        self.files.iter().try_for_each(|(_, reason)| write!(f, "\n  {}", one_line(reason, 400)))
    }
}

impl Rewind {
    /// Only reads. The error is [`Refused`] where a file cannot go back without loss.
    pub fn plan(fixer: Fixer, step: StepId, exceptions: &Exceptions) -> Result<Self> {
        let (analysis, step) = (fixer.analysis, fixer.fork_point(step)?);
        let (given, recorded) = (fixer.workspace.root(), analysis.run().cwd.as_deref());
        let root = resolved(given)?;
        // Another clone or worktree has the same files, and the agent would go on there.
        if let Some(folder) = recorded.map(Path::new).filter(|folder| folder.is_absolute() && folder.is_dir())
            && links::inside(&root, folder).is_none()
        {
            bail!("this run worked in {}, not in {}; rewind it from there", folder.display(), root.display());
        }
        let paths = PathMap::new(&root, given, recorded, root.clone())?;
        let mut exchange = Exchange::new(root.clone(), exceptions)?;
        Files::new(analysis, step, &root, &paths).add_to(&mut exchange);
        exchange.gaps.extend(lasting_effects(analysis, step));
        Ok(Self { step, exchange: exchange.unless_refused()?, folder: paths.working_folder })
    }

    /// All but the diff of what the user agrees to. `agent` is the program that is then started, if one is.
    pub fn summary(&self, directive: &str, agent: Option<&String>) -> String {
        let mut text = format!("Rewind to before step {}\n{}The fork tells the agent:\n", self.step, self.exchange);
        text.extend(directive.lines().map(|line| format!("  | {line}").trim_end().to_owned() + "\n"));
        text.extend(agent.map(|agent| format!("Then {agent} goes on from there, in a terminal.\n")));
        text
    }

    /// Writes the fork and then the files. If a file cannot be written, both are taken back.
    pub fn apply(&self, fork: ForkedLog) -> Result<Rewound> {
        self.exchange.ensure_possible()?;
        let (path, plan) = (fork.path.clone(), fork.into_plan());
        trajlint_project::apply(&plan, false)?;
        let backup = self.exchange.apply();
        if backup.is_err() {
            plan.changes.iter().for_each(|change| _ = std::fs::remove_file(change.path()));
        }
        Ok(Rewound { backup: backup?, fork: path, note: plan.note })
    }

    /// Hands the terminal to the agent. `command` is a [`resume_command`].
    pub fn resume(&self, command: &[String]) -> Result<std::process::ExitStatus> {
        let cannot_run = || format!("the rewind is done, but {} cannot be run", command[0]);
        // On Windows, npm installs an agent as a `.cmd` script, which only a search finds.
        let mut agent = std::process::Command::new(which::which(&command[0]).with_context(cannot_run)?);
        agent.args(&command[1..]).current_dir(&self.folder).env("PWD", &self.folder);
        #[cfg(unix)]
        return Err(std::os::unix::process::CommandExt::exec(&mut agent)).with_context(cannot_run);
        #[cfg(not(unix))]
        agent.status().with_context(cannot_run)
    }
}

/// The program and the arguments that go on with `fork`. Empty if there are none, or that agent is not installed.
pub fn resume_command(fork: &ForkedLog) -> Vec<String> {
    match fork.resume.first() {
        Some(agent) if which::which(agent).is_ok() => fork.resume.clone(),
        _ => Vec::new(),
    }
}

/// What `step` and the later ones did besides editing files, each as a clause.
fn lasting_effects(analysis: &Analysis, step: StepId) -> Vec<String> {
    let mut commits = Vec::new();
    for (id, call) in analysis.facts().calls().filter(|(id, call)| id.step >= step && call.status == Status::Ok) {
        if call.operations.iter().any(|operation| matches!(operation.kind, OperationKind::Commit { .. })) {
            commits.push(id.step);
        }
    }
    let mut effects = Vec::new();
    if !commits.is_empty() {
        effects.push(format!("what {} committed; Git's history and index stay as they are", listed(commits)));
    }
    let unseen = unseen_effects(analysis, step..);
    if !unseen.is_empty() {
        effects.push(format!("whatever else the commands of {} did", listed(unseen)));
    }
    effects
}
