//! The ways in which providers and frameworks write one call and its result among plain messages.

use serde_json::{Value, json};
use trajlint_model::Outcome;

use super::{fixture, outline, read_text};

/// What is read between the request and the totals.
#[track_caller]
fn check(messages: impl IntoIterator<Item = Value>, expected: &str) {
    let all: Vec<_> = [json!({"role": "user", "content": "Go"})].into_iter().chain(messages).collect();
    let read = outline(&read_text(&Value::from(all).to_string()).unwrap().runs);
    assert_eq!(read.strip_prefix("Request `Go`\n").unwrap().rsplit_once("\nOpen, ").unwrap().0, expected);
}

fn said(role: &str, content: impl Into<Value>) -> Value {
    json!({"role": role, "content": content.into()})
}

#[test]
fn gemini_pairs_responses_by_id_in_either_role_and_unwraps_them() {
    let call = |id| json!({"functionCall": {"id": id, "name": "sh", "args": {"command": id}}});
    let response =
        |id| json!({"functionResponse": {"id": id, "name": "sh", "response": {"result": format!("of\n{id}")}}});
    for role in ["user", "tool"] {
        check(
            [
                json!({"role": "model", "parts": [call("a"), call("b")]}),
                json!({"role": role, "parts": [response("b"), response("a")]}),
            ],
            "1 main\n  sh command=`a` -> `of a`\n  sh command=`b` -> `of b`",
        );
    }
}

#[test]
fn what_follows_a_result_from_the_provider_is_the_next_step() {
    let parts = json!([
        {"executableCode": {"code": "go()"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "NameError"}},
        {"text": "It works"},
    ]);
    check(
        [json!({"role": "model", "parts": parts})],
        "1 main\n  python code=`go()` -> error `NameError`\n2 main says `It works`",
    );
    let blocks = json!([
        {"type": "text", "text": "Trying"},
        {"type": "server_tool_use", "id": "s", "name": "bash", "input": {"command": "make"}},
        {"type": "bash_code_execution_tool_result", "tool_use_id": "s", "content": {"stdout": "", "stderr": "no", "return_code": 2}},
        {"type": "text", "text": "It works"},
    ]);
    check(
        [said("assistant", blocks)],
        "1 main says `Trying`\n  bash command=`make` -> exit 2 `no`\n2 main says `It works`",
    );
}

#[test]
fn a_result_for_each_of_several_commands() {
    let expected = "1 main\n  shell commands=`[\"a\",\"b\"]` -> exit 3 `bad good`";
    let printed = |text, code| json!({"stdout": text, "stderr": "", "outcome": {"type": "exit", "exit_code": code}});
    let call = json!({"type": "shell_call", "call_id": "c", "action": {"commands": ["a", "b"]}});
    check(
        [call, json!({"type": "shell_call_output", "call_id": "c", "output": [printed("bad", 3), printed("good", 0)]})],
        expected,
    );
    let results = json!([{"query": "a", "result": "bad", "error": "Command exited with code 3", "success": false}]);
    check(
        [
            said("assistant", json!([{"type": "tool_use", "id": "c", "name": "run", "input": {}}])),
            said("user", json!([{"type": "tool_result", "tool_use_id": "c", "content": results}])),
        ],
        "1 main\n  run -> exit 3 error `bad Command exited with code 3`",
    );
}

#[test]
fn the_ai_sdk_gives_several_results_in_one_message() {
    let call = |id| json!({"type": "tool-call", "toolCallId": id, "toolName": id, "input": {}});
    let results = json!([
        {"type": "tool-result", "toolCallId": "b", "output": {"type": "error-text", "value": "no"}},
        {"type": "tool-result", "toolCallId": "a", "result": "yes"},
    ]);
    check(
        [said("assistant", json!([call("a"), call("b")])), said("tool", results)],
        "1 main\n  a -> `yes`\n  b -> error `no`",
    );
}

#[test]
fn cursor_keeps_the_role_outside_and_records_no_results() {
    let line = |role, block| json!({"role": role, "message": {"content": [block]}}).to_string();
    let lines = [
        line("user", json!({"type": "text", "text": "<user_query>\nGo\n</user_query>"})),
        line("assistant", json!({"type": "tool_use", "name": "Shell", "input": {"command": "ls"}})),
    ];
    let read = outline(&read_text(&lines.join("\n")).unwrap().runs);
    assert!(read.starts_with("Request `Go`\n1 main\n  Shell command=`ls`\n"), "{read}");
}

#[test]
fn calls_that_are_written_as_text() {
    for (action, call) in [
        ("Action: find\nAction Input: {\"q\": \"tide\"}", "find q=`tide`"),
        ("Action: find\nAction Input: high tide", "find `high tide`"),
        ("<action>find: high tide</action>", "find `high tide`"),
        ("<action>tool: find\nargs:\n  q: tide\n  in: |\n    a\n    b: c</action>", "find in=`a b: c` q=`tide`"),
        ("<code>\nfind()\n</code>", "python code=`find()`"),
        ("Code:\n```py\nfind()\n```<end_code>", "python code=`find()`"),
    ] {
        let messages = [said("assistant", format!("Look.\n{action}")), said("user", "Observation: noon")];
        check(messages, &format!("1 main says `Look.`\n  {call} -> `noon`"));
    }
    check(
        [said("assistant", "Use <code>ls</code>"), said("user", "Thanks")],
        "1 main says `Use <code>ls</code>`\nRequest `Thanks`",
    );
}

#[test]
fn roles_in_capitals() {
    check([said("ASSISTANT", "Gone"), said("USER", "Again")], "1 main says `Gone`\nRequest `Again`");
}

#[test]
fn smolagents_has_roles_of_its_own() {
    let messages = [
        said("assistant", "<code>\n1 / 0\n</code>"),
        said("tool-call", "Calling tools:\n[{'id': 'call_1'}]"),
        said("tool-response", "Error:\nZero\nNow let's retry"),
    ];
    check(messages, "1 main\n  python code=`1 / 0` -> error `Error: Zero Now let's retry`");
}

#[test]
fn langfuse_may_give_a_result_as_json_in_a_string() {
    let output = json!({"content": "a\nb", "status": "error"}).to_string();
    let tool =
        json!({"traceId": "t", "startTime": 1, "type": "TOOL", "level": "DEFAULT", "name": "ls", "output": output});
    assert!(outline(&read_text(&tool.to_string()).unwrap().runs).contains("ls -> error `a b`"));
}

#[test]
fn a_wrapper_gives_its_reward_to_a_run_of_any_format() {
    for name in ["harbor/agent/trajectory.cont-1.json", "swe-agent.traj", "messages-openai.json", "pydantic-ai.json"] {
        let text = std::fs::read_to_string(fixture("formats").join(name)).unwrap();
        let alone = read_text(&text).unwrap();
        let wrapped =
            read_text(&[0, 1].map(|reward| format!(r#"{{"reward": {reward}, "trajectory": {text}}}"#)).join("\n"))
                .unwrap();
        let runs: Vec<_> = wrapped.runs.iter().map(|run| (run.verdict.outcome, run.steps.len())).collect();
        assert_eq!(runs, [Outcome::Failed, Outcome::Passed].map(|it| (it, alone.runs[0].steps.len())), "{name}");
    }
}
