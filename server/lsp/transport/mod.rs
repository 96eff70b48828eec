//! Messages in and out on stdio.
//!
//! This takes the place of `tower_lsp::Server`, which reorders edits, stops at a frame that it cannot decode, dies with
//! a handler that panics, and hangs after `exit` while stdin is open.

mod frame;

use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use frame::Incoming;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Id, Response};
use tower_service::Service;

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
            forward.send(&request);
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
        let request = match message {
            Ok(Incoming::Request(request)) if request.method() == "exit" => break,
            Ok(Incoming::Request(request)) => request,
            Ok(Incoming::Response(response)) => {
                _ = their_responses.send(response).await;
                continue;
            }
            Err(error) => {
                outbox.send(&Response::from_error(Id::Null, error));
                continue;
            }
        };
        was_shut_down |= request.method() == "shutdown";
        if let ("initialize", Some(params)) = (request.method(), request.params()) {
            service.inner().introduce(params);
        }
        let (id, outbox) = (request.id().cloned(), outbox.clone());
        let mut handling = Box::pin(AssertUnwindSafe(service.call(request)).catch_unwind().map(move |outcome| {
            let failure = || id.map(|id| Response::from_error(id, Error::internal_error()));
            if let Some(response) = outcome.map_or_else(|_| failure(), |response| response.ok().flatten()) {
                outbox.send(&response);
            }
        }));
        // Each handler runs up to its first wait before the next message is looked at. Edits never wait.
        if (&mut handling).now_or_never().is_none() {
            tokio::spawn(handling);
        }
    }
    _ = outbox.0.send(None);
    _ = writer.join();
    was_shut_down
}
