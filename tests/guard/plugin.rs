//! Installing and removing, with a stand-in for the agent that notes how it is called.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::feed;
use crate::support::{Output, Sandbox};

fn with_agent(exit_status: u8) -> Sandbox {
    let sandbox = Sandbox::new();
    let script = sandbox.write("bin/claude", format!("#!/bin/sh\necho \"$*\" >>calls\nexit {exit_status}\n"));
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

fn plugin(sandbox: &Sandbox, arguments: &[&str], answer: &str) -> Output {
    feed(sandbox.command().env("PATH", sandbox.project().join("bin")).arg("plugin").args(arguments), answer)
}

fn folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join("trajlint/plugins/claude")
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn shipped(name: &str) -> String {
    read(Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/agents").join(name))
}

#[test]
fn nothing_is_installed_without_a_yes() {
    let sandbox = with_agent(0);
    for (arguments, answer) in [(&["install"][..], "n\n"), (&["install"], ""), (&["install", "--dry-run"], "")] {
        let plan = plugin(&sandbox, arguments, answer).stdout;
        assert!(plan.contains("hooks.json") && plan.contains("run claude plugin install trajlint@trajlint"), "{plan}");
        assert!(!sandbox.home().join("trajlint").exists() && !sandbox.project().join("calls").exists());
    }
}

#[test]
fn it_runs_just_the_commands_that_it_showed() {
    let sandbox = with_agent(0);
    let plans = plugin(&sandbox, &["install"], "y\n").stdout + &plugin(&sandbox, &["remove"], "y\n").stdout;
    let shown: Vec<_> = plans.lines().filter_map(|line| line.strip_prefix("  run claude ")).collect();
    assert_eq!(shown.len(), 4);
    assert_eq!(read(sandbox.project().join("calls")).lines().collect::<Vec<_>>(), shown);
    assert!(!folder(&sandbox).exists());
    assert_eq!(plugin(&sandbox, &["remove"], "").stdout, "trajlint has installed no plugin.\n");
}

#[test]
fn the_plugin_names_the_binary_by_its_path_unless_it_is_on_path() {
    let (sandbox, binary) = (with_agent(0), env!("CARGO_BIN_EXE_trajlint"));
    let names = ["plugin/hooks/hooks.json", "plugin/.mcp.json"];
    plugin(&sandbox, &["install", "--yes"], "");
    assert!(names.iter().all(|name| read(folder(&sandbox).join(name)).contains(binary)));
    symlink(binary, sandbox.project().join("bin/trajlint")).unwrap();
    plugin(&sandbox, &["install", "--yes"], "");
    assert_eq!(names.map(|name| read(folder(&sandbox).join(name))), names.map(shipped));
}

#[test]
fn an_agent_that_is_missing_or_refuses_is_an_error() {
    let sandbox = with_agent(1);
    let missing = plugin(&sandbox, &["install", "claude", "codex", "--yes"], "");
    assert!(missing.status == 2 && missing.stderr.contains("codex is not on PATH") && !folder(&sandbox).exists());
    for action in ["install", "remove"] {
        let refused = plugin(&sandbox, &[action, "--yes"], "");
        assert!(refused.status == 2 && refused.stderr.contains("could not run claude plugin marketplace"));
    }
}

#[test]
fn the_plugin_of_an_agent_that_is_gone_is_still_removed() {
    let sandbox = with_agent(0);
    plugin(&sandbox, &["install", "--yes"], "");
    std::fs::remove_file(sandbox.project().join("bin/claude")).unwrap();
    let output = plugin(&sandbox, &["remove", "--yes"], "");
    assert!(output.status == 0 && !folder(&sandbox).exists(), "{}", output.stderr);
    assert!(output.stdout.contains("`claude plugin uninstall trajlint@trajlint`"));
}

#[test]
fn the_manifests_have_the_binarys_version() {
    for name in ["plugin/.claude-plugin/plugin.json", "gemini/gemini-extension.json"] {
        assert_eq!(serde_json::from_str::<Value>(&shipped(name)).unwrap()["version"], env!("CARGO_PKG_VERSION"));
    }
}
