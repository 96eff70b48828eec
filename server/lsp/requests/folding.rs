//! Folds for the trace tree, and in a transcript for each block of text.

use std::ops::Range;

use lsp_types::FoldingRange;
use trajlint_analysis::{Node, NodeKind};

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
    // A line can start only one fold. A step's heading folds that step alone; in a log, a stage has no line of its own.
    lines.sort_by_key(|&(start, end)| (start, if document.transcript.is_some() { end } else { u32::MAX - end }));
    lines.dedup_by_key(|&mut (start, _)| start);
    lines
        .into_iter()
        .map(|(start_line, end_line)| FoldingRange { start_line, end_line, ..Default::default() })
        .collect()
}

fn add_nodes(view: View, nodes: &[Node], extents: &mut Vec<Range<usize>>) {
    for node in nodes {
        let Some(steps) = view.extent(node.steps.clone()) else { continue };
        extents.push(caption(view, node).unwrap_or(steps.start).min(steps.start)..steps.end);
        add_nodes(view, &node.children, extents);
    }
}

/// Where the line starts that introduces a node: an episode's request, or a stage's name.
fn caption(view: View, node: &Node) -> Option<usize> {
    match node.kind {
        NodeKind::Stage(_) => view.transcript()?.stages.get(&node.steps.start).copied(),
        NodeKind::Episode(index) => {
            let request = view.run().prompts[view.analysis().facts().episodes[index].request?].record;
            match view.transcript() {
                Some(transcript) => Some(transcript.map.section_of(request)?.start),
                None => view.shows(request).then_some(request.start),
            }
        }
        NodeKind::Step(_) | NodeKind::Subagent => None,
    }
}
