//! Ordinary text that resembles a harness's own words must mean no more than it says.

use serde_json::{Value, json};
use trajlint_model::{CallResult, PromptKind, Run};

use super::{outline, read_text};
use crate::write;

fn run(log: Value) -> Run {
    Run::clone(&read_text(&log.to_string()).unwrap().runs[0])
}

fn result(log: Value) -> CallResult {
    run(log).steps[0].calls[0].result.clone().expect("the call ran")
}

#[track_caller]
fn assert_passed(log: Value, output: &str) {
    let result = result(log);
    assert_eq!((result.is_error, result.denied, result.exit_code.unwrap_or(0)), (false, false, 0), "{output}");
    assert_eq!(result.output.decode(), output);
}

fn requests(run: &Run) -> Vec<String> {
    run.prompts.iter().filter(|it| it.kind == PromptKind::Request).map(|it| it.text.decode().into()).collect()
}

/// The user and the model take turns.
fn chat(turns: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    roles.zip(turns).map(|(role, words)| json!({"role": role, "content": words})).collect()
}

fn chat_call(tool: &str, input: &str, output: &str) -> Value {
    json!([
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": tool, "input": {"command": input}}]},
        {"role": "tool", "tool_call_id": "c", "content": output},
    ])
}

fn gemini(message: Value) -> Value {
    json!({"sessionId": "s", "projectHash": "h", "messages": [message, {"id": "m2", "type": "gemini", "content": "Done"}]})
}

fn gemini_command(output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({"name": "run_shell_command", "status": "success", "result": result});
    gemini(json!({"id": "m1", "type": "gemini", "toolCalls": [call]}))
}

fn codex_call(output: &str) -> Value {
    json!([
        {"type": "session_meta", "payload": {"id": "s"}},
        {"type": "response_item", "payload": {"type": "function_call", "name": "shell", "call_id": "c"}},
        {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c", "output": output}},
    ])
}

#[test]
fn an_output_that_quotes_a_failure_is_none() {
    for (tool, input, output) in [
        ("get_credit_usage", "", "Usage: 40 of 100"),
        ("open_url", "", "The path to 1.0"),
        ("open_file", "crash.log", "Traceback (most recent call last):"),
        ("bash", "cat ci.log", "bash: cargo: command not found"),
        ("bash", "tail workers.log", "[INFO] worker 3 stopped with exit code 1."),
    ] {
        assert_passed(chat_call(tool, input, output), output);
    }
    assert!(result(chat_call("bash", "cargo test", "bash: line 1: cargo: command not found")).is_error);
}

#[test]
fn codex_refuses_only_in_its_own_words() {
    let (found, order) = ("a.rs:3: patch rejected", "Order 7 was rejected by user 12");
    assert_passed(codex_call(&json!({"output": found, "metadata": {"exit_code": 0}}).to_string()), found);
    assert_passed(codex_call(order), order);
    for refusal in ["exec command rejected by user", "patch rejected by user", "exec_command failed: rejected by user"]
    {
        assert!(result(codex_call(refusal)).denied, "{refusal}");
    }
}

#[test]
fn gemini_notes_are_told_from_the_output() {
    assert_passed(gemini_command("Output: wlan0\nSignal: -52 dBm\nProcess Group PGID: 9"), "wlan0\nSignal: -52 dBm");
    assert!(result(gemini_command("Output: wlan0\nSignal: 15")).is_error);
    assert!(result(gemini_command("Command was automatically cancelled.\nOutput: dist/")).is_error);
}

#[test]
fn a_file_that_copilot_views_has_no_exit_code() {
    let text = "<exited with exit code 1>";
    let log = |tool: &str| {
        json!([
            {"type": "assistant.message", "data": {"toolRequests": [{"toolCallId": "c", "name": tool}]}},
            {"type": "tool.execution_complete", "data": {"toolCallId": "c", "result": {"content": text}}},
        ])
    };
    assert_passed(log("view"), text);
    assert_eq!(result(log("bash")).exit_code, Some(1));
}

#[test]
fn a_program_s_format_error_is_no_complaint_about_the_reply() {
    let output = "./a: cannot execute binary file: Exec format error";
    let steps = json!([{"index": 0, "action": "./a", "observation": output}]);
    assert_passed(json!({"original_mission_prompt": "Run it", "failed_tests": {}, "original_traj": steps}), output);
}

#[test]
fn an_empty_error_leaves_a_function_s_response_whole() {
    let response = json!({"error": "", "rows": 3});
    let log = json!([
        {"role": "model", "parts": [{"functionCall": {"name": "count"}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "count", "response": response}}]},
    ]);
    assert_passed(log, &response.to_string());
}

#[test]
fn a_user_s_request_stays_a_request() {
    let rule = "-".repeat(21);
    for request in [
        "Please continue working on the task, but use Postgres",
        "The task appears incomplete: there are no docs",
        "API output: {}. Why is it empty?",
        "Result of search_web: sunny. Is that right?",
        &format!("Why this?\n{rule} NEW TASK DESCRIPTION {rule}\nx\n{rule} END OF NEW TASK DESCRIPTION {rule}"),
    ] {
        assert_eq!(requests(&run(chat(&["Hello", "Yes?", request, "I see."]))), ["Hello", request]);
    }
    let request = "System: Ubuntu 24.04. The build fails.";
    assert_eq!(requests(&run(gemini(json!({"id": "m1", "type": "user", "content": request})))), [request]);
}

#[test]
fn a_borrowed_system_prompt_loses_no_calls() {
    let mut log = chat_call("bash", "ls", "tax.py");
    let system = json!({"role": "system", "content": "You are a software developer maintaining a large project."});
    log.as_array_mut().unwrap().insert(0, system);
    assert_passed(log, "tax.py");
}

#[test]
fn an_action_may_quote_its_own_label() {
    let reply = r#"Action: {"name": "note", "arguments": {"text": "Action: refund"}}"#;
    for reply in [reply, &format!("Thought: the next Action: a note.\n{reply}")] {
        assert_passed(chat(&["Refund it", reply, "API output: noted"]), "noted");
    }
}

#[test]
fn a_converted_result_is_not_read_for_its_status_again() {
    let original = run(codex_call("[Command finished with exit code 1]"));
    for converted in [write::atif(&original), write::messages(&original)] {
        assert_eq!(outline(&[run(converted)]), outline(&[&original]));
    }
}
