//! Writing blocks of trace text, while noting where each piece came from.

use std::collections::HashMap;

use trajlint_analysis::{Analysis, Incident};
use trajlint_model::{CallId, FileId, Span, StepId, Text};

use super::excerpt::{self, Line, Row};
use super::map::{Piece, Section, Subject};
use super::markdown::is_invisible;
use super::prose::{self, Mark};
use super::{BlockId, Expanded, Style, Transcript};
use crate::words::counted;

/// What the agent wrote gets this many times the room of what a tool printed.
const ROOM_FOR_THE_AGENT: usize = 4;
/// So many of a step's errors are looked for in the middle of a long output.
const MOST_ERRORS: usize = 16;
/// Past this many bytes a line is cut in a hover.
const LONGEST_IN_A_HOVER: usize = 400;
/// A longer line is data that would fill screens, so the rest of it is left out until the reader asks.
const LONGEST_UNASKED: usize = 10_000;
const INDENT: &str = "  ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    /// Plain text, which the editor wraps and colours.
    Document,
    /// Markdown, rendered in a small window.
    Hover,
}

pub(super) struct Writer<'a> {
    pub analysis: &'a Analysis,
    pub medium: Medium,
    pub output_lines: usize,
    pub out: Transcript,
    /// The step being written.
    pub step: Option<StepId>,
    /// The incidents that each call caused, in a document.
    pub effects: HashMap<CallId, Vec<Incident<'a>>>,
    pub expanded: Expanded,
    /// The record of the section being written, and how many blocks each record has so far.
    record: Option<(FileId, usize)>,
    block_counts: HashMap<Option<(FileId, usize)>, usize>,
    /// The markup of the next block's passages.
    marks: HashMap<usize, Vec<Mark>>,
    /// Evidence, which is shown even from the middle of a long text.
    quotes: HashMap<Option<StepId>, Vec<&'a str>>,
}

impl<'a> Writer<'a> {
    pub fn new(analysis: &'a Analysis, medium: Medium, output_lines: usize) -> Self {
        let links = analysis.diagnoses().iter().flat_map(|diagnosis| &diagnosis.chain);
        let found = analysis.findings().iter().flat_map(|finding| &finding.evidence);
        let mut quotes = HashMap::<_, Vec<_>>::new();
        for evidence in links.flat_map(|link| &link.evidence).chain(found) {
            let line = evidence.quote.lines().map(str::trim).find(|line| !line.is_empty());
            quotes.entry(evidence.step).or_default().extend(line);
        }
        Self {
            analysis,
            medium,
            output_lines,
            out: Transcript::default(),
            step: None,
            effects: HashMap::new(),
            expanded: Expanded::default(),
            record: None,
            block_counts: HashMap::new(),
            marks: HashMap::new(),
            quotes,
        }
    }

    pub fn finish(mut self) -> Transcript {
        self.take()
    }

    /// What has been written, leaving the writer as new.
    pub fn take(&mut self) -> Transcript {
        self.out.map.finish();
        self.out.text.pop();
        self.step = None;
        std::mem::take(&mut self.out)
    }

    pub fn section(&mut self, subject: Subject, record: Option<Span>) {
        self.record = record.map(|record| (record.file, record.start));
        self.out.map.add_section(Section { start: self.out.text.len(), subject, record });
    }

    /// Adds to the line. `text` must be fit for the medium.
    pub fn push(&mut self, text: &str, style: Option<Style>) {
        let start = self.out.text.len();
        self.out.text += text;
        if let Some(style) = style
            && !text.is_empty()
        {
            self.out.styles.push((start..self.out.text.len(), style));
        }
    }

    /// How many lines of its thoughts, commands and edits the agent gets.
    pub fn agent_lines(&self) -> usize {
        self.output_lines.saturating_mul(if self.medium == Medium::Document { ROOM_FOR_THE_AGENT } else { 1 })
    }

    /// How many lines a request or an answer gets. They are what the reader came for, so only a flood is cut.
    pub fn message_lines(&self) -> usize {
        self.agent_lines().saturating_mul(if self.medium == Medium::Document { ROOM_FOR_THE_AGENT } else { 1 })
    }

