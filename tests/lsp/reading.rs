//! The features that read a run. Each is tried on the raw log and on its transcript.

use serde_json::{Value, json};

use super::client::*;
use crate::support::Sandbox;

fn in_both_views(test: impl Fn(&Sandbox, &mut Client, &Document)) {
    let (sandbox, mut client, log) = demo();
    let transcript = client.open_transcript(&log);
    test(&sandbox, &mut client, &log);
    test(&sandbox, &mut client, &transcript);
}

#[test]
fn diagnostics_sit_at_the_start_of_their_step_and_lead_to_the_evidence() {
    in_both_views(|_, client, document| {
        let (diagnostics, run) = (client.diagnostics(document), client.run(document));
        let verdict = with(&diagnostics, "/code", "decisive-step");
        assert!(text(&verdict["message"]).starts_with(text(&run["verdict"])));
        assert_eq!(verdict["range"], client.cause(document)["range"]);

        let claim = with(&diagnostics, "/code", "false-success-claim");
        assert_eq!(claim["range"], step(client, document, 9)["range"]);
        assert_eq!(start(claim)["character"], 0);
        let error = &with(&claim["relatedInformation"], "/message", "AttributeError")["location"];
        assert_eq!(document.slice(error), "AttributeError: 'Pool' object has no attribute 'close'");
        assert!(
            client.open_virtual(text(&claim["codeDescription"]["href"])).text.starts_with("# false-success-claim\n")
        );
    });
}

#[test]
fn hover_shows_thought_action_and_result_unescaped_and_then_why_it_matters() {
    in_both_views(|_, client, document| {
        let mut hover =
            |place: &Value| text(&client.at("hover", document, start(place))["contents"]["value"]).to_owned();
        let at_line = |needle| json!({"range": {"start": document.find(needle)}});
        let is_raw = document.uri.starts_with("file:");
        let edit = hover(&at_line(if is_raw { "First the exception" } else { "Step 4" }));
        let expected = "```diff\n+class PoolExhausted(Exception):\n+    \"\"\"No connection became free in time.\"\"\"\n+\n+\n class Pool:\n```";
        assert!(
            edit.contains("First the exception class.")
                && edit.contains(expected)
                && edit.contains("updated successfully"),
            "{edit}"
        );
        assert!(hover(&at_line(if is_raw { "A small pool" } else { "Step 1" })).contains("lines left out"));
        let claim = hover(&at_line(if is_raw { "All tests pass" } else { "Step 9" }));
        assert!(claim.contains("Goes back to step") && claim.contains("false-success-claim"), "{claim}");
    });
}

#[test]
fn definition_goes_from_anywhere_on_a_symptom_to_its_cause() {
    in_both_views(|_, client, document| {
        let cause = client.cause(document);
        for symptom in ["= FAILURES", "1 failed, 4 passed", "Let me look over the change", "is gone"] {
            assert_eq!(client.at("definition", document, &document.find(symptom)), json!([cause]), "{symptom}");
        }
    });
}

#[test]
fn definition_goes_from_a_name_to_where_it_came_from_and_from_a_result_to_its_call() {
    in_both_views(|_, client, document| {
        let origin = client.at("definition", document, &document.find("PoolExhausted(Exception)"));
        assert!(document.from(&origin[0]).starts_with("PoolExhausted, and remove"), "the user's request");
        let call = client.at("definition", document, &document.find("passed in 0.04s"));
        assert!(
            document.text[document.offset(start(&call[0]))..].lines().take(2).any(|line| line.contains("pytest -q"))
        );
        assert_eq!(start(&call[0])["character"], 0);
    });
}

#[test]
fn references_are_what_a_cause_led_to_or_each_step_that_touched_a_path() {
    in_both_views(|_, client, document| {
        let cause = client.cause(document);
        let effects = client.at("references", document, start(&cause));
        assert_eq!(effects[0], cause);
        assert!([7, 9].into_iter().all(|number| items(&effects).contains(&step(client, document, number))));

        let mentions = client.at("references", document, &document.find("home/dev/dbpool/src/pool.py"));
        assert_eq!(items(&mentions).len(), 7, "the request, and steps 1, 2, 4, 5, 6 and 8");
        assert!(items(&mentions).iter().any(|mention| document.slice(mention) == "src/pool.py"));
    });
}

#[test]
fn the_call_hierarchy_walks_the_chain_both_ways() {
    in_both_views(|_, client, document| {
        let (cause, failure) = (client.cause(document), step(client, document, 7));
        let item = client.at("prepareCallHierarchy", document, start(&failure))[0].take();
        assert_eq!(item["name"], "7 Bash pytest -q ✗");
        let causes = client.request("callHierarchy/incomingCalls", json!({"item": item}));
        let from =
            items(&causes).iter().map(|call| &call["from"]).find(|from| from["range"] == cause["range"]).unwrap();
        let effects = client.request("callHierarchy/outgoingCalls", json!({"item": from}));
        assert_eq!(with(&effects, "/to/name", "7 ")["to"], item);
    });
}

