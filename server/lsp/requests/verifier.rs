//! Go to definition in a verifier's log, which is a file of its own and no trace.

use std::path::Path;
use std::sync::Arc;

use lsp_types::{Location, Url};
use trajlint_model::FileId;
use trajlint_project::discover;

use crate::server::{Server, lock, off_thread};
use crate::uri;
use crate::view::{Document, View};

fn log_of(view: View<'_>) -> Option<&Path> {
    let file = view.run().verdict.output.span()?.file;
    (file != FileId::MAIN).then(|| view.snapshot().trace.source(file).path())
}

/// The decisive step of the run that this file judges: one that is open, or else the one in the same trial's folder.
pub async fn definition(server: &Arc<Server>, file: &Url) -> Option<Location> {
    let path = uri::file_path(file)?;
    let mut documents = lock(&server.logs).documents(&server.editor.options());
    let output = path.clone();
    for log in off_thread(move || Ok(discover::judged_by(&output))).await.ok()? {
        documents.extend(server.document(uri::of_file(&log)?, None).await);
    }
    off_thread(move || Ok(documents.iter().find_map(|document| decisive_step(document, &path)))).await.ok()?
}

fn decisive_step(document: &Document, output: &Path) -> Option<Location> {
    let view = document.all_views().find(|&view| log_of(view) == Some(output))?;
    Some(view.readable().step(view.decisive()?))
}
