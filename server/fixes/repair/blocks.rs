//! Damage inside a message of a Claude Code session.

use std::collections::HashMap;

use trajlint_model::Span;

use super::{Damaged, chain, framing, replacement};
use crate::Replacement;
use crate::json::signed_blocks;

pub fn replace_surrogates(log: &Damaged) -> Vec<Replacement> {
    let in_one_record = log.spans.chunk_by(|a, b| log.index_at(*a) == log.index_at(*b));
    let unsigned = in_one_record.flat_map(|spans| {
        let signed = log.record_at(spans[0]).map(signed_blocks).unwrap_or_default();
        spans.iter().filter(move |span| !signed.iter().any(|block| block.contains(&span.start)))
    });
    unsigned.map(|&span| replacement(span, r"\ufffd")).collect()
}

pub fn replace_images(log: &Damaged) -> Vec<Replacement> {
    let placeholder = r#"{"type":"text","text":"[An image was removed here: it was too large to send.]"}"#;
    log.spans.iter().map(|&span| replacement(span, placeholder)).collect()
}

/// Removes the damaged blocks, and a record that has no others.
pub fn remove(log: &Damaged) -> Vec<Replacement> {
    let (mut replacements, mut heirs) = (Vec::new(), HashMap::new());
    for spans in log.spans.chunk_by(|a, b| log.index_at(*a) == log.index_at(*b)) {
        let Some(record) = log.record_at(spans[0]) else { continue };
        let blocks: Vec<_> = record.at("message.content").items().map(|block| block.span()).collect();
        let is_damaged = |block: &Span| spans.binary_search(block).is_ok();
        let Some(first_kept) = blocks.iter().position(|block| !is_damaged(block)) else {
            let parent = record.get("parentUuid").raw();
            heirs.insert(record.get("uuid").raw(), heirs.get(parent).copied().unwrap_or(parent));
            replacements.push(framing::removal(log.text, record.span()));
            continue;
        };
        // Each goes with one comma: those that open the list with the one after, the others with the one before.
        replacements.push(replacement(Span { end: blocks[first_kept].start, ..blocks[0] }, ""));
        let later = blocks[first_kept..].windows(2).filter(|pair| is_damaged(&pair[1]));
        replacements.extend(later.map(|pair| replacement(Span { start: pair[0].end, ..pair[1] }, "")));
    }
    replacements.extend(chain::redirect(log, &heirs));
    replacements
}
