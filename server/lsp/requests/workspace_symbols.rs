//! Finding a step in any open log by its number, tool, command or file.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::SymbolInformation;

use super::outline::{information, remark, step_kind, step_name};
use crate::server::{Server, lock, off_thread};
use crate::view::View;

const MOST: usize = 200;

pub async fn search(server: &Arc<Server>, query: String) -> Result<Vec<SymbolInformation>> {
    let mut documents = lock(&server.logs).documents(&server.editor.options());
    documents.sort_by(|a, b| a.uri.cmp(&b.uri));
    off_thread(move || {
        let query = query.to_lowercase();
        Ok(documents
            .iter()
            .flat_map(|document| document.views())
            .flat_map(|view| matches(view, &query))
            .take(MOST)
            .collect())
    })
    .await
}

fn matches(view: View, query: &str) -> impl Iterator<Item = SymbolInformation> {
    view.run().numbered_steps().filter_map(move |(step, _)| {
        let analysis = view.analysis();
        let name = step_name(analysis, step)
            + &remark(analysis, step).map(|remark| format!(" ({remark})")).unwrap_or_default();
        let lowered = name.to_lowercase();
        let is_match = query.split_whitespace().all(|word| lowered.contains(word));
        is_match
            .then(|| information(name, step_kind(view, step), view.step(step), Some(view.snapshot().name(view.index))))
    })
}
