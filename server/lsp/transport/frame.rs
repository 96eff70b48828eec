//! Reading one message, however odd the text that an editor put in it.

use std::io::{BufRead, Read};

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Response};

pub enum Incoming {
    Call(Call),
    Response(Response),
}

/// A request, or with no id a notification.
pub struct Call {
    pub method: String,
    pub id: Option<Id>,
    pub params: Option<Value>,
}

/// The next body, or `None` at the end of the input. Lines that are no header are skipped.
pub fn read(input: &mut impl BufRead) -> Option<Vec<u8>> {
    const NAME: &str = "content-length:";
    const LONGEST_HEADER: u64 = 4096;
    /// A header can lie, so past this size the body gets its memory as it arrives.
    const MOST_RESERVED: usize = 1 << 28;
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once(NAME) {
            length = value.trim().parse::<usize>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::with_capacity(length.min(MOST_RESERVED));
            return (input.take(length as u64).read_to_end(&mut body).ok()? == length).then_some(body);
        }
    }
}

pub fn decode(body: &[u8]) -> Result<Incoming, Error> {
    let parsed = serde_json::from_slice(body).or_else(|_| serde_json::from_str(&mended(body)));
    let mut message: Value = parsed.map_err(|_| Error::parse_error())?;
    let Some(Value::String(method)) = message.get_mut("method").map(Value::take) else {
        return serde_json::from_value(message).map(Incoming::Response).map_err(|_| Error::invalid_request());
    };
    let id = message.get_mut("id").map(|id| serde_json::from_value(id.take())).transpose();
    let params = message.get_mut("params").map(Value::take);
    Ok(Incoming::Call(Call { method, id: id.map_err(|_| Error::invalid_request())?, params }))
}

/// Replaces what is no Unicode, such that columns stay as the editor counts them: `?` for each stray byte, and U+FFFD
/// for an escaped lone surrogate.
fn mended(body: &[u8]) -> String {
    let mut text = String::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 12,
            (Some(0xD800..=0xDFFF), _) => text.replace_range(at..at + 6, "\\ufffd"),
            _ => at += 2,
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_no_unicode_is_replaced() {
        assert_eq!(mended(br"\ud83d \\ud83d \ud83d\ude00 \ude00"), r"\ufffd \\ud83d \ud83d\ude00 \ufffd");
        assert_eq!(mended(b"a\xED\xA0\xBD\xC3\xA9\\"), "a???é\\");
    }

    #[test]
    fn a_frame_is_found_after_junk() {
        let mut input = &b"junk\r\n\r\n}Content-Length: 2\r\nContent-Type: x\r\n\r\n{}Content-Length: 9\r\n\r\n{"[..];
        assert_eq!(read(&mut input).unwrap(), b"{}");
        assert_eq!(read(&mut input), None);
    }
}
