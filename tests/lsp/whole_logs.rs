//! Every feature on logs of every format: no request fails, and every answer keeps to LSP's rules.

use std::path::Path;

use serde_json::{Value, json};

use super::client::*;
use super::hostile::{assert_inert, assert_plain};
use crate::support::{Sandbox, corpus, fixture};

#[test]
fn our_fixtures() {
    assert!(try_all(&fixture(""), usize::MAX) >= 2);
}

#[test]
fn the_corpus() {
    if let Some(corpus) = corpus() {
        let folders = ["formats", "runs"].into_iter().flat_map(|kind| corpus.join(kind).read_dir().unwrap());
        assert!(folders.map(|folder| try_all(&folder.unwrap().path(), 3)).sum::<usize>() >= 20);
    }
}

/// Returns how many logs it tried.
fn try_all(folder: &Path, most: usize) -> usize {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let logs = trajlint_project::discover::traces(folder).into_iter().filter_map(|path| {
        let log = client.open_text(&uri(&path), &std::fs::read_to_string(&path).ok()?);
        let status =
            client.take(|message| message["method"] == "trajlint/status" && message["params"]["uri"] == log.uri);
        let transcript = client.open_virtual(status["params"]["runs"][0]["transcript"].as_str()?);
        assert_plain(&transcript.text);
        assert!(!items(&client.whole("semanticTokens/full", &transcript)["data"]).is_empty());
        try_document(&mut client, &log);
        try_document(&mut client, &transcript);
        Some(())
    });
    logs.take(most).count()
}

fn try_document(client: &mut Client, document: &Document) {
    println!("{}", document.uri);
    for diagnostic in items(&client.diagnostics(document)) {
        document.slice(diagnostic);
        assert_ne!(diagnostic["message"], "");
    }
    assert_nested(&client.whole("documentSymbol", document), None);
    for method in ["inlayHint", "codeLens", "foldingRange", "documentLink"] {
        assert!(client.whole(method, document).is_array());
    }
    for part in 0..8 {
        let position = document.position(document.text.floor_char_boundary(document.text.len() * part / 7));
        assert_inert(client.at("hover", document, &position)["contents"]["value"].as_str().unwrap_or_default());
        for method in ["definition", "references", "prepareCallHierarchy", "codeAction"] {
            client.at(method, document, &position);
        }
        client.request("trajlint/counterpart", json!({"uri": document.uri, "position": position}));
    }
}

/// VS Code drops the whole outline if a symbol is blank or lies outside its parent.
fn assert_nested(symbols: &Value, parent: Option<&Value>) {
    let at = |symbol: &Value, end: &str| ["line", "character"].map(|key| symbol["range"][end][key].as_u64());
    for symbol in items(symbols) {
        assert_ne!(text(&symbol["name"]).trim(), "");
        assert!(
            parent.is_none_or(
                |parent| at(parent, "start") <= at(symbol, "start") && at(symbol, "end") <= at(parent, "end")
            ),
            "{symbol}"
        );
        assert_nested(&symbol["children"], Some(symbol));
    }
}

#[test]
fn rows_of_plain_chat_get_nothing_until_asked() {
    let sandbox = Sandbox::new();
    let row = json!({"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]});
    let text = format!("{row}\n").repeat(30);
    let mut client = Client::new(&sandbox);
    let log = client.open_text(&uri(&sandbox.write("chats.jsonl", &text)), &text);
    for method in ["codeLens", "inlayHint", "documentSymbol", "foldingRange"] {
        assert!(client.whole(method, &log).as_array().is_none_or(Vec::is_empty), "{method}");
    }
    assert_eq!(client.request("trajlint/runs", json!({"uri": log.uri})).as_array().unwrap().len(), 30);
}
