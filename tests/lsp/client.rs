//! A small LSP client. It agrees to whatever the server asks, and keeps what it is told.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{DEMO, Sandbox, fixture};

/// Only so that a broken server fails a test rather than hangs it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    /// The answer to `initialize`.
    pub offered: Value,
    /// The server's notifications and requests that no test has taken yet.
    pub unread: VecDeque<Value>,
    /// Its answer when it is asked whether a fix may be written.
    pub consent: &'static str,
    /// What the user types when asked for text.
    pub typed: Option<&'static str>,
    incoming: Receiver<Value>,
    requests: u64,
}

/// A document with the text that the editor would show.
#[derive(Clone)]
pub struct Document {
    pub uri: String,
    pub text: String,
}

/// The parameters of `initialize` for an editor with our plugin.
pub fn plugin() -> Value {
    json!({
        "capabilities": {
            "textDocument": {
                "publishDiagnostics": {"codeDescriptionSupport": true, "relatedInformation": true},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
                    "resolveSupport": {"properties": ["edit"]},
                    "honorsChangeAnnotations": true,
                },
            },
            "workspace": {
                "applyEdit": true,
                "codeLens": {"refreshSupport": true},
                "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"], "changeAnnotationSupport": {}},
            },
            "window": {"showDocument": {"support": true}, "workDoneProgress": true},
        },
        "initializationOptions": {"virtualDocuments": true, "notifications": true},
    })
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

pub fn demo_text() -> String {
    std::fs::read_to_string(fixture(DEMO)).unwrap()
}

/// A server with the demo run open.
pub fn demo() -> (Sandbox, Client, Document) {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let log = client.open(&sandbox.copy_fixture(DEMO));
    (sandbox, client, log)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

pub fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_else(|| panic!("not a string: {string}"))
}

/// Of a location, a diagnostic or a symbol.
pub fn start(ranged: &Value) -> &Value {
    &ranged["range"]["start"]
}

/// Where a step starts.
pub fn step(client: &mut Client, document: &Document, number: u64) -> Value {
    client.request("trajlint/step", json!({"uri": document.uri, "step": number}))
}

#[track_caller]
pub fn with<'a>(list: &'a Value, key: &str, start: &str) -> &'a Value {
    let has_it = |item: &&Value| item.pointer(key).and_then(Value::as_str).is_some_and(|it| it.starts_with(start));
    items(list).iter().find(has_it).unwrap_or_else(|| panic!("no {key} starts with {start:?} in {list:#}"))
}

