//! The same questions through the language server.

use serde_json::{Value, json};

use super::blame::two_sessions;
use crate::lsp::client::{Client, Document, items, plugin, text, uri};
use crate::support::Sandbox;

fn start() -> (Sandbox, Client) {
    let sandbox = Sandbox::new();
    two_sessions(&sandbox);
    let mut initialize = plugin();
    initialize["rootUri"] = uri(&sandbox.project()).into();
    let client = Client::start(sandbox.command(), initialize);
    (sandbox, client)
}

/// The transcript that the hit for `query` is in, and the hit's location.
fn go_to_hit(client: &mut Client, query: &str) -> (Document, Value) {
    let found = client.request("trajlint/search", json!({ "query": query }));
    assert_eq!(items(&found["hits"]).len(), 1, "{found}");
    let location = client.request("trajlint/hit", found["hits"][0]["place"].clone());
    (client.open_virtual(text(&location["uri"])), location)
}

#[test]
fn a_line_of_an_unsaved_file_leads_to_its_step() {
    let (sandbox, mut client) = start();
    let file = sandbox.project().join("cart.py");
    let unsaved = format!("\n\n{}", std::fs::read_to_string(&file).unwrap());
    let mut blame =
        |line: usize| client.request("trajlint/blame", json!({"uri": uri(&file), "line": line, "text": unsaved}));
    let (own, beyond, written) = (blame(2), blame(99), blame(4));
    assert!(own.is_null() && beyond.is_null());
    let card = text(&written["markdown"]);
    assert!(
        card.contains("**Request 1**: Use the cost") && card.contains("```diff\n-row.price\n+row.cost\n```"),
        "{card}"
    );
    let transcript = client.open_virtual(text(&written["location"]["uri"]));
    assert!(transcript.from(&written["location"]).starts_with("Step 3"));
}

#[test]
fn a_hit_leads_to_its_words_in_the_transcript() {
    let (_sandbox, mut client) = start();
    let (transcript, location) = go_to_hit(&mut client, "MARGIN in:messages");
    assert!(transcript.from(&location).starts_with("margin."));
    assert!(client.failure("trajlint/search", json!({"query": "a in:nothing"})).contains("is none of"));
}

#[test]
fn a_request_has_its_changes_and_its_tokens_and_a_step_its_files() {
    let (sandbox, mut client) = start();
    let (transcript, location) = go_to_hit(&mut client, "margin");
    let target = |more: Value| {
        let mut target = json!({"uri": transcript.uri, "position": location["range"]["start"]});
        target.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        target
    };
    let changes = client.request("trajlint/changes", target(json!({"scope": "request"})));
    let change = &changes["files"][0];
    assert_eq!(
        (&changes["title"], &change["name"], &change["doubt"]),
        (&json!("request 1"), &json!("cart.py"), &Value::Null)
    );
    assert_eq!(text(&change["before"]).replace("price", "cost"), text(&change["after"]));
    assert_eq!(client.request("trajlint/changes", target(json!({"scope": "step"})))["files"], json!([]));

    assert_eq!(client.request("trajlint/files", target(json!({}))), json!(["cart.py"]));
    let file = client.request("trajlint/file", target(json!({"name": "cart.py"})));
    assert_eq!((&file["title"], &file["text"]), (&json!("after step 1"), &change["before"]));
    assert_eq!(file["now"], uri(&sandbox.project().join("cart.py")));

    let range = json!({"start": transcript.position(0), "end": {"line": 999, "character": 0}});
    let hints =
        client.request("textDocument/inlayHint", json!({"textDocument": {"uri": transcript.uri}, "range": range}));
    let labels: Vec<_> = items(&hints).iter().map(|hint| text(&hint["label"])).collect();
    assert_eq!(labels[..2], [" request 1 · 30 tokens in, 15 out", " line 2 · 10 tokens in, 5 out"]);
}
