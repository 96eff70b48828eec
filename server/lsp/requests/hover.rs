//! A step as thought, action and result, and then why it matters.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use trajlint_report::transcript::{self, Subject};

use crate::cursor::Cursor;
use crate::protocol::Form;

pub fn hover(cursor: Cursor) -> Option<Hover> {
    let (view, analysis) = (cursor.view, cursor.view.analysis());
    let is_on_heading = |step| view.step(step).range.start.line == view.positions().position(cursor.offset).line;
    let value = match (view.form, cursor.subject) {
        // The text under the cursor is readable already.
        (Form::Transcript, Subject::Step(step, _)) if !is_on_heading(step) => transcript::significance(analysis, step),
        (_, Subject::Step(step, _) | Subject::Reference(Some(step))) => transcript::step(analysis, step),
        (Form::Transcript, _) => return None,
        (Form::Raw, _) => match cursor.prompt() {
            Some(prompt) => transcript::prompt(analysis, prompt),
            None => transcript::verdict(analysis),
        },
    };
    let formats = "/textDocument/hover/contentFormat";
    let is_plain = view.document.options.has(formats) && !view.document.options.lists(formats, "markdown");
    let kind = if is_plain { MarkupKind::PlainText } else { MarkupKind::Markdown };
    (!value.is_empty()).then_some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: None })
}
