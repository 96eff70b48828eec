//! Asking a model about a place: where its answer shows, the change that it proposes, and taking it back.

use std::time::Duration;

use serde_json::Value;

use super::actions::action;
use super::client::*;
use super::verdicts::set_up_model;
use crate::llm::direct::{edit, reply};
use crate::llm::mock::{Bench, MISTAKE, answer_with, says};

/// With no agent on the `PATH` but those in the project's `bin`.
fn open(bench: &Bench, flags: &[&str]) -> (Client, Document) {
    let (mut command, mut initialize) = (bench.sandbox.command(), plugin());
    command.env("PATH", bench.sandbox.project().join("bin"));
    flags.iter().for_each(|flag| initialize["initializationOptions"][flag] = true.into());
    let mut client = Client::start(command, initialize);
    let log = client.open(&bench.sandbox.project().join("run.json"));
    (client, log)
}

fn open_guess(bench: &Bench, flags: &[&str]) -> (Client, Document) {
    let run = std::fs::read_to_string(crate::support::fixture("unexplained.json")).unwrap();
    bench.sandbox.write("run.json", run.replace("60/100", "60/6"));
    open(bench, flags)
}

fn choose(client: &mut Client, log: &Document, at: &str, title: &str) {
    let command = action(client, log, &log.find(at), title)["command"].take();
    client.execute(&command);
}

fn top_lens(client: &mut Client, log: &Document) -> Value {
    let lenses = client.whole("codeLens", log);
    let lens = with(&lenses, "/command/title", "Explain with a model");
    assert_eq!(start(lens)["line"], 0);
    lens["command"].clone()
}

#[test]
fn a_reply_shows_in_the_diagnostic_the_hover_and_the_transcript_until_it_is_taken_back() {
    let bench = Bench::new(|_| says(reply()));
    set_up_model(&bench);
    let (mut client, log) = open(&bench, &["prompts"]);
    client.diagnostics(&log);
    client.typed = Some("Why [six](http://example.com)?");
    choose(&mut client, &log, "FAILED", "Ask a model");
    assert!(bench.asked()[0].prompt.contains("step 3, and asks: Why [six]"));

    let diagnostics = client.diagnostics(&log);
    let reply = with(&diagnostics, "/code", "explanation");
    assert!(
        text(&reply["message"]).contains("mock says: It wrote") && reply["relatedInformation"][0]["message"] == MISTAKE
    );
    let hover = client.at("hover", &log, &log.find("FAILED"))["contents"]["value"].take();
    let hover = text(&hover);
    assert!(hover.contains("It wrote") && hover.contains(r"Why \[six"), "{hover}");
    let transcript = client.run(&log)["transcript"].take();
    assert!(client.open_virtual(text(&transcript)).text.contains("mock says: It wrote"));

    choose(&mut client, &log, "FAILED", "Take back the model's answer");
    assert!(!client.diagnostics(&log).to_string().contains("It wrote"));
}

#[test]
fn a_reply_does_not_replace_what_the_log_shows() {
    let bench = Bench::new(|_| says(reply()));
    set_up_model(&bench);
    let (mut client, log) = open(&bench, &[]);
    let verdict = client.run(&log)["verdict"].take();
    client.diagnostics(&log);
    let lenses = client.whole("codeLens", &log);
    client.execute(&with(&lenses, "/command/title", "Explain with a model")["command"]);
    assert!(text(&verdict).starts_with("decisive step") && client.run(&log)["verdict"] == verdict, "{verdict}");
    assert!(client.diagnostics(&log).to_string().contains("mock says"));
}

#[test]
fn a_guess_gives_way_to_the_answer_whose_change_is_previewed() {
    let bench = Bench::new(|_| says(answer_with(edit("limits.py"))));
    set_up_model(&bench);
    let limits = bench.sandbox.write("limits.py", "TIMEOUT = 6\n");
    let (mut client, log) = open_guess(&bench, &["previews"]);
    let explain = top_lens(&mut client, &log);
    client.execute(&explain);
    client.execute(&explain);
    assert!(text(&client.run(&log)["verdict"]).contains("says mock") && bench.requests().len() == 1);

    for (consent, after) in [("refused", "TIMEOUT = 6\n"), ("given", "TIMEOUT = 600\n")] {
        client.consent = consent;
        choose(&mut client, &log, MISTAKE, "Change `limits.py` as mock proposes");
        assert!(text(&client.told("trajlint/preview")["diff"]).contains("+TIMEOUT = 600"));
        assert_eq!(std::fs::read_to_string(&limits).unwrap(), after);
    }

    choose(&mut client, &log, MISTAKE, "Confirm the verdict");
    choose(&mut client, &log, MISTAKE, "Take back the confirmed verdict");
    assert!(text(&client.run(&log)["verdict"]).contains("says mock"));
    choose(&mut client, &log, MISTAKE, "Take back the model's answer");
    assert!(text(&client.run(&log)["verdict"]).contains("best guess"));
}

#[test]
fn a_second_click_does_not_ask_again_meanwhile() {
    let bench = Bench::new(|_| says(reply()).set_delay(Duration::from_secs(600)));
    set_up_model(&bench);
    let (mut client, log) = open_guess(&bench, &[]);
    let explain = top_lens(&mut client, &log);
    client.ask("workspace/executeCommand", explain.clone());
    client.told("$/progress");
    assert!(client.failure("workspace/executeCommand", explain).contains("already"));
}

#[test]
fn with_nothing_to_offer_the_error_says_how_to_set_a_model_up() {
    let bench = Bench::agreeable();
    let (mut client, log) = open_guess(&bench, &[]);
    let explain = top_lens(&mut client, &log);
    assert!(client.failure("workspace/executeCommand", explain).contains("trajlint.toml"));
}

#[test]
#[cfg(target_os = "linux")]
fn any_editor_is_offered_the_agent_on_the_path() {
    let bench = Bench::agreeable();
    let prompt = crate::llm::first_use::install_agent(&bench);
    let (mut client, log) = open_guess(&bench, &[]);
    let explain = top_lens(&mut client, &log);
    for (consent, is_sent) in [("refused", false), ("given", true)] {
        client.consent = consent;
        client.execute(&explain);
        assert!(text(&client.told("window/showMessageRequest")["message"]).contains("Sends the prompts"));
        assert_eq!(prompt.exists(), is_sent);
    }
    assert!(text(&client.run(&log)["verdict"]).contains("says claude"));
}

#[test]
fn a_cancellation_reaches_the_editors_own_model() {
    let bench = Bench::agreeable();
    bench.set_user_settings("[model]\neditor-model = 'maker/silent'");
    let (mut client, log) = open_guess(&bench, &["models"]);
    let explain = top_lens(&mut client, &log);
    let id = client.ask("workspace/executeCommand", explain);
    let completion = client.told("trajlint/complete");
    assert!(completion["model"] == "maker/silent" && text(&completion["prompt"]).contains(MISTAKE));
    client.notify("$/cancelRequest", serde_json::json!({"id": id}));
    assert_eq!(client.told("trajlint/cancelCompletion")["id"], completion["id"]);
}
