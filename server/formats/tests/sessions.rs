//! What Claude Code and Codex write in a person's session: queued prompts, subagents, changed files.

use serde_json::{Value, json};
use trajlint_model::{PromptKind, Run};

use super::{Folder, outline, read_text};

/// Chains the records that have a `message`, `data` or an `attachment`.
fn session(records: impl IntoIterator<Item = Value>) -> String {
    let (mut text, mut parent) = (String::new(), Value::Null);
    for (number, mut record) in records.into_iter().enumerate() {
        if record["type"] != "queue-operation" {
            record["uuid"] = format!("r{number}").into();
            record["parentUuid"] = std::mem::replace(&mut parent, record["uuid"].clone());
        }
        record["sessionId"] = "s".into();
        text += &format!("{record}\n");
    }
    text
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn reply(id: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    json!({"type": "assistant", "requestId": id, "message": {"id": id, "content": [block], "usage": usage}})
}

fn say(id: &str) -> Value {
    reply(id, json!({"type": "text", "text": id}))
}

fn call(id: &str, tool: &str) -> Value {
    reply(id, json!({"type": "tool_use", "id": id, "name": tool, "input": {}}))
}

fn result(id: &str, details: Value) -> Value {
    let mut record = user(json!([{"type": "tool_result", "tool_use_id": id, "content": format!("of {id}")}]));
    record["toolUseResult"] = details;
    record
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content})
}

fn run_of(text: &str) -> Run {
    let trace = read_text(text).unwrap();
    assert!(trace.damage.is_empty(), "{:?}", trace.damage);
    (*trace.runs[0]).clone()
}

/// Each request, after the number of steps before it.
fn requests(text: &str) -> Vec<String> {
    let prompts = run_of(text).prompts.into_iter().filter(|prompt| prompt.kind == PromptKind::Request);
    prompts.map(|prompt| format!("{} {}", prompt.steps_before, prompt.text.decode())).collect()
}

