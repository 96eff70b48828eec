//! The real Claude Code and Codex plant a regression among 30 edits. A bisect finds it, and a rewind leads to a pass.

use std::path::Path;

use serde_json::json;

use super::agents::{Stage, claude_read, codex_shell};
use super::scripted_model::Turn;
use super::{assert_has, checked, commit_all, path_after, read, snapshot};

const CHECK: &str = "python3 test_calc.py";
const CORRECTION: &str = "Leave the sum in add alone.";
const EDITS: usize = 30;

/// An agent's way to replace one line of a file.
type Edit = fn(&str, &str, &str) -> Turn;

fn claude_edit(file: &str, old: &str, new: &str) -> Turn {
    Turn::Call("Edit", json!({ "file_path": format!("{{folder}}/{file}"), "old_string": old, "new_string": new }))
}

fn codex_edit(file: &str, old: &str, new: &str) -> Turn {
    codex_shell(&format!(
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch\nEOF"
    ))
}

/// The edits from the one with the number `first` on. They go to two files by turns.
fn edits(edit: Edit, first: usize, mistake: Option<usize>) -> Vec<Turn> {
    let turn = |number| match mistake {
        Some(mistake) if number == mistake => edit("calc.py", "    return a + b", "    return a - b"),
        _ => edit(["calc.py", "limits.py"][number % 2], &format!("V{number} = 0"), &format!("V{number} = 1")),
    };
    (first..=EDITS).map(turn).collect()
}

fn stage() -> Option<Stage> {
    let stage = Stage::new()?;
    let values = |first: usize| (first..=EDITS).step_by(2).map(|number| format!("V{number} = 0\n")).collect::<String>();
    stage.sandbox.write("calc.py", format!("import limits\n\ndef add(a, b):\n    return a + b\n\n{}", values(2)));
    stage.sandbox.write("limits.py", values(1));
    stage.sandbox.write(".gitignore", "__pycache__\n");
    commit_all(&stage.sandbox.project());
    Some(stage)
}

/// Returns the fork, and the command that resumes it.
fn bisect_and_rewind(stage: &Stage, log: &Path, step: usize) -> (std::path::PathBuf, Vec<String>) {
    let trajlint = |arguments: &[&str]| stage.run(env!("CARGO_BIN_EXE_trajlint"), arguments);
    let (name, before) = (log.to_str().unwrap(), snapshot(&stage.sandbox.project()));
    let counted = format!("echo >> ~/runs; {CHECK}");
    let output = trajlint(&["bisect", name, "--check", &counted, "--yes", "--output-format", "jsonl"]);
    assert_eq!(output.json_lines()[0]["step"], step, "{}{}", output.stdout, output.stderr);
    assert!(read(stage.sandbox.home().join("runs")).len() <= 8, "{}", output.stderr);
    assert!(snapshot(&stage.sandbox.project()) == before, "the checkout has changed");
    assert_eq!(
        trajlint(&["check", name, "--output-format", "jsonl"]).json_lines()[0]["diagnoses"][0]["basis"],
        "replayed"
    );

    // The proved step is now the decisive one, and needs no naming.
    let output = trajlint(&["rewind", "--last", "--correction", CORRECTION, "--yes"]);
    assert_has(&format!("{}{}", output.stdout, output.stderr), &format!("Rewind to before step {step}\n"));
    let resume = path_after(&output, "Resume it with: ");
    (path_after(&output, "Created "), resume.to_str().unwrap().split(' ').map(String::from).collect())
}

/// Each of the edits that were made again fits only a file that had gone back.
fn assert_recovered(stage: &Stage, fork: &Path) {
    assert_has(&stage.model.histories()[0].concat(), CORRECTION);
    let files = ["calc.py", "limits.py"].map(|name| read(stage.sandbox.project().join(name))).concat();
    assert_eq!(files.matches(" = 1\n").count(), EDITS, "{files}");
    assert_eq!(stage.run("sh", &["-c", CHECK]).status, 0);
    let run = checked(&stage.sandbox, fork);
    assert_eq!((&run["diagnoses"], &run["incidents"]), (&json!([]), &json!([])));
    assert!(run["findings"].as_array().unwrap().iter().all(|it| it["rule"] != "failed-edit"), "{}", run["findings"]);
}

#[test]
fn claude_codes_regression_is_found_and_rewound() {
    let Some(stage) = stage() else { return };
    let looks = || [claude_read(), Turn::Call("Read", json!({ "file_path": "{folder}/limits.py" }))];
    let check = || Turn::Call("Bash", json!({ "command": CHECK }));
    let tools = ["--allowedTools", "Read,Edit,Bash(python3 *)"];
    stage.model.script(looks().into_iter().chain(edits(claude_edit, 1, Some(17))).chain([check()]));
    stage.run("claude", &[&["-p", "Raise the limits"], &tools[..]].concat());
    let (fork, resume) = bisect_and_rewind(&stage, &stage.only_log(".claude/projects"), 2 + 17);

    stage.model.script(looks().into_iter().chain(edits(claude_edit, 17, None)).chain([check()]));
    let resume: Vec<_> = resume.iter().map(String::as_str).collect();
    stage.run(resume[0], &[&["-p"], &resume[1..], &tools].concat());
    assert_recovered(&stage, &fork);
}

#[test]
fn codexs_regression_is_found_and_rewound() {
    let Some(stage) = stage() else { return };
    // It has not read the files, so the log shows only what its patches quote.
    stage.model.script(edits(codex_edit, 1, Some(9)).into_iter().chain([codex_shell(CHECK)]));
    stage.run("codex", &["exec", "--sandbox", "workspace-write", "Raise the limits"]);
    let (fork, resume) = bisect_and_rewind(&stage, &stage.only_log(".codex/sessions"), 9);

    stage.model.script(edits(codex_edit, 9, None).into_iter().chain([codex_shell(CHECK)]));
    let resume: Vec<_> = resume.iter().map(String::as_str).collect();
    stage.run(resume[0], &[&["exec", "--sandbox", "workspace-write"], &resume[1..]].concat());
    assert_recovered(&stage, &fork);
}
