//! The language server and the MCP server.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::inputs::{Inputs, KB, Kind, MB};
use crate::measure::{beside, least, ms_since, size_name, table, trajlint};
use crate::rpc::Client;

const KINDS: [Kind; 4] = [Kind::Worked, Kind::WorkedCodex, Kind::Atif, Kind::MiniSweAgent];
const COLUMNS: [&str; 5] = ["ms at 100 KB / 20 MB", "Claude Code", "Codex", "ATIF", "mini-SWE-agent"];

fn initialised(command: &mut Command, text_document: Value) -> Option<Client> {
    let mut client = Client::start(command, true)?;
    client.request("initialize", json!({"processId": null, "capabilities": {"textDocument": text_document}}));
    client.notify("initialized", json!({}));
    Some(client)
}

/// A log that is open in a fresh server.
struct Open {
    client: Client,
    uri: String,
    lines: usize,
    version: usize,
    /// From `didOpen` to its diagnostics.
    ms: f64,
}

impl Open {
    fn new(inputs: &Inputs, path: &Path) -> Self {
        Self::with_text(inputs, path, &std::fs::read_to_string(path).unwrap())
    }

    fn with_text(inputs: &Inputs, path: &Path, text: &str) -> Self {
        let mut client =
            initialised(trajlint(inputs).arg("server"), json!({"publishDiagnostics": {"relatedInformation": true}}))
                .unwrap();
        let uri = format!("file://{}", path.display());
        let start = client.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "jsonl", "version": 1, "text": text}}),
        );
        let (_, ms) = client.wait_for(start, |message| message["method"] == "textDocument/publishDiagnostics");
        Self { client, uri, lines: text.lines().count(), version: 1, ms }
    }

    fn append(&mut self, line: &str) -> std::time::Instant {
        let end = json!({"line": self.lines, "character": 0});
        (self.lines, self.version) = (self.lines + 1, self.version + 1);
        let change = json!({"range": {"start": end, "end": end}, "text": format!("{line}\n")});
        self.client.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]}),
        )
    }

    fn diagnosed(&mut self, start: std::time::Instant) -> f64 {
        self.client.wait_for(start, |message| message["params"]["version"] == self.version).1
    }

    fn ask(&mut self, method: &str) -> f64 {
        let position = json!({"line": self.lines / 2, "character": if self.lines == 1 { 50_000 } else { 200 }});
        let range = json!({"start": position, "end": {"line": self.lines / 2 + 40, "character": 0}});
        let context = json!({"diagnostics": [], "includeDeclaration": true});
        let params = json!({"textDocument": {"uri": self.uri}, "uri": self.uri, "position": position, "range": range, "context": context, "query": "test", "scope": "session"});
        if method == "workspace/textDocumentContent" {
            let (runs, _) = self.client.request("trajlint/runs", params);
            return self.client.request(method, json!({"uri": runs[0]["transcript"]})).1;
        }
        self.client.request(method, params).1
    }
}

/// The log is opened without its last records, and gets them one at a time.
fn median_append(inputs: &Inputs, path: &Path) -> f64 {
    const RECORDS: usize = 21;
    let text = std::fs::read_to_string(path).unwrap();
    let (end, _) = text.rmatch_indices('\n').nth(RECORDS).unwrap();
    let mut open = Open::with_text(inputs, path, &text[..=end]);
    let mut times = Vec::new();
    for record in text[end + 1..].lines() {
        let start = open.append(record);
        times.push(open.diagnosed(start));
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// VS Code's JSON server on the same records as one array, by pull: its push waits half a second on purpose.
fn json_server(path: &Path) -> Option<f64> {
    let lines = std::fs::read_to_string(path).unwrap();
    let text =
        format!("{:#}", Value::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap())));
    let start = || initialised(Command::new("vscode-json-language-server").arg("--stdio"), json!({"diagnostic": {}}));
    start()?;
    Some(least(|| {
        let mut client = start().unwrap();
        let document = json!({"uri": "file:///log.json", "languageId": "json", "version": 1, "text": text});
        let start = client.notify("textDocument/didOpen", json!({"textDocument": document}));
        client.request("textDocument/diagnostic", json!({"textDocument": {"uri": "file:///log.json"}}));
        ms_since(start)
    }))
}

pub fn lsp(inputs: &Inputs) {
    table(&["Session", "Open", "JSON server", "Append", "Hover", "Definition", "Hover during an analysis"]);
    let repeated = [2 * MB, 20 * MB].map(|size| (size_name(size), inputs.get(Kind::Session, size)));
    for (name, path) in repeated.into_iter().chain(inputs.real_sessions()) {
        let opening = least(|| Open::new(inputs, &path).ms);
        let append = least(|| median_append(inputs, &path));
        let mut open = Open::new(inputs, &path);
        let [hover, definition] =
            ["hover", "definition"].map(|name| least(|| open.ask(&format!("textDocument/{name}"))));
        let busy = least(|| {
            let id = open.version.to_string();
            open.append(
                &json!({"type": "assistant", "uuid": id, "message": {"id": id, "content": "More."}}).to_string(),
            );
            open.ask("textDocument/hover")
        });
        let peer = beside(opening, json_server(&path));
        println!(
            "| {name} | {opening:.1} ms | {peer} | {append:.1} ms | {hover:.2} ms | {definition:.2} ms | {busy:.2} ms |"
        );
    }

    const REQUESTS: [&str; 14] = [
        "textDocument/hover",
        "textDocument/definition",
        "textDocument/references",
        "textDocument/prepareCallHierarchy",
        "textDocument/documentSymbol",
        "textDocument/foldingRange",
        "textDocument/inlayHint",
        "textDocument/codeLens",
        "textDocument/codeAction",
        "workspace/symbol",
        "trajlint/incidents",
        "trajlint/changes",
        "trajlint/flow",
        "workspace/textDocumentContent",
    ];
    println!();
    table(&COLUMNS);
    let open = |kind, size| Open::new(inputs, &inputs.get(kind, size));
    row("didOpen", KINDS.map(|kind| [100 * KB, 20 * MB].map(|size| least(|| open(kind, size).ms))));
    let mut logs = KINDS.map(|kind| [100 * KB, 20 * MB].map(|size| open(kind, size)));
    // The first answer is timed, since later ones may be cached.
    REQUESTS
        .into_iter()
        .for_each(|method| row(method, logs.each_mut().map(|pair| pair.each_mut().map(|open| open.ask(method)))));
}

pub fn mcp(inputs: &Inputs) {
    let logs = KINDS.map(|kind| [100 * KB, 20 * MB].map(|size| inputs.get(kind, size)));
    let mut client = Client::start(trajlint(inputs).arg("mcp"), false).unwrap();
    let greeting =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    client.request("initialize", greeting);
    client.notify("notifications/initialized", json!({}));
    table(&COLUMNS);
    let tools = [
        ("verdict", json!({})),
        ("folded_trace", json!({})),
        ("step", json!({"step": 1})),
        ("search", json!({"text": "error"})),
        ("provenance", json!({"subject": "test"})),
        ("net_diff", json!({})),
    ];
    for (name, mut arguments) in tools {
        let mut time = |log: &std::path::PathBuf| {
            arguments["path"] = json!(log);
            client.request("tools/call", json!({"name": name, "arguments": arguments})).1
        };
        row(name, logs.each_ref().map(|pair| pair.each_ref().map(&mut time)));
    }
}

fn row(name: &str, times: [[f64; 2]; 4]) {
    println!("| `{name}` | {} |", times.map(|[small, large]| format!("{small:.1} / {large:.1}")).join(" | "));
}
