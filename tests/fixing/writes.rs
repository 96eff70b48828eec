//! Writes that are cut short. A limit on the size of files stops one at a known byte: the kernel kills the writer, or
//! fails the write as a full disk does if that signal is ignored.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use super::session::Session;
use super::{assert_has, snapshot};
use crate::support::Sandbox;

const KINDS: [&str; 4] = ["fork", "undo", "repair", "lesson"];

/// A project in which each kind of fix is on offer, and the size of its log.
fn project() -> (Sandbox, usize) {
    let sandbox = Sandbox::new();
    let session = Session::new("/repo", "Fix add")
        .read("calc.py", "def add(a, b):\n    return a - b\n")
        .edit("calc.py", "a - b", "a * b");
    // The repair splits the line, so the new log is longer than the old.
    let log = session.failing_tests().say("All tests pass.").text().replacen("}\n{", "}{", 1);
    sandbox.write("run.jsonl", &log);
    sandbox.write("calc.py", "def add(a, b):\n    return a * b\n");
    sandbox.write("CLAUDE.md", "# Notes for the agent\n");
    (sandbox, log.len())
}

/// Applies a fix under the shell command `wrapper`.
fn apply(sandbox: &Sandbox, wrapper: &str, kind: &str) -> Output {
    sandbox.shell(&format!("{wrapper} \"$0\" fix run.jsonl --yes --apply {kind}")).output().unwrap()
}

/// Each kind stopped early, and a repair stopped after its backup.
fn cuts(log_size: usize) -> impl Iterator<Item = (&'static str, usize)> {
    KINDS.map(|kind| (kind, 10)).into_iter().chain([("repair", log_size)])
}

/// Nothing but a whole backup and hidden scratch files may have been added.
#[track_caller]
fn assert_intact(sandbox: &Sandbox, allows_scratch: bool) {
    let name = |path: &std::path::Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    let files = |sandbox: &Sandbox| -> Vec<_> {
        snapshot(&sandbox.project()).into_iter().map(|(path, bytes)| (name(&path), bytes)).collect()
    };
    let (before, mut after) = (files(&project().0), files(sandbox));
    let is_backup = |name: &str, bytes: &Vec<u8>| name.ends_with(".bak") && before.iter().any(|(_, old)| old == bytes);
    after.retain(|(name, bytes)| !(is_backup(name, bytes) || allows_scratch && name.starts_with(".trajlint-")));
    assert_eq!(after, before);
}

#[test]
fn a_kill_in_the_middle_of_a_write_loses_nothing() {
    for (kind, limit) in cuts(project().1) {
        let (sandbox, _) = project();
        let killed = apply(&sandbox, &format!("exec prlimit --core=0 --fsize={limit}"), kind);
        assert!(killed.status.signal().is_some(), "{kind}: {killed:?}");
        assert_intact(&sandbox, true);
        assert!(apply(&sandbox, "exec", kind).status.success(), "{kind} works afterwards");
    }
}

#[test]
fn a_full_disk_loses_nothing() {
    for (kind, limit) in cuts(project().1) {
        let (sandbox, _) = project();
        let output = apply(&sandbox, &format!("trap '' XFSZ; exec prlimit --fsize={limit}"), kind);
        assert_has(&String::from_utf8_lossy(&output.stderr), "File too large");
        assert_eq!(output.status.code(), Some(2));
        assert_intact(&sandbox, false);
    }
}

#[test]
fn a_read_only_folder_loses_nothing() {
    let (sandbox, _) = project();
    let is_root = sandbox.project().metadata().unwrap().uid() == 0;
    let wrapper = if is_root { "exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override" } else { "exec" };
    set_permissions(sandbox.project(), Permissions::from_mode(0o555)).unwrap();
    let outputs = KINDS.map(|kind| apply(&sandbox, wrapper, kind));
    set_permissions(sandbox.project(), Permissions::from_mode(0o755)).unwrap();
    for output in outputs {
        assert_has(&String::from_utf8_lossy(&output.stderr), "Permission denied");
        assert_eq!(output.status.code(), Some(2));
    }
    assert_intact(&sandbox, false);
}
