//! From a place in the transcript to the raw log, and back.

use std::ops::Range;

use trajlint_analysis::Part;
use trajlint_model::{FileId, Span, StepId, Text};

#[derive(Debug, Default)]
pub struct Map {
    /// In the order of the transcript.
    sections: Vec<Section>,
    /// In the order of the transcript.
    pub(super) pieces: Vec<Piece>,
    passages: Vec<Passage>,
    sections_by_record: Index,
    passages_by_extent: Index,
}

/// A part of the transcript, which runs until the next one starts.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub start: usize,
    pub subject: Subject,
    /// What it shows of the raw files.
    pub record: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The verdict on top.
    Verdict,
    /// A line that speaks of another place: this step, or else the section's record.
    Reference(Option<StepId>),
    Step(StepId, Part),
    /// A prompt, an event or the verifier's output.
    Other,
}

/// Bytes that were copied from a passage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub at: usize,
    pub length: usize,
    pub passage: usize,
    /// The offset in the passage's decoded text.
    pub decoded: usize,
}

#[derive(Debug)]
struct Passage {
    text: Text,
    decoded_length: usize,
    /// Holds all its pieces, and in a diff those of the other side too.
    pieces: Range<usize>,
}

impl Map {
    pub fn section_at(&self, offset: usize) -> Option<Section> {
        self.sections[..self.sections.partition_point(|section| section.start <= offset)].last().copied()
    }

    /// The place in the raw files of the character at `offset`; for our own words, the start of their record.
    pub fn to_raw(&self, offset: usize) -> Option<Span> {
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.at <= offset)].last();
        let exact = piece.filter(|piece| offset <= piece.at + piece.length).and_then(|piece| {
            let decoded = piece.decoded + offset - piece.at;
            self.passages[piece.passage].text.locate(decoded..decoded)
        });
        exact.or_else(|| self.section_at(offset)?.record).map(|span| Span { end: span.start, ..span })
    }

    /// Where the text at `span` is shown; if it was left out, the nearest text before it. `None` for the log's own syntax.
    pub fn text_of(&self, span: Span) -> Option<Range<usize>> {
        let passage = self.passages_by_extent.find(span.file, span.start)?;
        let start = self.shown_at(passage, span.start)?;
        Some(start..self.shown_at(passage, span.end)?.max(start))
    }

    /// The section for the record that holds `span`.
    pub fn section_of(&self, span: Span) -> Option<Section> {
        Some(self.sections[self.sections_by_record.find(span.file, span.start)?])
    }

    fn shown_at(&self, index: usize, raw: usize) -> Option<usize> {
        let passage = &self.passages[index];
        let (mut low, mut high) = (0, passage.decoded_length);
        while low < high {
            let middle = low.midpoint(high);
            match passage.text.locate(middle..middle).is_some_and(|span| span.start < raw) {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        let mut pieces = self.pieces[passage.pieces.clone()].iter().filter(|piece| piece.passage == index);
        let piece = pieces.clone().rfind(|piece| piece.decoded <= low).or_else(|| pieces.next())?;
        Some(piece.at + low.saturating_sub(piece.decoded).min(piece.length))
    }

    pub(super) fn add_section(&mut self, section: Section) {
        if let Some(record) = section.record.filter(|_| !matches!(section.subject, Subject::Reference(_))) {
            self.sections_by_record.0.push((record, self.sections.len()));
        }
        self.sections.push(section);
    }

    /// Returns the passage's index.
    pub(super) fn add_passage(&mut self, text: &Text, decoded_length: usize) -> usize {
        if let Some(mut extent) = text.span() {
            if extent.range().len() != text.size() {
                // Joined text goes on past its first part.
                extent.end = text.locate(decoded_length..decoded_length).map_or(0, |end| end.end).max(extent.end);
            }
            self.passages_by_extent.0.push((extent, self.passages.len()));
        }
        self.passages.push(Passage {
            text: text.clone(),
            decoded_length,
            pieces: self.pieces.len()..self.pieces.len(),
        });
        self.passages.len() - 1
    }

    pub(super) fn add_piece(&mut self, piece: Piece) {
        self.pieces.push(piece);
        self.passages[piece.passage].pieces.end = self.pieces.len();
    }

    pub(super) fn finish(&mut self) {
        self.sections_by_record.sort();
        self.passages_by_extent.sort();
    }
}

/// Finds the innermost of spans that may nest; of equal ones, the first added.
#[derive(Debug, Default)]
struct Index(Vec<(Span, usize)>);

impl Index {
    fn sort(&mut self) {
        self.0.sort_by_key(|&(span, item)| (span.file, span.start, std::cmp::Reverse((span.end, item))));
    }

    fn find(&self, file: FileId, offset: usize) -> Option<usize> {
        const MOST_NESTED: usize = 64;
        let started = self.0.partition_point(|(span, _)| (span.file, span.start) <= (file, offset));
        let mut candidates = self.0[..started].iter().rev().take(MOST_NESTED);
        candidates.find(|(span, _)| span.touches(file, offset)).map(|&(_, item)| item)
    }
}