#[test]
fn a_queued_prompt_is_one_request_where_the_agent_got_it() {
    let attachment = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Use tabs"}});
    let notification = "<task-notification>done</task-notification>";
    for delivery in [
        vec![queue("remove", None)],
        vec![queue("remove", None), attachment.clone()],
        vec![attachment.clone(), queue("remove", Some("Use tabs"))],
        vec![queue("remove", None), say("b"), attachment.clone()],
        vec![attachment, queue("remove", None), queue("remove", None)],
        vec![queue("dequeue", None), user("Use tabs")],
    ] {
        let waiting = [r#"{"task_id":"b1"}"#, notification, "Use tabs"].map(|text| queue("enqueue", Some(text)));
        let records = [user("Format it")].into_iter().chain(waiting).chain([call("a", "Read"), result("a", json!({}))]);
        let text = session(records.chain(delivery).chain([say("b")]));
        assert_eq!(requests(&text), ["0 Format it", "1 Use tabs"], "{text}");
    }
}

#[test]
fn what_never_reached_the_agent_as_the_users_words_is_no_request() {
    let text = session([
        user("Format it"),
        queue("enqueue", Some("Oops")),
        queue("popAll", Some("Oops")),
        queue("enqueue", Some("/model")),
        queue("remove", None),
        say("a"),
        user("<teammate-message teammate_id=\"qa\">Idle</teammate-message>"),
        user("<system-reminder>A note</system-reminder>"),
        user("<system-reminder>A note</system-reminder>\n\nAnd the docs"),
        queue("enqueue", Some("Still waiting")),
        say("b"),
    ]);
    assert_eq!(requests(&text), ["0 Format it", "1 And the docs"]);
}

#[test]
fn a_result_that_was_written_before_its_call_answers_it() {
    let whole = session([user("Go"), call("a", "Edit"), result("a", json!({})), user("More"), say("b")]);
    let mut lines: Vec<_> = whole.lines().collect();
    lines.swap(1, 2);
    assert_eq!(outline(&[run_of(&lines.join("\n"))]), outline(&[run_of(&whole)]));
}

#[test]
fn a_note_in_the_middle_of_a_reply_neither_splits_it_nor_counts_it_twice() {
    let mut note = user("The skill says…");
    note["isMeta"] = true.into();
    let run = run_of(&session([user("Go"), call("a", "Skill"), result("a", json!({})), note, say("a")]));
    assert_eq!((run.steps.len(), run.usage.input_tokens), (1, 100));
}

fn progress(message: Value) -> Value {
    let data = json!({"type": "agent_progress", "agentId": "x1", "message": message});
    json!({"type": "progress", "parentToolUseID": "a", "data": data})
}

#[test]
fn a_subagent_is_read_from_progress_records_unless_it_has_a_file() {
    let work = [user("Look"), call("s", "Grep"), result("s", json!({}))];
    let records = [user("Go"), call("a", "Task")].into_iter().chain(work.clone().map(progress));
    let main = session(records.chain([result("a", json!({"agentId": "x1"})), say("b")]));
    let expected = "Request `Go`\n1 main\n  Task -> `of a`\n2 subagent under 1.0\n  Grep -> `of s`\n3 main says `b`\n";
    assert_eq!(outline(&[run_of(&main)]), format!("{expected}Open, 300+30 tokens, unknown\n"));
    let own = session(work.into_iter().chain([say("t")]));
    let trace = Folder(vec![("p/s.jsonl", main), ("p/s/subagents/agent-x1.jsonl", own)]).read().unwrap();
    assert_eq!((trace.runs[0].steps.len(), trace.runs[0].usage.input_tokens), (4, 400));
}

#[test]
fn the_agents_of_a_workflow_and_those_that_they_start() {
    let starts = |tool, details| session([user("Go"), call("a", tool), result("a", details), say("b")]);
    let trace = Folder(vec![
        ("p/s.jsonl", starts("Workflow", json!({"runId": "wf_1"}))),
        ("p/s/subagents/workflows/wf_1/agent-x1.jsonl", starts("Agent", json!({"agentId": "x2"}))),
        ("p/s/subagents/workflows/wf_1/journal.jsonl", session([say("no")])),
        ("p/s/subagents/agent-x2.jsonl", session([user("Look"), say("deep")])),
    ]);
    let run = trace.read().unwrap().runs.remove(0);
    let parents: Vec<_> = run.steps.iter().map(|step| step.parent.map(|call| call.step.number())).collect();
    assert_eq!(parents, [None, Some(1), Some(2), Some(1), None]);
}

#[test]
fn an_advisor_is_a_call_and_its_tokens_count_once() {
    let blocks = [
        json!({"type": "server_tool_use", "id": "v", "name": "advisor", "input": {}}),
        json!({"type": "advisor_tool_result", "tool_use_id": "v", "content": {"type": "advisor_result", "text": "Lock it"}}),
        json!({"type": "text", "text": "I will lock it"}),
    ];
    let iterations = json!([
        {"type": "message", "input_tokens": 100, "output_tokens": 10},
        {"type": "advisor_message", "input_tokens": 5000, "output_tokens": 300},
    ]);
    let replies = blocks.map(|block| {
        let mut record = reply("a", block);
        record["message"]["usage"]["iterations"] = iterations.clone();
        record
    });
    assert_eq!(
        outline(&[run_of(&session([user("Go")].into_iter().chain(replies)))]),
        "Request `Go`\n1 main\n  advisor -> `Lock it`\n2 main says `I will lock it`\nOpen, 5100+310 tokens, unknown\n"
    );
}

fn changes(text: &str) -> Vec<String> {
    let results = run_of(text).steps.into_iter().flat_map(|step| step.calls).filter_map(|call| call.result);
    let described = results.flat_map(|result| result.changes).map(|it| {
        format!("{} {:?} {:?} created={} user={}", it.path.decode(), it.before, it.lines, it.created, it.user_modified)
    });
    described.collect()
}

#[test]
fn what_claude_code_recorded_of_a_changed_file() {
    let hunks = json!([{"oldStart": 3}, {"oldStart": 40}]);
    let text = session([
        call("a", "Edit"),
        result("a", json!({"filePath": "/a", "originalFile": "x\n", "structuredPatch": hunks, "userModified": true})),
        call("b", "Edit"),
        result("b", json!({"filePath": "/big", "originalFile": null, "structuredPatch": hunks})),
        call("c", "Write"),
        result("c", json!({"type": "create", "filePath": "/new", "originalFile": null, "structuredPatch": []})),
    ]);
    let expected = [
        r#"/a Some("x\n") [3, 40] created=false user=true"#,
        "/big None [3, 40] created=false user=false",
        "/new None [] created=true user=false",
    ];
    assert_eq!(changes(&text), expected);
}

fn rollout(records: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    records.into_iter().map(|(kind, payload)| format!("{}\n", json!({"type": kind, "payload": payload}))).collect()
}

#[test]
fn what_codex_recorded_of_changed_files() {
    let files = json!({
        "/a": {"type": "update", "unified_diff": "@@ -7,2 +7,2 @@\n-\"\\n@@ -1 \"\n+b\n@@ -30 +30 @@\n-c\n+d\n"},
        "/gone": {"type": "delete", "content": "old"},
        "/new": {"type": "add", "content": "new"},
    });
    let expected = [
        "/a None [7, 30] created=false user=false",
        r#"/gone Some("old") [] created=false user=false"#,
        "/new None [] created=true user=false",
    ];
    let item = json!({"type": "FileChange", "id": "exec-1", "changes": files, "status": "completed"});
    for (tool, event, expected) in [
        ("apply_patch", json!({"type": "patch_apply_end", "call_id": "c", "changes": files}), &expected[..]),
        ("exec", json!({"type": "item_completed", "item": item}), &expected),
        ("apply_patch", json!({"type": "patch_apply_end", "call_id": "c", "changes": files, "success": false}), &[]),
    ] {
        let call = json!({"type": "custom_tool_call", "call_id": "c", "name": tool, "input": "tools.apply_patch('p')"});
        let output = json!({"type": "custom_tool_call_output", "call_id": "c", "output": "Done"});
        assert_eq!(
            changes(&rollout([("response_item", call), ("event_msg", event), ("response_item", output)])),
            expected
        );
    }
}

#[test]
fn a_hooks_prompt_in_codex_is_no_request() {
    let said = |text: &str| {
        let message = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]});
        [("response_item", message), ("event_msg", json!({"type": "user_message", "message": text}))]
    };
    let text = rollout(said("Go").into_iter().chain(said("<hook_prompt hook_run_id=\"stop:1\">Test it</hook_prompt>")));
    assert_eq!(requests(&text), ["0 Go"]);
}

