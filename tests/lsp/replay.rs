//! Bisecting and rewinding from an editor.

use serde_json::{Value, json};

use super::actions::action;
use super::client::*;
use crate::fixing::bisect::Work;
use crate::support::{assert_ends, wait_until};

const BISECT: &str = "Find the step that broke";

/// Step 3 breaks the test that step 6 runs.
fn failed_work() -> Work {
    let output =
        "Exit code 1\nTraceback (most recent call last):\n  File \"test_calc.py\", line 3, in <module>\nAssertionError";
    let work = Work::calculator().look("calc.py").harmless(1..=1).broken().harmless(9..=9).write("new.py", "x = 1\n");
    work.log(|log| log.failing("Bash", json!({"command": "python3 test_calc.py 2>&1 | tail -5"}), output))
}

fn open(work: &Work, has_prompts: bool) -> (Client, Document) {
    let mut initialize = plugin();
    initialize["initializationOptions"]["previews"] = has_prompts.into();
    initialize["initializationOptions"]["prompts"] = has_prompts.into();
    let mut command = work.sandbox.command();
    let agent = work.sandbox.write("../home/bin/claude", "");
    std::fs::set_permissions(&agent, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let path = format!("{}:{}", agent.parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.env("TMPDIR", work.sandbox.home()).env("PATH", path);
    let mut client = Client::start(command, initialize);
    let log = client.open(&work.sandbox.home().join("run.jsonl"));
    (client, log)
}

fn command(client: &mut Client, log: &Document, at: &str, title: &str) -> Value {
    action(client, log, &log.find(at), title)["command"].take()
}

fn has_fork(work: &Work) -> bool {
    let entries = work.sandbox.home().read_dir().unwrap().flatten();
    entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "jsonl")).count() > 1
}

#[test]
fn a_bisect_runs_what_the_user_agrees_to_and_leads_to_the_step() {
    let work = failed_work();
    let (mut client, log) = open(&work, true);
    let bisect = command(&mut client, &log, "Traceback", BISECT);
    client.execute(&bisect);
    assert_eq!(client.told("trajlint/input")["value"], "python3 test_calc.py");
    assert!(client.unread.iter().all(|message| message["method"] != "$/progress"), "it was cancelled");

    client.typed = Some("python3 test_calc.py");
    client.execute(&bisect);
    assert!(text(&client.told("window/showMessage")["message"]).starts_with("Step 3 broke"));
    assert_eq!(client.told("window/showDocument")["selection"]["start"], *start(&step(&mut client, &log, 3)));
    assert!(text(&client.run(&log)["verdict"]).contains("replayed"));
    assert!(!client.at("codeAction", &log, &log.find("a - b")).to_string().contains(BISECT));
}

#[test]
fn without_the_plugin_a_bisect_needs_a_yes_and_there_is_no_rewind() {
    let work = failed_work();
    let (mut client, log) = open(&work, false);
    assert!(!client.at("codeAction", &log, &log.find("a - b")).to_string().contains("Rewind"));
    let bisect = command(&mut client, &log, "Traceback", BISECT);
    for (consent, is_proved) in [("refused", false), ("given", true)] {
        client.consent = consent;
        client.execute(&bisect);
        assert!(text(&client.told("window/showMessageRequest")["message"]).starts_with("Run `python3 test_calc.py`"));
        assert_eq!(text(&client.run(&log)["verdict"]).contains("replayed"), is_proved);
    }
}

#[test]
fn cancelling_a_bisect_stops_the_check_and_removes_the_copy() {
    let work = failed_work();
    let (mut client, log) = open(&work, true);
    let argument = json!({"uri": log.uri, "check": "echo $$ > ~/id; sleep 600"});
    let params = json!({"command": "trajlint.server.bisect", "arguments": [argument], "workDoneToken": "token"});
    let (request, id) = (client.ask("workspace/executeCommand", params), work.sandbox.home().join("id"));
    wait_until(|| std::fs::read_to_string(&id).is_ok_and(|id| id.ends_with('\n')));
    assert!(work.has_copy());
    client.notify("$/cancelRequest", json!({"id": request}));
    assert_ends(&std::fs::read_to_string(id).unwrap());
    wait_until(|| !work.has_copy());
}

#[test]
fn a_rewind_asks_shows_writes_and_resumes_and_can_be_undone() {
    let work = failed_work();
    let (mut client, log) = open(&work, true);
    let (rewind, broken) =
        (command(&mut client, &log, "a - b", "Rewind files and agent to before step 3"), work.text("calc.py"));
    client.execute(&rewind);
    client.typed = Some("Leave add alone.");
    client.consent = "refused";
    client.execute(&rewind);
    let preview = client.told("trajlint/preview");
    assert_eq!(preview["title"], "Rewind 2 files to before step 3, and resume with claude");
    assert!(["| Leave add alone.", "+    return a + b", "-x = 1"].iter().all(|it| text(&preview["diff"]).contains(it)));
    client.consent = "unsaved";
    assert!(client.failure("workspace/executeCommand", rewind.clone()).contains("unsaved changes"));
    assert!(work.text("calc.py") == broken && !has_fork(&work));

    client.consent = "given";
    client.execute(&rewind);
    assert_eq!(work.text("calc.py"), broken.replace("a - b", "a + b").replace("V9 = 1", "V9 = 0"));
    let terminal = client.told("trajlint/terminal");
    assert_eq!(
        (&terminal["command"][0], text(&terminal["folder"]).as_ref()),
        (&json!("claude"), &*work.sandbox.project())
    );
    assert!(std::fs::read_to_string(text(&terminal["command"][2])).unwrap().contains("Leave add alone."));

    client.execute(&json!({"command": "trajlint.server.undoRewind", "arguments": [{}]}));
    assert_eq!((work.text("calc.py"), work.text("new.py")), (broken, "x = 1\n".to_owned()));
}

#[test]
fn a_file_with_the_users_changes_stops_a_rewind_unless_it_is_left_out() {
    let work = failed_work().by_hand("new.py", "x = 1", "mine = 1");
    let (mut client, log) = open(&work, true);
    let rewind = command(&mut client, &log, "a - b", "Rewind");
    (client.typed, client.consent) = (Some(""), "refused");
    client.execute(&rewind);
    assert!(text(&client.told("window/showMessageRequest")["message"]).contains("new.py has changes"));
    assert!(work.text("calc.py").contains("a - b") && !has_fork(&work));
    client.consent = "given";
    client.execute(&rewind);
    assert!(work.text("calc.py").contains("a + b") && work.text("new.py") == "mine = 1\n");
}

#[test]
fn a_fork_can_be_in_the_users_own_words() {
    let work = failed_work();
    let (mut client, log) = open(&work, true);
    let fork = command(&mut client, &log, "a - b", "Fork in your own words");
    client.execute(&fork);
    assert!(!has_fork(&work));
    client.typed = Some("Leave add alone.");
    client.execute(&fork);
    let said = client.told("window/showMessage");
    let path = text(&said["message"]).lines().next().unwrap().strip_prefix("Created ").unwrap();
    assert!(std::fs::read_to_string(path).unwrap().contains("[trajlint fork] Leave add alone."));
    assert!(work.text("calc.py").contains("a - b"));
}
