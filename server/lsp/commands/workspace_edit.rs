//! A fix's changes to files, in the form that the client takes.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::*;
use trajlint_fixes::{Change, Replacement};
use trajlint_model::FileId;

use crate::options::Options;
use crate::positions::{BYTE_ORDER_MARK, Positions};
use crate::uri;
use crate::view::View;

/// Editors take seconds over a larger edit.
const LARGEST_CREATED: usize = 16 << 20;

/// Asked to create a file that exists, Neovim empties it. The server refuses to.
pub fn can_create(options: &Options, path: &Path, text: &str) -> bool {
    options.lists("/workspace/workspaceEdit/resourceOperations", "create")
        && text.len() <= LARGEST_CREATED
        && path.symlink_metadata().is_err()
}

/// Where a change can be seen.
pub fn location(view: View, change: &Change) -> Option<Location> {
    let range = match change {
        Change::Create { .. } => Range::default(),
        Change::Edit { .. } => text_edits(view, change).first()?.range,
    };
    Some(Location::new(document(view, change).ok()?.uri, range))
}

pub fn of_changes(view: View, changes: Vec<Change>) -> Result<WorkspaceEdit> {
    let options = &view.document.options;
    // Either allows `documentChanges`, and Neovim declares only the second.
    let declared = ["/workspace/workspaceEdit/documentChanges", "/workspace/workspaceEdit/resourceOperations"];
    if !declared.iter().any(|pointer| options.has(pointer)) {
        let edits = changes.iter().map(|change| Ok((document(view, change)?.uri, text_edits(view, change))));
        return Ok(WorkspaceEdit::new(edits.collect::<Result<_>>()?));
    }

    let mut operations = Vec::new();
    for change in &changes {
        let text_document = document(view, change)?;
        if matches!(change, Change::Create { .. }) {
            let file = CreateFile { uri: text_document.uri.clone(), options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(file)));
        }
        let edits = text_edits(view, change).into_iter().map(OneOf::Left);
        operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits: edits.collect() }));
    }
    Ok(WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..Default::default() })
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
            let positions = match Arc::ptr_eq(source, view.snapshot().trace.source(FileId::MAIN)) {
                true => view.snapshot().positions(FileId::MAIN).clone(),
                false => Positions::of_file(source.text(), view.document.options.encoding),
            };
            let edit = |Replacement { range, text }: &Replacement| {
                // The editor keeps the file's own mark.
                let text = text.strip_prefix(BYTE_ORDER_MARK).filter(|_| range.start == 0).unwrap_or(text);
                TextEdit::new(positions.range(range.clone()), text.to_owned())
            };
            replacements.iter().map(edit).collect()
        }
    }
}
