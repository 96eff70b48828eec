//! A run as the editor shows it, raw or as a transcript: where its steps and its evidence are.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::{Location, Position, Url};
use trajlint_analysis::incidents::Cause;
use trajlint_analysis::{Analysis, Incident};
use trajlint_model::{Evidence, FileId, Link, Run, Span, StepId};
use trajlint_report::transcript::Transcript;

use crate::options::Options;
use crate::positions::Positions;
use crate::protocol::{Form, Target};
use crate::snapshot::Snapshot;
use crate::uri;

/// What a request is about: a log with all its runs, or the transcript of one.
#[derive(Clone)]
pub struct Document {
    pub snapshot: Arc<Snapshot>,
    pub options: Arc<Options>,
    /// As the client spells it.
    pub uri: Url,
    pub log_uri: Url,
    /// A run of the snapshot.
    pub transcript: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub document: &'a Document,
    pub index: usize,
    pub form: Form,
}

impl Document {
    pub fn view(&self, index: usize) -> Option<View<'_>> {
        let form = if self.transcript.is_some() { Form::Transcript } else { Form::Raw };
        (index < self.snapshot.analyses.len()).then_some(View { document: self, index, form })
    }

    /// The runs that it marks up unasked: none in a data set of plain chats.
    pub fn views(&self) -> impl Iterator<Item = View<'_>> + Clone {
        let is_quiet = self.transcript.is_none() && self.snapshot.is_plain_chat;
        self.all_views().take(if is_quiet { 0 } else { usize::MAX })
    }

    /// The runs that it holds.
    pub fn all_views(&self) -> impl Iterator<Item = View<'_>> + Clone {
        let runs = self.transcript.map_or(0..self.snapshot.analyses.len(), |run| run..run + 1);
        runs.filter_map(|index| self.view(index))
    }

    pub fn target(&self, target: &Target) -> Option<View<'_>> {
        if let Some(index) = target.run {
            return self.view(index);
        }
        let under_cursor = target.position.and_then(|position| Some(self.cursor(position)?.view));
        let diagnosed = || self.all_views().find(|view| !view.analysis().diagnoses().is_empty());
        under_cursor.or_else(diagnosed).or_else(|| self.all_views().next())
    }
}

