//! The fixes that are shown first, and that the server then writes.

use std::fs::read_to_string;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::actions::action;
use super::client::*;
use crate::support::{DEMO, Sandbox};

const BEFORE: &str = "# é\nRETRIES = 3\nTIMEOUT = 60\n";
const AFTER: &str = "# é\nRETRIES = 3\nTIMEOUT = 6\n";

fn previewing(sandbox: &Sandbox) -> Client {
    let mut initialize = plugin();
    initialize["initializationOptions"]["previews"] = true.into();
    Client::start(sandbox.command(), initialize)
}

/// The source file, and the command that undoes an edit to it which nothing speaks against.
fn undo(sandbox: &Sandbox, client: &mut Client) -> (PathBuf, Value) {
    let call = |name: &str, input: Value, output: &str| {
        let used = json!({"type": "tool_use", "id": name, "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": name, "content": output});
        format!(
            "{}\n{}\n",
            json!({"role": "assistant", "content": [used]}),
            json!({"role": "user", "content": [result]})
        )
    };
    let run = [
        format!("{}\n", json!({"role": "user", "content": "Tidy up limits.py."})),
        call("Bash", json!({"command": "cat limits.py"}), BEFORE),
        call("Edit", json!({"file_path": "limits.py", "old_string": "= 60", "new_string": "= 6"}), "ok"),
    ];
    let source = sandbox.write("limits.py", AFTER);
    let log = client.open(&sandbox.write("run.jsonl", run.concat()));
    let offered = action(client, &log, &log.find("old_string"), "Undo the edit of step 2");
    let mut resolved = client.request("codeAction/resolve", offered);
    assert_eq!(resolved["edit"], Value::Null, "no edit goes into a buffer that the server cannot see");
    (source, resolved["command"].take())
}

fn has_reported(client: &Client) -> bool {
    client.unread.iter().any(|message| message["method"] == "window/showMessage")
}

#[test]
fn an_undo_is_shown_and_is_written_and_reported_only_with_consent() {
    let sandbox = Sandbox::new();
    let mut client = previewing(&sandbox);
    let (source, command) = undo(&sandbox, &mut client);
    client.consent = "refused";
    client.execute(&command);
    let preview = client.told("trajlint/preview");
    assert!(text(&preview["diff"]).contains("-TIMEOUT = 6\n+TIMEOUT = 60\n"));
    assert_eq!(preview["uris"], json!([uri(&source)]));

    client.consent = "unsaved";
    assert!(client.failure("workspace/executeCommand", command.clone()).contains("unsaved changes"));
    assert_eq!((read_to_string(&source).unwrap(), has_reported(&client)), (AFTER.to_owned(), false));

    client.consent = "given";
    client.execute(&command);
    assert_eq!(client.told("window/showMessage")["message"], "Took back the edit of step 2.");
    assert_eq!(read_to_string(&source).unwrap(), BEFORE);
}

#[test]
fn without_the_plugin_an_undo_is_asked_for_and_spares_unsaved_lines() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let (source, command) = undo(&sandbox, &mut client);
    let open = client.open_text(&uri(&source), &format!("# mine\n{AFTER}"));
    assert!(client.failure("workspace/executeCommand", command.clone()).contains("unsaved changes"));

    sandbox.write("limits.py", &open.text);
    client.consent = "refused";
    client.execute(&command);
    assert_eq!(read_to_string(&source).unwrap(), open.text);
    client.consent = "given";
    client.execute(&command);
    assert_eq!(read_to_string(&source).unwrap(), format!("# mine\n{BEFORE}"));
}

#[test]
fn a_lesson_is_saved_and_so_is_not_added_twice() {
    let sandbox = Sandbox::new();
    let (mut client, notes) = (previewing(&sandbox), sandbox.write("AGENTS.md", "# Notes é\n"));
    let log = client.open(&sandbox.copy_fixture(DEMO));
    let command = action(&mut client, &log, &log.position(0), "Add a lesson")["command"].take();
    client.execute(&command);
    assert!(client.failure("workspace/executeCommand", command).contains("has this lesson already"));
    assert_eq!(read_to_string(notes).unwrap().matches("<!-- trajlint:").count(), 1);
}

#[test]
fn the_repair_of_an_open_log_is_shown_and_keeps_a_backup() {
    let (sandbox, damaged) = (Sandbox::new(), demo_text().replacen('\n', "\nnpm warn deprecated\n", 1));
    let (mut client, path) = (previewing(&sandbox), sandbox.write(DEMO, &damaged));
    let log = client.open(&path);
    let command = action(&mut client, &log, &log.find("npm warn"), "Repair")["command"].take();
    client.consent = "unsaved";
    client.execute(&command);
    assert_eq!(client.told("workspace/applyEdit")["edit"]["documentChanges"][0]["textDocument"]["version"], 1);
    assert!(text(&client.told("window/showMessage")["message"]).contains("not yet saved"));
    assert_eq!(read_to_string(&path).unwrap(), damaged);

    client.consent = "given";
    client.execute(&command);
    assert!(text(&client.told("trajlint/preview")["diff"]).contains("\n-npm warn deprecated\n"));
    assert_eq!(read_to_string(&path).unwrap(), demo_text());
    assert_eq!(read_to_string(path.with_added_extension("bak")).unwrap(), damaged);
}
