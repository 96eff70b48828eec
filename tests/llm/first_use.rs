//! Choosing a model at a terminal, which util-linux's `script` provides.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::mock::*;
use crate::support::Output;

/// Puts a stand-in for Claude Code into `bin`, and returns the file that it writes its prompt to.
pub fn install_agent(bench: &Bench) -> PathBuf {
    let prompt = bench.sandbox.home().join("prompt");
    let script = format!("#!/bin/sh\n/bin/cat >{prompt:?}\necho '{}'\n", answer());
    std::fs::set_permissions(bench.sandbox.write("bin/claude", script), PermissionsExt::from_mode(0o755)).unwrap();
    prompt
}

fn at_a_terminal(bench: &Bench, typed: &str) -> String {
    bench.sandbox.write("typed", typed);
    let script = r#"script -qec "env PATH='$PWD/bin' '$0' investigate run.json" /dev/null <typed"#;
    Output::from(bench.sandbox.shell(script).output().unwrap()).stdout
}

fn settings(bench: &Bench) -> String {
    std::fs::read_to_string(bench.sandbox.home().join("trajlint/trajlint.toml")).unwrap_or_default()
}

#[test]
fn an_agent_on_the_path_is_offered_once() {
    let bench = Bench::agreeable();
    let prompt = install_agent(&bench);
    let said = at_a_terminal(&bench, "\n");
    assert!(said.contains("with secrets redacted") && said.contains("1  Claude Code") && !said.contains("Codex"));
    assert!(said.contains("nothing was sent") && !prompt.exists() && settings(&bench).is_empty(), "{said}");

    bench.set_user_settings("# Mine\n[model]\ntoken-cap = 90000\n");
    assert!(at_a_terminal(&bench, "1\n").contains("says claude") && prompt.exists());
    assert_eq!(settings(&bench), "# Mine\n[model]\ntoken-cap = 90000\ncommand = [\"claude\"]\n");
    assert!(!at_a_terminal(&bench, "\n").contains("Send it to which"));
}

#[test]
fn an_endpoint_can_be_typed() {
    let bench = Bench::agreeable();
    let said = at_a_terminal(&bench, &format!("1\n{}\nmock\n\n", bench.url()));
    assert!(said.contains("says mock") && settings(&bench).contains(&bench.url()), "{said}");
}

#[test]
fn without_a_terminal_nothing_is_offered_or_sent() {
    let bench = Bench::agreeable();
    let prompt = install_agent(&bench);
    let piped = bench.sandbox.shell(r#"echo 1 | PATH="$PWD/bin" "$0" investigate run.json"#).output().unwrap();
    assert!(Output::from(piped).stderr.contains("no model is set up") && !prompt.exists());
}
