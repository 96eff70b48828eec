//! What stands at a position of a document.

use lsp_types::Position;
use trajlint_analysis::incidents::Cause;
use trajlint_analysis::{Incident, Part, Place};
use trajlint_model::{Call, CallId, FileId, Prompt, Span, StepId};
use trajlint_report::transcript::Subject;

use crate::protocol::Form;
use crate::view::{Document, View};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub view: View<'a>,
    /// In the view's text.
    pub offset: usize,
    pub subject: Subject,
    /// The raw record that the cursor is in, or whose text it is on.
    pub record: Option<Span>,
}

impl Document {
    /// `None` between the runs of a log.
    pub fn cursor(&self, position: Position) -> Option<Cursor<'_>> {
        let first = self.all_views().next()?;
        let offset = first.positions().offset(position);
        if let Some(transcript) = first.transcript() {
            let section = transcript.map.section_at(offset)?;
            return Some(Cursor { view: first, offset, subject: section.subject, record: section.record });
        }
        // In indented JSON, the blanks before a record count as part of it.
        let inside = offset + first.text().bytes().skip(offset).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let holds = |span: Span| span.touches(FileId::MAIN, inside);
        let mut views = self.all_views().filter(|view| self.snapshot.analyses.len() == 1 || holds(view.run().span));
        let on_step = views.clone().find_map(|view| {
            let place = view.analysis().place_at(FileId::MAIN, inside)?;
            let part = part_at(view, place, inside);
            Some(Cursor { view, offset, subject: Subject::Step(place.step, part), record: Some(place.record) })
        });
        on_step.or_else(|| {
            let view = views.next()?;
            let prompts = view.run().prompts.iter().map(|prompt| prompt.record);
            let events = view.run().events.iter().map(|event| event.record);
            let records = prompts.chain(events).chain(view.run().ending.record).chain(view.run().verdict.record);
            let record = records.filter(|&record| holds(record)).min_by_key(|record| record.range().len());
            Some(Cursor { view, offset, subject: Subject::Other, record })
        })
    }
}

impl<'a> Cursor<'a> {
    /// The step that it is in, or that its line speaks of.
    pub fn step(self) -> Option<StepId> {
        match self.subject {
            Subject::Step(step, _) | Subject::Reference(Some(step)) => Some(step),
            _ => None,
        }
    }

    pub fn part(self) -> Option<Part> {
        if let Subject::Step(_, part) = self.subject { Some(part) } else { None }
    }

    pub fn prompt(self) -> Option<&'a Prompt> {
        let prompts = &self.view.run().prompts;
        prompts.iter().find(|prompt| self.subject == Subject::Other && Some(prompt.record) == self.record)
    }

    /// The incident whose result or prompt it is in.
    pub fn incident(self) -> Option<Incident<'a>> {
        let analysis = self.view.analysis();
        match self.subject {
            Subject::Step(step, Part::Result(index)) => analysis.incident_at(CallId { step, index }),
            Subject::Other => analysis.correction_in(self.record?),
            _ => None,
        }
    }

    /// On one error of an incident, that error's cause; elsewhere in the incident, all of its causes.
    pub fn causes_here(self) -> Vec<&'a Cause> {
        let Some(incident) = self.incident() else { return Vec::new() };
        match incident.errors().into_iter().find(|(failure, _)| self.is_on_output_line(&failure.line)) {
            Some((_, cause)) => Vec::from_iter(cause),
            None => incident.causes(),
        }
    }

    /// Whether it is on `line` of the output that it is in.
    fn is_on_output_line(self, line: &str) -> bool {
        let Subject::Step(step, Part::Result(index)) = self.subject else { return false };
        if line.is_empty() {
            return false;
        }
        if self.view.form == Form::Transcript {
            return self.run_of(|c| c != '\n').contains(line);
        }
        let result = &self.view.run().call(CallId { step, index }).result;
        result.as_ref().and_then(|it| it.output.find(line)).is_some_and(|span| span.touches(FileId::MAIN, self.offset))
    }

    /// The path, name or number under the cursor; on a transcript's punctuation, the line of code. `None` for the log's
    /// own syntax, and for our words.
    pub fn word(self) -> Option<String> {
        let analysis = self.view.analysis();
        let text = self.view.text();
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let path =
            self.run_of(|c| is_name(c) || "./-".contains(c)).trim_end_matches(['.', '-']).trim_start_matches('-');
        let is_whole = path.contains('/') || path.parse::<f64>().is_ok() || analysis.facts().files.find(path).is_some();
        let mut word = if is_whole { path } else { self.run_of(is_name) };
        if word.is_empty() && self.view.form == Form::Transcript && self.offset < text.len() {
            word = self.run_of(|c| c != '\n').trim_start().trim_start_matches(['+', '-']).trim();
        }
        if self.view.form == Form::Raw && is_json_key(text, word) {
            return None;
        }
        let texts = self.step().into_iter().flat_map(|step| self.view.run().step(step).texts());
        let mut texts = texts.chain(self.prompt().map(|prompt| &prompt.text));
        (word.len() > 1 && texts.any(|text| text.decode().contains(word))).then(|| word.to_owned())
    }

    /// The characters around the cursor that `belongs` accepts.
    fn run_of(self, belongs: impl Fn(char) -> bool) -> &'a str {
        const LONGEST: usize = 300;
        let text = self.view.text();
        let offset = text.floor_char_boundary(self.offset);
        let length = |characters: &mut dyn Iterator<Item = char>| -> usize {
            characters.take(LONGEST).take_while(|&c| belongs(c)).map(char::len_utf8).sum()
        };
        let (start, end) =
            (offset - length(&mut text[..offset].chars().rev()), offset + length(&mut text[offset..].chars()));
        // In raw JSON, the `n` of `\n` is no part of the word that follows it.
        let backslashes = text[..start].bytes().rev().take_while(|&byte| byte == b'\\').count();
        let word = &text[start..end];
        match word.bytes().next() {
            Some(b'u') if self.view.form == Form::Raw && backslashes % 2 == 1 => word.get(5..).unwrap_or_default(),
            Some(b'n' | b't' | b'r') if self.view.form == Form::Raw && backslashes % 2 == 1 => &word[1..],
            _ => word,
        }
    }
}

/// One record can hold the results of several calls, and then the one whose output is at `offset` is meant.
fn part_at(view: View, place: Place, offset: usize) -> Part {
    if !matches!(place.part, Part::Result(_)) {
        return place.part;
    }
    let holds = |call: &Call| {
        let output = call.result.as_ref().and_then(|result| result.output.span());
        output.is_some_and(|span| span.touches(FileId::MAIN, offset))
    };
    view.run().step(place.step).calls.iter().position(holds).map_or(place.part, Part::Result)
}

/// `word` is a part of `text`.
fn is_json_key(text: &str, word: &str) -> bool {
    let end = word.as_ptr().addr().wrapping_sub(text.as_ptr().addr()).wrapping_add(word.len());
    text.get(end..).is_some_and(|rest| rest.starts_with("\":"))
}