    pub fn rows<'t>(&mut self, text: &Text, decoded: &'t str) -> impl Iterator<Item = Row<'t>> + use<'t> {
        excerpt::rows(decoded, self.out.map.add_passage(text, decoded.len()))
    }

    /// The rows of text that may be Markdown. Only a hover wraps them: an editor does that for a document.
    pub fn prose_rows<'t>(&mut self, text: &Text, decoded: &'t str) -> Vec<Row<'t>> {
        let mut rows: Vec<_> = self.rows(text, decoded).collect();
        if self.medium == Medium::Hover {
            return rows.into_iter().flat_map(Row::wrapped).collect();
        }
        let Some(passage) = rows.first().map(|row| row.passage) else { return rows };
        let marks = prose::marks(decoded);
        // A fence leaves no empty line behind.
        rows.retain(|row| {
            let end = row.decoded + row.text.len();
            let words = end - row.text.trim_start().len()..end;
            let hides = |mark: &Mark| mark.style.is_none() && mark.range.start <= words.start && end <= mark.range.end;
            words.is_empty() || !prose::within(&marks, &words).iter().any(hides)
        });
        self.marks.insert(passage, marks);
        rows
    }

    pub fn prose(&mut self, text: &Text, style: Option<Style>, limit: usize) {
        let decoded = text.decode();
        let rows = self.prose_rows(text, &decoded).into_iter().map(|row| Row { style, ..row }).collect();
        self.block("text", rows, limit);
        self.space();
    }

    pub fn listing(&mut self, language: &str, text: &Text, limit: usize) {
        let decoded = text.decode();
        let mut rows: Vec<_> = self.rows(text, &decoded).collect();
        for row in &mut rows {
            row.style = match (language, row.text.as_bytes().first()) {
                ("sh", _) => Some(Style::Command),
                ("diff", Some(b'+')) => Some(Style::Added),
                ("diff", Some(b'-')) => Some(Style::Removed),
                _ => None,
            };
        }
        if language == "sh"
            && self.medium == Medium::Document
            && let Some(first) = rows.iter_mut().find(|row| !row.text.trim().is_empty())
        {
            first.prefix = "$ ";
        }
        self.block(language, rows, limit);
    }

    /// Indented in a document, and in a hover fenced as `language`.
    pub fn block(&mut self, language: &str, rows: Vec<Row>, limit: usize) {
        let count = self.block_counts.entry(self.record).or_default();
        let id = BlockId { record: self.record, index: *count };
        *count += 1;
        let (limit, width) = match self.medium {
            Medium::Hover => (limit, LONGEST_IN_A_HOVER),
            Medium::Document if self.expanded.all || self.expanded.blocks.contains(&id) => (usize::MAX, usize::MAX),
            Medium::Document => (limit, LONGEST_UNASKED),
        };
        let (start, marks) = (self.out.text.len(), std::mem::take(&mut self.marks));
        for line in excerpt::choose(rows, limit, width, &self.quotes_here()) {
            match line {
                Line::Whole(row) => self.copy(&row, marks.get(&row.passage), "\n"),
                Line::Cut(row, rest) => {
                    self.copy(&row, marks.get(&row.passage), " …\n");
                    if self.medium == Medium::Document {
                        self.gap(&counted(rest, "character"), id);
                    }
                }
                Line::LeftOut(count) => self.gap(&counted(count, "line"), id),
            }
        }
        if self.out.text.len() == start {
            return;
        }
        match self.medium {
            Medium::Document => self.out.blocks.push(start..self.out.text.len() - 1),
            Medium::Hover => self.fence(start, language),
        }
    }

    fn quotes_here(&self) -> Vec<&'a str> {
        let mut quotes = self.quotes.get(&self.step).cloned().unwrap_or_default();
        let calls = self.step.into_iter().flat_map(|step| self.analysis.facts().step(step).calls.iter());
        let errors = calls.flat_map(|call| &call.failures).map(|failure| &*failure.line);
        quotes.extend(errors.filter(|line| !line.is_empty()).take(MOST_ERRORS));
        quotes.iter().map(|quote| quote.trim_end_matches('…')).collect()
    }

    fn gap(&mut self, amount: &str, block: BlockId) {
        let start = self.out.text.len();
        self.styled_line(&format!("⋯ {amount} left out"), Style::Gap);
        self.out.gaps.push((start..self.out.text.len() - 1, block));
    }

    /// Fences the text from `start` on. The fence must be longer than any that the cleaned text holds.
    fn fence(&mut self, start: usize, language: &str) {
        let inner =
            self.out.text[start..].lines().map(|line| line.trim_start().bytes().take_while(|&byte| byte == b'`'));
        let fence = "`".repeat(inner.map(Iterator::count).max().unwrap_or(0).max(2) + 1);
        self.out.text.insert_str(start, &format!("{fence}{language}\n"));
        self.out.text.extend([&fence, "\n\n"]);
    }

    /// Copies a row without its escape codes, control characters and hidden marks.
    fn copy(&mut self, row: &Row, marks: Option<&Vec<Mark>>, ending: &str) {
        if self.medium == Medium::Document && !(row.prefix.is_empty() && row.text.is_empty()) {
            self.out.text += INDENT;
        }
        self.push(&row.prefix.replace(is_invisible, ""), row.style);
        for visible in anstream::adapter::strip_str(row.text).flat_map(|part| part.split(is_invisible)) {
            let start = row.decoded + excerpt::offset_in(row.text, visible);
            let (mut done, end) = (start, start + visible.len());
            for mark in marks.map_or(&[][..], |marks| prose::within(marks, &(start..end))) {
                let marked = mark.range.start.max(start)..mark.range.end.min(end);
                self.piece(row, done..marked.start, row.style);
                done = marked.end;
                self.push(&mark.padding, mark.style);
                if let Some(style) = mark.style {
                    self.piece(row, marked, row.style.or(Some(style)));
                }
            }
            self.piece(row, done..end, row.style);
        }
        self.out.text += ending;
    }

    /// `range` is in the row's passage.
    fn piece(&mut self, row: &Row, range: std::ops::Range<usize>, style: Option<Style>) {
        let (at, passage) = (self.out.text.len(), row.passage);
        self.out.map.add_piece(Piece { at, length: range.len(), passage, decoded: range.start });
        self.push(&row.text[range.start - row.decoded..range.end - row.decoded], style);
    }
}
