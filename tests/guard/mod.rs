//! `hook` and `plugin`.

#[cfg(unix)]
mod agents;
mod answers;
#[cfg(unix)]
mod plugin;
mod replay;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Output, Sandbox};

const MARK: &str = "[trajlint guard]";

fn stop(sandbox: &Sandbox, log: &Path, last_message: &str) -> Value {
    json!({
        "hook_event_name": "Stop",
        "session_id": "s1",
        "transcript_path": log,
        "cwd": sandbox.project(),
        "stop_hook_active": false,
        "last_assistant_message": last_message,
    })
}

fn feed(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

/// The hook's answer, which is null if it has none, and what it says on standard error.
#[track_caller]
fn hook(sandbox: &Sandbox, event: &Value) -> (Value, String) {
    let output = feed(sandbox.command().arg("hook"), &event.to_string());
    assert_eq!(output.status, 0, "{}", output.stderr);
    (output.json_lines().pop().unwrap_or_default(), output.stderr)
}
