//! `trajlint blame`

use serde_json::json;

use super::{on_day, save};
use crate::fixing::session::Session;
use crate::support::Sandbox;

pub const TOTAL: &str = "def total(rows, tax_rate):\n    net = sum(row.price for row in rows)\n    gross = apply_tax(net, tax_rate)\n    return round_to_cents(gross, strict)\n";

/// Monday's session writes `cart.py`, Tuesday's changes its second line, and the user adds the first.
pub fn two_sessions(sandbox: &Sandbox) {
    let monday = Session::new(sandbox.project(), "Add a total").write("cart.py", TOTAL);
    let tuesday = Session::new(sandbox.project(), "Use the cost, not the price")
        .say("The price includes the margin.")
        .read("cart.py", TOTAL)
        .edit("cart.py", "row.price", "row.cost");
    save(sandbox, "tuesday.jsonl", &on_day(tuesday, "2026-03-03"));
    save(sandbox, "monday.jsonl", &on_day(monday, "2026-03-02"));
    sandbox.write("cart.py", format!("import tax\n{}", TOTAL.replace("row.price", "row.cost")));
}

/// Each blamed line as `line:log:step`.
fn blame(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let output = sandbox.run(&[&["blame", "--output-format", "jsonl"], arguments].concat());
    assert_eq!(output.status, 0, "{}", output.stderr);
    let describe = |row: &serde_json::Value| {
        let log = std::path::Path::new(row["log"].as_str().unwrap()).file_stem().unwrap();
        format!("{}:{}:{}", row["line"], log.display(), row["step"])
    };
    output.json_lines().iter().map(describe).collect()
}

const BLAMED: [&str; 4] = ["2:monday:1", "3:tuesday:3", "4:monday:1", "5:monday:1"];

#[test]
fn each_line_leads_to_its_session_and_the_users_own_to_none() {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    assert_eq!(blame(&sandbox, &["cart.py"]), BLAMED);
    let row = &sandbox.run(&["blame", "cart.py", "-L3", "--output-format", "jsonl"]).json_lines()[0];
    let log = std::fs::read_to_string(row["log"].as_str().unwrap()).unwrap();
    assert!(log.lines().nth(row["location"]["line"].as_u64().unwrap() as usize - 1).unwrap().contains("row.cost"));
    let text = sandbox.run(&["blame", "cart.py"]).stdout;
    assert!(
        text.contains("[2] step 3 3 │     net = sum(row.cost") && text.contains("[1] Add a total (2026-03-0"),
        "{text}"
    );
}

#[test]
fn one_line_shows_its_request_reasoning_and_edit() {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    let text = sandbox.run(&["blame", "cart.py", "--line", "3"]).stdout;
    let expected = "Request 1: Use the cost, not the price\nReasoning at step 1: The price includes the margin.\nStep 3: Edit\n  -row.price\n  +row.cost\n";
    assert!(text.contains(expected) && text.ends_with("tuesday.jsonl --step 3\n"), "{text}");
    let own = sandbox.run(&["blame", "cart.py", "--line", "1"]);
    assert!(own.stdout.is_empty() && own.stderr.contains("no log shows an agent writing this line"));
    assert_eq!(sandbox.run(&["blame", "cart.py", "--line", "6"]).status, 2);
}

#[test]
fn a_renamed_file_keeps_its_authors_and_a_copy_has_none() {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    std::fs::copy(sandbox.project().join("cart.py"), sandbox.project().join("sums.py")).unwrap();
    assert_eq!(blame(&sandbox, &["sums.py"]), [""; 0]);
    std::fs::remove_file(sandbox.project().join("cart.py")).unwrap();
    assert_eq!(blame(&sandbox, &["sums.py"]), ["2:monday:1", "4:monday:1", "5:monday:1"]);
}

#[test]
fn a_log_from_another_machine_is_matched_by_the_path_in_the_project() {
    let sandbox = Sandbox::new();
    sandbox
        .write("logs/far.jsonl", Session::new("/home/dev/shop", "Add a total").write("src/cart.py", "x = 1\n").text());
    sandbox.write("src/cart.py", "x = 1\n");
    sandbox.write("cart.py", "x = 1\n");
    assert_eq!(blame(&sandbox, &["src/cart.py", "--log", "logs"]), ["1:far:1"]);
    assert_eq!(blame(&sandbox, &["cart.py", "--log", "logs/far.jsonl"]), [""; 0]);
    assert_eq!(sandbox.run(&["blame", "cart.py", "--log", "none.jsonl"]).status, 2);
}

#[test]
fn a_patch_in_a_rollout_is_followed_into_a_renamed_file() {
    let sandbox = Sandbox::new();
    let added: String = TOTAL.lines().map(|line| format!("+{line}\n")).collect();
    let patch = format!("*** Begin Patch\n*** Add File: cart.py\n{added}*** End Patch\n");
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let records = [
        json!({"type": "session_meta", "payload": {"id": "t1", "cwd": sandbox.project(), "git": {"branch": "sums"}}}),
        item(json!({"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": patch})),
        item(
            json!({"type": "custom_tool_call_output", "call_id": "1", "output": "Success. Updated the following files:\nA cart.py\n"}),
        ),
    ];
    sandbox.write(sandbox.home().join(".codex/sessions/rollout.jsonl"), records.map(|it| format!("{it}\n")).concat());
    sandbox.write("sums.py", TOTAL);
    assert_eq!(blame(&sandbox, &["sums.py", "-L4"]), ["4:rollout:1"]);
    let card = sandbox.run(&["blame", "sums.py", "-L4"]).stdout;
    assert!(card.contains(", sums)\nStep 1: apply_patch to `cart.py`, from where it was moved"), "{card}");
}

#[test]
fn what_a_subagent_wrote_is_found_in_its_own_file() {
    for name in ["main/subagents/agent-a1.jsonl", "agent-a1.jsonl"] {
        let sandbox = Sandbox::new();
        let mut main = Session::new(sandbox.project(), "Delegate").call("Task", json!({"prompt": "Do it"}), "Done");
        main.records.last_mut().unwrap()["toolUseResult"] = json!({"agentId": "a1"});
        let mut subagent = Session::new(sandbox.project(), "Do it").write("cart.py", TOTAL);
        subagent.records.iter_mut().for_each(|record| record["sessionId"] = "main".into());
        save(&sandbox, "main.jsonl", &main);
        save(&sandbox, name, &subagent);
        sandbox.write("cart.py", TOTAL);
        assert_eq!(blame(&sandbox, &["cart.py", "-L1"]), ["1:main:2"]);
        let hits = sandbox.run(&["search", "round_to_cents", "--output-format", "jsonl"]).json_lines();
        assert!(hits[0]["location"]["file"].as_str().unwrap().ends_with("agent-a1.jsonl"));
    }
}
