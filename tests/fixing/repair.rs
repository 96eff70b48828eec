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
        .reply(json!([empty, hello, empty, hello, empty]));
    let [first, last] = &records(&repaired(&session.text()))[..] else { panic!("not two records") };
    assert_eq!((&last["parentUuid"], &last["message"]["content"]), (&first["uuid"], &json!([hello, hello])));
}

#[test]
fn a_call_without_a_result_but_not_one_that_is_pending() {
    let ls = json!({ "command": "ls" });
    let session = Session::new("/repo", "Go").unanswered("Bash", ls.clone()).user(json!("Stop")).unanswered("Bash", ls);
    let [_, call, answer, prompt, _] = &records(&repaired(&session.text()))[..] else { panic!("not five records") };
    assert_eq!(answer["message"]["content"][0]["tool_use_id"], call["message"]["content"][0]["id"]);
    assert_eq!((&answer["parentUuid"], &prompt["parentUuid"]), (&call["uuid"], &answer["uuid"]));
}

#[test]
fn only_the_image_that_is_too_large() {
    let image = |data: &str| json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": data } });
    let (wide, small) = ("iVBORw0KGgoAAAANSUhEUgAACHIAAAFCCAYAAAA=", "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAA=");
    let text = repaired(&healthy().user(json!([image(wide), image(small)])).say("Seen").text());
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
    sandbox.write("run.jsonl", healthy().text().replace("x = 1", "\u{2028}"));
    assert_has(&sandbox.run(&["fix", "run.jsonl", "--apply", "repair"]).stderr, "no damage");
    assert!(!sandbox.project().join("run.jsonl.bak").exists());
}
