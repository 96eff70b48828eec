//! A JSON-RPC client on a child's standard streams.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::measure::ms_since;

pub struct Client {
    child: Child,
    output: BufReader<ChildStdout>,
    /// LSP puts a header before each message; MCP has one to a line.
    has_headers: bool,
    requests: u64,
}

impl Client {
    /// `None` if the program is not installed.
    pub fn start(command: &mut Command, has_headers: bool) -> Option<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        Some(Self { output: BufReader::new(child.stdout.take()?), child, has_headers, requests: 0 })
    }

    /// Returns when the writing began, so that the time to encode the message is not counted.
    fn send(&mut self, message: Value) -> Instant {
        let body = message.to_string();
        let frame =
            if self.has_headers { format!("Content-Length: {}\r\n\r\n{body}", body.len()) } else { body + "\n" };
        let start = Instant::now();
        self.child.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
        start
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Instant {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    /// The result, and the milliseconds that it took.
    pub fn request(&mut self, method: &str, params: Value) -> (Value, f64) {
        self.requests += 1;
        let id = self.requests;
        let start = self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let (mut answer, ms) = self.wait_for(start, |message| message["id"] == id && message.get("method").is_none());
        assert!(answer.get("error").is_none() && answer["result"]["isError"] != true, "{method}: {answer}");
        (answer["result"].take(), ms)
    }

    /// The first message that is `wanted`, and the milliseconds from `start` until it had arrived.
    pub fn wait_for(&mut self, start: Instant, wanted: impl Fn(&Value) -> bool) -> (Value, f64) {
        loop {
            let mut line = String::new();
            assert!(self.output.read_line(&mut line).unwrap() > 0, "the server ended");
            let mut body = line.clone().into_bytes();
            if let Some(length) = line.strip_prefix("Content-Length: ") {
                body = vec![0; "\r\n".len() + length.trim().parse::<usize>().unwrap()];
                self.output.read_exact(&mut body).unwrap();
            }
            let (ms, message) = (ms_since(start), serde_json::from_slice::<Value>(&body).unwrap());
            if wanted(&message) {
                return (message, ms);
            }
            if message.get("method").is_some() && message.get("id").is_some() {
                self.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": null}));
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
