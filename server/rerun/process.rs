//! Children that are stopped, with all that they started, when their time is up or the user interrupts.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio::sync::mpsc;

use crate::commit::GIT_VARIABLES;

/// How long a program gets to stop its own children and finish its log.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Exited(ExitStatus),
    OutOfTime,
    OutOfSteps,
}

/// The error that an interrupted rerun ends with.
#[derive(Debug)]
pub struct Interrupted;

impl std::error::Error for Interrupted {}

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(status) if status.success() => f.write_str("finished"),
            Self::Exited(status) => write!(f, "failed ({status})"),
            Self::OutOfTime => f.write_str("was stopped at the time limit"),
            Self::OutOfSteps => f.write_str("was stopped at the step limit"),
        }
    }
}

impl Stop {
    pub fn succeeded(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

/// For a process that leads a group of its own, and is to tidy up first.
pub fn ask_to_stop(process: u32) {
    platform::stop(process, false);
}

/// Servers that a child leaves running stay up for the check, and are killed when this is dropped.
pub struct Supervisor {
    timeout: Duration,
    /// Where the children's environment differs from ours.
    pub variables: Vec<(OsString, OsString)>,
    interrupts: mpsc::Receiver<()>,
    groups: Vec<u32>,
}

impl Supervisor {
    pub fn new(timeout: Duration, variables: Vec<(OsString, OsString)>) -> Result<Self> {
        // A server that detaches itself then becomes our child, and can still be found.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let (sender, interrupts) = mpsc::channel(1);
        for mut signal in platform::interrupts()? {
            let sender = sender.clone();
            tokio::spawn(async move { sender.send(signal.recv().await?).await.ok() });
        }
        Ok(Self { timeout, variables, interrupts, groups: Vec::new() })
    }

    /// The children's `PATH`.
    pub fn search_path(&self) -> Option<OsString> {
        let changed = self.variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        changed.map(|(_, value)| value.clone()).or_else(|| std::env::var_os("PATH"))
    }

    pub async fn shell(&mut self, line: &str, folder: &Path, output: &Path) -> Result<Stop> {
        self.run(platform::shell(line), folder, output, || false).await
    }

    /// What it prints is added to the file `output`.
    pub async fn run(
        &mut self,
        mut command: Command,
        folder: &Path,
        output: &Path,
        mut is_out_of_steps: impl FnMut() -> bool,
    ) -> Result<Stop> {
        let output = File::options().create(true).append(true).open(output)?;
        command.envs(self.variables.iter().cloned());
        command.current_dir(folder).env("PWD", folder).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        #[cfg(unix)]
        command.process_group(0);
        let program = command.as_std().get_program().to_owned();
        let mut child = command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        let group = child.id().context("the child has no id")?;
        let steps_run_out = async {
            while !is_out_of_steps() {
                tokio::time::sleep(POLL).await;
            }
        };
        let stop = tokio::select! {
            status = child.wait() => {
                self.groups.extend(platform::is_alive(group).then_some(group));
                return Ok(Stop::Exited(status?));
            }
            () = tokio::time::sleep(self.timeout) => Ok(Stop::OutOfTime),
            () = steps_run_out => Ok(Stop::OutOfSteps),
            Some(()) = self.interrupts.recv() => Err(Interrupted.into()),
        };
        platform::stop(group, false);
        _ = tokio::time::timeout(GRACE, child.wait()).await;
        platform::stop(group, true);
        child.wait().await?;
        stop
    }

    /// Kills all that the children so far have left running.
    pub fn stop_leftovers(&mut self) {
        self.groups.drain(..).for_each(|group| platform::stop(group, true));
        #[cfg(target_os = "linux")]
        trajlint_llm::process_tree::kill_descendants(std::process::id());
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.stop_leftovers();
    }
}

#[cfg(unix)]
mod platform {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    use tokio::process::Command;
    use tokio::signal::unix::{SignalKind, signal};

    pub fn interrupts() -> std::io::Result<Vec<tokio::signal::unix::Signal>> {
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].into_iter().map(signal).collect()
    }

    /// Agents write their commands for Bash.
    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-c", line]);
        command
    }

    pub fn is_alive(group: u32) -> bool {
        Pid::from_raw(group.cast_signed()).is_some_and(|group| test_kill_process_group(group).is_ok())
    }

    pub fn stop(group: u32, by_force: bool) {
        if let Some(group) = Pid::from_raw(group.cast_signed()) {
            _ = kill_process_group(group, if by_force { Signal::KILL } else { Signal::TERM });
        }
    }
}

#[cfg(windows)]
mod platform {
    use tokio::process::Command;

    pub fn interrupts() -> std::io::Result<Vec<tokio::signal::windows::CtrlC>> {
        Ok(vec![tokio::signal::windows::ctrl_c()?])
    }

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("cmd");
        command.arg("/C").raw_arg(line);
        command
    }

    /// A tree of processes can be found only while its root lives.
    pub fn is_alive(_root: u32) -> bool {
        false
    }

    pub fn stop(root: u32, by_force: bool) {
        if !by_force {
            _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &root.to_string()]).output();
        }
    }
}
