//! A summary at the start of each raw record; in a transcript, each step's line in the log.

use std::ops::Range;

use lsp_types::{
    HoverContents, InlayHint, InlayHintLabel, InlayHintTooltip, Position, TextDocumentIdentifier,
    TextDocumentPositionParams,
};
use trajlint_analysis::facts::Status;
use trajlint_model::{CallId, FileId, Prompt, PromptKind, Span, Step, StepId, Text, one_line};
use trajlint_report::cost::Spending;

use crate::cursor::Cursor;
use crate::protocol::Form;
use crate::view::{Document, View};

/// VS Code cuts a hint at 43 characters.
const WIDTH: usize = 40;
/// A whole log can be one line, and VS Code draws no more hints than this at once.
const MOST_ON_A_LINE: usize = 1_500;

/// What a record holds.
enum Holds<'a> {
    Turn(StepId),
    Result(CallId, &'a Text),
    Reply(StepId, &'a Text),
    Prompt(&'a Prompt),
}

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
    let (records, text) = (records(view, offsets), view.text().as_bytes());
    let lines = records.chunk_by(|(a, _), (b, _)| memchr::memchr(b'\n', &text[a.start..b.start]).is_none());
    let hints = lines.flat_map(|line| line.iter().take(MOST_ON_A_LINE)).map(|(record, holds)| {
        let (position, label) =
            (view.positions().position(record.start), one_line(&label(view, *record, holds), WIDTH));
        // At the margin, equal widths make a column and keep the records aligned.
        hint(position, if position.character == 0 { format!("{label:WIDTH$}") } else { label })
    });
    hints.collect()
}

/// Those that start within `offsets`, in order.
fn records<'a>(view: View<'a>, offsets: &Range<usize>) -> Vec<(Span, Holds<'a>)> {
    let of_steps = view.run().numbered_steps().flat_map(|(id, step)| {
        let turns = step.records.iter().map(move |&record| (record, Holds::Turn(id)));
        let results = step.calls.iter().enumerate().filter_map(move |(index, call)| {
            let result = call.result.as_ref()?;
            Some((result.record, Holds::Result(CallId { step: id, index }, &result.output)))
        });
        turns.chain(results).chain(step.reply.iter().map(move |reply| (reply.record, Holds::Reply(id, &reply.text))))
    });
    let mut records: Vec<_> = of_steps
        .chain(view.run().prompts.iter().map(|prompt| (prompt.record, Holds::Prompt(prompt))))
        .filter(|(record, _)| record.file == FileId::MAIN && (offsets.start..=offsets.end).contains(&record.start))
        .collect();
    records.sort_by_key(|(record, _)| record.start);
    records.dedup_by_key(|(record, _)| record.start);
    records
}

fn label(view: View, record: Span, holds: &Holds) -> String {
    match *holds {
        Holds::Turn(id) => turn(view, id, view.run().step(id), record),
        Holds::Result(id, output) => outcome(view, id, output),
        Holds::Reply(id, text) => format!("{id} ⊘ {}", words(text)),
        Holds::Prompt(prompt) if prompt.kind == PromptKind::Context => format!("harness: {}", words(&prompt.text)),
        Holds::Prompt(prompt) if prompt.kind == PromptKind::Guard => {
            format!("guard: {}", trajlint_report::guard::aftermath(view.analysis(), prompt))
        }
        Holds::Prompt(prompt) => format!("user: {}", words(&prompt.text)),
    }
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
    format!("{} {mark} {}", id.step, facts.failure().map_or_else(|| words(output), |failure| failure.line.clone()))
}

fn words(text: &Text) -> String {
    one_line(&anstream::adapter::strip_str(&text.head(10 * WIDTH)).to_string(), WIDTH)
}

/// After each step's heading its line in the log and its tokens, and after each request's the tokens of all its steps.
fn of_headings(view: View, offsets: &Range<usize>) -> Vec<InlayHint> {
    let Some(transcript) = view.transcript() else { return Vec::new() };
    let run = view.run();
    let end_of_line = |start: usize| {
        let end = start + view.text()[start..].lines().next()?.len();
        (offsets.start..=offsets.end).contains(&end).then(|| view.positions().position(end))
    };
    let mut hints = Vec::new();
    for (index, (step, section)) in run.steps.iter().zip(&transcript.steps).enumerate() {
        let Some(position) = end_of_line(section.start) else { continue };
        let line = view.snapshot().positions(step.span().file).position(step.span().start).line + 1;
        let spent = Spending::of(run, index..index + 1).label().map(|label| format!(" · {label}"));
        hints.push(hint(position, format!(" line {line}{}", spent.unwrap_or_default())));
    }
    for (episode, number) in view.analysis().facts().episodes.iter().zip(1..) {
        let heading = episode.request.and_then(|request| transcript.requests.get(&request));
        let Some(position) = heading.and_then(|&start| end_of_line(start)) else { continue };
        let spent = Spending::of(run, episode.steps.clone()).label().map(|label| format!(" · {label}"));
        hints.push(hint(position, format!(" request {number}{}", spent.unwrap_or_default())));
    }
    for (line, _) in &transcript.gaps {
        hints.extend(end_of_line(line.start).map(|position| hint(position, " Enter shows them".to_owned())));
    }
    hints.sort_by_key(|hint| hint.position);
    hints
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
