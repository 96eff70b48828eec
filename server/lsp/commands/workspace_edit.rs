//! A fix's changes to files, in the form that the client takes.

use std::collections::HashMap;

use anyhow::{Context, Result};
use lsp_types::*;
use trajlint_fixes::{Change, Fix};

use crate::options::Options;
use crate::positions::Positions;
use crate::uri;
use crate::view::View;

/// Editors take seconds over a larger edit.
const LARGEST_CREATED: usize = 16 << 20;
const CONFIRM: &str = "confirm";

pub fn can_create(options: &Options, text: &str) -> bool {
    options.lists("/workspace/workspaceEdit/resourceOperations", "create") && text.len() <= LARGEST_CREATED
}

/// Where a change can be seen.
pub fn location(view: View, change: &Change) -> Option<Location> {
    let range = match change {
        Change::Create { .. } => Range::default(),
        Change::Edit { .. } => text_edits(view, change).first()?.range,
    };
    Some(Location::new(document(view, change).ok()?.uri, range))
}

pub fn of_changes(view: View, fix: &Fix, changes: Vec<Change>) -> Result<WorkspaceEdit> {
    let options = &view.document.options;
    let creates = changes.iter().any(|change| matches!(change, Change::Create { .. }));
    if !creates && !options.has("/workspace/workspaceEdit/documentChanges") {
        let edits = changes.iter().map(|change| Ok((document(view, change)?.uri, text_edits(view, change))));
        return Ok(WorkspaceEdit::new(edits.collect::<Result<_>>()?));
    }

    let is_previewed = fix.kind.needs_confirmation() && options.has("/workspace/workspaceEdit/changeAnnotationSupport");
    let annotation_id = is_previewed.then(|| CONFIRM.to_owned());
    let mut operations = Vec::new();
    for change in &changes {
        let text_document = document(view, change)?;
        if matches!(change, Change::Create { .. }) {
            let file =
                CreateFile { uri: text_document.uri.clone(), options: None, annotation_id: annotation_id.clone() };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(file)));
        }
        let edits = text_edits(view, change).into_iter().map(|text_edit| match annotation_id.clone() {
            Some(annotation_id) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id }),
            None => OneOf::Left(text_edit),
        });
        operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits: edits.collect() }));
    }
    let annotation =
        ChangeAnnotation { label: crate::editor::inert(&fix.title), needs_confirmation: Some(true), description: None };
    Ok(WorkspaceEdit {
        changes: None,
        document_changes: Some(DocumentChanges::Operations(operations)),
        change_annotations: annotation_id.map(|id| HashMap::from([(id, annotation)])),
    })
}

/// With its version where we know it, so that the editor refuses an edit for text that has changed.
fn document(view: View, change: &Change) -> Result<OptionalVersionedTextDocumentIdentifier> {
    let (uri, version) = match change.path() == view.snapshot().path {
        true => (view.document.log_uri.clone(), view.snapshot().version),
        false => (uri::of_file(change.path()).context("the fix is for a file with no absolute path")?, None),
    };
    Ok(OptionalVersionedTextDocumentIdentifier { uri, version })
}

fn text_edits(view: View, change: &Change) -> Vec<TextEdit> {
    match change {
        Change::Create { text, .. } => vec![TextEdit::new(Range::default(), text.clone())],
        Change::Edit { source, replacements } => {
            let positions = Positions::new(source.text(), view.document.options.encoding);
            replacements.iter().map(|it| TextEdit::new(positions.range(it.range.clone()), it.text.clone())).collect()
        }
    }
}
