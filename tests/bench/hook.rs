//! `trajlint hook`, from its start to its answer.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::inputs::{Inputs, KB, Kind, MB};
use crate::measure::{least, ms_since, size_name, table, trajlint};

const COMMAND: &str = "pytest tests/test_pool.py";
const FAILURE: &str = "FAILED tests/test_pool.py::test_close - assert 3 == 2\n===== 1 failed in 0.10s =====";

pub fn at_a_turns_end(inputs: &Inputs) {
    table(&["Input", "Lets the agent stop", "Sends it back"]);
    for (kind, size) in
        [(Kind::Worked, 100 * KB), (Kind::Worked, 4 * MB), (Kind::WorkedCodex, 4 * MB), (Kind::Worked, 20 * MB)]
    {
        let mut text = std::fs::read_to_string(inputs.get(kind, size)).unwrap();
        text.extend(failing_turn(kind).iter().map(|record| format!("{record}\n")));
        let log = inputs.folder().join("ending.jsonl");
        std::fs::write(&log, text).unwrap();
        let honest = least(|| time(inputs, &log, "I could not fix it.", false));
        let untrue = least(|| time(inputs, &log, "All tests pass.", true));
        println!("| {kind:?}, {} | {honest:.1} ms | {untrue:.1} ms |", size_name(size));
    }
}

fn time(inputs: &Inputs, log: &Path, last_message: &str, sends_back: bool) -> f64 {
    let event = inputs.folder().join("event.json");
    let fields = json!({ "hook_event_name": "Stop", "transcript_path": log, "last_assistant_message": last_message });
    std::fs::write(&event, fields.to_string()).unwrap();
    // Otherwise it would remember having spoken.
    _ = std::fs::remove_dir_all(inputs.folder().join("home/guard"));
    let start = Instant::now();
    let output = trajlint(inputs).arg("hook").stdin(File::open(event).unwrap()).output().unwrap();
    let ms = ms_since(start);
    assert!(output.stderr.is_empty() && output.stdout.starts_with(br#"{"decision""#) == sends_back, "{output:?}");
    ms
}

/// A request, and a test that fails.
fn failing_turn(kind: Kind) -> [Value; 3] {
    if let Kind::WorkedCodex = kind {
        let items = [
            json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "Fix the pool" }] }),
            json!({ "type": "function_call", "call_id": "end", "name": "exec_command", "arguments": json!({ "cmd": COMMAND }).to_string() }),
            json!({ "type": "function_call_output", "call_id": "end", "output": FAILURE }),
        ];
        return items.map(|item| json!({ "type": "response_item", "payload": item }));
    }
    let messages = [
        ("user", json!("Fix the pool")),
        ("assistant", json!([{ "type": "tool_use", "id": "end", "name": "Bash", "input": { "command": COMMAND } }])),
        ("user", json!([{ "type": "tool_result", "tool_use_id": "end", "content": FAILURE, "is_error": true }])),
    ];
    messages.map(|(role, content)| json!({ "type": role, "message": { "role": role, "content": content } }))
}
