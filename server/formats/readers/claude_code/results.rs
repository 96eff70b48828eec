//! A tool's result, with what the record's `toolUseResult` adds to it.

use std::path::Path;

use trajlint_model::{CallResult, FileChange, Span, Text};

use crate::chat::content;
use crate::json::Node;
use crate::log::{Log, whole_text};

const REFUSALS: &[&str] = &[
    "requested permissions",
    "doesn't want to",
    " approval",
    "Permission prompt",
    "was blocked",
    "denied this tool",
    "Output redirection to",
];

#[derive(Clone)]
pub struct Answer {
    pub result: CallResult,
    pub block: Span,
    /// The ids of what the call started.
    pub agent: Option<String>,
    pub workflow: Option<String>,
    pub background_task: Option<String>,
}

pub fn read(log: &Log, record: Node, block: Node, span: Span) -> Answer {
    let details = record.any(&["toolUseResult", "tool_use_result"]);
    let mut result = content::result(block, span);
    if result.is_error && result.exit_code.is_none() {
        let opening = result.output.head(300);
        result.denied = record.has("toolDenialKind") || REFUSALS.iter().any(|words| opening.contains(words));
    }
    if let Some(output) = persisted_output(log, details) {
        result.output = output;
    }
    result.changes = changes(details);
    let [agent, workflow, background_task] = ["agentId", "runId", "backgroundTaskId"].map(|id| details.get(id).owned());
    Answer { result, block: block.span(), agent, workflow, background_task }
}

/// The whole of an output that the record only previews. Its recorded path is of the writer's machine.
fn persisted_output(log: &Log, details: Node) -> Option<Text> {
    let path = details.get("persistedOutputPath").string()?;
    let folder = Path::new(log.source().path().file_stem()?).join("tool-results");
    Some(whole_text(&log.open_named(folder.join(path.rsplit(['/', '\\']).next()?))?))
}

fn changes(details: Node) -> Vec<FileChange> {
    if details.has("structuredPatch") {
        return vec![change(details)];
    }
    details.at("bashEditDiff.files").items().map(change).collect()
}

fn first_changed_line(hunk: Node) -> Option<usize> {
    let unchanged = hunk.get("lines").items().take_while(|line| line.word().starts_with(' ')).count();
    Some(hunk.get("oldStart").number::<usize>()?.max(1).saturating_add(unchanged))
}

fn change(file: Node) -> FileChange {
    let (original, created) =
        (file.any(&["originalFile", "originalFileContents"]), file.get("type").word() == "create");
    let starts = file.any(&["structuredPatch", "hunks"]).items().filter_map(first_changed_line);
    let length = |hunk: Node, side: &str| hunk.get(side).number().map(|lines: u16| lines as isize);
    let growth = |hunk: Node| Some(length(hunk, "newLines")? - length(hunk, "oldLines")?);
    FileChange {
        path: file.get("filePath").text(),
        // It is null for a large file.
        before: (original.is_string() && !created).then(|| original.text()),
        created,
        lines: starts.collect(),
        growth: file.any(&["structuredPatch", "hunks"]).items().map(growth).sum(),
        ends_last_line: false,
        user_modified: file.get("userModified").is_true(),
    }
}
