//! Writing Markdown while noting where each piece of trace text came from.

use std::collections::HashMap;

use trajlint_analysis::{Analysis, Incident};
use trajlint_model::{CallId, Span, StepId, Text};

use super::Transcript;
use super::excerpt::{self, Line, Row};
use super::map::{Piece, Section, Subject};
use super::markdown::is_invisible;
use crate::words::counted;

/// What the agent wrote gets this many times the room of what a tool printed.
const ROOM_FOR_THE_AGENT: usize = 4;
/// So many of a step's errors are looked for in the middle of a long output.
const MOST_ERRORS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    /// Read as source, in an editor.
    Document,
    /// Rendered, in a small window.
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
        Self { analysis, medium, output_lines, out: Transcript::default(), step: None, effects: HashMap::new(), quotes }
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
        self.out.map.add_section(Section { start: self.out.text.len(), subject, record });
    }

    /// `markdown` must hold no trace text but through [`super::markdown`].
    pub fn line(&mut self, markdown: &str) {
        self.out.text.extend([markdown, "\n"]);
    }

    pub fn paragraph(&mut self, markdown: &str) {
        self.out.text.extend([markdown, "\n\n"]);
    }

    pub fn heading(&mut self, level: usize, markdown: &str) {
        match self.medium {
            Medium::Document => self.paragraph(&format!("{} {markdown}", "#".repeat(level.min(6)))),
            Medium::Hover => self.paragraph(&format!("**{markdown}**")),
        }
    }

    /// How many lines of its own words, commands and edits the agent gets.
    pub fn agent_lines(&self) -> usize {
        self.output_lines.saturating_mul(if self.medium == Medium::Document { ROOM_FOR_THE_AGENT } else { 1 })
    }

    pub fn rows<'t>(&mut self, text: &Text, decoded: &'t str) -> impl Iterator<Item = Row<'t>> + use<'t> {
        excerpt::rows(decoded, self.out.map.add_passage(text, decoded.len()))
    }

    /// Wrapped and, in a document, indented: that makes a code block too, and is quieter than a fence.
    pub fn prose(&mut self, text: &Text, limit: usize) {
        let decoded = text.decode();
        let rows = self.rows(text, &decoded).flat_map(Row::wrapped).collect();
        match self.medium {
            Medium::Document => self.block(None, rows, limit),
            Medium::Hover => self.block(Some("text"), rows, limit),
        }
    }

    pub fn listing(&mut self, language: &str, text: &Text, limit: usize) {
        let decoded = text.decode();
        let rows = self.rows(text, &decoded).collect();
        self.block(Some(language), rows, limit);
    }

    /// A fenced block in `language`, or an indented one.
    pub fn block(&mut self, language: Option<&str>, rows: Vec<Row>, limit: usize) {
        let mut quotes = self.quotes.get(&self.step).cloned().unwrap_or_default();
        let calls = self.step.into_iter().flat_map(|step| &self.analysis.facts().step(step).calls);
        let errors = calls.flat_map(|call| &call.failures).map(|failure| &*failure.line);
        quotes.extend(errors.filter(|line| !line.is_empty()).take(MOST_ERRORS));
        quotes.iter_mut().for_each(|quote| *quote = quote.trim_end_matches('…'));
        let lines = excerpt::choose(rows, limit, &quotes);
        if lines.is_empty() {
            return;
        }
        let (start, first_piece) = (self.out.text.len(), self.out.map.pieces.len());
        for line in lines {
            self.out.text += if language.is_some() { "" } else { "    " };
            match line {
                Line::Whole(row) => self.copy(&row, "\n"),
                Line::Cut(row) => self.copy(&row, " …\n"),
                Line::LeftOut(count) => self.line(&format!("⋯ {} left out", counted(count, "line"))),
            }
        }
        if let Some(language) = language {
            // The fence must be longer than any that the text holds, which is known only once it is cleaned.
            let inner =
                self.out.text[start..].lines().map(|line| line.trim_start().bytes().take_while(|&byte| byte == b'`'));
            let fence = "`".repeat(inner.map(Iterator::count).max().unwrap_or(0).max(2) + 1);
            let opening = format!("{fence}{language}\n");
            self.out.text.insert_str(start, &opening);
            self.out.map.pieces[first_piece..].iter_mut().for_each(|piece| piece.at += opening.len());
            self.line(&fence);
        }
        self.out.blocks.push(start..self.out.text.len() - 1);
        self.line("");
    }

    /// Copies a row without its escape codes and control characters.
    fn copy(&mut self, row: &Row, ending: &str) {
        self.out.text.extend(row.prefix.split(is_invisible));
        for visible in anstream::adapter::strip_str(row.text).flat_map(|part| part.split(is_invisible)) {
            let decoded = row.decoded + excerpt::offset_in(row.text, visible);
            self.out.map.add_piece(Piece {
                at: self.out.text.len(),
                length: visible.len(),
                passage: row.passage,
                decoded,
            });
            self.out.text += visible;
        }
        self.out.text += ending;
    }
}
