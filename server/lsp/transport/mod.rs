//! Messages in and out on stdio.
//!
//! This takes the place of `tower_lsp::Server`, which reorders edits, stops at a frame that it cannot decode, dies with
//! a handler that panics, and hangs after `exit` while stdin is open.

mod dispatch;
mod frame;

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use frame::{Call, Incoming};
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tower_lsp::jsonrpc::{Id, Response};

use crate::backend;

/// Messages to the client, which get there in the order in which they were sent.
#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Option<Vec<u8>>>);

impl Outbox {
    fn open() -> (Self, JoinHandle<io::Result<()>>) {
        let (sender, bodies) = mpsc::channel::<Option<Vec<u8>>>();
        let writer = thread::spawn(move || {
            let mut stdout = io::BufWriter::new(io::stdout().lock());
            bodies.iter().map_while(|body| body).try_for_each(|body| {
                write!(stdout, "Content-Length: {}\r\n\r\n", body.len())?;
                stdout.write_all(&body)?;
                stdout.flush()
            })
        });
        (Self(sender), writer)
    }

    pub fn send(&self, message: &impl Serialize) {
        _ = self.0.send(Some(serde_json::to_vec(message).expect("messages have only string keys")));
    }
}

/// Returns whether `shutdown` came before the end.
pub async fn serve() -> bool {
    let (outbox, writer) = Outbox::open();
    let (mut service, socket) = backend::service(outbox.clone());
    let (mut our_requests, mut their_responses) = socket.split();
    let forward = outbox.clone();
    tokio::spawn(async move {
        while let Some(request) = our_requests.next().await {
            let (method, id, params) = request.into_parts();
            forward.send(&dispatch::request(Call { method: method.into(), id, params }));
        }
    });

    let (sender, mut inbox) = tokio::sync::mpsc::channel(16);
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        std::iter::from_fn(|| frame::read(&mut stdin))
            .try_for_each(|body| sender.blocking_send(frame::decode(&body)).ok())
    });

    let mut was_shut_down = false;
    while let Some(message) = inbox.recv().await {
        let call = match message {
            Ok(Incoming::Call(call)) if call.method == "exit" => break,
            Ok(Incoming::Call(call)) => call,
            Ok(Incoming::Response(response)) => {
                _ = their_responses.send(response).await;
                continue;
            }
            Err(error) => {
                outbox.send(&Response::from_error(Id::Null, error));
                continue;
            }
        };
        was_shut_down |= call.method == "shutdown";
        let outbox = outbox.clone();
        let respond = move |response: Option<Response>| response.iter().for_each(|response| outbox.send(response));
        let mut handling = Box::pin(dispatch::answer(&mut service, call).map(respond));
        // Each handler runs up to its first wait before the next message is looked at. Edits never wait.
        if (&mut handling).now_or_never().is_none() {
            tokio::spawn(handling);
        }
    }
    _ = outbox.0.send(None);
    _ = writer.join();
    was_shut_down
}
