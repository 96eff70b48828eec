//! Undo and lessons, which change the user's own files.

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

#[test]
fn undo_refuses_where_the_text_has_changed_or_is_ambiguous() {
    let session = Session::new("/repo", "Fix add").edit("calc.py", "a - b", "a * b");
    for now in ["return b + a\n", "a * b\na * b\n"] {
        let (after, error) = undo(session.clone(), "1", now);
        assert_eq!(after, now);
        assert_has(&error, "no longer has what step 1 wrote");
    }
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
