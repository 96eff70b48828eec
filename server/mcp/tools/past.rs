//! `file_at` and `net_diff`

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::workspace::{Body, FileDiff};
use trajlint_fixes::Past;
use trajlint_report::cost::Spending;
use trajlint_report::past;

use super::{BUDGET, Caller, Target, Tool, indices};

/// Shows a file as it stood after a step of a run, and says where that is not exact.
#[derive(Deserialize, JsonSchema)]
pub struct FileAt {
    #[serde(flatten)]
    target: Target,
    /// The file's path in the project, or the end of it.
    file: String,
    /// The step's number; 0 is before the first.
    step: usize,
    /// Only these lines, such as "120-300". A long file loses its middle otherwise.
    lines: Option<String>,
}

impl Tool for FileAt {
    const NAME: &str = "file_at";

    fn call(self, caller: &Caller) -> Result<String> {
        let opened = self.target.open(caller)?;
        let past = Past { analysis: &opened.offline, workspace: &opened.project };
        let steps = opened.offline.run().steps.len();
        ensure!(self.step <= steps, "there is no step {}; the run has {steps}", self.step);
        let file = past.file(past.find(&self.file)?, self.step);
        let verdict = file.doubt.map_or("Exact.".to_owned(), |doubt| format!("Not exact: {}.", past::doubt(doubt)));
        if file.body == Body::Absent {
            return Ok(format!("There was no such file then. {verdict}"));
        }
        opened.inspect(|inspector| {
            let text = inspector.remark(&past::text(&file.body));
            let lines: Vec<_> = text.lines().collect();
            let wanted = self.lines.map_or(Ok(0..lines.len()), |numbers| indices(&numbers, lines.len(), "line"))?;
            Ok(format!("{verdict}\n{}", inspector.notes(&lines[wanted].join("\n"), BUDGET)))
        })
    }
}

/// Shows what a run, one of its requests or some of its steps did to the files in all, as a diff, and what they cost.
#[derive(Deserialize, JsonSchema)]
pub struct NetDiff {
    #[serde(flatten)]
    target: Target,
    /// Only the steps that answer this request of the user's, from 1.
    request: Option<usize>,
    /// Only these steps, such as "12-30".
    steps: Option<String>,
    /// Only this file. A long diff loses its middle otherwise.
    file: Option<String>,
}

impl Tool for NetDiff {
    const NAME: &str = "net_diff";

    fn call(self, caller: &Caller) -> Result<String> {
        let opened = self.target.open(caller)?;
        let (analysis, run) = (&opened.offline, opened.offline.run());
        let episodes = &analysis.facts().episodes;
        let steps = match (self.request, self.steps) {
            (Some(_), Some(_)) => bail!("give a request or steps, not both"),
            (Some(number), _) => episodes[indices(&number.to_string(), episodes.len(), "request")?.start].steps.clone(),
            (_, Some(numbers)) => indices(&numbers, run.steps.len(), "step")?,
            _ => 0..run.steps.len(),
        };
        let past = Past { analysis, workspace: &opened.project };
        let mut diff = past.diff(steps.clone());
        if let Some(path) = self.file {
            let file = past.find(&path)?;
            diff.files.retain(|diff| diff.file == file);
        }
        let spent = Spending::of(run, steps.clone()).label().map(|label| format!(", {label}")).unwrap_or_default();
        let files = trajlint_model::counted(diff.files.len(), "file");
        let patch = past::patch(analysis, &diff);
        let patch = secrets_of(past, &diff.files).redact(&patch);
        let patch = opened.inspect(|inspector| inspector.notes(&patch, BUDGET));
        Ok(format!("Steps {} to {}: {files} changed{spent}.\n{patch}", steps.start + 1, steps.end))
    }
}

/// A line from the middle of a key is a secret only by the rest of its file, which a hunk leaves out.
fn secrets_of(past: Past, files: &[FileDiff]) -> Redactor {
    let mut texts = Vec::new();
    for diff in files {
        texts.extend([&diff.before, &diff.after].map(past::text));
        texts.extend(past.place(diff.file).and_then(|path| past.workspace.read(&path)));
    }
    Redactor::new(texts.into_iter().map(Into::into))
}
