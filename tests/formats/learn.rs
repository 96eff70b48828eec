//! `trajlint format`

use super::checked;
use crate::support::{Sandbox, fixture};

const LOG: &str = "layouts/events.jsonl";

#[test]
fn an_unknown_layout_opens_once_it_is_learned() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    assert!(sandbox.run(&["check", LOG]).stderr.contains("trajlint format learn"));
    assert!(sandbox.run(&["format", "learn", LOG, "--dry-run"]).stdout.contains("tool = \"fn\""));
    assert_eq!(sandbox.run(&["check", LOG]).status, 2);
    let learned = sandbox.run(&["format", "learn", LOG, "--name", "acme"]).stdout;
    assert!(
        learned.contains("3 tool calls, 3 with a result") && learned.contains("9 of 10 records (90%)"),
        "{learned}"
    );
    assert_eq!(checked(&sandbox, &["layouts"]), [("acme".to_owned(), 3)]);
    assert!(sandbox.run(&["format", "list"]).stdout.contains("acme"));
    assert!(sandbox.run(&["format", "learn", LOG, "--name", "acme"]).stderr.contains("--force"));
    sandbox.write("other.jsonl", r#"{"ev": "boot"}"#);
    assert!(sandbox.run(&["check", "other.jsonl"]).stderr.contains("not an agent trace"));
}

#[test]
fn a_users_mapping_serves_every_project() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    assert_eq!(sandbox.run(&["format", "learn", LOG, "--user"]).status, 0);
    assert!(!sandbox.project().join(".trajlint").exists());
    assert_eq!(checked(&sandbox, &[LOG]), [("events".to_owned(), 3)]);
}

#[test]
fn a_broken_mapping_is_named_and_hinders_no_other_format() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    sandbox.write(".trajlint/formats/acme.toml", "version = 1\n[[rule]]\ntoll = 'fn'");
    let error = sandbox.run(&["check", LOG]).stderr;
    assert!(error.contains("acme.toml") && error.contains("toll"), "{error}");
    assert_eq!(checked(&sandbox, &[fixture("formats/messages-openai.json").to_str().unwrap()]).len(), 1);
}

#[test]
fn nothing_is_saved_for_a_known_format_or_under_a_bad_name() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(LOG);
    assert!(
        sandbox
            .run(&["format", "learn", fixture("formats/pi.jsonl").to_str().unwrap()])
            .stderr
            .contains("already read, as pi")
    );
    for name in ["../acme", "codex"] {
        assert_eq!(sandbox.run(&["format", "learn", LOG, "--name", name]).status, 2);
    }
    assert!(!sandbox.project().join(".trajlint").exists());
}
