//! A failed run with its label.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use trajlint_analysis::ranker::Features;
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{Outcome, StepId};
use trajlint_project::{Overrides, Project, References, discover};

use crate::labels::{self, Label};
use crate::published;

pub struct Example {
    /// The name of the label file or folder that it came from.
    pub set: String,
    pub task: String,
    pub label: Label,
    pub analysis: Analysis,
    pub features: Option<Features>,
    /// Empty when the label blames no step.
    pub decisive: Vec<StepId>,
    pub also: Vec<StepId>,
}

/// Each path is a label file, or a folder of runs that hold their own labels.
pub fn load(project: &Project, paths: &[PathBuf], references: References) -> Result<Vec<Example>> {
    let mut labelled = Vec::new();
    for path in paths {
        let labels = if path.is_dir() { labels_in_folder(path)? } else { labels::read(path)? };
        ensure!(!labels.is_empty(), "{} holds no labels", path.display());
        let set = path.file_stem().unwrap_or_default().to_string_lossy();
        let failed = labels.into_iter().filter(|label| label.outcome.is_none_or(|outcome| outcome == Outcome::Failed));
        labelled.extend(failed.map(|label| (set.to_string(), label)));
    }
    let overrides = Overrides { outcome: Some(Outcome::Failed), test_output: None, references: references.into() };
    labelled.into_par_iter().map(|(set, label)| Example::new(project, &overrides, set, label)).collect()
}

fn labels_in_folder(folder: &Path) -> Result<Vec<Label>> {
    let labels = discover::traces(folder).into_iter().map(|file| published::label(&file));
    labels.filter_map(Result::transpose).collect()
}

impl Example {
    fn new(project: &Project, overrides: &Overrides, set: String, label: Label) -> Result<Self> {
        let file = label.file.display();
        let mut trace = project.load(&label.file).with_context(|| file.to_string())?;
        overrides.apply(&mut trace);
        let run = trace.runs.get(label.run).with_context(|| format!("{file} has no run {}", label.run))?;
        let (decisive, also) = (label.decisive_steps(run), labels::steps_at(&label.also, run));
        ensure!(decisive.iter().all(|step| step.0 < run.steps.len()), "the label of {file} names a step past its last");
        // Variants of a task are often told apart by a suffix, as in `sort.easy` and `sort.hard`.
        let by_id = run.task_id.as_ref().and_then(|id| id.split('.').next()).map(str::to_owned);
        let task = label
            .task
            .clone()
            .or(by_id)
            .or_else(|| Some(run.task()?.text.decode().into_owned()))
            .unwrap_or_else(|| file.to_string());
        let analysis = Analysis::new(&trace, label.run, &Settings::default());
        Ok(Self { set, task, features: analysis.features(), analysis, decisive, also, label })
    }

    /// A label can name a record that is no step, which nothing can hit but which still counts.
    pub fn names_a_step(&self) -> bool {
        self.label.step.is_some() || !self.label.decisive.is_empty()
    }

    pub fn accepts(&self, step: StepId) -> bool {
        self.decisive.contains(&step) || self.also.contains(&step)
    }
}
