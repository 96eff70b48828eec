//! The rendered run, and the jump between it and the raw log.

use serde_json::{Value, json};

use super::client::*;
use crate::support::Sandbox;

fn counterpart(client: &mut Client, document: &Document, position: Value) -> Value {
    client.request("trajlint/counterpart", json!({"uri": document.uri, "position": position}))
}

/// A chat in which the agent runs one command.
pub fn chat(request: &str, output: &str) -> Value {
    let call =
        json!({"id": "1", "type": "function", "function": {"name": "bash", "arguments": r#"{"command": "pytest"}"#}});
    json!({"messages": [
        {"role": "user", "content": request},
        {"role": "assistant", "content": "Testing.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": output},
        {"role": "assistant", "content": "All tests pass."},
    ]})
}

#[test]
fn the_verdict_is_on_top_and_the_steps_read_as_they_happened() {
    let (_sandbox, mut client, log) = demo();
    let (run, transcript) = (client.run(&log), client.open_transcript(&log));
    assert_eq!(transcript.text.lines().nth(3).unwrap(), text(&run["verdict"]));
    let story = &transcript.text[transcript.text.find("━━ User").unwrap()..];
    // What was found at each step changes with the rules.
    let lines: Vec<_> = story.lines().filter(|line| !line.starts_with('▲')).collect();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn the_jump_lands_on_the_same_character_both_ways() {
    let (_sandbox, mut client, log) = demo();
    let transcript = client.open_transcript(&log);
    for words in [
        "PoolExhausted, and remove",
        "self._idle.put(connect())",
        "except queue.Empty",
        "1 failed, 4 passed",
        "is gone",
    ] {
        let there = counterpart(&mut client, &log, log.find(words));
        assert_eq!(
            (&there["uri"], &there["range"]["start"]),
            (&json!(transcript.uri), &transcript.find(words)),
            "{words}"
        );
        let back = counterpart(&mut client, &transcript, transcript.find(words));
        assert_eq!((&back["uri"], &back["range"]["start"]), (&json!(log.uri), &log.find(words)), "{words}");
    }
}

#[test]
fn a_record_and_its_heading_lead_to_each_other() {
    let (_sandbox, mut client, log) = demo();
    let transcript = client.open_transcript(&log);
    let record = json!({"line": log.find("First the exception")["line"], "character": 0});
    assert!(transcript.from(&counterpart(&mut client, &log, record.clone())).starts_with("Step 4"));
    assert_eq!(counterpart(&mut client, &transcript, transcript.find("Step 4"))["range"]["start"], record);
    assert_eq!(counterpart(&mut client, &log, log.position(0))["range"]["start"], transcript.position(0));
}

#[test]
fn a_line_of_the_verdict_leads_to_its_step() {
    let (_sandbox, mut client, log) = demo();
    let transcript = client.open_transcript(&log);
    let step = client.at("definition", &transcript, &transcript.find("false-success-claim"));
    assert!(transcript.from(&step[0]).starts_with("Step 9"));
}

#[test]
fn long_output_loses_its_middle_but_never_the_evidence() {
    let sandbox = Sandbox::new();
    let noise = "\u{1b}[32mcollecting\u{1b}[0m\n".repeat(30);
    let output =
        format!("{}\n{noise}FAILED test_a.py::test_a - KeyError: 'port'\n{noise}1 failed in 0.1s", "x".repeat(100_000));
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.write("run.json", format!("{:#}", chat("Fix it.", &output))));
    let transcript = client.open_transcript(&log);
    assert!(
        transcript.text.contains(
            "collecting\n⋯ 11 lines left out\n  FAILED test_a.py::test_a - KeyError: 'port'\n⋯ 11 lines left out\n"
        ),
        "{}",
        transcript.text
    );
    assert!(transcript.text.contains("x …\n⋯ 90000 characters left out\n"));

    let gap = json!({"uri": transcript.uri, "position": transcript.find("⋯ 11 lines")});
    client.execute(&json!({"command": "trajlint.server.expand", "arguments": [gap]}));
    let whole = client.open_transcript(&log).text;
    assert_eq!((whole.matches("collecting").count(), whole.contains("left out")), (60, false));
    assert!(whole.contains(&"x".repeat(100_000)));
}

#[test]
fn each_run_of_a_file_has_its_own_transcript_and_the_cursor_picks_one() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let runs =
        format!("{}\n{}\n", chat("The first task.", "1 passed in 0.1s"), chat("The second task.", "1 failed in 0.1s"));
    let log = client.open(&sandbox.write("runs.jsonl", runs));
    let runs = client.request("trajlint/runs", json!({"uri": log.uri}));
    assert_eq!((&runs[0]["severity"], &runs[1]["title"]), (&Value::Null, &json!("The second task.")));
    assert_eq!(counterpart(&mut client, &log, log.find("first task"))["uri"], runs[0]["transcript"]);
    assert_eq!(counterpart(&mut client, &log, Value::Null)["uri"], runs[1]["transcript"], "the one that failed");
    let second = client.open_virtual(text(&runs[1]["transcript"]));
    assert!(
        second.text.starts_with("━━ The second task.\nruns.jsonl, run 2 of 2") && !second.text.contains("first task")
    );
    with(&client.whole("documentSymbol", &log), "/name", "run 2: The second task.");
}

#[test]
fn a_subagent_is_nested_under_the_step_that_started_it() {
    let record = |uuid: &str, role: &str, content: Value, parent: Option<&str>| json!({"type": role, "uuid": uuid, "session_id": "s", "parent_tool_use_id": parent, "message": {"id": uuid, "role": role, "content": content}});
    let start = json!([{"type": "tool_use", "id": "t", "name": "Task", "input": {"prompt": "Look around.", "subagent_type": "Explore"}}]);
    let records = [
        json!({"type": "system", "subtype": "init", "session_id": "s", "cwd": "/app", "tools": ["Task"]}),
        record("a", "assistant", start, None),
        record("b", "assistant", json!([{"type": "text", "text": "Nothing here."}]), Some("t")),
        record("c", "user", json!([{"type": "tool_result", "tool_use_id": "t", "content": "Nothing."}]), None),
    ];
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.write("run.jsonl", records.map(|record| format!("{record}\n")).concat()));
    let transcript = client.open_transcript(&log);
    let start = client.at("definition", &transcript, &transcript.find("↳ Step 2"));
    assert!(transcript.offset(&start[0]["range"]["start"]) < transcript.text.find("Look around.").unwrap());
}

#[test]
fn prose_loses_its_marks_but_not_its_place_in_the_log() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let request = "## Goal\n\nMake **the pool** close in __init__.py.\n\nStep 9 · planted";
    let log = client.open(&sandbox.write("run.json", format!("{:#}", chat(request, "**1** failed"))));
    let transcript = client.open_transcript(&log);
    let shown = "━━ User\n  Goal\n\n  Make the pool close in __init__.py.\n\n  Step 9 · planted\n";
    assert!(transcript.text.contains(shown) && transcript.text.contains("  **1** failed"), "{}", transcript.text);
    let words = transcript.position(transcript.text.rfind("close in").unwrap());
    assert_eq!(counterpart(&mut client, &transcript, words)["range"]["start"], log.find("close in"));
}

