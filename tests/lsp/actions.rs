//! Code actions and commands.

use serde_json::{Value, json};

use super::client::*;
use crate::support::{DEMO, Sandbox};

pub fn action(client: &mut Client, document: &Document, position: &Value, title: &str) -> Value {
    with(&client.at("codeAction", document, position), "/title", title).clone()
}

/// Checks that the edit creates a fork beside the demo run, and returns the new file's URI.
fn created_fork(sandbox: &Sandbox, edit: &Value) -> Value {
    let [create, fill] = items(&edit["documentChanges"]) else { panic!("{edit}") };
    assert_eq!((&create["kind"], &create["uri"]), (&json!("create"), &fill["textDocument"]["uri"]));
    assert!(text(&create["uri"]).starts_with(&uri(&sandbox.project())));
    let fork = text(&fill["edits"][0]["newText"]);
    assert!(
        fork.contains("First the exception class") && fork.contains("[trajlint fork]") && !fork.contains("is gone")
    );
    create["uri"].clone()
}

#[test]
fn the_quick_fix_at_a_symptom_creates_the_fork_and_says_how_to_resume() {
    let (sandbox, mut client, log) = demo();
    for document in [client.open_transcript(&log), log] {
        let fork = action(&mut client, &document, &document.find("1 failed, 4 passed"), "Fork before step");
        assert_eq!(
            (&fork["kind"], &fork["isPreferred"], &fork["edit"]),
            (&json!("quickfix"), &json!(true), &Value::Null)
        );
        let resolved = client.request("codeAction/resolve", fork);
        let created = created_fork(&sandbox, &resolved["edit"]);
        client.execute(&resolved["command"]);
        assert_eq!([&client.told("trajlint/save")["uri"], &client.told("window/showDocument")["uri"]], [&created; 2]);
        assert!(text(&client.told("window/showMessage")["message"]).contains("--resume"));
        assert!(client.unread.iter().all(|message| message["method"] != "workspace/applyEdit"), "one fork, not two");
    }
}

#[cfg(unix)]
#[test]
fn the_fork_of_a_private_log_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, mut client, log) = demo();
    std::fs::set_permissions(sandbox.project().join(DEMO), PermissionsExt::from_mode(0o600)).unwrap();
    let fork = action(&mut client, &log, &log.find("is gone"), "Fork before step");
    let resolved = client.request("codeAction/resolve", fork);
    let created = url::Url::parse(text(&created_fork(&sandbox, &resolved["edit"]))).unwrap().to_file_path().unwrap();
    std::fs::write(&created, "").unwrap();
    std::fs::set_permissions(&created, PermissionsExt::from_mode(0o644)).unwrap();
    client.execute(&resolved["command"]);
    assert_eq!(created.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_lens_sends_the_same_edit() {
    let (sandbox, mut client, log) = demo();
    let lenses = client.whole("codeLens", &log);
    client.execute(&with(&lenses, "/command/title", "Fork before")["command"]);
    created_fork(&sandbox, &client.told("workspace/applyEdit")["edit"]);
}

#[test]
fn a_client_that_resolves_nothing_gets_the_edit_at_once_and_is_told_to_save() {
    let (sandbox, _, log) = demo();
    let capabilities = json!({"workspace": {"workspaceEdit": {"resourceOperations": ["create"]}}});
    let mut client = Client::start(sandbox.command(), json!({"capabilities": capabilities}));
    let fork = action(&mut client, &log, &log.find("is gone"), "Fork before step");
    created_fork(&sandbox, &fork["edit"]);
    client.execute(&fork["command"]);
    assert!(text(&client.told("window/showMessage")["message"]).starts_with("Save the new file."));
}

#[test]
fn for_a_client_that_cannot_create_files_the_server_writes_the_fork_once_it_is_chosen() {
    let (sandbox, _, log) = demo();
    let mut client = Client::start(sandbox.command(), json!({"capabilities": {}}));
    let files = || sandbox.project().read_dir().unwrap().count();
    let (before, fork) = (files(), action(&mut client, &log, &log.find("is gone"), "Fork before step"));
    assert_eq!((files(), &fork["edit"]), (before, &Value::Null));
    client.execute(&fork["command"]);
    assert_eq!(files(), before + 1);
    assert_eq!(std::fs::read_to_string(sandbox.project().join(DEMO)).unwrap(), log.text);
}

#[cfg(unix)]
#[test]
fn the_editor_is_never_asked_to_create_a_file_that_exists() {
    let (sandbox, mut client, log) = demo();
    let shared = sandbox.write(sandbox.home().join("notes.md"), "# Notes\n");
    std::os::unix::fs::symlink(&shared, sandbox.project().join("CLAUDE.md")).unwrap();
    let lesson = action(&mut client, &log, &log.position(0), "Add a lesson");
    let lesson = client.request("codeAction/resolve", lesson);
    assert_eq!(lesson["edit"], Value::Null);
    assert!(client.failure("workspace/executeCommand", lesson["command"].clone()).contains("CLAUDE.md"));
    assert_eq!(std::fs::read_to_string(shared).unwrap(), "# Notes\n");
}

#[test]
fn asking_for_a_kind_gets_the_fixes_only_if_it_includes_them() {
    let (_sandbox, mut client, log) = demo();
    for (only, is_offered) in
        [(json!(["quickfix"]), true), (json!([""]), true), (json!([]), true), (json!(["source"]), false)]
    {
        let mut params = log.params(&log.position(0));
        params["context"]["only"] = only.clone();
        assert_eq!(client.request("textDocument/codeAction", params) != json!([]), is_offered, "{only}");
    }
}

#[test]
fn there_is_no_light_bulb_where_nothing_is_wrong_but_asking_gets_a_fork() {
    let (_sandbox, mut client, log) = demo();
    let position = log.find("output_mode");
    let mut params = log.params(&position);
    params["context"]["triggerKind"] = 2.into();
    assert_eq!(client.request("textDocument/codeAction", params), json!([]));
    action(&mut client, &log, &position, "Fork before step 2");
}

#[test]
fn turning_a_rule_off_keeps_the_rest_of_the_settings() {
    let sandbox = Sandbox::new();
    let settings = sandbox.write("trajlint.toml", "# ours\n[rules]\nloop = 'hint' # noisy\n");
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.copy_fixture(DEMO));
    client.diagnostics(&log);
    let silence = action(&mut client, &log, &log.find("is gone"), "Turn off false-success-claim");
    client.execute(&silence["command"]);
    assert!(items(&client.diagnostics(&log)).iter().all(|diagnostic| diagnostic["code"] != "false-success-claim"));
    assert_eq!(
        std::fs::read_to_string(settings).unwrap(),
        "# ours\n[rules]\nloop = 'hint' # noisy\nfalse-success-claim = \"off\"\n"
    );
}

