//! Secrets that take many lines: private keys, and the data of a Kubernetes `Secret`.

use std::ops::Range;

use super::assignment::without_margin;
use super::values::is_placeholder;
use super::{Kind, Matcher, Secret, glimpse, is_base64_byte, leading, range_in};

/// It stands for many secrets, so [`manifest_values`] answers it and no matcher.
pub const MANIFEST_CUE: &str = "kind: secret";

pub const CUES: &[(&str, Matcher)] =
    &[("-begin ", private_key), ("-end ", private_key_end), (MANIFEST_CUE, |_, _| None)];

const LONGEST: usize = 16_384;
/// A line of a key is longer.
const SHORTEST_LINE: usize = 24;
/// Between two lines there can be numbers, diff marks, or a header that names the cipher.
const LONGEST_GAP: usize = 200;

/// Where the line ends that names a private key from `start` on.
fn label_end(text: &str, start: usize) -> Option<usize> {
    let (label, _) = glimpse(&text[start..]).split_once("-----")?;
    label.contains("PRIVATE KEY").then_some(start + label.len() + "-----".len())
}

/// The long stretches of base64 in `block`.
fn lines(block: &str) -> impl DoubleEndedIterator<Item = &str> {
    block.split(|c: char| !c.is_ascii() || !is_base64_byte(c as u8)).filter(|word| word.len() >= SHORTEST_LINE)
}

/// A PEM block. One that was cut short ends with its base64.
fn private_key(text: &str, cue: Range<usize>) -> Option<Secret> {
    let start = label_end(text, cue.end)?;
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let block = rest.split("-----").next()?;
    let mut end = 0;
    for line in lines(block).map(|line| range_in(block, line)) {
        if line.start > end + LONGEST_GAP {
            break;
        }
        end = line.end;
    }
    if end == 0 {
        return None;
    }
    let is_closed = rest[block.len()..].starts_with("-----END") && block.len() <= end + LONGEST_GAP;
    Some(Secret { range: start..start + if is_closed { block.len() } else { end }, kind: Kind::PrivateKey })
}

/// What `tail` shows of a PEM block.
fn private_key_end(text: &str, cue: Range<usize>) -> Option<Secret> {
    label_end(text, cue.end)?;
    let end = text[..cue.start].strip_suffix("----")?.len();
    let before = &text[text.ceil_char_boundary(end.saturating_sub(LONGEST))..end];
    let mut start = end;
    for line in lines(before.rsplit("-----").next()?).rev().map(|line| range_in(text, line)) {
        if line.end + LONGEST_GAP / 2 < start {
            break;
        }
        start = line.start;
    }
    (start < end).then_some(Secret { range: start..end, kind: Kind::PrivateKey })
}

/// Every value under `data` or `stringData`, whatever it is called. `kubectl` prints them before the kind.
pub fn manifest_values(text: &str, cue: Range<usize>) -> Vec<Secret> {
    if !text[cue.end..].starts_with(['\n', '\r']) {
        return Vec::new();
    }
    let is_in_document = |line: &&str| !line.ends_with("---") && !line.contains("kind: ");
    let before = &text[text.ceil_char_boundary(cue.start.saturating_sub(LONGEST))..cue.start];
    let after = &text[cue.end..text.floor_char_boundary(cue.end + LONGEST)];
    let mut lines: Vec<_> = before.lines().rev().take_while(is_in_document).collect();
    lines.reverse();
    lines.push("kind:");
    lines.extend(after.lines().skip(1).take_while(is_in_document));

    let (mut secrets, mut is_in_data) = (Vec::new(), false);
    for line in lines {
        let Some((name, value)) = without_margin(line).trim_start_matches('"').split_once(':') else { continue };
        let value = value.trim_start_matches([' ', '"', '\'']);
        let value = leading(value, |byte| !b"\"'".contains(&byte)).trim_end();
        if value.is_empty() || matches!(name, "type" | "apiVersion" | "immutable") {
            is_in_data = matches!(name, "data" | "stringData");
        } else if is_in_data && value.len() >= 4 && !is_placeholder(value) {
            secrets.push(Secret { range: range_in(text, value), kind: Kind::Password });
        }
    }
    secrets
}