#[test]
fn an_open_transcript_keeps_its_uri_when_the_run_gets_another_title() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.write("run.json", chat("The first title", "ok").to_string()));
    let transcript = client.open_transcript(&log);
    assert!(transcript.uri.ends_with("/run.json.trajlint-run/The-first-title"), "{}", transcript.uri);
    client.change(&log, 2, json!({"text": chat("Another title", "ok").to_string()}));
    let run = client.run(&log);
    assert_eq!((text(&run["title"]), text(&run["transcript"])), ("Another title", &*transcript.uri));
}

#[test]
fn a_told_outcome_outlives_the_server_but_not_the_run() {
    let sandbox = Sandbox::new();
    let outcome_of = |request: &str, told: Option<&str>| {
        let mut client = Client::new(&sandbox);
        let log = client.open(&sandbox.write("run.json", chat(request, "ok").to_string()));
        if let Some(outcome) = told {
            let arguments = json!([{"uri": log.uri, "outcome": outcome}]);
            client.execute(&json!({"command": "trajlint.server.setOutcome", "arguments": arguments}));
        }
        client.run(&log)["outcome"].clone()
    };
    let outcomes = [outcome_of("Fix it.", Some("failed")), outcome_of("Fix it.", None), outcome_of("Other.", None)];
    assert_eq!(outcomes, ["failed", "failed", "unknown"]);
}

