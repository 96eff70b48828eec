//! SWE-bench's rows, as JSON Lines or as one JSON list.

use std::ops::Range;
use std::sync::Arc;

use trajlint_formats::json::{Document, Node, Records};
use trajlint_model::{FileId, Reference, Source};

use super::{Content, Entry, TELLING_LENGTH, opening};

#[derive(Debug)]
pub struct Row {
    file: Arc<Source>,
    range: Range<usize>,
}

pub fn entries(file: &Arc<Source>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for record in Records::new(file) {
        let row = record.root();
        // A log may record the row of its own task.
        if !row.get("patch").is_string() || !row.has("test_patch") {
            if entries.is_empty() {
                break;
            }
            continue;
        }
        entries.push(Entry {
            id: row.get("instance_id").owned(),
            task: opening(&row.get("problem_statement").text().head(4 * TELLING_LENGTH)),
            content: Content::Row(Row { file: file.clone(), range: row.span().range() }),
        });
    }
    entries
}

pub fn reference(row: &Row, sources: &mut Vec<Arc<Source>>) -> Reference {
    let source = row.file.excerpt(FileId(sources.len() as u32), row.range.clone());
    sources.push(source.clone());
    let end = source.text().len();
    let Some(document) = Document::parse(&source, end - row.range.len()..end) else { return Reference::default() };
    let row = document.root();
    Reference {
        task: row.get("problem_statement").text(),
        fix: row.get("patch").text(),
        test_patch: row.get("test_patch").text(),
        new_tests: names(row.any(&["FAIL_TO_PASS", "fail_to_pass"])),
        ..Reference::default()
    }
}

/// The published data has the list as JSON inside a string.
fn names(list: Node) -> Vec<String> {
    match list.string() {
        Some(text) => serde_json::from_str(&text).unwrap_or_default(),
        None => list.items().filter_map(Node::owned).collect(),
    }
}
