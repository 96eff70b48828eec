//! Files that change behind the editor's back.

use std::io::Write;

use serde_json::{Value, json};

use super::client::*;
use crate::support::{DEMO, Sandbox};

/// The demo run before its last step, and that step.
fn unfinished() -> (String, String) {
    let mut start = demo_text();
    let rest = start.split_off(start.trim_end().rfind('\n').unwrap() + 1);
    (start, rest)
}

fn append(path: &std::path::Path, text: &str) {
    std::fs::File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn has_code(diagnostics: &Value, code: &str) -> bool {
    items(diagnostics).iter().any(|diagnostic| diagnostic["code"] == code)
}

#[test]
fn a_watched_file_is_read_from_the_disk_and_followed() {
    let (sandbox, (start, rest)) = (Sandbox::new(), unfinished());
    let (mut client, path) = (Client::new(&sandbox), sandbox.write(DEMO, start));
    client.notify("trajlint/watch", json!({"uri": uri(&path)}));
    assert!(!has_code(&client.published(&uri(&path))["diagnostics"], "false-success-claim"));
    append(&path, &rest);
    assert!(has_code(&client.published(&uri(&path))["diagnostics"], "false-success-claim"));
    client.notify("trajlint/unwatch", json!({"uri": uri(&path)}));
    assert_eq!(client.published(&uri(&path))["diagnostics"], json!([]));
}

#[test]
fn a_byte_order_mark_on_the_disk_takes_no_column() {
    let sandbox = Sandbox::new();
    let text = demo_text().split_once('\n').unwrap().1.to_owned();
    let (mut client, path) = (Client::new(&sandbox), sandbox.write(DEMO, format!("\u{feff}{text}")));
    let from_the_disk = client.whole("inlayHint", &Document { uri: uri(&path), text: text.clone() });
    let log = client.open_text(&uri(&path), &text);
    assert_eq!(from_the_disk[0]["position"], log.position(0));
    assert_eq!(from_the_disk, client.whole("inlayHint", &log));
}

#[test]
fn a_transcript_follows_a_log_that_is_not_open() {
    let (sandbox, (start, rest)) = (Sandbox::new(), unfinished());
    let (mut client, path) = (Client::new(&sandbox), sandbox.write(DEMO, &start));
    let transcript = client.open_transcript(&Document { uri: uri(&path), text: start });
    client.diagnostics(&transcript);
    append(&path, &rest);
    assert_eq!(client.told("workspace/textDocumentContent/refresh")["uri"], transcript.uri);
    assert!(!transcript.text.contains("Step 9") && client.open_virtual(&transcript.uri).text.contains("Step 9"));
}

#[test]
fn the_editor_is_told_to_reload_an_open_log_and_its_append_ends_as_a_fresh_open_does() {
    let (sandbox, (start, rest)) = (Sandbox::new(), unfinished());
    let (mut client, path) = (Client::new(&sandbox), sandbox.write(DEMO, &start));
    let log = client.open(&path);
    client.diagnostics(&log);
    append(&path, &rest);
    assert_eq!(client.told("trajlint/changedOnDisk")["uri"], log.uri);
    assert_eq!(client.run(&log)["steps"], 8, "the editor's text wins");

    let end = log.position(log.text.len());
    client.change(&log, 2, json!({"range": {"start": end, "end": end}, "text": rest}));
    let mut fresh = Client::new(&sandbox);
    fresh.open(&path);
    assert_eq!(client.diagnostics(&log), fresh.diagnostics(&log));
}

#[test]
fn a_verdict_file_that_appears_or_changes_refreshes_the_diagnosis() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    sandbox.write("trial/config.json", "{}");
    client.open(&sandbox.write("trial/agent/claude-code.txt", demo_text()));
    assert_eq!(client.told("trajlint/status")["runs"][0]["outcome"], "unknown");
    for (reward, outcome) in [("1", "passed"), ("0.0", "failed")] {
        let result = format!(
            r#"{{"task_name": "a", "trial_name": "b", "verifier_result": {{"rewards": {{"reward": {reward}}}}}}}"#
        );
        sandbox.write("trial/result.json", result);
        client.take(|message| message["params"]["runs"][0]["outcome"] == outcome);
        client.told("workspace/codeLens/refresh");
    }
}

#[test]
fn settings_reload_and_invalid_ones_are_reported_without_ending_the_diagnosis() {
    let (sandbox, mut client, log) = demo();
    assert!(has_code(&client.diagnostics(&log), "false-success-claim"));
    sandbox.write("trajlint.toml", "rules.false-success-claim = 'off'");
    assert!(!has_code(&client.diagnostics(&log), "false-success-claim"));
    sandbox.write("trajlint.toml", "ruels = 1");
    assert!(text(&client.told("window/showMessage")["message"]).contains("ruels"));
    assert!(has_code(&client.diagnostics(&log), "false-success-claim"));
}

#[test]
fn recent_runs_come_with_their_verdicts() {
    let sandbox = Sandbox::new();
    let name = sandbox.project().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = sandbox.home().join(".claude/projects").join(name);
    let path = sandbox.write(folder.join("a.jsonl"), demo_text());
    sandbox.write(folder.join("empty.jsonl"), "");
    let mut initialize = plugin();
    initialize["rootUri"] = uri(&sandbox.project()).into();
    let mut client = Client::start(sandbox.command(), initialize);
    let runs = client.request("trajlint/recentRuns", json!({}));
    assert_eq!((items(&runs).len(), &runs[0]["uri"]), (1, &json!(uri(&path))));
    assert!(runs[0]["step"].is_u64() && runs[0]["modified"].is_u64());
    assert_eq!(client.request("trajlint/recentRuns", json!({})), runs);
    sandbox.write(&path, unfinished().0);
    assert_eq!(client.request("trajlint/recentRuns", json!({}))[0]["steps"], 8);
}

#[test]
fn a_log_that_grew_just_after_the_editor_read_it_is_reloaded_too() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open_text(&uri(&sandbox.copy_fixture(DEMO)), &unfinished().0);
    assert_eq!(client.told("trajlint/changedOnDisk")["uri"], log.uri);
}