impl Client {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self::start(sandbox.command(), plugin())
    }

    pub fn start(mut command: Command, initialize: Value) -> Self {
        let mut server = command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).try_for_each(|message| sender.send(message))
        });
        let mut client = Self {
            server,
            offered: Value::Null,
            unread: VecDeque::new(),
            incoming,
            requests: 0,
            consent: "given",
            typed: None,
        };
        client.offered = client.request("initialize", initialize)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn send_body(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    /// Returns the request's id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send_body(
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string().as_bytes(),
        );
        self.requests
    }

    pub fn response(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.take(|message| message.get("id") == Some(&id) && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert_eq!(response.get("error"), None, "{method}");
        response["result"].take()
    }

    pub fn error_code(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(id)["error"]["code"].take()
    }

    /// The message of the error that the request must end in.
    pub fn failure(&mut self, method: &str, params: Value) -> String {
        let id = self.ask(method, params);
        text(&self.response(id)["error"]["message"]).to_owned()
    }

    /// The parameters of the next notification or request of this kind.
    pub fn told(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)["params"].take()
    }

    pub fn take(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).expect("the server went silent");
            if let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str())
 // The editor's own model never answers.
 && method != "trajlint/complete"
            {
                let result = match method {
                    "workspace/applyEdit" => json!({"applied": true}),
                    "trajlint/preview" => self.consent.into(),
                    "window/showMessageRequest" if self.consent == "given" => message["params"]["actions"][0].clone(),
                    "trajlint/input" => self.typed.into(),
                    "trajlint/models" => {
                        json!([{"id": "maker/silent", "name": "s", "vendor": "m", "maxInputTokens": 9000}])
                    }
                    "trajlint/terminal" => true.into(),
                    "window/showDocument" => json!({"success": true}),
                    _ => Value::Null,
                };
                self.send_body(json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string().as_bytes());
            }
            if is_wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    pub fn open(&mut self, path: &Path) -> Document {
        self.open_text(&uri(path), &std::fs::read_to_string(path).unwrap())
    }

    pub fn open_text(&mut self, uri: &str, text: &str) -> Document {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "jsonl", "version": 1, "text": text}}),
        );
        Document { uri: uri.to_owned(), text: text.to_owned() }
    }

    pub fn open_virtual(&mut self, uri: &str) -> Document {
        let content = self.request("workspace/textDocumentContent", json!({"uri": uri}));
        self.open_text(uri, text(&content["text"]))
    }

    pub fn open_transcript(&mut self, log: &Document) -> Document {
        let run = self.run(log);
        self.open_virtual(text(&run["transcript"]))
    }

    pub fn change(&mut self, document: &Document, version: usize, change: Value) {
        let params = json!({"textDocument": {"uri": document.uri, "version": version}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    /// The first run of a log.
    pub fn run(&mut self, log: &Document) -> Value {
        self.request("trajlint/runs", json!({"uri": log.uri}))[0].take()
    }

    /// Where the decisive step starts. Tests ask, so that they hold whichever step the ranking picks.
    pub fn cause(&mut self, document: &Document) -> Value {
        self.request("trajlint/step", json!({"uri": document.uri}))
    }

    pub fn published(&mut self, uri: &str) -> Value {
        let is_wanted = |it: &Value| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri;
        self.take(is_wanted)["params"].take()
    }

    pub fn diagnostics(&mut self, document: &Document) -> Value {
        self.published(&document.uri)["diagnostics"].take()
    }

    /// A `textDocument/` request, with all the parameters that any of them needs.
    #[track_caller]
    pub fn at(&mut self, method: &str, document: &Document, position: &Value) -> Value {
        self.request(&format!("textDocument/{method}"), document.params(position))
    }

    #[track_caller]
    pub fn whole(&mut self, method: &str, document: &Document) -> Value {
        let range = json!({"start": document.position(0), "end": document.position(document.text.len())});
        self.request(&format!("textDocument/{method}"), json!({"textDocument": {"uri": document.uri}, "range": range}))
    }

    #[track_caller]
    pub fn execute(&mut self, command: &Value) {
        self.request("workspace/executeCommand", command.clone());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Document {
    pub fn params(&self, position: &Value) -> Value {
        json!({
            "textDocument": {"uri": self.uri},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"includeDeclaration": true, "diagnostics": []},
        })
    }

    /// In UTF-16, with lines that end in line feeds.
    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"line": before.matches('\n').count(), "character": column})
    }

    #[track_caller]
    pub fn offset(&self, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = self.text.split('\n').take(line).map(|line| line.len() + 1).sum();
        let units: Vec<_> = self.text[start..].split('\n').next().unwrap().encode_utf16().take(column).collect();
        assert_eq!(units.len(), column, "{position} is past the end of its line");
        start + String::from_utf16(&units).unwrap().len()
    }

    /// The position at which `needle` first starts.
    #[track_caller]
    pub fn find(&self, needle: &str) -> Value {
        self.position(self.text.find(needle).unwrap_or_else(|| panic!("no {needle:?} in {}", self.text)))
    }

    /// The text in the `range` of a location, a diagnostic or a link.
    pub fn slice(&self, ranged: &Value) -> &str {
        &self.text[self.offset(&ranged["range"]["start"])..self.offset(&ranged["range"]["end"])]
    }

    /// The rest of the line from where a `range` starts.
    pub fn from(&self, ranged: &Value) -> &str {
        self.text[self.offset(&ranged["range"]["start"])..].split('\n').next().unwrap()
    }
}

fn read(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        stdout.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = Vec::new();
    stdout.take(length).read_to_end(&mut body).ok()?;
    let message: Value = serde_json::from_slice(&body).ok()?;
    assert_ne!(message.get("params"), Some(&Value::Null), "JSON-RPC has no such parameters");
    Some(message)
}
