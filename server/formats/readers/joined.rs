//! Records that share a line. Claude Code and Codex skip such a line when they resume, which seldom costs anything.

use std::ops::Range;

use rustc_hash::FxHashSet;
use trajlint_model::{DamageKind, FileId, Run, Span};

use crate::json::Records;
use crate::log::Log;

/// Takes back the reports of those lines that hold nothing which a resume needs.
pub fn excuse(log: &Log, runs: &[Run]) {
    if !log.damage().iter().any(|damage| damage.kind == DamageKind::JoinedRecords) {
        return;
    }
    let needed: FxHashSet<usize> = runs.iter().flat_map(conversation).map(|record| record.start).collect();
    let mut lines: Vec<Line> = Vec::new();
    let text = log.source().text();
    for document in Records::new(log.source()) {
        let (span, record) = (document.root().span(), document.root());
        if lines.last().is_none_or(|line| text[line.range.end..span.start].contains('\n')) {
            lines.push(Line { range: span.range(), ..Line::default() });
        }
        let Some(line) = lines.last_mut() else { continue };
        (line.range.end, line.records) = (span.end, line.records + 1);
        // Later records of Claude Code hang on one that has a uuid, unless it only reports progress.
        if needed.contains(&span.start) || record.has("uuid") && record.get("type").word() != "progress" {
            line.needed.push(record.get("uuid").owned());
        }
    }
    // Claude Code often writes a record again after the line that it has spoiled.
    let alone = lines.iter().filter(|line| line.records == 1);
    let seen_whole: FxHashSet<_> = alone.flat_map(|line| line.needed.iter().flatten()).collect();
    let is_lost = |uuid: &Option<String>| uuid.as_ref().is_none_or(|uuid| !seen_whole.contains(uuid));
    let lossy: Vec<_> = lines.iter().map(|line| line.needed.iter().any(is_lost)).collect();
    log.retain_damage(|damage| {
        if damage.kind != DamageKind::JoinedRecords || damage.span.file != FileId::MAIN {
            return true;
        }
        lossy.get(lines.partition_point(|line| line.range.end <= damage.span.start)) != Some(&false)
    });
}

#[derive(Default)]
struct Line {
    range: Range<usize>,
    records: usize,
    /// The uuid, where there is one, of each record on it that a resume needs.
    needed: Vec<Option<String>>,
}

fn conversation(run: &Run) -> impl Iterator<Item = Span> {
    let steps = run.steps.iter().flat_map(|step| step.records.iter().copied().chain(step.result_records()));
    let others = run.prompts.iter().map(|prompt| prompt.record).chain(run.events.iter().map(|event| event.record));
    let header = Span { end: run.span.start, ..run.span };
    steps.chain(others).chain([header]).filter(|record| record.file == FileId::MAIN)
}
