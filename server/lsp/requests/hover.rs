//! What went wrong at a step and why; the step as thought, action and result; and what it led to.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use trajlint_analysis::Part;
use trajlint_report::transcript::{self, Subject};

use crate::cursor::Cursor;
use crate::protocol::Form;

pub fn hover(cursor: Cursor) -> Option<Hover> {
    let (view, analysis) = (cursor.view, cursor.view.analysis());
    let is_on_heading = |step| view.step(step).range.start.line == view.positions().position(cursor.offset).line;
    let is_after_the_steps = || view.extent(0..view.run().steps.len()).is_none_or(|steps| steps.end < cursor.offset);
    let part = cursor.part().unwrap_or(Part::Turn);
    let mut value = match (view.form, cursor.subject) {
        // The text under the cursor is readable already.
        (Form::Transcript, Subject::Step(step, _)) if !is_on_heading(step) => {
            transcript::significance(analysis, step, part)
        }
        (_, Subject::Step(step, _) | Subject::Reference(Some(step))) => transcript::step(analysis, step, part),
        (Form::Transcript, Subject::Other) if cursor.prompt().is_none() && is_after_the_steps() => {
            transcript::verdict(analysis)
        }
        (Form::Transcript, _) => transcript::correction(analysis, cursor.prompt()?),
        (Form::Raw, _) => match cursor.prompt() {
            Some(prompt) => transcript::prompt(analysis, prompt),
            None => transcript::verdict(analysis),
        },
    };
    value.extend(similar_cases(cursor));
    let formats = "/textDocument/hover/contentFormat";
    let is_plain = view.document.options.has(formats) && !view.document.options.lists(formats, "markdown");
    let kind = if is_plain { MarkupKind::PlainText } else { MarkupKind::Markdown };
    (!value.is_empty()).then_some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: None })
}

fn similar_cases(cursor: Cursor) -> Option<String> {
    const MOST: usize = 3;
    let (analysis, step) = (cursor.view.analysis(), cursor.step()?);
    let diagnosis = analysis.diagnoses().iter().find(|diagnosis| diagnosis.decisive() == Some(step))?;
    let cases = cursor.view.snapshot().project.cases().of_all_projects().similar(analysis, diagnosis, MOST);
    let items: String = cases.iter().map(|case| format!("- {}\n", transcript::sentence(&case.to_string()))).collect();
    (!items.is_empty()).then(|| format!("\n**Similar cases**\n\n{items}"))
}
