//! Mending damage that stops a log from loading or resuming.
//!
//! One kind is mended at a time and the log is read again after each, so that no two repairs can collide.

mod blocks;
mod chain;
mod framing;

use std::sync::Arc;

use trajlint_formats::NoFiles;
use trajlint_formats::json::{Document, Node, Records};
use trajlint_model::{Damage, DamageKind, FileId, Source, Span, Trace};

use crate::hunks::replaced;
use crate::{Change, Error, Fix, Fixer, Kind, Plan, Replacement};

type Mend = fn(&Damaged) -> Vec<Replacement>;

const REPAIRS: [(DamageKind, &str, Mend); 10] = [
    (DamageKind::StrayText, "stray text", framing::remove_stray_text),
    (DamageKind::BrokenRecord, "broken record", framing::remove_broken_records),
    (DamageKind::CutEnd, "cut end", framing::close_end),
    (DamageKind::JoinedRecords, "joined records", framing::split_lines),
    (DamageKind::LoneSurrogate, "half a character", blocks::replace_surrogates),
    (DamageKind::OversizedImage, "oversized image", blocks::replace_images),
    (DamageKind::DanglingParent, "missing parent", chain::relink),
    (DamageKind::EmptyTextBlock, "empty text block", blocks::remove),
    (DamageKind::OrphanResult, "result without a call", blocks::remove),
    (DamageKind::UnansweredCall, "call without a result", chain::answer_calls),
];

/// A log with its damage of one kind.
struct Damaged<'a> {
    trace: &'a Trace,
    text: &'a str,
    records: Vec<Document>,
    /// In order.
    spans: Vec<Span>,
}

impl Damaged<'_> {
    fn index_at(&self, span: Span) -> Option<usize> {
        let index = self.records.partition_point(|record| record.root().span().end <= span.start);
        self.records.get(index).filter(|record| record.root().span().start <= span.start).map(|_| index)
    }

    fn record_at(&self, span: Span) -> Option<Node<'_>> {
        Some(self.records[self.index_at(span)?].root())
    }
}

impl Fixer<'_> {
    pub(crate) fn repair_offer(&self) -> Option<Fix> {
        let found = counted(&self.trace.damage);
        (!found.is_empty()).then(|| Fix { kind: Kind::Repair, title: format!("Repair the log: {found}"), step: None })
    }

    pub(crate) fn repair(&self) -> Result<Plan, Error> {
        let source = self.trace.source(FileId::MAIN);
        let mended = mend(self.trace.clone());
        let replacements = differences(source.text(), mended.source(FileId::MAIN).text());
        let left = counted(&mended.damage);
        if replacements.is_empty() {
            let problem = if left.is_empty() {
                "the log has no damage to repair".to_owned()
            } else {
                format!("this damage cannot be repaired without losing records or changing a signed block: {left}")
            };
            return Err(Error(problem));
        }
        let note = if left.is_empty() {
            format!("Repaired: {}.", counted(&self.trace.damage))
        } else {
            format!("Repaired in part. What is left: {left}.")
        };
        Ok(Plan { changes: vec![Change::Edit { source: source.clone(), replacements }], note })
    }
}

/// The log's text with all of its damage mended that can be.
pub fn mended(text: String) -> String {
    let source = Source::new(FileId::MAIN, "", text);
    read(source.clone()).map_or(source, |trace| mend(trace).source(FileId::MAIN).clone()).text().to_owned()
}

fn read(source: Arc<Source>) -> Option<Trace> {
    trajlint_formats::read(source, &NoFiles).ok()
}

fn mend(mut trace: Trace) -> Trace {
    // A second round is for the copies of a removed record, which the reader had passed over as repeats.
    for (kind, _, mend) in REPAIRS.iter().chain(&REPAIRS) {
        let spans: Vec<_> = of_kind(&trace.damage, *kind).collect();
        if spans.is_empty() {
            continue;
        }
        let source = trace.source(FileId::MAIN);
        let mut replacements =
            mend(&Damaged { trace: &trace, text: source.text(), records: Records::new(source).collect(), spans });
        replacements.sort_by_key(|it| (it.range.start, it.range.end));
        replacements.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        trace = read(Source::new(FileId::MAIN, source.path(), replaced(source.text(), &replacements))).unwrap_or(trace);
    }
    trace
}

fn of_kind(damage: &[Damage], kind: DamageKind) -> impl Iterator<Item = Span> {
    damage.iter().filter(move |it| it.kind == kind && it.span.file == FileId::MAIN).map(|it| it.span)
}

/// Such as "missing parent (3), cut end".
fn counted(damage: &[Damage]) -> String {
    let named = REPAIRS.iter().filter_map(|(kind, name, _)| match of_kind(damage, *kind).count() {
        0 => None,
        1 => Some((*name).to_owned()),
        count => Some(format!("{name} ({count})")),
    });
    named.collect::<Vec<_>>().join(", ")
}

/// From `old` to `new`, leaving out the bytes that they share.
fn differences(old: &str, new: &str) -> Vec<Replacement> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut replacements, mut at) = (Vec::new(), 0);
    for stretch in trajlint_analysis::diff::stretches(&old_lines, &new_lines) {
        let length: usize = old_lines[stretch.old].iter().map(|line| line.len()).sum();
        if !stretch.is_equal {
            let (old, new) = (&old[at..at + length], new_lines[stretch.new].concat());
            let Replacement { range, text } = Replacement::between(old, &new, |c| c != '\r');
            replacements.push(Replacement { range: at + range.start..at + range.end, text });
        }
        at += length;
    }
    replacements
}

fn replacement(span: Span, text: impl Into<String>) -> Replacement {
    Replacement { range: span.range(), text: text.into() }
}
