//! Undoing what the real agents' tools do to files with awkward bytes.

use serde_json::json;

use super::agents::{Stage, codex_shell};
use super::read;
use super::scripted_model::Turn;

const LINES: &str = "one = 1\ntwo = 2\nthree = 3\nfour = 4\nfive = 5\n";

/// Each kind of file by its name.
fn files() -> [(&'static str, String); 5] {
    [
        ("plain", LINES.to_owned()),
        ("crlf", LINES.replace('\n', "\r\n")),
        ("mixed", LINES.replacen('\n', "\r\n", 3)),
        ("unended", LINES.trim_end().to_owned()),
        ("marked", format!("\u{feff}{LINES}")),
    ]
}

/// Has the agent look at each kind of file and make each edit to it, then undoes each edit. Returns those that were.
fn undone(
    stage: &Stage,
    edits: &[&str],
    turns: impl Fn(&str, &str) -> [Turn; 2],
    run: impl Fn() -> String,
) -> Vec<String> {
    let mut cases = Vec::new();
    for edit in edits {
        cases.extend(files().map(|(kind, text)| (format!("{edit}-{kind}"), *edit, text)));
    }
    for (name, _, text) in &cases {
        stage.sandbox.write(name, text);
    }
    let commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start";
    assert!(stage.sandbox.shell(commit).status().unwrap().success());
    stage.model.script(cases.iter().flat_map(|(name, edit, _)| turns(edit, name)));
    let log = run();
    let (mut undone, mut wrong) = (Vec::new(), Vec::new());
    for (index, (name, _, before)) in cases.iter().enumerate() {
        let (path, step) = (stage.sandbox.project().join(name), (2 * index + 2).to_string());
        let after = read(&path);
        let output = stage.sandbox.run(&["fix", &log, "--apply", "undo", "--yes", "--step", &step]);
        let now = read(&path);
        if now != *if output.status == 0 { before } else { &after } {
            wrong.push(format!("{name}: {before:?} became {after:?}, and then {now:?}"));
        } else if output.status == 0 {
            undone.push(name.clone());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    undone
}

#[test]
fn claude_codes_edits_are_undone_exactly_or_not_at_all() {
    let Some(stage) = Stage::new() else { return };
    let turns = |edit: &str, name: &str| {
        let path = format!("{{folder}}/{name}");
        let replace = |old, new| Turn::Call("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }));
        let change = match edit {
            "change" => replace("three = 3", "three = 0\nmore = 0"),
            "remove" => replace("three = 3", ""),
            "last" => replace("five = 5", "five = 0"),
            _ => Turn::Call("Write", json!({ "file_path": path, "content": "other = 0\n" })),
        };
        [Turn::Call("Read", json!({ "file_path": path })), change]
    };
    let undone = undone(&stage, &["change", "remove", "last", "write"], turns, || {
        stage.run("claude", &["-p", "Edit them", "--allowedTools", "Read,Edit,Write"]);
        stage.only_log(".claude/projects").display().to_string()
    });
    for name in
        ["change-plain", "change-crlf", "change-marked", "remove-plain", "last-unended", "write-plain", "write-unended"]
    {
        assert!(undone.iter().any(|it| it == name), "{name} is not among {undone:?}");
    }
}

#[test]
fn codexs_patches_are_undone_exactly_or_not_at_all() {
    let Some(stage) = Stage::new() else { return };
    let turns = |edit: &str, name: &str| {
        let hunk = match edit {
            "change" => " two = 2\n-three = 3\n+three = 0\n four = 4",
            _ => " three = 3\n four = 4\n-five = 5",
        };
        let patch =
            format!("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: {name}\n@@\n{hunk}\n*** End Patch\nEOF");
        [codex_shell(&format!("cat {name}")), codex_shell(&patch)]
    };
    let undone = undone(&stage, &["change", "last"], turns, || {
        stage.run("codex", &["exec", "--sandbox", "danger-full-access", "Edit them"]);
        stage.only_log(".codex/sessions").display().to_string()
    });
    for name in ["change-plain", "last-plain"] {
        assert!(undone.iter().any(|it| it == name), "{name} is not among {undone:?}");
    }
}
