//! `fix`, `bisect`, `rewind`, `rerun` and `diff`.

pub mod agents;
#[cfg(unix)]
pub mod bisect;
mod corrections;
mod diff;
mod fork;
mod history;
mod project_edits;
#[cfg(unix)]
mod regression;
mod repair;
#[cfg(unix)]
mod rerun;
mod resuming;
#[cfg(unix)]
mod rewind;
pub mod scripted_model;
pub mod session;
mod undo;
mod undo_real;
mod workspace;
#[cfg(target_os = "linux")]
mod writes;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Output, Sandbox};

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The path that follows `words` at the start of a line.
#[track_caller]
fn path_after(output: &Output, words: &str) -> PathBuf {
    let path = output.stdout.lines().find_map(|line| line.strip_prefix(words));
    path.unwrap_or_else(|| panic!("no {words:?} in:\n{}{}", output.stdout, output.stderr)).trim().into()
}

#[track_caller]
fn fork(sandbox: &Sandbox, log: &Path, options: &[&str]) -> PathBuf {
    let output = sandbox.run(&[&["fix", log.to_str().unwrap(), "--apply", "fork"], options].concat());
    sandbox.project().join(path_after(&output, "Created "))
}

/// What `check` says of the log's only run.
#[track_caller]
fn checked(sandbox: &Sandbox, log: &Path) -> Value {
    let output = sandbox.run(&["check", log.to_str().unwrap(), "--output-format", "jsonl"]);
    assert_eq!(output.stderr, "");
    let [run] = &output.json_lines()[..] else { panic!("not one run: {}", output.stdout) };
    run.clone()
}

fn damage(run: &Value) -> Vec<&Value> {
    let findings = run["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["rule"] == "damaged-log").map(|finding| &finding["message"]).collect()
}

/// Every file under `folder` with its bytes.
fn snapshot(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            files.extend(snapshot(&entry.path()));
        } else {
            files.push((entry.path(), std::fs::read(entry.path()).unwrap_or_default()));
        }
    }
    files.sort();
    files
}

fn commit_all(folder: &Path) {
    for arguments in
        ["init -q", "add -A", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm start"]
    {
        assert!(
            std::process::Command::new("git")
                .current_dir(folder)
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
