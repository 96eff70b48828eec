//! Files that belong to a run which another file stands for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_formats::{event_number, rollout_thread};

use super::opening::{field_within, opening_field};

/// Warnings and notices can come before the first message of a stream.
const MOST_BANNER_LINES: usize = 2000;

/// Folders that hold nothing but such files.
pub fn holds_parts(folder: &Path) -> bool {
    let beside = |name: &str| folder.with_file_name(name).exists();
    match name(folder) {
        "subagents" | "tool-results" => {
            folder.parent().is_some_and(|session| session.with_added_extension("jsonl").is_file())
        }
        "llm_completions" | "eval_outputs" => beside("output.jsonl"),
        "event_cache" => beside("events"),
        // What a verifier, or the agent that plays the user, printed is no run, though it may quote one.
        "verifier" | "user-agent" => beside("agent") || beside("result.json"),
        "panes" => beside("results.json"),
        _ => false,
    }
}

pub fn remove(paths: &mut Vec<PathBuf>) {
    let threads: FxHashSet<String> = paths.iter().filter_map(|path| rollout_thread(path)).collect();
    // Gemini CLI ends a session's file name with the start of its id.
    let chats = paths.iter().filter(|path| name(path).starts_with("session-"));
    let chats: FxHashSet<PathBuf> =
        chats.filter_map(|path| Some(path.with_file_name(path.file_stem()?.to_str()?.rsplit('-').next()?))).collect();
    let mut first_events = FxHashMap::default();
    for (folder, number) in paths.iter().filter_map(|path| Some((path.parent()?.to_owned(), event_number(path)?))) {
        first_events.entry(folder).and_modify(|first: &mut u64| *first = number.min(*first)).or_insert(number);
    }
    paths.retain(|path| {
        let folder = path.parent().unwrap_or(path);
        let is_later_event = event_number(path).is_some_and(|number| first_events[folder] < number)
            && opening_field(path, "source").is_some();
        let is_gemini_subagent = name(folder).get(..8).is_some_and(|id| chats.contains(&folder.with_file_name(id)));
        let is_codex_subagent =
            rollout_thread(path).is_some() && codex_parent(path).is_some_and(|parent| threads.contains(&parent));
        let reason = if is_later_event || is_gemini_subagent || is_codex_subagent || follows_another(path) {
            "it is read as a part of another log"
        } else if is_saved_twice(path) || is_merged_shard(path) || is_superseded(path) {
            "another file holds the same run"
        } else if is_test_log(path) {
            "it is the log of a run's tests"
        } else {
            return true;
        };
        tracing::debug!("{path:?} is passed over: {reason}");
        false
    });
}

fn codex_parent(rollout: &Path) -> Option<String> {
    field_within(rollout, "payload.source.subagent.thread_spawn.parent_thread_id", 1)
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// ATIF's continuations and summaries, and the subagents that lie beside a session of Claude Code 2.0 or OpenCode.
fn follows_another(path: &Path) -> bool {
    let stem = [".cont-", ".summarization-"].iter().find_map(|mark| name(path).split_once(mark));
    let session = || opening_field(path, "sessionId").filter(|_| opening_field(path, "isSidechain").is_some());
    let main = stem.map(|(stem, _)| format!("{stem}.json"));
    let main = main.or_else(|| Some(format!("{}.jsonl", name(path).starts_with("agent-").then(session)??)));
    let parent = || opening_field(path, "info.parentID");
    let main = main.or_else(|| Some(format!("{}.json", name(path).starts_with("ses_").then(parent)??)));
    main.is_some_and(|main| main != name(path) && path.with_file_name(main).is_file())
}

/// A Harbor trial saves its run as ATIF and in the agent's own formats too, and may collect a copy as an artifact.
fn is_saved_twice(path: &Path) -> bool {
    let is_logs = |folder: &&Path| matches!(name(folder), "agent" | "artifacts");
    let Some(trial) = path.ancestors().skip(1).take(6).find(is_logs).and_then(Path::parent) else { return false };
    if !(trial.join("result.json").is_file() || trial.join("verifier").is_dir()) {
        return false;
    }
    // The agent's own stream comes first: ATIF is converted from it, and drops some of it.
    let preferred = ["claude-code.txt", "trajectory.json", "codex.txt"].map(|name| trial.join("agent").join(name));
    let is_usable = |log: &&PathBuf| match name(log) {
        "claude-code.txt" => field_within(log, "message.content", MOST_BANNER_LINES).is_some(),
        _ => log.metadata().is_ok_and(|file| file.len() > 0),
    };
    preferred.iter().find(is_usable).is_some_and(|log| log != path)
}

fn is_test_log(path: &Path) -> bool {
    match name(path) {
        "test_output.txt" | "run_instance.log" => path.with_file_name("report.json").is_file(),
        "tests.log" => path.parent().is_some_and(|logs| logs.with_file_name("results.json").is_file()),
        _ => false,
    }
}

/// Inspect AI merges its workers' logs, `<name>.shards/<worker>/*.eval`, into `<name>.eval`.
fn is_merged_shard(path: &Path) -> bool {
    let mut folders = path.ancestors().skip(1).take(2);
    let Some(shards) = folders.find(|folder| name(folder).ends_with(".shards")) else { return false };
    ["eval", "json"].iter().any(|ending| shards.with_extension(ending).is_file())
}

/// AutoCodeRover and the first Terminus save the whole conversation again in each round.
fn is_superseded(path: &Path) -> bool {
    let next = |name: &str, prefix: &str, suffix: &str| {
        let round: u32 = name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
        Some(format!("{prefix}{}{suffix}", u64::from(round) + 1))
    };
    let round = ["conversation_round_", "search_round_"].iter().find_map(|prefix| next(name(path), prefix, ".json"));
    let episode = path.parent().filter(|_| name(path) == "debug.json");
    let episode =
        episode.and_then(|folder| Some(folder.with_file_name(next(name(folder), "episode-", "")?).join("debug.json")));
    round.map(|round| path.with_file_name(round)).or(episode).is_some_and(|later| later.is_file())
}