impl<'a> View<'a> {
    pub fn snapshot(self) -> &'a Snapshot {
        &self.document.snapshot
    }

    pub fn analysis(self) -> &'a Analysis {
        &self.snapshot().analyses[self.index]
    }

    pub fn run(self) -> &'a Run {
        self.analysis().run()
    }

    pub fn decisive(self) -> Option<StepId> {
        self.analysis().diagnoses().first()?.decisive()
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// As a transcript, if the client can show one.
    pub fn readable(self) -> Self {
        self.with_form(if self.document.options.plugin.virtual_documents { Form::Transcript } else { Form::Raw })
    }

    /// `None` in the raw view.
    pub fn transcript(self) -> Option<&'a Transcript> {
        (self.form == Form::Transcript).then(|| &self.snapshot().transcript(self.index).0)
    }

    pub fn text(self) -> &'a str {
        self.transcript()
            .map_or_else(|| self.snapshot().trace.source(FileId::MAIN).text(), |transcript| &transcript.text)
    }

    pub fn positions(self) -> &'a Positions {
        match self.form {
            Form::Raw => self.snapshot().positions(FileId::MAIN),
            Form::Transcript => &self.snapshot().transcript(self.index).1,
        }
    }

    pub fn uri(self) -> Url {
        match self.form {
            Form::Raw => self.document.log_uri.clone(),
            Form::Transcript if self.document.transcript == Some(self.index) => self.document.uri.clone(),
            Form::Transcript => self.snapshot().transcript_uri(self.index),
        }
    }

    /// This run, for a command's argument.
    pub fn as_target(self) -> Target {
        Target { uri: self.uri(), position: None, run: Some(self.index) }
    }

    pub fn location(self, offsets: Range<usize>) -> Location {
        Location::new(self.uri(), self.positions().range(offsets))
    }

    /// Where the run begins.
    pub fn top(self) -> Location {
        match self.form {
            Form::Raw => self.record(self.run().span),
            Form::Transcript => self.location(opening(self.text(), 0..usize::MAX)),
        }
    }

    /// The start of a step. In the raw view, that of a subagent can be in another file.
    pub fn step(self, id: StepId) -> Location {
        match self.transcript() {
            Some(transcript) => self.location(opening(self.text(), transcript.steps[id.0].clone())),
            None => self.record(self.run().step(id).span()),
        }
    }

    /// The start of a step, or for one in another file, of the step that started its subagent.
    pub fn step_here(self, id: StepId) -> lsp_types::Range {
        let mut lineage =
            std::iter::successors(Some(id), |&id| Some(self.run().step(id).parent?.step).filter(|&up| up < id));
        let shown = lineage.find(|&id| self.shows(self.run().step(id).span()));
        shown.map_or_else(|| self.top(), |id| self.step(id)).range
    }

    /// Whether `span` is in this view's own document.
    pub fn shows(self, span: Span) -> bool {
        self.form == Form::Transcript || span.file == FileId::MAIN
    }

    /// The start of a record, which is on screen without scrolling sideways.
    pub fn record(self, record: Span) -> Location {
        match self.transcript().map(|transcript| transcript.map.section_of(record)) {
            Some(Some(section)) => self.location(opening(self.text(), section.start..usize::MAX)),
            _ => {
                let text = self.snapshot().trace.source(record.file).text();
                self.raw(Span::new(record.file, opening(text, record.range())))
            }
        }
    }

    /// The very bytes. What a transcript does not show at all is found in its raw file.
    pub fn exact(self, span: Span) -> Location {
        match self.transcript().map(|transcript| transcript.map.text_of(span)) {
            Some(Some(offsets)) => self.location(offsets),
            Some(None) => self.record(span),
            None => self.raw(span),
        }
    }

    pub fn evidence(self, evidence: &Evidence) -> Location {
        let (Some(transcript), Some(step)) = (self.transcript(), evidence.step) else {
            return self.exact(evidence.span);
        };
        // The span may be of text that is not shown, such as an edit's path, or be a whole record.
        let quote = evidence.quote.trim_end_matches('…');
        let shown = transcript.map.text_of(evidence.span);
        let by_words = || {
            let section = transcript.steps[step.0].clone();
            let start = section.start + transcript.text[section].rfind(quote).filter(|_| !quote.is_empty())?;
            Some(start..start + quote.len())
        };
        let is_the_quote = |shown: &Range<usize>| transcript.text[shown.start..].starts_with(quote);
        let offsets = shown.clone().filter(is_the_quote).or_else(by_words).or(shown);
        offsets.map_or_else(|| self.step(step), |offsets| self.location(offsets))
    }

    /// Where an incident shows. A raw record's error lies far to the right, out of sight, so there it is the record.
    pub fn incident(self, incident: &Incident) -> Location {
        match self.form {
            Form::Raw => self.record(incident.record()),
            Form::Transcript => self.evidence(&incident.evidence()),
        }
    }

    /// The start of the step. If other calls come first, that of the call; or its words, where they share one record.
    pub fn cause(self, cause: &Cause) -> Location {
        let Some(call) = cause.call.filter(|call| call.index > 0) else { return self.step(cause.step) };
        let calls = &self.run().step(call.step).calls;
        if calls[call.index].record == calls[call.index - 1].record {
            return self.evidence(&self.analysis().evidence_of(cause));
        }
        self.record(calls[call.index].record)
    }

    pub fn link(self, link: &Link) -> Location {
        match (&link.evidence, link.step) {
            (Some(evidence), _) => self.evidence(evidence),
            (None, Some(step)) => self.step(step),
            (None, None) => self.verdict(),
        }
    }

    /// Where the outcome or the end is recorded.
    pub fn verdict(self) -> Location {
        let record = self.run().verdict.record.or(self.run().ending.record);
        record.map_or_else(|| self.top(), |record| self.record(record))
    }

    /// All the text of `steps` that is in this document.
    pub fn extent(self, steps: Range<usize>) -> Option<Range<usize>> {
        if let Some(transcript) = self.transcript() {
            let steps = &transcript.steps[steps];
            return Some(steps.first()?.start..steps.last()?.end);
        }
        let records =
            self.run().steps[steps].iter().flat_map(|step| step.records.iter().copied().chain(step.result_records()));
        records
            .filter(|&record| self.shows(record))
            .map(Span::range)
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    fn raw(self, span: Span) -> Location {
        let snapshot = self.snapshot();
        let other =
            (span.file != FileId::MAIN).then(|| uri::of_file(snapshot.trace.source(span.file).path())).flatten();
        Location::new(
            other.unwrap_or_else(|| self.document.log_uri.clone()),
            snapshot.positions(span.file).range(span.range()),
        )
    }
}

/// The first words of `whole`: one line of it, or two if the first is only a bracket.
fn opening(text: &str, whole: Range<usize>) -> Range<usize> {
    const LONGEST: usize = 80;
    const SHORTEST: usize = 4;
    let start = text.floor_char_boundary(whole.start);
    let words = &text[start..text.floor_char_boundary(whole.end.clamp(start, start + LONGEST))];
    let line_end = words.bytes().skip(SHORTEST).position(|byte| matches!(byte, b'\n' | b'\r'));
    start..start + line_end.map_or(words.len(), |end| SHORTEST + end)
}

/// A range of no width.
pub fn point(position: Position) -> lsp_types::Range {
    lsp_types::Range::new(position, position)
}
