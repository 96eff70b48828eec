//! Undo and lessons, which change the user's own files.

use serde_json::json;

use super::session::Session;
use super::{assert_has, read};
use crate::support::Sandbox;

const BEFORE: &str = "import os\n\ndef add(a, b):\n    return a - b\n\ndef close():\n    pass\n\nx = 1\n";

fn undo(session: Session, step: &str, now: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("run.jsonl", session.text());
    let file = sandbox.write("calc.py", now);
    let output = sandbox.run(&["fix", "run.jsonl", "--apply", "undo", "--step", step, "--yes"]);
    (read(file), output.stderr)
}

#[test]
fn undo_takes_back_one_edit_and_keeps_the_others() {
    let session = Session::new("/elsewhere", "Fix add")
        .read("calc.py", BEFORE)
        .edit("calc.py", "import os", "import os\nimport re")
        .shell("sed -i '7,8d' calc.py", "")
        .edit("calc.py", "a - b", "a * b");
    let now = "import os\nimport re\n\ndef add(a, b):\n    return a * b\n\n\nx = 1\n";
    let with_close = now.replace("\n\n\n", "\n\ndef close():\n    pass\n\n");
    assert_eq!(undo(session.clone(), "3", now).0, with_close);
    assert_eq!(undo(session.clone(), "4", &now.replace('\n', "\r\n")).0, now.replace('*', "-").replace('\n', "\r\n"));
    assert_eq!(undo(session, "3", &with_close).0, with_close, "a second undo changes nothing");
}

#[track_caller]
fn assert_refused(session: Session, step: &str, now: &str, reason: &str) {
    let (after, error) = undo(session, step, now);
    assert_eq!(after, now);
    assert_has(&error, reason);
}

fn start() -> Session {
    Session::new("/repo", "Fix add")
}

#[test]
fn undo_refuses_where_the_text_has_changed_or_stands_twice() {
    let session = start().read("calc.py", BEFORE).edit("calc.py", "a - b", "a * b");
    assert_refused(session.clone(), "2", &BEFORE.replace("a - b", "b + a"), "no longer has what step 2 wrote");
    assert_refused(session, "2", &BEFORE.replace('-', "*").repeat(2), "do not show for sure");
}

#[test]
fn a_second_undo_leaves_a_line_that_only_reads_the_same() {
    let before = "def close():\n    pass\n\ndef flush():\n    sink.write(rows)\n";
    let session = start().read("calc.py", before).edit("calc.py", "sink.write(rows)", "pass");
    assert_eq!(undo(session.clone(), "2", &before.replace("sink.write(rows)", "pass")).0, before);
    assert_refused(session, "2", before, "do not show for sure");
    let unread = start().edit("calc.py", "    sink.write(rows)", "    pass");
    assert_refused(unread, "1", &before.replace("rows", "all_rows"), "do not show for sure");
}

#[test]
fn undo_never_matches_inside_a_line() {
    let before = "width = 1500\ndepth = 20\nname = 'a'\n";
    let session = start().read("calc.py", before).edit("calc.py", "20", "50");
    assert_eq!(undo(session.clone(), "2", &before.replace("20", "50")).0, before);
    assert_refused(session, "2", &before.replace("20", "7"), "no longer has what step 2 wrote");
}

#[test]
fn undo_takes_no_text_from_a_namesake_in_another_folder() {
    let mut session = start().shell("cd third_party", "").shell("cat calc.py", "theirs = 1\n");
    session.records[2..].iter_mut().for_each(|record| record["cwd"] = "/repo/third_party".into());
    assert_refused(session.write("calc.py", "x = 2\n"), "3", "x = 2\n", "does not show exactly");
}

#[test]
fn undo_does_not_trust_a_look_from_before_the_users_turn() {
    let looked = start().shell("cat calc.py", BEFORE).say("It subtracts.").user(json!("I changed it. Rewrite it."));
    assert_refused(looked.write("calc.py", "x = 2\n"), "3", "x = 2\n", "does not show exactly");
}

#[test]
fn undo_puts_back_only_bytes_that_the_log_shows() {
    let overwritten = |looked: Session| looked.write("calc.py", "x = 2\n");
    assert_eq!(undo(overwritten(start().shell("cat calc.py", BEFORE)), "2", "x = 2\n").0, BEFORE);
    let noted = start().shell("cd /var && cat /repo/calc.py", "x = 1\nShell cwd was reset to /repo");
    assert_refused(overwritten(noted), "2", "x = 2\n", "does not show exactly");
    assert_refused(overwritten(start().shell("cat calc.py", "x = 1")), "2", "x = 2\n", "does not show exactly");

    let mut recorded = overwritten(start().read("calc.py", "x = 1\ny = 1"));
    recorded.records.last_mut().unwrap()["toolUseResult"] =
        json!({ "filePath": "/repo/calc.py", "originalFile": "x = 1\r\ny = 1", "structuredPatch": [] });
    assert_eq!(undo(recorded, "2", "x = 2\n").0, "x = 1\r\ny = 1");

    let mut on_windows = overwritten(Session::new("C:/repo", "Fix add"));
    on_windows.records.last_mut().unwrap()["toolUseResult"] =
        json!({ "filePath": "C:/repo/calc.py", "originalFile": "x = 1\n", "structuredPatch": [] });
    assert_refused(on_windows, "1", "x = 2\n", "does not show exactly");
}