#[test]
fn the_outline_is_the_trace_tree_and_its_nodes_fold() {
    in_both_views(|_, client, document| {
        let outline = client.whole("documentSymbol", document);
        let stages = &with(&outline, "/name", "Pool.acquire() blocks")["children"];
        let patching = with(stages, "/name", "patching");
        let edit = with(&patching["children"], "/name", "5 Bash sed -i");
        assert!(document.slice(edit).contains("22,24d") && !document.slice(edit).contains("timeout itself"));

        let folds = client.whole("foldingRange", document);
        let end_of = |start: &Value| {
            let fold = items(&folds).iter().find(|fold| fold["startLine"] == start["line"]);
            fold.map(|fold| &fold["endLine"])
        };
        let stage =
            if document.uri.starts_with("file:") { start(patching).clone() } else { document.find("── patching") };
        for (start, symbol) in [(start(edit), edit), (&stage, patching)] {
            assert_eq!(end_of(start), Some(&symbol["range"]["end"]["line"]));
        }
        let request =
            if document.uri.starts_with("file:") { document.position(0) } else { document.find("━━ User") };
        assert_eq!(end_of(&request), Some(&outline[0]["range"]["end"]["line"]));
    });
}

#[test]
fn a_client_without_hierarchy_gets_a_flat_outline() {
    let (sandbox, _, log) = demo();
    let mut client = Client::start(sandbox.command(), json!({"capabilities": {}}));
    assert_eq!(with(&client.whole("documentSymbol", &log), "/name", "4 Edit")["containerName"], "patching");
}

#[test]
fn workspace_symbols_find_steps_by_their_words() {
    let (_sandbox, mut client, log) = demo();
    let expected = [3, 7].map(|number| step(&mut client, &log, number));
    let found = client.request("workspace/symbol", json!({"query": "PYTEST bash"}));
    assert_eq!(items(&found).iter().map(|symbol| symbol["location"].clone()).collect::<Vec<_>>(), expected);
}

#[test]
fn each_record_has_a_hint_at_its_start_and_each_heading_its_line_in_the_log() {
    let (_sandbox, mut client, log) = demo();
    let hints = client.whole("inlayHint", &log);
    assert_eq!(items(&hints).len(), log.text.lines().count());
    assert!(
        items(&hints)
            .iter()
            .all(|hint| hint["position"]["character"] == 0 && text(&hint["label"]).chars().count() <= 43)
    );
    assert_eq!(with(&hints, "/label", "7 ✗ AttributeError")["position"]["line"], log.find("= FAILURES")["line"]);
    let line = with(&hints, "/label", "7 Bash pytest -q ✗")["position"]["line"].as_u64().unwrap();

    let transcript = client.open_transcript(&log);
    let hints = client.whole("inlayHint", &transcript);
    assert_eq!(
        with(&hints, "/label", &format!(" line {}", line + 1))["position"]["line"],
        transcript.find("Step 7")["line"]
    );
}

#[test]
fn the_lens_on_line_one_is_the_verdict_and_opens_the_cause_in_the_transcript() {
    in_both_views(|_, client, document| {
        let (lenses, run) = (client.whole("codeLens", document), client.run(document));
        let verdict = with(&lenses, "/command/title", "decisive step 5 of 9");
        assert_eq!(start(verdict)["line"], 0);
        assert!(text(&run["verdict"]).starts_with(text(&verdict["command"]["title"])));
        assert_eq!(start(with(&lenses, "/command/title", "Fork before")), start(&client.cause(document)));
        client.execute(&verdict["command"]);
        let shown = client.told("window/showDocument");
        let transcript = client.open_virtual(text(&shown["uri"]));
        assert!(transcript.from(&json!({"range": shown["selection"]})).starts_with(&format!("Step {}", run["step"])));
    });
}

#[test]
fn paths_link_to_files_that_the_project_has() {
    in_both_views(|sandbox, client, document| {
        assert_eq!(client.whole("documentLink", document), json!([]));
        let source = sandbox.write("src/pool.py", "");
        let links = client.whole("documentLink", document);
        assert!(items(&links).len() >= 4);
        assert!(
            items(&links)
                .iter()
                .all(|link| link["target"] == uri(&source) && document.slice(link).ends_with("src/pool.py"))
        );
        let range = client.cause(document)["range"].take();
        let params = json!({"textDocument": {"uri": document.uri}, "range": range, "context": {"diagnostics": []}});
        let actions = client.request("textDocument/codeAction", params);
        client.execute(&with(&actions, "/title", "Open src/pool.py")["command"]);
        assert_eq!(client.told("window/showDocument")["uri"], uri(&source));
        std::fs::remove_file(source).unwrap();
    });
}

#[test]
fn the_chain_and_the_flow_page_are_served() {
    in_both_views(|_, client, document| {
        let chain = client.request("trajlint/chain", json!({"uri": document.uri}));
        assert_eq!(with(&chain, "/role", "cause")["location"], client.cause(document));
        assert!(
            text(&client.request("trajlint/flow", json!({"uri": document.uri}))["html"]).contains("data-step=\"9\"")
        );
        assert_eq!(step(client, document, 10), Value::Null);
    });
}

#[test]
fn a_log_of_one_line_gets_as_many_hints_as_an_editor_draws_from_where_it_asks() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let turn = |n| ["user", "assistant"].map(|role| json!({"role": role, "content": format!("turn {n}")}));
    let chat = json!({"messages": (0..800).flat_map(turn).collect::<Vec<_>>()});
    let log = client.open(&sandbox.write("one.json", chat.to_string()));
    assert_eq!(items(&client.whole("inlayHint", &log)).len(), 1_500);
    let mut params = log.params(&log.find("turn 700"));
    params["range"]["end"] = log.position(log.text.len());
    with(&client.request("textDocument/inlayHint", params), "/label", "800 says");

    let indented = client.open(&sandbox.write("many.json", format!("{chat:#}")));
    assert_eq!(items(&client.whole("inlayHint", &indented)).len(), 1_600);
}
