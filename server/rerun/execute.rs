//! Copy, restore, continue, check.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tokio::process::Command;
use trajlint_project::links;
use trajlint_project::write::{self, Access};

use crate::process::Supervisor;
use crate::restore::{Replay, change};
use crate::{Rerun, Stop, environment};

pub struct Report {
    pub agent: Stop,
    pub check: Stop,
    /// The copy, as the agent left it.
    pub workspace: PathBuf,
    /// The continued run.
    pub log: PathBuf,
    pub agent_output: PathBuf,
    pub check_output: PathBuf,
    /// What went wrong on the way, each as a clause.
    pub warnings: Vec<String>,
}

impl Report {
    /// The check passed. Nothing that the agent says counts.
    pub fn recovered(&self) -> bool {
        self.check.succeeded()
    }
}

impl Rerun<'_> {
    /// `progress` is told what is about to happen.
    pub fn execute(mut self, progress: &dyn Fn(&str)) -> Result<Report> {
        progress("copying the workspace");
        self.checkout.copy_to(&self.paths.copy).context("cannot copy the workspace")?;
        // What the run itself edits must stay as its recorded edits expect it.
        let installed = self.checkout.untracked().filter(|path| !self.restoration.edited.contains(*path));
        environment::relocate(&self.checkout.root, &self.paths.copy, installed).context("cannot relocate the copy")?;
        for (path, content) in &self.restoration.files {
            let restored = change(&self.paths.copy, path, |_| Some(content.clone()));
            restored.with_context(|| format!("cannot restore {}", path.display()))?;
        }
        std::fs::create_dir_all(&self.paths.working_folder)?;
        self.folder.disable_cleanup(true);
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(self.supervise(progress))
    }

    async fn supervise(&self, progress: &dyn Fn(&str)) -> Result<Report> {
        let mut supervisor =
            Supervisor::new(self.options.timeout, environment::variables(&self.checkout.root, &self.paths.copy))?;
        let [agent_output, check_output] = ["agent.log", "check.log"].map(|name| self.folder.path().join(name));
        let (folder, Rerun { agent, .. }) = (&self.paths.working_folder, self);
        let mut warnings = self.replay(&mut supervisor, progress).await?;

        write::create(&agent.fork, self.fork_text.as_bytes(), Access::Private)
            .with_context(|| format!("cannot write {}", agent.fork.display()))?;
        for (path, text) in &self.companions {
            write::create(&self.folder.path().join(path), self.paths.in_json(text).as_bytes(), Access::Private)?;
        }
        progress(&format!("running {}", agent.command[0]));
        // On Windows, npm installs an agent as a `.cmd` script, which only a search finds.
        let program = which::which_in(&agent.command[0], supervisor.search_path(), folder);
        let mut command = Command::new(program.with_context(|| format!("cannot run {}", agent.command[0]))?);
        command.args(&agent.command[1..]);
        let stop = supervisor.run(command, folder, &agent_output, self.step_limit(&agent.log)).await?;
        match self.new_steps(&agent.log) {
            Some(1..) => {}
            None if stop.succeeded() && agent.log.exists() => {
                warnings.push("the agent's log cannot be read".to_owned())
            }
            _ => bail!(
                "the agent {stop} without taking a step, so there is nothing to check; its output is in {}",
                agent_output.display()
            ),
        }

        progress("running the check");
        let check = supervisor.shell(&self.options.check, folder, &check_output).await?;
        let changed = self.checkout.changed_files();
        warnings.extend(
            changed.iter().map(|path| format!("{} in your own checkout changed while the rerun ran", path.display())),
        );
        let (workspace, log) = (self.paths.copy.clone(), agent.log.clone());
        Ok(Report { agent: stop, check, workspace, log, agent_output, check_output, warnings })
    }

    async fn replay(&self, supervisor: &mut Supervisor, progress: &dyn Fn(&str)) -> Result<Vec<String>> {
        let (mut warnings, output) = (Vec::new(), self.folder.path().join("replay.log"));
        for (call, replay) in &self.restoration.replays {
            match replay {
                Replay::Command { line, folder } => {
                    progress(&format!("replaying step {}", call.step));
                    // An earlier command may have failed to make it, or have made a link in its place.
                    if !folder.is_dir() || links::inside(&self.paths.copy, folder).is_none() {
                        warnings.push(format!("step {} was not replayed, as the copy lacks its folder", call.step));
                        continue;
                    }
                    let stop = supervisor.shell(line, folder, &output).await?;
                    warnings.extend(
                        (!stop.succeeded()).then(|| format!("the replayed command of step {} {stop}", call.step)),
                    );
                }
                Replay::Edits(edits) => warnings.extend(edits.iter().filter_map(|(path, edit)| {
                    let error = change(&self.paths.copy, path, |content| trajlint_fixes::redo(edit, content)).err()?;
                    Some(format!("step {} was not replayed in {}: {error}", call.step, path.display()))
                })),
            }
        }
        Ok(warnings)
    }

    /// Says whether the log shows that the agent has used up its steps. Not every agent has a limit of its own.
    fn step_limit<'a>(&'a self, log: &'a Path) -> impl FnMut() -> bool + 'a {
        let mut read_size = 0;
        move || {
            let size = log.metadata().map_or(0, |metadata| metadata.len());
            let has_grown = std::mem::replace(&mut read_size, size) != size;
            has_grown && self.new_steps(log).is_some_and(|steps| steps > self.options.max_steps)
        }
    }

    /// How many steps the main agent has taken since the fork. `None` if the log cannot be read.
    fn new_steps(&self, log: &Path) -> Option<usize> {
        let trace = self.project.load(log).ok()?;
        let counts = trace.runs.iter().map(|run| {
            let new = run.steps.iter().skip(run.fork.map_or(0, |fork| fork.kept_steps));
            new.filter(|step| step.parent.is_none()).count()
        });
        counts.max()
    }
}