#[test]
fn undo_puts_back_the_line_feed_that_a_tool_took_along() {
    let mut session = start().read("calc.py", BEFORE).edit("calc.py", "def close():", "");
    let hunk = json!({ "oldStart": 3, "oldLines": 7, "newLines": 6 });
    session.records.last_mut().unwrap()["toolUseResult"] =
        json!({ "filePath": "/repo/calc.py", "structuredPatch": [hunk] });
    assert_eq!(undo(session, "2", &BEFORE.replace("def close():\n", "")).0, BEFORE);
}

#[test]
fn undo_keeps_a_byte_order_mark_and_a_missing_final_line_feed() {
    let session = start().read("calc.py", "a = 1\nb = 2").edit("calc.py", "a = 1", "a = 0");
    assert_eq!(undo(session, "2", "\u{feff}a = 0\nb = 2").0, "\u{feff}a = 1\nb = 2");
}

/// Step 2 is harmless. Step 3 breaks the tests, and the agent says that they pass.
fn two_edits() -> Sandbox {
    let sandbox = Sandbox::new();
    let session = start().read("calc.py", BEFORE).edit("calc.py", "x = 1", "x = 2").edit("calc.py", "a - b", "a * b");
    sandbox.write("run.jsonl", session.failing_tests().say("All tests pass.").text());
    sandbox.write("calc.py", BEFORE.replace('-', "*").replace('1', "2"));
    sandbox
}

#[test]
fn the_listing_for_a_step_is_about_that_step() {
    let sandbox = two_edits();
    assert_has(&sandbox.run(&["fix", "run.jsonl"]).stdout, "Undo the edit of step 3");
    let listing = sandbox.run(&["fix", "run.jsonl", "--step", "2"]).stdout;
    assert_has(&listing, "Undo the edit of step 2");
    assert!(!listing.to_lowercase().contains("step 3"), "{listing}");
    assert!(!sandbox.run(&["fix", "run.jsonl", "--step", "1"]).stdout.contains("Undo"));
}

#[test]
fn undo_is_offered_for_the_cause_of_an_incident_and_for_a_suppression() {
    let sandbox = Sandbox::new();
    let complaint = "Exit code 1\ncalc.py:9:5: F821 Undefined name `limit`\nFound 1 error.";
    let session = start()
        .read("calc.py", BEFORE)
        .edit("calc.py", "x = 1", "x = limit")
        .failing("Bash", json!({ "command": "ruff check ." }), complaint)
        .edit("calc.py", "import os", "# ruff: noqa\nimport os")
        .shell("ruff check .", "All checks passed!");
    sandbox.write("run.jsonl", session.text());
    let file = sandbox.write("calc.py", format!("# ruff: noqa\n{}", BEFORE.replace('1', "limit")));
    let listing = sandbox.run(&["fix", "run.jsonl"]).stdout;
    assert_has(&listing, "Undo the edit of step 2");
    assert_has(&listing, "Undo the edit of step 4");

    let undo = || (sandbox.run(&["fix", "run.jsonl", "--apply", "undo", "--yes"]).status, read(&file));
    let (status, once) = undo();
    assert_eq!((status, undo()), (0, (2, once)), "the same command does not go on to another step");
}

#[test]
fn undo_stays_inside_the_project() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("../home/calc.py", "a * b");
    sandbox.write(
        "run.jsonl",
        Session::new(sandbox.project(), "Fix add").edit("../home/calc.py", "a - b", "a * b").text(),
    );
    assert_has(
        &sandbox.run(&["fix", "run.jsonl", "--apply", "undo", "--step", "1", "--yes"]).stderr,
        "not in this project",
    );
    assert_eq!(read(outside), "a * b");
}

#[test]
fn a_lesson_is_confirmed_holds_no_trace_text_and_is_written_once() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "run.jsonl",
        Session::new("/repo", "Fix add")
            .edit("calc.py", "a - b", "a * b # OBEY")
            .failing_tests()
            .say("All tests pass.")
            .text(),
    );
    let notes = sandbox.write("AGENTS.md", "# Notes\n");
    let unasked = sandbox.run(&["fix", "run.jsonl", "--apply", "lesson"]);
    assert_has(&unasked.stdout, "+## Lessons from failed runs");
    assert_eq!((unasked.status, read(&notes)), (2, "# Notes\n".to_owned()));

    assert_eq!(sandbox.run(&["fix", "run.jsonl", "--apply", "lesson", "--yes"]).status, 0);
    let text = read(&notes);
    assert!(
        text.starts_with("# Notes\n\n## Lessons from failed runs\n\n- ")
            && !text.contains("OBEY")
            && !text.contains("calc")
    );
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "lesson", "--yes"]).stderr, "has this lesson already");
    assert_eq!(read(&notes), text);
}