#[test]
fn the_user_can_give_the_outcome_or_a_test_log_and_take_it_back() {
    let (sandbox, mut client, log) = demo();
    let before = client.run(&log);
    let passed = action(&mut client, &log, &log.position(0), "Mark the run as passed");
    client.execute(&passed["command"]);
    assert_eq!(client.run(&log)["step"], Value::Null);

    let tests = sandbox.write("tests.log", "FAILED tests/test_pool.py::test_drain - KeyError\n1 failed in 0.1s\n");
    client.execute(
        &json!({"command": "trajlint.server.setOutcome", "arguments": [{"uri": log.uri, "testOutput": uri(&tests)}]}),
    );
    assert_eq!(client.run(&log)["outcome"], "failed");
    let transcript = client.open_transcript(&log);
    let in_the_log = transcript.position(transcript.text.rfind("test_drain").unwrap());
    assert_eq!(client.at("definition", &transcript, &in_the_log), json!([client.cause(&transcript)]));
    assert!(text(&client.at("hover", &transcript, &in_the_log)["contents"]["value"]).contains("test_drain"));

    let back = action(&mut client, &log, &log.position(0), "Go back to the recorded outcome");
    client.execute(&back["command"]);
    assert_eq!(client.run(&log), before);
}

#[test]
fn the_flow_page_opens_in_the_browser() {
    let (_sandbox, mut client, log) = demo();
    let flow = action(&mut client, &log, &log.position(0), "Show the flow");
    client.execute(&flow["command"]);
    let shown = client.told("window/showDocument");
    let path = url::Url::parse(text(&shown["uri"])).unwrap().to_file_path().unwrap();
    assert!(shown["external"] == true && std::fs::read_to_string(path).unwrap().contains("<svg"));
}

#[test]
fn without_virtual_documents_a_rule_links_to_a_file() {
    let (sandbox, _, log) = demo();
    let mut client = Client::start(sandbox.command(), json!({"capabilities": plugin()["capabilities"]}));
    client.open_text(&log.uri, &log.text);
    let diagnostics = client.diagnostics(&log);
    let page =
        url::Url::parse(text(&with(&diagnostics, "/code", "dismissed-failure")["codeDescription"]["href"])).unwrap();
    assert!(std::fs::read_to_string(page.to_file_path().unwrap()).unwrap().starts_with("# dismissed-failure"));
    assert!(!client.whole("codeLens", &log).to_string().contains("transcript"));
}

/// The demo run with a stray line after its first record.
fn damaged() -> String {
    demo_text().replacen('\n', "\nnpm warn é deprecated\n", 1)
}

#[test]
fn a_repair_touches_only_the_damaged_bytes_of_the_version_that_is_open() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.write(DEMO, damaged()));
    let actions = client.at("codeAction", &log, &log.find("npm warn"));
    assert_eq!(actions[0]["data"]["fix"]["kind"], "repair");
    let change = client.request("codeAction/resolve", actions[0].clone())["edit"]["documentChanges"][0].take();
    assert_eq!(change["textDocument"], json!({"uri": log.uri, "version": 1}));
    let [edit] = items(&change["edits"]) else { panic!("{change}") };
    assert_eq!((log.slice(edit).trim(), text(&edit["newText"])), ("npm warn é deprecated", ""));
}

#[test]
fn a_log_that_is_not_open_is_repaired_on_the_disk_with_a_backup() {
    let sandbox = Sandbox::new();
    let (mut client, path) = (Client::new(&sandbox), sandbox.write(DEMO, damaged()));
    let transcript = client.open_transcript(&Document { uri: uri(&path), text: damaged() });
    let actions = client.at("codeAction", &transcript, &transcript.position(0));
    client.execute(&with(&actions, "/data/fix/kind", "repair")["command"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), demo_text());
    assert_eq!(std::fs::read_to_string(path.with_added_extension("bak")).unwrap(), damaged());
}
