//! Writing JSON from parts of a log, so that every value that is taken over keeps its bytes.

use std::ops::Range;

use serde_json::Value;
use trajlint_formats::json::{Node, Records};
use trajlint_model::{FileId, Source};

pub fn string(text: &str) -> String {
    Value::from(text).to_string()
}

/// Keys as they are written between their quotes, and values as JSON. A member whose value is empty is left out.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let members = members.into_iter().filter(|(_, value)| !value.is_empty());
    format!("{{{}}}", members.map(|(key, value)| format!("\"{key}\":{value}")).collect::<Vec<_>>().join(","))
}

/// The object with new values for those of `changes` that it has. An empty value removes the member.
pub fn with(node: Node, changes: &[(&str, &str)]) -> String {
    let changed = |key| changes.iter().find(|(name, _)| *name == key).map(|(_, value)| *value);
    object(node.members().map(|(key, value)| (key, changed(key).unwrap_or(value.raw()))))
}

pub fn lines(records: impl IntoIterator<Item = String>) -> String {
    records.into_iter().map(|record| record + "\n").collect()
}

/// Where the blocks of reasoning stand that a provider has signed, and would refuse if a byte of them changed.
pub fn signed_blocks(root: Node) -> Vec<Range<usize>> {
    let (mut blocks, mut open) = (Vec::new(), vec![root]);
    while let Some(node) = open.pop() {
        if ["thinking", "redacted_thinking", "reasoning"].contains(&node.get("type").word())
            || node.has("encrypted_content")
        {
            blocks.push(node.span().range());
        } else {
            open.extend(node.items().chain(node.members().map(|(_, value)| value)));
        }
    }
    blocks.sort_by_key(|block| block.start);
    blocks
}

/// The log with `rewrite` applied to each stretch between its signed blocks.
pub fn rewrite_unsigned(log: &str, rewrite: impl Fn(&str) -> String) -> String {
    let (mut result, mut at) = (String::with_capacity(log.len()), 0);
    for block in Records::new(&Source::new(FileId::MAIN, "", log.to_owned())).flat_map(|it| signed_blocks(it.root())) {
        result.extend([&rewrite(&log[at..block.start]), &log[block.clone()]]);
        at = block.end;
    }
    result + &rewrite(&log[at..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn signed_blocks_are_not_rewritten() {
        let log = r#"{"cwd":"/a","content":[{"type":"thinking","thinking":"/a","signature":"x"},{"text":"/a"}]}"#;
        assert_eq!(
            super::rewrite_unsigned(log, |text| text.replace("/a", "/b")),
            r#"{"cwd":"/b","content":[{"type":"thinking","thinking":"/a","signature":"x"},{"text":"/b"}]}"#
        );
    }
}
