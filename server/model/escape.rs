//! JSON string escapes, decoded leniently and mapped back to where they stand.

use std::borrow::Cow;

use memchr::memchr;

use crate::bits;

/// Decodes the inside of a JSON string. A lone surrogate becomes U+FFFD and a broken escape keeps its backslash.
pub fn unescape(raw: &str) -> Cow<'_, str> {
    let Some(first) = memchr(b'\\', raw.as_bytes()) else { return Cow::Borrowed(raw) };
    let (mut decoded, mut done) = (String::with_capacity(raw.len()), 0);
    for at in
        bits::offsets(&raw.as_bytes()[first..], |block| bits::mask(block, |byte| byte == b'\\')).map(|at| first + at)
    {
        if at >= done {
            let (character, width) = decode_escape(&raw.as_bytes()[at..]);
            decoded.push_str(&raw[done..at]);
            decoded.push(character);
            done = at + width;
        }
    }
    Cow::Owned(decoded + &raw[done..])
}

/// The offset in `raw` of the character that stands at `decoded_offset` once it is unescaped.
pub(crate) fn raw_offset(raw: &str, decoded_offset: usize) -> usize {
    let bytes = raw.as_bytes();
    let (mut at, mut left) = (0, decoded_offset);
    while let Some(plain) = memchr(b'\\', &bytes[at..(at + left).min(bytes.len())]) {
        let (character, width) = decode_escape(&bytes[at + plain..]);
        at += plain + width;
        left = left.saturating_sub(plain + character.len_utf8());
    }
    raw.floor_char_boundary(at + left)
}

/// The first offset from `offset` on at which `raw` can be cut without splitting an escape.
pub(crate) fn cut_point(raw: &str, offset: usize) -> usize {
    const LONGEST_ESCAPE: usize = r"\ud83d\ude00".len();
    let bytes = raw.as_bytes();
    let offset = raw.ceil_char_boundary(offset);
    // Escapes are told apart only from the left, so back up to a stretch that holds none.
    if offset == raw.len() {
        return offset;
    }
    let mut at = offset;
    while let Some(backslash) = memchr::memrchr(b'\\', &bytes[at.saturating_sub(LONGEST_ESCAPE)..at]) {
        at = at.saturating_sub(LONGEST_ESCAPE) + backslash;
    }
    while at < offset {
        at += if bytes[at] == b'\\' { decode_escape(&bytes[at..]).1 } else { 1 };
    }
    at
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
#[inline]
fn decode_escape(bytes: &[u8]) -> (char, usize) {
    match bytes.get(1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{c}', 2),
        Some(&byte @ (b'"' | b'\\' | b'/')) => (char::from(byte), 2),
        _ => match (code_unit(bytes), bytes.get(6..).and_then(code_unit)) {
            (Some(high @ 0xD800..=0xDBFF), Some(low @ 0xDC00..=0xDFFF)) => {
                (character(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00)), 12)
            }
            (Some(unit), _) => (character(unit), 6),
            (None, _) => ('\\', 1),
        },
    }
}

fn code_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}

fn character(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn surrogates_pair_up_or_are_replaced() {
        assert_eq!(unescape(r"\ud83d\ude00 \ud83d \q\"), "😀 \u{fffd} \\q\\");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_serde_json_wherever_it_is_cut(text in r#"[a\\"\n\x01é😀u]{0,40}"#, at in 0usize..80) {
            let quoted = serde_json::to_string(&text).unwrap().replace('😀', r"\ud83d\ude00");
            let raw = &quoted[1..quoted.len() - 1];
            let (head, tail) = raw.split_at(cut_point(raw, at));
            prop_assert_eq!(format!("{}{}", unescape(head), unescape(tail)), text);
            prop_assert_eq!(raw_offset(raw, unescape(head).len()), head.len());
        }
    }
}
