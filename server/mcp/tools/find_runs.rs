//! `find_runs`

use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_analysis::heading::Heading;
use trajlint_analysis::secrets::Redactor;
use trajlint_llm::Inspector;
use trajlint_project::Project;
use trajlint_report::sessions::headline;

use super::{Caller, Tool};

const PAGE: usize = 20;

/// Lists agent runs, each with its title, time, branch and its verdict: first this project's Claude Code, Codex and Gemini logs, newest first
/// (the newest may be your own), then the logs in its folders.
#[derive(Deserialize, JsonSchema)]
pub struct FindRuns {
    /// Only logs whose path holds this text.
    #[serde(default)]
    path_contains: String,
    /// Only runs in which something failed.
    #[serde(default)]
    failed_only: bool,
    /// How many runs to pass over, for the next page.
    #[serde(default)]
    skip: usize,
}

impl Tool for FindRuns {
    const NAME: &str = "find_runs";

    fn call(self, Caller { reach, is_cancelled, .. }: &Caller) -> Result<String> {
        let project = &Project::open(&reach.root)?;
        let load = |path: &Path| anyhow::Ok(project.load(&trajlint_project::links::real(path)?)?);
        let paths = reach
            .candidates()
            .take_while(|_| !is_cancelled())
            .filter(|path| path.to_string_lossy().contains(&self.path_contains));
        let traces = paths.filter_map(|path| Some((load(&path).ok()?, path)));
        let runs = traces.flat_map(|(trace, path)| {
            (0..trace.runs.len()).map(move |index| (path.clone(), index, project.analyse(&trace, index)))
        });
        let mut runs =
            runs.filter(|(.., analysis)| !self.failed_only || !analysis.diagnoses().is_empty()).skip(self.skip);
        let lines = runs.by_ref().take(PAGE).map(|(path, index, analysis)| {
            let (run, inspector) = (analysis.run(), Inspector::new(&analysis));
            let (path, steps, outcome) = (reach.shorten(&path), run.steps.len(), run.verdict.outcome.name());
            let verdict = analysis.diagnoses().first().map_or("no failure seen".into(), |first| first.title(steps));
            let about = format!("{}\n{verdict}", headline(&Heading::of(&Redactor::of(run).run(run))));
            let incidents = trajlint_model::counted(analysis.incidents().len(), "incident");
            let about = inspector.notes(&about, 200);
            format!("path {path:?}, run {index}: {steps} steps, {incidents}, outcome {outcome}\n{about}")
        });
        let listing: String = lines.collect();
        Ok(match (listing.is_empty(), runs.next()) {
            (true, _) => "No run was found.".to_owned(),
            (false, None) => listing,
            (false, Some(_)) => format!("{listing}There are more; set skip to {}.", self.skip + PAGE),
        })
    }
}