#[test]
fn a_codex_fork_counts_only_its_own_tokens() {
    let turn = |id: &str, total: u32| {
        let counts = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": 100}});
        [
            ("event_msg", json!({"type": "task_started", "turn_id": id})),
            ("response_item", json!({"type": "message", "role": "user", "content": "Go"})),
            ("response_item", json!({"type": "message", "role": "assistant", "content": "Done"})),
            ("event_msg", json!({"type": "token_count", "info": counts})),
        ]
    };
    let parent_id = "01900000-0000-7000-8000-000000000001";
    let parent = rollout([("session_meta", json!({"id": parent_id}))].into_iter().chain(turn("0191", 100)));
    let header = |base: Value| {
        rollout([("session_meta", json!({"id": "0192", "forked_from_id": parent_id, "history_base": base}))])
    };
    let copied = header(Value::Null) + &parent;
    let linked = header(json!({"thread_id": parent_id, "end_ordinal_exclusive": 9}));
    for (opening, own) in [(&copied, 0), (&linked, 0), (&copied, 1), (&linked, 1)] {
        let fork = opening.clone() + &rollout(turn("0193", 200)).repeat(own);
        let files =
            vec![("s/fork.jsonl", fork), ("s/rollout-01900000-0000-7000-8000-000000000001.jsonl", parent.clone())];
        let run = Folder(files).read().unwrap().runs.remove(0);
        assert_eq!((run.steps.len(), run.inherited_steps, run.usage.input_tokens), (1 + own, 1, 100 * own as u64));
    }
}
