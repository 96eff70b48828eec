use serde_json::json;

use super::assert_has;
use super::session::Session;
use crate::support::Sandbox;

#[test]
fn shows_where_two_runs_part_and_what_changed() {
    let sandbox = Sandbox::new();
    let start = |folder| Session::new(folder, "Fix add").read("calc.py", "a - b");
    sandbox
        .write("a.jsonl", start("/a").edit("calc.py", "a - b", "a * b").failing_tests().say("All tests pass.").text());
    sandbox
        .write("b.jsonl", start("/b").edit("calc.py", "a - b", "a + b").shell("pytest -q", "3 passed in 0.1s").text());
    let text = sandbox.run(&["diff", "a.jsonl", "b.jsonl", "--outcome-b", "passed"]).stdout;
    for part in [
        "The runs part at step 2",
        "outcome          unknown      passed",
        "pytest -q ✗",
        "pytest -q ✓",
        "Findings only in A:",
        "false-success-claim at step 4",
    ] {
        assert_has(&text, part);
    }
    let rows = &sandbox.run(&["diff", "a.jsonl", "b.jsonl", "--output-format", "json"]).json_lines()[0]["steps"];
    let kinds: Vec<_> = rows.as_array().unwrap().iter().map(|row| &row["kind"]).collect();
    assert_eq!(json!(kinds), json!(["same", "changed", "changed", "only-a"]));
    assert_has(&sandbox.run(&["diff", "a.jsonl", "a.jsonl"]).stdout, "The runs take the same steps.");
}

#[test]
fn a_passing_run_of_the_same_task_is_evidence() {
    let sandbox = Sandbox::new();
    let start = |task| {
        Session::new("/repo", task).edit(
            "pool.py",
            "pass",
            "size = max(size, 1)\nidle = queue.Queue(size)\nreturn idle",
        )
    };
    sandbox.write("a.jsonl", start("Fix the pool").edit("cache.py", "ttl = 5", "ttl = 0").text());
    let decisive = |task| {
        sandbox.write("b.jsonl", start(task).text());
        let output = sandbox.run(&[
            "diff",
            "a.jsonl",
            "b.jsonl",
            "--outcome-a",
            "failed",
            "--outcome-b",
            "passed",
            "--output-format",
            "json",
        ]);
        output.json_lines()[0]["a"]["decisive_step"].clone()
    };
    assert_eq!([decisive("Write a poem"), decisive("Fix the pool")], [1, 2]);
}

#[test]
fn runs_do_not_part_at_a_to_do_list_or_a_look_around() {
    let sandbox = Sandbox::new();
    let write = |name: &str, todo: &str, look: &str, new: &str| {
        let call = |name: &str, input| json!({"role": "assistant", "content": [{"type": "tool_use", "id": name, "name": name, "input": input}]});
        let records = [
            json!({"role": "user", "content": "Fix add"}),
            call("TodoWrite", json!({"todos": [{"content": todo, "status": "pending"}]})),
            call("Bash", json!({"command": look})),
            call("Edit", json!({"file_path": "calc.py", "old_string": "a - b", "new_string": new})),
        ];
        let answered = records.into_iter().flat_map(|record| {
            let id = record["content"][0]["id"].clone();
            let result =
                json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": "ok"}]});
            [record].into_iter().chain(id.is_string().then_some(result))
        });
        sandbox.write(name, answered.map(|record| format!("{record}\n")).collect::<String>());
    };
    write("a.jsonl", "Read it", "ls", "a + b");
    write("b.jsonl", "Look first", "ls -la", "a * b");
    write("c.jsonl", "Look first", "ls", "a + b");
    assert_has(&sandbox.run(&["diff", "a.jsonl", "b.jsonl"]).stdout, "The runs part at step 3.");
    assert_has(&sandbox.run(&["diff", "a.jsonl", "c.jsonl"]).stdout, "The runs differ only in their to-do lists.");
}
