//! Links from the paths in calls to those files, where the open project has them.

use std::collections::HashMap;
use std::path::Path;

use lsp_types::{DocumentLink, Url};
use trajlint_analysis::facts::File;
use trajlint_model::{CallId, StepId};

use crate::uri;
use crate::view::{Document, View};

pub fn links(document: &Document) -> Vec<DocumentLink> {
    let mut links = Vec::new();
    for view in document.views() {
        let (facts, mut targets) = (view.analysis().facts(), HashMap::new());
        for (id, call) in facts.calls() {
            for key in call.actions.iter().filter_map(|action| action.file()) {
                let file = &facts.files[key];
                let Some(target) =
                    targets.entry(key).or_insert_with(|| in_project(&document.snapshot.project.root, file))
                else {
                    continue;
                };
                let link = |range| DocumentLink { range, target: Some(target.clone()), tooltip: None, data: None };
                links.extend(mention(view, id, file).map(link));
            }
        }
    }
    links.dedup_by_key(|link| link.range);
    links
}

/// The first file of the project that a step names, with that name.
pub fn file_of(view: View<'_>, step: StepId) -> Option<(&str, Url)> {
    let facts = view.analysis().facts();
    let mut files = facts.step(step).actions().filter_map(|action| action.file()).map(|key| &facts.files[key]);
    files.find_map(|file| Some((file.name.as_str(), in_project(&view.snapshot().project.root, file)?)))
}

/// The path comes from the trace, so neither it nor a symbolic link may lead out of the project.
fn in_project(root: &Path, file: &File) -> Option<Url> {
    let path = root.join(&file.name);
    // Even a look at another machine's share would make Windows connect to it.
    if !path.starts_with(root) || trajlint_project::links::inside(root, &path).is_none() || !path.is_file() {
        return None;
    }
    uri::of_file(&path)
}

fn mention(view: View, id: CallId, file: &File) -> Option<lsp_types::Range> {
    let call = view.run().call(id);
    if let Some(transcript) = view.transcript() {
        // An edit is shown as a diff, with its file only in the heading.
        let section = transcript.steps[id.step.0].clone();
        let start = section.start + transcript.text[section].find(&file.name)?;
        return Some(view.positions().range(start..start + file.name.len()));
    }
    let mut texts = call.args.iter().map(|arg| &arg.value).chain([&call.input]);
    let span = texts.find_map(|text| text.find(&file.path).or_else(|| text.find(&file.name)))?;
    view.shows(span).then(|| view.exact(span).range)
}
