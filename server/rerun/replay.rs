//! Whether a recorded command may run again, and where. One that never ran, or whose folder is in doubt, may not.

use std::path::PathBuf;

use serde_json::Value;
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::join;
use trajlint_model::{CallId, CallResult, Span, Trace};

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
pub fn folder(trace: &Trace, analysis: &Analysis, id: CallId, paths: &PathMap) -> Result<PathBuf, Refusal> {
    let result = analysis.run().call(id).result.as_ref().ok_or(Refusal::NeverRan)?;
    // A hook or a policy refuses in words of its own, so only an exit status shows that a failed command ran.
    if result.denied || (result.is_error && result.exit_code.is_none()) {
        return Err(Refusal::NeverRan);
    }
    if was_stopped(result) {
        return Err(Refusal::Stopped);
    }
    let start = start_folder(trace, analysis, id)?;
    if start == analysis.facts().files.root() {
        return Ok(paths.working_folder.clone());
    }
    let relative = paths.relative(&start).ok_or(Refusal::Elsewhere)?;
    if relative.iter().any(|part| part == "..") {
        return Err(Refusal::Elsewhere);
    }
    Ok(paths.copy.components().chain(relative.components()).collect())
}

fn was_stopped(result: &CallResult) -> bool {
    let ends = [result.output.head(READ), result.output.tail(READ)].map(|text| text.to_ascii_lowercase());
    STOPPED.iter().any(|words| ends.iter().any(|text| text.contains(words)))
}

/// The analysis follows each `cd`, but cannot know how `cd a || cd b` ended. Claude Code records that.
fn start_folder(trace: &Trace, analysis: &Analysis, id: CallId) -> Result<String, Refusal> {
    let (run, followed) = (analysis.run(), followed_folder(analysis, id));
    // The calls of one reply are recorded before the first of them runs.
    let earlier = run.step(id.step).calls[..id.index].iter().rev().find_map(|call| call.result.as_ref());
    let Some(recorded) = recorded_folder(trace, earlier.map_or(run.call(id).record, |result| result.record)) else {
        return followed.ok_or(Refusal::FolderInDoubt);
    };
    // A log that was converted can have the run's first folder in every record.
    let is_the_first = recorded.eq_ignore_ascii_case(analysis.facts().files.root());
    if is_the_first && followed.is_some_and(|followed| !recorded.eq_ignore_ascii_case(&followed)) {
        return Err(Refusal::FolderInDoubt);
    }
    Ok(recorded)
}

/// The facts give the folder in which a command ended. If it moved there itself, it began where that move fits.
fn followed_folder(analysis: &Analysis, id: CallId) -> Option<String> {
    const LOOK_BACK: usize = 200;
    let (facts, call) = (analysis.facts(), analysis.facts().call(id));
    let command = call.command.as_ref()?.decode();
    let words: Vec<_> =
        command.split(|c: char| c.is_whitespace() || ";&|()\"'".contains(c)).filter(|it| !it.is_empty()).collect();
    let moves: Vec<_> = words.windows(2).filter(|pair| matches!(pair[0], "cd" | "pushd")).map(|pair| pair[1]).collect();
    if moves.is_empty() {
        return Some(call.folder.to_string());
    }
    let root = facts.files.root();
    let given = ["workdir", "cwd", "dir_path"].iter().find_map(|name| analysis.run().call(id).arg(name));
    if let Some(given) = given {
        return Some(join(root, &given.decode()));
    }
    let steps = &facts.steps[id.step.0.saturating_sub(LOOK_BACK)..id.step.0];
    let earlier = steps.iter().flat_map(|step| &step.calls).chain(&facts.step(id.step).calls[..id.index]);
    let previous = earlier.rev().find(|call| call.command.is_some()).map_or(root, |call| &call.folder);
    if previous == root {
        return Some(root.to_owned());
    }
    let fits = |start: &&str| moves.iter().fold((*start).to_owned(), |folder, to| join(&folder, to)) == *call.folder;
    match [previous, root].into_iter().filter(fits).collect::<Vec<_>>()[..] {
        [start] => Some(start.to_owned()),
        // Either will do for a command that goes to an absolute path first.
        [_, start] if words[0] == "cd" => Some(start.to_owned()),
        _ => None,
    }
}

fn recorded_folder(trace: &Trace, record: Span) -> Option<String> {
    let record: Value = serde_json::from_str(&trace.source(record.file).text()[record.range()]).ok()?;
    Some(record["cwd"].as_str()?.replace('\\', "/"))
}
