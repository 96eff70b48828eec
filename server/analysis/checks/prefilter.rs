//! A quick test that spares most outputs of commands that succeeded from being decoded and read.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Every report of a failure that can overrule an exit status of 0 holds one of these, or a place.
const MARKS: &[&str] = &[
    "rror",
    "RROR",
    "FAIL",
    "ail",
    "xception",
    "panic",
    "Traceback",
    "not ok",
    "ot found",
    "fault",
    "** (",
    "*** ",
    "ormat",
    "Diff in",
    "[warn]",
    "ndefined",
    "sage: ",
    "o such file",
    "DATA RACE",
    "issue",
    "offense",
    "aborted",
    "dumped",
    "recognized",
    "rejected",
    "stopped",
    "...: ",
    ".orig ",
    "E  ",
    "^--",
    "referenced from",
    "overflowed",
    "Sanitizer",
    "mods/funs",
    "were emitted",
    "below",
    "\tat ",
    "   at ",
    "Node.js v",
    "ELIFECYCLE",
    "ERR",
    "TIMEOUT",
    "SIG",
    "●",
    "✖",
    "✗",
    "✕",
    "×",
    "❌",
    "🥊",
    "\\u2",
    "\\u00d7",
];

/// `stored` may still hold JSON's escapes and colours.
pub(crate) fn may_show_failure(stored: &str) -> bool {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(MARKS).ok());
    FINDER.as_ref().is_none_or(|finder| finder.is_match(stored)) || names_a_line(stored.as_bytes())
}

/// A long output without the stretches that show no failure. Its ends are kept, for its summary.
pub(super) fn without_clean_stretches(output: &str) -> Cow<'_, str> {
    const STRETCH: usize = 32 * 1024;
    if output.len() <= 4 * STRETCH {
        return output.into();
    }
    let (mut kept, mut rest) = (String::new(), output);
    while !rest.is_empty() {
        let line_end = rest.as_bytes().get(STRETCH..).and_then(|later| memchr::memchr(b'\n', later));
        let (stretch, later) = rest.split_at(line_end.map_or(rest.len(), |at| STRETCH + at + 1));
        if kept.is_empty() || later.len() < STRETCH || may_show_failure(stretch) {
            kept.push_str(stretch);
        }
        rest = later;
    }
    kept.into()
}

/// Whether a letter is followed by a colon and a digit, as in `a.go:3`, or by a colon in another colour.
fn names_a_line(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b':', bytes).any(|at| {
        at > 0
            && bytes[at - 1].is_ascii_alphabetic()
            && matches!(bytes[at + 1..], [b'0'..=b'9' | 0x1b, ..] | [b'\\', b'u', ..])
    })
}