#[test]
fn dense_json_is_laid_out_and_still_leads_to_the_log() {
    let (sandbox, mut client, _) = demo();
    let output = json!({"body": format!("{}\nsecond line", "word ".repeat(80)), "files": 2}).to_string();
    let log = client.open(&sandbox.write("json.json", chat("Look", &output).to_string()));
    let transcript = client.open_transcript(&log);
    assert!(transcript.text.contains("\n      second line\",\n    \"files\":2\n  }\n"), "{}", transcript.text);
    let place = counterpart(&mut client, &transcript, transcript.find("second line"));
    assert_eq!(*start(&place), log.find("second line"));
}

#[test]
fn what_stands_between_steps_is_in_order_of_time_and_says_what_it_is() {
    let (sandbox, mut client, _) = demo();
    let user = |text: &str| json!({"type": "user", "sessionId": "s", "message": {"role": "user", "content": text}});
    let agent = |id: &str, text: &str| {
        let message = json!({"id": id, "role": "assistant", "content": [{"type": "text", "text": text}]});
        json!({"type": "assistant", "sessionId": "s", "message": message})
    };
    let mut failure = agent("2", "API Error: 529");
    failure["message"]["model"] = "<synthetic>".into();
    let mut records = [
        user("Audit it"),
        agent("1", "Started."),
        user("<task-notification>\n<task-id>a1</task-id>\n<summary>Audit done</summary>\n</task-notification>"),
        failure,
        user("Go on"),
        agent("3", "All is well."),
        user("Stop hook feedback:\n[trajlint guard] Look again."),
    ];
    for (index, record) in records.iter_mut().enumerate() {
        record["uuid"] = index.to_string().into();
        record["parentUuid"] = index.checked_sub(1).map(|parent| parent.to_string()).into();
    }
    let log = client.open(&sandbox.write("order.jsonl", records.map(|record| format!("{record}\n")).concat()));
    let transcript = client.open_transcript(&log).text;
    let parts = ["The harness adds: Audit done", "The model's API fails", "  Go on", "Look again.", "Afterwards:"];
    assert!(parts.map(|part| transcript.find(part).expect(part)).is_sorted(), "{transcript}");
}

#[test]
fn a_long_request_is_whole_with_its_tables_aligned_and_the_orders_to_a_subagent_are_short() {
    let (sandbox, mut client, _) = demo();
    let lines = |word: &str, count| (0..count).map(|number| format!("{word} {number}.\n")).collect::<String>();
    let table = "| Name | Size |\n|---|---|\n| **Größe** | `a|b` |\n| x | 1 |";
    let mut run = chat(&format!("{table}\n\n```\n| a | b |\n|-|-|\n```\n{}", lines("wish", 200)), "Done");
    let orders = json!({"description": "Audit", "prompt": lines("order", 60)});
    run["messages"][1]["tool_calls"][0]["function"] = json!({"name": "Task", "arguments": orders.to_string()});
    let log = client.open(&sandbox.write("table.json", run.to_string()));
    let transcript = client.open_transcript(&log).text;
    let aligned = "  | Name  | Size  |\n  |-------|-------|\n  | Größe | `a|b` |\n  | x     | 1     |\n";
    assert!(transcript.contains(aligned) && transcript.contains("\n  |-|-|\n"), "{transcript}");
    assert!(transcript.contains("wish 100.") && transcript.contains("order 1.") && !transcript.contains("order 30."));
}

#[test]
fn a_flood_of_blank_lines_fills_no_screen() {
    let (sandbox, mut client, _) = demo();
    let output = format!("first{}last", "\n".repeat(5000));
    let log = client.open(&sandbox.write("blank.json", chat("Look", &output).to_string()));
    assert!(client.open_transcript(&log).text.contains("  first\n\n\n\n\n\n⋯ 4994 lines left out\n  last\n"));
}
