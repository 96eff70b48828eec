//! What counts as damage, held to what the real Claude Code and Codex send when they resume.

use std::path::Path;

use serde_json::{Value, json};

use super::agents::Stage;
use super::session::{Session, uuid};
use super::{checked, read};

fn warns(stage: &Stage, log: &Path) -> bool {
    let is_warning = |finding: &Value| finding["rule"] == "damaged-log" && finding["severity"] != "hint";
    checked(&stage.sandbox, log)["findings"].as_array().unwrap().iter().any(is_warning)
}

/// Whether trajlint warns of the session, and the history that Claude Code sends, perhaps after a repair.
fn resumed(stage: &Stage, text: &str, repairs: bool) -> (bool, String) {
    let log = stage.sandbox.write(format!("../home/saved/{}.jsonl", uuid(0)), text);
    if repairs {
        assert_eq!(stage.sandbox.run(&["fix", log.to_str().unwrap(), "--apply", "repair"]).status, 0);
    }
    let warned = warns(stage, &log);
    stage.model.script([]);
    stage.run("claude", &["-p", "Continue", "--resume", log.to_str().unwrap()]);
    (warned, stage.model.histories().concat().join("\n"))
}

fn whole(stage: &Stage) -> Session {
    Session::new(stage.sandbox.project(), "Fix add").shell("ls", "first").shell("ls -a", "second").say("Done")
}

/// The API's own rules: each call has its result and no other result, and no text is blank.
#[track_caller]
fn assert_acceptable(history: &str) {
    let blocks: Vec<Value> = history.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let ids = |key: &str| Vec::from_iter(blocks.iter().filter_map(|block| block[key].as_str()));
    assert_eq!(ids("id"), ids("tool_use_id"), "{history}");
    assert!(!history.lines().any(|line| line.trim_end() == "assistant:"), "{history}");
}

#[test]
fn what_claude_code_mends_by_itself_is_no_warning() {
    let Some(stage) = Stage::new() else { return };
    let (mut early, mut bridged) = (whole(&stage), whole(&stage));
    early.records.swap(1, 2);
    bridged.records[3]["parentUuid"] = uuid(99).into();
    let orphan = json!([{ "type": "tool_result", "tool_use_id": "none", "content": "lost" }]);
    let text = whole(&stage).text();
    let second_line = text.lines().nth(1).unwrap();
    let sessions = [
        early.text(),
        bridged.text(),
        whole(&stage).user(json!("Wait")).unanswered("Bash", json!({})).user(json!("Stop")).say("Stopped").text(),
        whole(&stage).user(orphan).say("Seen").text(),
        whole(&stage).user(json!("More")).say("\n\n").user(json!("Well?")).say("Yes").text(),
        text.replace("second", r"second \ud83d"),
        text.replace(second_line, &format!("{second_line}{{\"type\":\"summary\"}}\n{second_line}")),
        format!("A banner\n{text}{{\"cut\":\"sho"),
    ];
    for text in sessions {
        let (warned, history) = resumed(&stage, &text, false);
        assert_acceptable(&history);
        let is_whole = ["Fix add", "first", "second", "Done", "Continue"].iter().all(|part| history.contains(part));
        assert!(is_whole && !warned, "{text}\n{history}");
    }
}

#[test]
fn what_claude_code_loses_is_a_warning_and_comes_back_with_a_repair() {
    let Some(stage) = Stage::new() else { return };
    let mut parted = whole(&stage);
    parted.records[3]["parentUuid"] = uuid(99).into();
    for (record, second) in parted.records[3..].iter_mut().zip(10..) {
        record["timestamp"] = format!("2026-01-01T00:00:{second}.000Z").into();
    }
    let text = whole(&stage).text();
    let result = text.lines().nth(2).unwrap();
    let heavy = json!({ "type": "base64", "media_type": "image/png", "data": "A".repeat(6 << 20) });
    let sessions = [
        parted.text(),
        text.replace(&format!("{result}\n"), result),
        text.replace(result, &format!("{{\"cut\":\"sho{result}")),
        text.replace(result, &format!("\0\0\0{result}")),
        whole(&stage).user(json!([{ "type": "image", "source": heavy }])).say("Seen").text(),
    ];
    for (number, text) in sessions.iter().enumerate() {
        let (warned, history) = resumed(&stage, text, false);
        assert!(warned && !(history.contains("first") && history.contains("second")), "{number}: {history}");
        let (warned, history) = resumed(&stage, text, true);
        assert_acceptable(&history);
        assert!(!warned && history.contains("first") && history.contains("second"), "{number}: {history}");
    }
}

#[test]
fn codex_loses_a_shared_line_and_only_a_message_on_it_matters() {
    let Some(stage) = Stage::new() else { return };
    let log = stage.fail_with_codex();
    let (text, name) = (read(&log), log.file_stem().unwrap().to_str().unwrap());
    let line_with = |words: [&str; 2]| text.lines().find(|line| words.iter().all(|word| line.contains(word))).unwrap();
    let (reply, count) = (line_with(["\"response_item\"", "All tests pass."]), line_with(["event_msg", "token_count"]));
    for (line, is_lossy) in [(count, false), (reply, true)] {
        std::fs::write(&log, text.replace(line, &format!("{line}{count}"))).unwrap();
        assert_eq!(warns(&stage, &log), is_lossy);
        stage.model.script([]);
        let output = stage.run("codex", &["exec", "resume", &name[name.len() - 36..], "Continue"]);
        let history = stage.model.histories().concat().join("\n");
        assert!(history.contains("cat calc.py"), "{}", output.stderr);
        assert_eq!(!history.contains("All tests pass."), is_lossy, "{history}");
    }
}
