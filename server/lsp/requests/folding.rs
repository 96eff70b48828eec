//! Folds for the trace tree, and in a transcript for each block of text.

use lsp_types::FoldingRange;
use trajlint_analysis::Node;

use crate::view::{Document, View};

pub fn folds(document: &Document) -> Vec<FoldingRange> {
    let mut lines = Vec::new();
    for view in document.views() {
        let mut extents = Vec::new();
        add_nodes(view, &view.analysis().tree(), &mut extents);
        if let Some(transcript) = view.transcript() {
            extents.extend(transcript.steps.iter().chain(&transcript.blocks).cloned());
        }
        let ranges = extents.into_iter().map(|extent| view.positions().range(extent));
        lines.extend(ranges.map(|range| (range.start.line, range.end.line)).filter(|(start, end)| start < end));
    }
    // A line can start only one fold. It goes to the smallest, so that folding a step never hides its whole stage.
    lines.sort();
    lines.dedup_by_key(|&mut (start, _)| start);
    lines
        .into_iter()
        .map(|(start_line, end_line)| FoldingRange { start_line, end_line, ..Default::default() })
        .collect()
}

fn add_nodes(view: View, nodes: &[Node], extents: &mut Vec<std::ops::Range<usize>>) {
    for node in nodes {
        extents.extend(view.extent(node.steps.clone()));
        add_nodes(view, &node.children, extents);
    }
}
