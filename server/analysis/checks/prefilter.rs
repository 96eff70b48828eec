//! A quick test that spares most outputs of commands that succeeded from being decoded and read.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Every report of a failure that can overrule an exit status of 0 holds one of these, or a place.
const MARKS: [&str; 27] = [
    "rror",
    "RROR",
    "FAIL",
    "fail",
    "Fail",
    "xception",
    "panic",
    "Traceback",
    "not ok",
    "not found",
    "fault",
    "** (",
    "*** ",
    "ormat",
    "Diff in",
    "[warn]",
    "ndefined",
    "usage: ",
    "Usage: ",
    "No such file",
    "DATA RACE",
    "problem",
    "offense",
    "Abort",
    "●",
    "✖",
    "\\u2",
];

/// `stored` may still hold JSON's escapes and colours.
pub(crate) fn may_show_failure(stored: &str) -> bool {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(MARKS).ok());
    FINDER.as_ref().is_none_or(|finder| finder.is_match(stored)) || names_a_line(stored.as_bytes())
}

/// Whether a letter is followed by a colon and a digit, as in `a.go:3`, or by a colon in another colour.
fn names_a_line(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b':', bytes).any(|at| {
        at > 0
            && bytes[at - 1].is_ascii_alphabetic()
            && matches!(bytes[at + 1..], [b'0'..=b'9' | 0x1b, ..] | [b'\\', b'u', ..])
    })
}
