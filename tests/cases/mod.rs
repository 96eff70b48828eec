//! `trajlint cases`, and what a stored case does to the other commands.

mod bundles;
mod frozen;
mod modes;
mod retrieval;
mod similar;
mod verdicts;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// A chat log in which the agent runs each command, and gets the answer beside it.
fn log(task: &str, steps: &[(&str, &str)]) -> String {
    let turns = steps.iter().enumerate().flat_map(|(index, (command, output))| {
        let (id, arguments) = (format!("call_{index}"), json!({"command": command}).to_string());
        let call = json!({"id": id, "type": "function", "function": {"name": "bash", "arguments": arguments}});
        [
            json!({"role": "assistant", "content": "", "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": id, "content": output}),
        ]
    });
    let messages: Vec<_> = std::iter::once(json!({"role": "user", "content": task})).chain(turns).collect();
    json!({"messages": messages}).to_string()
}

/// The output of a `trajlint cases` command that must succeed.
#[track_caller]
pub fn cases(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run(&[&["cases"], arguments].concat());
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

/// The message of one that must fail.
#[track_caller]
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run(&[&["cases"], arguments].concat());
    assert_eq!(output.status, 2, "{}", output.stdout);
    output.stderr
}

/// The first diagnosis that `check` gives, or null.
fn diagnosis(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[&["check", "--output-format", "jsonl"], arguments].concat()).json_lines()[0]["diagnoses"][0].clone()
}

/// The decisive step, if the verdict shown is a confirmed one.
fn confirmed_step(sandbox: &Sandbox, arguments: &[&str]) -> Option<u64> {
    let diagnosis = diagnosis(sandbox, arguments);
    diagnosis["candidates"][0]["step"].as_u64().filter(|_| diagnosis["origin"]["kind"] == "confirmed")
}

/// The project's cases and modes, as a bundle has them.
pub fn exported(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["cases", "export"]).json_lines()
}
