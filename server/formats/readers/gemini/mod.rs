//! Gemini CLI's saved sessions, and the stream that `--output-format stream-json` prints.

mod output;
mod session;
mod stream;

use super::Format;

pub const SESSION: Format = Format { id: "gemini-cli", recognises: session::is_header, read: session::read };
pub const STREAM: Format = Format { id: "gemini-cli-stream", recognises: stream::recognises, read: stream::read };
