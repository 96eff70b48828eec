use serde_json::{Value, json};

use super::session::{Session, uuid};
use super::{assert_has, checked, damage, read, records};
use crate::support::Sandbox;

fn healthy() -> Session {
    Session::new("/repo", "Go").shell("ls", "a.py").shell("cat a.py", "x = 1").say("Done")
}

/// The log after a repair, which must leave no damage and a backup.
#[track_caller]
fn repaired(broken: &str) -> String {
    let sandbox = Sandbox::new();
    let log = sandbox.write("run.jsonl", broken);
    assert!(!damage(&checked(&sandbox, &log)).is_empty());
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "repair", "--diff"]).stdout, "@@");
    assert_eq!(read(&log), broken);
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]).stdout, "Repaired: ");
    assert_eq!(damage(&checked(&sandbox, &log)), [&Value::Null; 0]);
    assert_eq!(read(sandbox.project().join("run.jsonl.bak")), broken);
    read(log)
}

#[test]
fn spliced_records_and_stray_bytes() {
    let whole = healthy().text();
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    let broken = [
        "Warning: slow\n",
        lines[0],
        &lines[3][..70],
        lines[1],
        lines[2].trim_end(),
        lines[3],
        "\0\0\0",
        lines[4],
        lines[5],
        &lines[5][..50],
    ];
    assert_eq!(repaired(&broken.concat()), whole);
}

#[test]
fn a_missing_parent() {
    let mut session = healthy();
    session.records[3]["parentUuid"] = uuid(99).into();
    assert_eq!(repaired(&session.text()), healthy().text());
}

#[test]
fn half_an_emoji() {
    let with =
        |escape: &str| healthy().text().replace("x = 1", &format!(r"\ud83d\ude00 {escape}")).replace('\n', "\r\n");
    assert_eq!(repaired(&with(r"\ud83d")), with(r"\ufffd"));
}

#[test]
fn a_signed_block_is_never_changed() {
    let sandbox = Sandbox::new();
    let broken = healthy()
        .reply(json!([{ "type": "thinking", "thinking": "HALF", "signature": "c2ln" }]))
        .text()
        .replace("HALF", r"\ud83d");
    let log = sandbox.write("run.jsonl", &broken);
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]).stderr, "signed block");
    assert_eq!(read(log), broken);
}

#[test]
fn empty_blocks_and_results_without_a_call() {
    let (empty, hello) = (json!({ "type": "text", "text": " " }), json!({ "type": "text", "text": "Hello" }));
    let orphan = json!([{ "type": "tool_result", "tool_use_id": "none", "content": "denied", "is_error": true }]);
    let session = Session::new("/repo", "Go")
        .reply(json!([empty]))
        .user(orphan)
        .reply(json!([empty, hello, empty, hello, empty]))
        .refused("unexpected `tool_use_id`; text content blocks must be non-empty");
    let [first, last, _] = &records(&repaired(&session.text()))[..] else { panic!("not three records") };
    assert_eq!((&last["parentUuid"], &last["message"]["content"]), (&first["uuid"], &json!([hello, hello])));
}

#[test]
fn a_call_without_a_result_that_the_api_refused() {
    let session = Session::new("/repo", "Go").unanswered("Bash", json!({ "command": "ls" })).user(json!("Stop"));
    let session = session.refused("`tool_use` ids were found without `tool_result` blocks");
    let [_, call, answer, prompt, _] = &records(&repaired(&session.text()))[..] else { panic!("not five records") };
    assert_eq!(answer["message"]["content"][0]["tool_use_id"], call["message"]["content"][0]["id"]);
    assert_eq!((&answer["parentUuid"], &prompt["parentUuid"]), (&call["uuid"], &answer["uuid"]));
}

#[test]
fn the_image_that_the_api_refused_is_the_cause_and_the_only_one_removed() {
    let image = |data: &str| json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": data } });
    let (wide, small) = ("iVBORw0KGgoAAAANSUhEUgAACHIAAAFCCAYAAAA=", "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAA=");
    let mut session = Session::new("/repo", "Go").shell("ls", "").shell("look", "").shell("look again", "");
    session.records[4]["message"]["content"][0]["content"] = json!([image(wide)]);
    session.records[6]["message"]["content"][0]["content"] = vec![image(small); 20].into();
    let (sandbox, text) =
        (Sandbox::new(), session.refused("image dimensions exceed the size for many-image requests").text());
    let diagnosis = &checked(&sandbox, &sandbox.write("run.jsonl", &text))["diagnoses"][0];
    assert_eq!((&diagnosis["candidates"][0]["step"], &diagnosis["mode"]), (&json!(2), &json!("damaged-log")));
    let text = repaired(&text);
    assert!(text.contains(small) && !text.contains(wide));
}

#[test]
fn a_document_that_breaks_off_is_closed() {
    let whole = json!({ "messages": [{ "role": "user", "content": "a ] \" {" }, { "role": "assistant", "content": "b" }, { "role": "user", "content": "lost" }] });
    let text = format!("{whole:#}");
    let closed: Value = serde_json::from_str(&repaired(&text[..text.find("ost").unwrap()])).unwrap();
    assert_eq!(closed["messages"].as_array().unwrap()[..2], whole["messages"].as_array().unwrap()[..2]);
}

#[test]
fn a_healthy_log_is_left_alone() {
    let sandbox = Sandbox::new();
    let mut session = healthy().say("\n\n").unanswered("Bash", json!({})).user(json!("Stop")).say("Stopped");
    session.records.swap(1, 2);
    sandbox.write("run.jsonl", session.text().replace("x = 1", "\u{2028}"));
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]).stderr, "no damage");
    assert!(!sandbox.project().join("run.jsonl.bak").exists());
}

#[test]
fn a_log_that_its_writer_holds_open_is_left_alone() {
    use std::io::Write;

    let (sandbox, broken) = (Sandbox::new(), format!("A banner\n{}", healthy().text()));
    let log = sandbox.write("run.jsonl", &broken);
    let (mut writer, _reader) = (std::fs::File::options().append(true).open(&log).unwrap(), std::fs::File::open(&log));
    let output = sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]);
    assert_has(&output.stderr, "open for writing");
    writer.write_all(b"{}\n").unwrap();
    assert_eq!((output.status, read(&log)), (2, broken + "{}\n"));
    drop(writer);
    assert_eq!(sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]).status, 0);
    assert_eq!(read(&log), healthy().text() + "{}\n");
}

#[test]
fn a_fork_keeps_no_early_result_of_the_step_that_it_drops() {
    let (sandbox, mut session) = (Sandbox::new(), healthy());
    session.records.swap(3, 4);
    let fork = read(super::fork(&sandbox, &sandbox.write("run.jsonl", session.text()), &["--step", "2"]));
    assert_eq!((records(&fork).len(), fork.matches("tool_result").count()), (4, 1));
}
