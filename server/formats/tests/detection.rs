//! Files that are no trace, or are one that is not known.

use super::{fixture, read_text};
use crate::ReadError;

#[test]
fn other_files_are_told_apart_from_traces() {
    let chat = r#"{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}"#;
    let test_log = format!("test_chat FAILED\n{chat}\n{chat}\n{chat}\n1 failed\n");
    let cases = [
        (" \n", ReadError::Empty),
        ("# Notes\nNothing here.", ReadError::NoJson),
        (r#"{"name": "app", "scripts": {"test": "jest"}, "dependencies": {}}"#, ReadError::NoTrace),
        (r#"[{"name": "A", "role": "admin"}, {"name": "B", "role": "user"}]"#, ReadError::NoTrace),
        (r#"{"level": "info", "message": "started", "type": "message"}"#, ReadError::NoTrace),
        (r#"{"resourceSpans": [{"scopeSpans": [{"spans": [{"spanId": "a", "name": "GET /"}]}]}]}"#, ReadError::NoTrace),
        ("[Home](a.md)\n\n{{ title }}\nMore.", ReadError::NoJson),
        ("# Settings\n\n```json\n{\"port\": 80}\n```\n", ReadError::QuotesJson),
        ("[1, 2]", ReadError::NoTrace),
        (&test_log, ReadError::QuotesJson),
        ("PK\u{3}\u{4}samples/1_epoch_1.json", ReadError::Archive),
    ];
    for (text, error) in cases {
        assert_eq!(read_text(text).unwrap_err(), error, "{text}");
    }
}

#[test]
fn an_unknown_layout_is_known_for_a_trace() {
    for name in ["layouts/events.jsonl", "layouts/turns.json"] {
        assert_eq!(read_text(&std::fs::read_to_string(fixture(name)).unwrap()).unwrap_err(), ReadError::UnknownLayout);
    }
}

#[test]
fn a_fence_or_banners_around_messages_hide_nothing() {
    let chat = r#"[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]"#;
    for (before, after) in [("```json", "```"), ("Starting", "Done in 2s")] {
        assert_eq!(read_text(&format!("{before}\n{chat}\n{after}\n")).unwrap().runs[0].steps.len(), 1);
    }
}
