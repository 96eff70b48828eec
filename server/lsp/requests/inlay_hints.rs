//! A summary at the start of each raw record; in a transcript, each step's line in the log.

use std::ops::Range;

use lsp_types::{
    HoverContents, InlayHint, InlayHintLabel, InlayHintTooltip, Position, TextDocumentIdentifier,
    TextDocumentPositionParams,
};
use trajlint_analysis::facts::Status;
use trajlint_model::{CallId, FileId, PromptKind, Span, Step, StepId, Text, one_line};

use crate::cursor::Cursor;
use crate::protocol::Form;
use crate::view::{Document, View};

/// VS Code cuts a hint at 43 characters.
const WIDTH: usize = 40;

pub fn hints(document: &Document, range: lsp_types::Range) -> Option<Vec<InlayHint>> {
    let offsets =
        document.views().next().filter(|_| document.options.plugin.settings.inlay_hints)?.positions().offsets(range);
    let hints = document.views().flat_map(|view| match view.form {
        Form::Raw => of_records(view, &offsets),
        Form::Transcript => of_headings(view, &offsets),
    });
    Some(hints.map(|hint| InlayHint { data: Some(document.uri.as_str().into()), ..hint }).collect())
}

/// Where a hint stands, for `inlayHint/resolve`.
pub fn place(hint: &InlayHint) -> Option<TextDocumentPositionParams> {
    let uri = hint.data.as_ref()?.as_str()?.parse().ok()?;
    Some(TextDocumentPositionParams::new(TextDocumentIdentifier { uri }, hint.position))
}

/// The pointer goes to the hint, which is all that can be read of a record, and there editors ask for no hover.
pub fn tooltip(cursor: Cursor) -> Option<InlayHintTooltip> {
    let HoverContents::Markup(content) = super::hover::hover(cursor)?.contents else { return None };
    Some(content.into())
}

fn of_records(view: View, offsets: &Range<usize>) -> Vec<InlayHint> {
    let is_wanted =
        |record: &Span| record.file == FileId::MAIN && (offsets.start..=offsets.end).contains(&record.start);
    let mut labels = Vec::new();
    for (id, step) in view.run().numbered_steps() {
        let turns = step.records.iter().filter(|record| is_wanted(record));
        labels.extend(turns.map(|&record| (record, turn(view, id, step, record))));
        for (index, call) in step.calls.iter().enumerate() {
            if let Some(result) = call.result.as_ref().filter(|result| is_wanted(&result.record)) {
                labels.push((result.record, outcome(view, CallId { step: id, index }, &result.output)));
            }
        }
        let reply = step.reply.iter().filter(|reply| is_wanted(&reply.record));
        labels.extend(reply.map(|reply| (reply.record, format!("{id} ⊘ {}", words(&reply.text)))));
    }
    for prompt in view.run().prompts.iter().filter(|prompt| is_wanted(&prompt.record)) {
        let speaker = if prompt.kind == PromptKind::Context { "harness" } else { "user" };
        labels.push((prompt.record, format!("{speaker}: {}", words(&prompt.text))));
    }
    labels.sort_by_key(|(record, _)| record.start);
    labels.dedup_by_key(|(record, _)| record.start);
    let hints = labels.into_iter().map(|(record, label)| {
        let (position, label) = (view.positions().position(record.start), one_line(&label, WIDTH));
        // At the margin, equal widths make a column and keep the records aligned.
        hint(position, if position.character == 0 { format!("{label:WIDTH$}") } else { label })
    });
    hints.collect()
}

/// Some formats give the words and each call of a step a record of their own.
fn turn(view: View, id: StepId, step: &Step, record: Span) -> String {
    let number = format!("{id} ");
    let calls: Vec<_> = step.calls.iter().filter(|call| record.touches(call.record.file, call.record.start)).collect();
    if step.records.len() == 1 || (!calls.is_empty() && calls.len() == step.calls.len()) {
        return format!("{number}{}", view.analysis().summary(id).label(WIDTH - number.len()));
    }
    let is_here = |text: &Text| text.span().is_some_and(|span| record.touches(span.file, span.start));
    match calls.first() {
        Some(call) => {
            format!("{number}{} {}", call.tool, words(call.args.first().map_or(&call.input, |arg| &arg.value)))
        }
        None if is_here(&step.message) => format!("{number}says {}", words(&step.message)),
        None if is_here(&step.thought) => format!("{number}thinks {}", words(&step.thought)),
        None => format!("{number}…"),
    }
}

fn outcome(view: View, id: CallId, output: &Text) -> String {
    let facts = view.analysis().facts().call(id);
    let mark = match facts.status {
        Status::Failed => '✗',
        Status::Rejected => '⊘',
        Status::Ok | Status::Pending => '→',
    };
    format!(
        "{} {mark} {}",
        id.step,
        facts.failure.as_ref().map_or_else(|| words(output), |failure| failure.line.clone())
    )
}

fn words(text: &Text) -> String {
    one_line(&anstream::adapter::strip_str(&text.head(10 * WIDTH)).to_string(), WIDTH)
}

fn of_headings(view: View, offsets: &Range<usize>) -> Vec<InlayHint> {
    let headings = view.transcript().into_iter().flat_map(|transcript| view.run().steps.iter().zip(&transcript.steps));
    let hints = headings.filter_map(|(step, section)| {
        let end = section.start + view.text()[section.clone()].lines().next()?.len();
        (offsets.start..=offsets.end).contains(&end).then(|| {
            let mut label =
                format!(" line {}", view.snapshot().positions(step.span().file).position(step.span().start).line + 1);
            if step.usage.output_tokens > 0 {
                label += &format!(" · {} tokens", step.usage.output_tokens);
            }
            hint(view.positions().position(end), label)
        })
    });
    hints.collect()
}

fn hint(position: Position, label: String) -> InlayHint {
    InlayHint {
        position,
        label: InlayHintLabel::String(label),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: Some(true),
        data: None,
    }
}
