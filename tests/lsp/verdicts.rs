//! Changing the verdict from the editor: by the user's word, or by asking a model.

use std::time::Duration;

use serde_json::{Value, json};

use super::actions::action;
use super::client::*;
use crate::llm::mock::{Bench, answer, says};

fn open(bench: &Bench) -> (Client, Document, Value) {
    let mut client = Client::new(&bench.sandbox);
    let log = client.open(&bench.sandbox.project().join("run.json"));
    let investigate = json!({"command": "trajlint.server.investigate", "arguments": [{"uri": log.uri}]});
    (client, log, investigate)
}

pub fn set_up_model(bench: &Bench) {
    bench.set_user_settings(&format!("[model]\nbase-url = '{}'\nname = 'mock'", bench.url()));
}

fn progress(client: &mut Client, kind: &str) -> Value {
    client.take(|message| message["method"] == "$/progress" && message["params"]["value"]["kind"] == kind)["params"]
        .take()
}

#[test]
fn the_model_is_asked_only_on_command_and_its_verdict_is_published() {
    let bench = Bench::agreeable();
    set_up_model(&bench);
    let (mut client, log, investigate) = open(&bench);
    assert!(!client.diagnostics(&log).to_string().contains("says mock") && bench.requests().is_empty());
    client.execute(&investigate);
    assert_eq!(progress(&mut client, "begin")["value"]["cancellable"], true);
    progress(&mut client, "report");
    progress(&mut client, "end");
    assert!(text(&with(&client.diagnostics(&log), "/code", "decisive-step")["message"]).contains("says mock"));
}

#[test]
fn an_investigation_is_cancelled_by_its_progress_or_by_its_request() {
    let bench = Bench::new(|_| says(answer()).set_delay(Duration::from_secs(600)));
    set_up_model(&bench);
    let (mut client, log, investigate) = open(&bench);
    for by_progress in [true, false] {
        let id = client.ask("workspace/executeCommand", investigate.clone());
        let token = progress(&mut client, "begin")["token"].take();
        assert_eq!(client.run(&log)["steps"], 4, "other requests are answered meanwhile");
        match by_progress {
            true => client.notify("window/workDoneProgress/cancel", json!({"token": token})),
            false => client.notify("$/cancelRequest", json!({"id": id})),
        }
        assert_eq!(progress(&mut client, "end")["token"], token);
        assert_eq!(client.response(id)["error"].is_null(), by_progress);
    }
}

#[test]
fn a_moved_verdict_is_shown_as_confirmed() {
    let (_sandbox, mut client, log) = demo();
    let moved = action(&mut client, &log, &log.find("First the exception"), "Move the verdict to step 4");
    client.execute(&moved["command"]);
    let run = client.run(&log);
    assert!(run["step"] == 4 && text(&run["verdict"]).ends_with("confirmed)"), "{run}");
    assert!(!client.whole("codeLens", &log).to_string().contains("Confirm the verdict"));
}

#[test]
fn a_confirmed_case_shows_in_the_hover_of_a_failure_like_it() {
    let (sandbox, mut client, log) = demo();
    let other =
        client.open(&sandbox.write("other.jsonl", log.text.replace("for ever", "for hours").replace("Pool0", "Pool1")));
    let hover = |client: &mut Client| {
        let cause = client.cause(&other);
        client.at("hover", &other, &cause["range"]["start"]).to_string()
    };
    assert!(!hover(&mut client).contains("Similar cases"));
    let lenses = client.whole("codeLens", &log);
    client.execute(&with(&lenses, "/command/title", "Confirm the verdict")["command"]);
    assert!(hover(&mut client).contains("Similar cases"));
}

#[test]
fn the_reference_setting_explains_an_open_run_and_links_into_the_reference() {
    let sandbox = crate::reference::sandbox();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.project().join("failed.json"));
    assert!(!client.diagnostics(&log).to_string().contains("pickup"));

    let set = |client: &mut Client, path| {
        client.notify("workspace/didChangeConfiguration", json!({"settings": {"trajlint": {"reference": path}}}));
    };
    set(&mut client, "rows.jsonl");
    let diagnostics = client.diagnostics(&log);
    let related = &with(&diagnostics, "/code", "decisive-step")["relatedInformation"];
    let test = with(related, "/message", "the test says");
    assert!(text(&test["location"]["uri"]).ends_with("rows.jsonl") && test["location"]["range"]["start"]["line"] == 1);

    set(&mut client, "gone.jsonl");
    assert!(text(&client.told("window/showMessage")["message"]).contains("there is no such file"));
}
