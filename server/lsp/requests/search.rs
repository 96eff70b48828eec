//! Searching the workspace's sessions, and going to a hit.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use lsp_types::{Location, Url};
use serde::{Deserialize, Serialize};
use trajlint_model::{FileId, Span, StepId};
use trajlint_project::sessions::{Filters, Found, Sessions};
use trajlint_project::{Project, discover};
use trajlint_report::sessions::details;

use crate::protocol::{Form, Target};
use crate::requests::runs;
use crate::server::{Server, off_thread};
use crate::uri;
use crate::view::View;

/// A list has so many hits, and so many of one run, so that one long session does not hide the others.
const MOST_HITS: usize = 300;
const MOST_OF_A_RUN: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    query: String,
    #[serde(default)]
    all_projects: bool,
}

#[derive(Default, Serialize)]
pub struct Hits {
    hits: Vec<Hit>,
    /// Some were left out.
    more: bool,
}

#[derive(Serialize)]
struct Hit {
    title: String,
    details: String,
    step: Option<StepId>,
    label: String,
    text: String,
    place: Place,
}

/// Its place in a transcript takes an analysis, so that is worked out only for the hit that is chosen.
#[derive(Serialize, Deserialize)]
pub struct Place {
    uri: Url,
    run: usize,
    file: FileId,
    offset: usize,
}

pub async fn search(server: &Arc<Server>, params: Params) -> Result<Hits> {
    let (query, options) = (Filters::typed(&params.query).query()?, server.editor.options());
    // A cancelled request is dropped, and this with it.
    let request = Arc::new(());
    let waiting = Arc::downgrade(&request);
    let hits = off_thread(move || {
        let project = Project::with_defaults(&options.folder_for(Path::new("")));
        let logs = if params.all_projects { discover::of_every_project() } else { runs::agent_logs(&options, None) };
        let is_cancelled = || waiting.strong_count() == 0;
        let sessions = Sessions::found(&project, logs).until(&is_cancelled);
        let mut list = Hits::default();
        for found in sessions.search(&query).flatten() {
            if list.hits.len() >= MOST_HITS {
                list.more = true;
                break;
            }
            list.add(found);
        }
        Ok(list)
    });
    hits.await
}

impl Hits {
    fn add(&mut self, Found { session, hits }: Found) {
        let Some(uri) = uri::of_file(&session.log) else { return };
        let details = details(&session.heading).join(", ");
        self.more |= hits.len() > MOST_OF_A_RUN;
        self.hits.extend(hits.into_iter().take(MOST_OF_A_RUN).map(|(spot, hit)| Hit {
            title: session.heading.title.clone(),
            details: details.clone(),
            step: hit.step,
            label: hit.place(),
            text: hit.text,
            place: Place { uri: uri.clone(), run: session.run, file: spot.file, offset: spot.location.offset },
        }));
    }
}

pub async fn locate(server: &Arc<Server>, Place { uri, run, file, offset }: Place) -> Result<Location> {
    let find = move |view: View| {
        let source = view.snapshot().trace.sources.get(file.0 as usize);
        let first = source.and_then(|source| source.text().get(offset..)?.chars().next());
        let end = offset + first.context("the log has changed since the search")?.len_utf8();
        let form = if view.document.options.plugin.virtual_documents { Form::Transcript } else { Form::Raw };
        Ok(view.with_form(form).exact(Span::new(file, offset..end)))
    };
    server.with_run(&Target { uri, position: None, run: Some(run) }, find).await
}
