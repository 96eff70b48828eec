//! The server's copy of a document stays the editor's, whatever is thrown at it.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::client::*;

const INSERTIONS: [&str; 10] = ["", "a", "é", "😀", "\u{2028}", "\"", "\\", "}", "\n", "{\"type\":\"user\"}\n"];
const REQUESTS: [&str; 11] = [
    "hover",
    "definition",
    "references",
    "prepareCallHierarchy",
    "codeAction",
    "codeLens",
    "inlayHint",
    "documentSymbol",
    "foldingRange",
    "documentLink",
    "diagnostic",
];

#[test]
fn ten_thousand_edits_requests_and_cancels_end_as_a_fresh_open_does() {
    let (sandbox, mut client, mut log) = demo();
    let transcript = client.open_transcript(&log);
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut below = |limit: usize| rng.next_u32() as usize % limit;
    let (mut undo, mut pending) = (Vec::<(std::ops::Range<usize>, String)>::new(), Vec::new());
    const LAST: usize = 10_001;
    for version in 2..=LAST {
        // Most edits are taken back later, so that the text stays a trace with some damage.
        let (range, inserted) = undo.pop_if(|_| below(100) < 55).unwrap_or_else(|| {
            let start = log.text.floor_char_boundary(below(log.text.len() + 200));
            let range = start..log.text.floor_char_boundary(start + below(2) * below(40));
            let inserted = INSERTIONS[below(INSERTIONS.len())].to_owned();
            undo.push((start..start + inserted.len(), log.text[range.clone()].to_owned()));
            (range, inserted)
        });
        if version % 2_000 == 0 {
            undo.clear();
        }
        let edit =
            json!({"range": {"start": log.position(range.start), "end": log.position(range.end)}, "text": inserted});
        log.text.replace_range(range, &inserted);
        client.change(&log, version, edit);

        if below(4) == 0 {
            let document = [&log, &transcript][below(2)];
            let position = json!({"line": below(30) * (1 + below(6)), "character": below(40) * below(40)});
            let id =
                client.ask(&format!("textDocument/{}", REQUESTS[below(REQUESTS.len())]), document.params(&position));
            if below(3) == 0 {
                client.notify("$/cancelRequest", json!({"id": id}));
            }
            pending.push(id);
        }
        if pending.len() == 8 || version == LAST {
            for id in pending.drain(..) {
                let error = client.response(id)["error"].take();
                assert!(error.is_null() || error["code"] == -32800, "{error}");
            }
            client.unread.retain(|message| message["params"]["version"] == LAST);
        }
    }

    let is_last = |it: &Value| it["params"]["uri"] == log.uri && it["params"]["version"] == LAST;
    let last = client.take(is_last)["params"]["diagnostics"].take();
    let mut fresh = Client::new(&sandbox);
    fresh.open_text(&log.uri, &log.text);
    assert_eq!(last, fresh.diagnostics(&log));
    assert_ne!(last, json!([]));
    assert_eq!(client.open_transcript(&log).text, fresh.open_transcript(&log).text);
}
