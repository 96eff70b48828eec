//! The label file: JSON Lines, one labelled run on each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use trajlint_model::{Blame, Category, FileId, Outcome, Run, StepId};

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Label {
    pub file: PathBuf,
    #[serde(default)]
    pub run: usize,
    /// Runs of one task are never split between training and testing.
    pub task: Option<String>,
    pub outcome: Option<Outcome>,
    pub step: Option<StepId>,
    /// Instead of `step`, the bytes of its records.
    #[serde(default)]
    pub decisive: Vec<Place>,
    /// Other defensible steps.
    #[serde(default)]
    pub also: Vec<Place>,
    pub blame: Option<Blame>,
    pub category: Option<Category>,
    /// Each mode that belongs in a true account of the failure.
    #[serde(default)]
    pub modes: Vec<String>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged)]
pub enum Place {
    Step(StepId),
    Bytes(usize, usize),
}

impl Label {
    pub fn decisive_steps(&self, run: &Run) -> Vec<StepId> {
        self.step.into_iter().chain(steps_at(&self.decisive, run)).collect()
    }
}

pub fn steps_at(places: &[Place], run: &Run) -> Vec<StepId> {
    let holds = |id: StepId, place: &Place| match *place {
        Place::Step(step) => step == id,
        Place::Bytes(start, end) => {
            run.step(id).span().file == FileId::MAIN && (start..end).contains(&run.step(id).span().start)
        }
    };
    (0..run.steps.len()).map(StepId).filter(|&id| places.iter().any(|place| holds(id, place))).collect()
}

pub fn read(path: &Path) -> Result<Vec<Label>> {
    let text = read_text(path)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let labels = lines.map(|(line, number)| {
        let label: Label =
            serde_json::from_str(line).with_context(|| format!("{}:{number} is no label", path.display()))?;
        // A relative path starts from the label file's folder or, as in `labels/a.jsonl` beside `runs/`, the one above.
        let folder = path.parent().unwrap_or(Path::new(""));
        let (beside, above) = (folder.join(&label.file), folder.join("..").join(&label.file));
        Ok(Label { file: if !beside.exists() && above.exists() { above } else { beside }, ..label })
    });
    labels.collect()
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
