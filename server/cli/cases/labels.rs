//! `trajlint cases labels`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use trajlint_model::{FileId, Origin, Trace};
use trajlint_project::Project;

use super::{Scope, Trouble};
use crate::batch::Batch;
use crate::dialogue::note;
use crate::input::{ManyRuns, project};

/// Print confirmed verdicts as a label file for `trajlint eval`
#[derive(clap::Args)]
pub struct Args {
    /// Logs or folders to look for confirmed runs in [default: where each was when it was confirmed]
    #[arg(value_name = "PATH", conflicts_with = "all_projects")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

impl Args {
    pub fn run(self, out: &mut impl Write, trouble: Trouble) -> Result<()> {
        let project = project()?;
        let runs = ManyRuns::at(if self.paths.is_empty() { self.remembered_logs(&project)? } else { self.paths });
        let batch = Batch::new(&runs, &project)?;
        batch.each(
            |input| batch.runs_of(input, |trace, index| label(&project, trace, index)),
            |label| match label.flatten() {
                Ok(label) => Ok(label.iter().try_for_each(|label| writeln!(out, "{label}"))?),
                Err(error) => {
                    trouble(error);
                    Ok(())
                }
            },
        )
    }

    fn remembered_logs(&self, project: &Project) -> Result<Vec<PathBuf>> {
        let mut files = BTreeSet::new();
        for case in self.scope.cases(project).all()? {
            let case = case?;
            match case.log().filter(|log| log.file.is_file()) {
                Some(log) => _ = files.insert(log.file.clone()),
                None => note(&format!("warning: the log of case {} was not found; name its folder", case.id.short())),
            }
        }
        Ok(files.into_iter().collect())
    }
}

/// A label covers a whole run, so of several confirmed episodes it names the first verdict shown.
fn label(project: &Project, trace: &Trace, index: usize) -> Result<Option<Value>> {
    let analysis = project.analyse(trace, index);
    let Some(verdict) = analysis.diagnoses().iter().find(|it| it.origin == Origin::Confirmed) else { return Ok(None) };
    let file = serde_json::to_value(std::path::absolute(trace.source(FileId::MAIN).path())?)?;
    Ok(Some(json!({
        "file": file, "run": index, "outcome": "failed", "step": verdict.decisive(),
        "blame": verdict.blame, "category": verdict.category, "reason": verdict.headline,
    })))
}
