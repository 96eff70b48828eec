//! A client gets only what it says that it can take.

use serde_json::{Value, json};

use super::actions::action;
use super::client::*;
use crate::support::{DEMO, Sandbox};

/// The demo run, in a project with notes for a lesson, open in a client with our plugin's capabilities less `missing`.
fn without(missing: &[&str]) -> (Sandbox, Client, Document) {
    let (sandbox, mut initialize) = (Sandbox::new(), plugin());
    for pointer in missing {
        initialize["capabilities"].pointer_mut(pointer).unwrap().take();
    }
    sandbox.write("AGENTS.md", "# Notes\n");
    let mut client = Client::start(sandbox.command(), initialize);
    let log = client.open(&sandbox.copy_fixture(DEMO));
    (sandbox, client, log)
}

#[test]
fn values_that_the_server_does_not_know_do_not_keep_it_from_starting() {
    let sandbox = Sandbox::new();
    let folds = json!({"foldingRange": {"foldingRangeKind": {"valueSet": ["comment", "newer"]}}});
    let initialize = json!({"trace": "compact", "rootUri": "", "capabilities": {"textDocument": folds}});
    assert_eq!(Client::start(sandbox.command(), initialize).offered["hoverProvider"], true);
}

#[test]
fn the_scheme_of_transcripts_is_known_from_the_start() {
    let (_sandbox, client, _) = demo();
    assert_eq!(client.offered["workspace"]["textDocumentContent"], json!({"schemes": ["trajlint"]}));
}

#[test]
fn related_information_is_left_out_for_a_client_that_does_not_accept_it() {
    let (_sandbox, mut client, log) = without(&["/textDocument/publishDiagnostics/relatedInformation"]);
    assert_eq!(with(&client.diagnostics(&log), "/code", "decisive-step").get("relatedInformation"), None);
}

#[test]
fn a_client_that_pulls_diagnostics_can_ask_for_links_to_the_rules() {
    let (sandbox, _, log) = demo();
    let capabilities = json!({"textDocument": {"diagnostic": {"codeDescriptionSupport": true}}});
    let report = Client::start(sandbox.command(), json!({"capabilities": capabilities})).whole("diagnostic", &log);
    assert!(with(&report["items"], "/code", "dismissed-failure")["codeDescription"].is_object());
}

#[test]
fn only_a_client_that_lists_symbol_kinds_gets_the_later_ones() {
    const LAST_OF_THE_FIRST_VERSION: u64 = 18;
    let (sandbox, _, log) = demo();
    for (symbols, gets_later) in [(json!({}), false), (json!({"symbolKind": {"valueSet": [24]}}), true)] {
        let capabilities = json!({"textDocument": {"documentSymbol": symbols}});
        let outline =
            Client::start(sandbox.command(), json!({"capabilities": capabilities})).whole("documentSymbol", &log);
        let is_later = |symbol: &Value| symbol["kind"].as_u64().unwrap() > LAST_OF_THE_FIRST_VERSION;
        assert_eq!(items(&outline).iter().any(is_later), gets_later);
    }
}

#[test]
fn without_code_action_literals_a_fix_is_a_bare_command() {
    let (_sandbox, mut client, log) = without(&["/textDocument/codeAction/codeActionLiteralSupport"]);
    assert_eq!(client.offered["codeActionProvider"], true);
    assert_eq!(action(&mut client, &log, &log.position(0), "Fork before")["command"], "trajlint.server.applyFix");
}

#[test]
fn a_client_without_document_changes_or_resource_operations_gets_plain_changes() {
    let missing = ["/workspace/workspaceEdit/documentChanges", "/workspace/workspaceEdit/resourceOperations"];
    let (_sandbox, mut client, log) = without(&missing);
    let damaged = client.open_text(&log.uri, &log.text.replacen('\n', "\nnpm warn\n", 1));
    let repair = action(&mut client, &damaged, &damaged.find("npm warn"), "Repair");
    assert!(client.request("codeAction/resolve", repair)["edit"]["changes"][&log.uri].is_array());
}

#[test]
fn only_a_client_that_can_put_a_question_is_asked_before_a_lesson() {
    for (missing, is_asked) in [(&[][..], true), (&["/workspace/workspaceEdit/changeAnnotationSupport"], false)] {
        let (sandbox, mut client, log) = without(missing);
        client.consent = "refused";
        let lesson = action(&mut client, &log, &log.position(0), "Add a lesson");
        client.execute(&lesson["command"]);
        assert_eq!(std::fs::read_to_string(sandbox.project().join("AGENTS.md")).unwrap() == "# Notes\n", is_asked);
    }
}

#[test]
fn a_client_that_applies_no_edits_is_sent_to_the_command_line() {
    let (_sandbox, mut client, log) = without(&["/workspace/applyEdit"]);
    let fork = action(&mut client, &log, &log.position(0), "Fork before");
    assert!(client.failure("workspace/executeCommand", fork["command"].clone()).contains("`trajlint fix`"));
}

#[test]
fn where_no_document_can_be_shown_the_verdicts_lens_says_the_verdict() {
    let (_sandbox, mut client, log) = without(&["/window/showDocument"]);
    let lens = with(&client.whole("codeLens", &log), "/command/title", "decisive step")["command"].clone();
    client.execute(&lens);
    assert_eq!(client.told("window/showMessage")["message"], lens["title"]);
}
