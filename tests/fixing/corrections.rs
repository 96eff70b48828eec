use serde_json::json;

use super::assert_has;
use super::session::Session;
use crate::support::{DEMO, Sandbox};

/// What `fix` lists for a fork before `step`.
fn listing(session: Session, step: usize) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("run.jsonl", session.text());
    sandbox.run(&["fix", "run.jsonl", "--step", &step.to_string()]).stdout
}

fn start() -> Session {
    Session::new("/repo", "Fix add")
}

#[test]
fn the_path_that_exists() {
    let session = start().shell("find . -name '*.py'", "./lib/calculator.py\n./lib/other.py").failing(
        "Bash",
        json!({ "command": "cat src/calculater.py" }),
        "Exit code 2\ncat: src/calculater.py: No such file or directory",
    );
    assert_has(&listing(session, 2), "| cat ./lib/calculator.py\n");
}

#[test]
fn the_text_that_matches() {
    let edit = json!({ "file_path": "/repo/calc.py", "old_string": "def add(a,b):\n  return a-b", "new_string": "x" });
    let session = start().read("calc.py", "def sub(x):\n    pass\n\ndef add(a, b):\n    return a - b\n").failing(
        "Edit",
        edit,
        "<tool_use_error>String to replace not found in file.</tool_use_error>",
    );
    assert_has(&listing(session, 2), r#""old_string":"def add(a, b):\n    return a - b","new_string":"x"}"#);
}

#[test]
fn the_lines_where_they_now_are() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(DEMO);
    assert_has(&sandbox.run(&["fix", DEMO, "--step", "5"]).stdout, "| sed -i '26,28d' src/pool.py\n");
}

#[test]
fn the_missing_argument() {
    let complaint = "<tool_use_error>InputValidationError: Read failed due to the following issues:\nThe required parameter `file_path` is missing\nAn unexpected parameter `path` was provided</tool_use_error>";
    assert_has(
        &listing(start().failing("Read", json!({ "path": "/repo/a.py" }), complaint), 1),
        r#"Read {"file_path":"/repo/a.py"}"#,
    );
}

#[test]
fn the_detached_server() {
    assert_has(&listing(start().shell("python3 server.py &", ""), 1), "setsid nohup bash -c 'python3 server.py' >");
}

#[test]
fn the_test_as_it_stood() {
    let session = start().edit("calc.py", "a - b", "a * b").failing_tests().edit(
        "tests/test_calc.py",
        "assert add(2, 3) == 5",
        "assert add(2, 3) == 6",
    );
    assert_has(&listing(session, 3), "| assert add(2, 3) == 5\n");
}

#[test]
fn nothing_is_made_up_where_the_trace_holds_no_answer() {
    let edit = json!({ "file_path": "/repo/calc.py", "old_string": "class Ledger:", "new_string": "x" });
    let session = start()
        .read("calc.py", "def add(a, b):\n    return a - b\n")
        .shell("sed -i '2d' calc.py", "")
        .failing("Edit", edit, "<tool_use_error>String to replace not found in file.</tool_use_error>")
        .failing("Read", json!({ "file_path": "/repo/ledger.py" }), "File does not exist.");
    for step in 2..=4 {
        let listing = listing(session.clone(), step);
        assert!(listing.contains("Fork before step") && !listing.contains("```"), "{listing}");
    }
}

#[test]
fn the_argument_from_a_retry_of_the_same_call_only() {
    let complaint =
        "<tool_use_error>InputValidationError: The required parameter `file_path` is missing</tool_use_error>";
    let failed = start().failing("Write", json!({ "content": "x" }), complaint);
    assert_has(&listing(failed.clone().write("a.py", "x"), 1), r#"Write {"content":"x","file_path":"/repo/a.py"}"#);
    assert!(!listing(failed.write("b.py", "y"), 1).contains("```"));
}
