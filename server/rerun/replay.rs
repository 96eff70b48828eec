//! Whether a recorded command may run again, and where. One that never ran, or whose folder is in doubt, may not.

use std::path::PathBuf;

use trajlint_analysis::Analysis;
use trajlint_analysis::facts::Status;
use trajlint_model::{CallId, CallResult, StepId};

use crate::paths::PathMap;

/// What the system says to a command that a sandbox stops. No sandbox would stop it here.
const STOPPED: [&str; 4] =
    ["read-only file system", "operation not permitted", "permission denied", "access is denied"];
const READ: usize = 64 * 1024;

/// Why a command is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    NeverRan,
    Stopped,
    FolderInDoubt,
    Elsewhere,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NeverRan => "the log shows an error and no exit status, as for a command that was blocked",
            Self::Stopped => "the system denied it something, as a sandbox does",
            Self::FolderInDoubt => "the log leaves its folder in doubt",
            Self::Elsewhere => "it ran outside the workspace",
        }
    }
}

/// The folder in the copy in which the command of this call is to start.
pub fn folder(analysis: &Analysis, id: CallId, paths: &PathMap) -> Result<PathBuf, Refusal> {
    let result = analysis.run().call(id).result.as_ref().ok_or(Refusal::NeverRan)?;
    // A hook or a policy refuses in words of its own, so only an exit status shows that a failed command ran.
    if result.denied || (result.is_error && result.exit_code.is_none()) {
        return Err(Refusal::NeverRan);
    }
    if was_stopped(result) {
        return Err(Refusal::Stopped);
    }
    let start = start_folder(analysis, id)?;
    if start == analysis.facts().files.root() {
        return Ok(paths.working_folder.clone());
    }
    let relative = paths.relative(start).ok_or(Refusal::Elsewhere)?;
    if relative.iter().any(|part| part == "..") {
        return Err(Refusal::Elsewhere);
    }
    Ok(paths.copy.components().chain(relative.components()).collect())
}

fn was_stopped(result: &CallResult) -> bool {
    let ends = [result.output.head(READ), result.output.tail(READ)].map(|text| text.to_ascii_lowercase());
    STOPPED.iter().any(|words| ends.iter().any(|text| text.contains(words)))
}

/// The analysis always has an answer, but where the log records no folder it has to infer whether one shell lasts
/// from call to call.
fn start_folder(analysis: &Analysis, id: CallId) -> Result<&str, Refusal> {
    let (run, facts) = (analysis.run(), analysis.facts());
    let start = facts.call(id).start_folder.as_deref().ok_or(Refusal::FolderInDoubt)?;
    if ["workdir", "cwd", "dir_path", "directory"].iter().any(|name| run.call(id).arg(name).is_some()) {
        return Ok(start);
    }
    let moved_to = last_bare_move(analysis, id);
    let root = facts.files.root();
    let is_sure = if start == root {
        // A log that was converted can have the run's first folder in every record.
        !moved_to.is_some_and(|target| is_subfolder(&target, root))
    } else {
        // Nobody would send a `cd` by itself to a shell that does not last.
        !run.step(id.step).cwd.is_empty() || moved_to.is_some()
    };
    if is_sure { Ok(start) } else { Err(Refusal::FolderInDoubt) }
}

/// Where the same agent's latest `cd` before `id` went, if that was a command by itself.
fn last_bare_move(analysis: &Analysis, id: CallId) -> Option<String> {
    const LOOK_BACK: usize = 500;
    let (run, facts) = (analysis.run(), analysis.facts());
    let steps = (id.step.0.saturating_sub(LOOK_BACK)..id.step.0).map(StepId);
    let own = steps.filter(|&step| run.step(step).parent == run.step(id.step).parent);
    let earlier = own.flat_map(|step| facts.step(step).calls.iter()).chain(&facts.step(id.step).calls[..id.index]);
    let commands = earlier.rev().filter(|call| call.status == Status::Ok).filter_map(|call| call.command.as_ref());
    let latest = commands.map(|command| command.head(1024)).find(|command| command.contains("cd "))?;
    let target = latest.trim().strip_prefix("cd ")?;
    if target.contains([';', '&', '|', '\n']) {
        return None;
    }
    Some(target.trim_matches([' ', '"', '\'']).trim_end_matches('/').to_owned())
}

fn is_subfolder(target: &str, root: &str) -> bool {
    if target.starts_with('/') {
        return target.strip_prefix(root).is_some_and(|rest| rest.starts_with('/'));
    }
    target.starts_with(char::is_alphanumeric) && !target.contains(':')
}
