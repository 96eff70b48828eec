//! Taking an edit back in the user's own files, where what it wrote still stands.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use trajlint_analysis::facts::{File, FileKey};
use trajlint_model::{FileId, Source, StepId};

use crate::correction::{code, test_edit};
use crate::{Change, Error, Fix, Fixer, History, Kind, Plan, Replacement};

impl Fixer<'_> {
    /// For each decisive edit and each weakened test.
    pub(crate) fn undo_offers(&self) -> Vec<Fix> {
        let weakened = self.analysis.findings().iter().filter(|finding| finding.rule.id == test_edit::RULE);
        let mut steps: Vec<_> = self.decisive_steps().chain(weakened.filter_map(|finding| finding.step)).collect();
        let mut listed = BTreeSet::new();
        steps.retain(|&step| listed.insert(step));
        let histories = self.histories(&steps);
        let offer = |step: StepId| {
            let plan = self.undo_with(step, &histories).ok()?;
            let names: Vec<_> = plan.changes.iter().map(|change| code(&self.name_in_project(change.path()))).collect();
            let title = format!("Undo the edit of step {step} in {}", names.join(", "));
            Some(Fix { kind: Kind::Undo, title, step: Some(step) })
        };
        steps.iter().copied().filter_map(offer).collect()
    }

    pub(crate) fn undo(&self, step: StepId) -> Result<Plan, Error> {
        self.undo_with(step, &self.histories(&[self.existing(step)?]))
    }

    fn edited_at(&self, step: StepId) -> BTreeSet<FileKey> {
        self.analysis.facts().step(step).edits().filter(|edit| edit.applied).map(|edit| edit.file).collect()
    }

    /// Only of files that the project has: most logs are about somebody else's.
    fn histories(&self, steps: &[StepId]) -> BTreeMap<FileKey, History> {
        let mut files: BTreeSet<_> = steps.iter().flat_map(|&step| self.edited_at(step)).collect();
        files.retain(|&file| self.in_project(&self.analysis.facts().files[file]).is_some());
        History::of(self.analysis, |file| files.contains(&file), |_| !files.is_empty())
    }

    /// All of the step's edits or none: half an undo leaves code that nobody wrote.
    fn undo_with(&self, step: StepId, histories: &BTreeMap<FileKey, History>) -> Result<Plan, Error> {
        let undo_in = |key: FileKey| {
            let file = &self.analysis.facts().files[key];
            let name = code(&file.name);
            let found = self.in_project(file).zip(histories.get(&key));
            let ((path, text), history) = found.ok_or_else(|| Error(format!("{name} is not in this project")))?;
            let mut rewrites = history.rewrites.iter().rev().filter(|rewrite| rewrite.call.step == step);
            if rewrites.clone().any(|rewrite| rewrite.back.is_none()) {
                return Err(Error(format!("the log does not show what step {step} overwrote in {name}")));
            }
            let undone = rewrites.try_fold(Some(text.clone()), |content, rewrite| rewrite.revert(&content)).flatten();
            let undone = undone.filter(|undone| *undone != text);
            let undone = undone.ok_or_else(|| Error(format!("{name} no longer has what step {step} wrote")))?;
            let replacements = vec![Replacement::between(&text, &undone, |c| c == '\n')];
            Ok(Change::Edit { source: Source::new(FileId::MAIN, path, text), replacements })
        };
        let changes = self.edited_at(step).into_iter().map(undo_in).collect::<Result<Vec<_>, _>>()?;
        if changes.is_empty() {
            return Err(Error(format!("step {step} edited no file")));
        }
        Ok(Plan { changes, note: format!("Took back the edit of step {step}.") })
    }

    /// The file's path and text here: where the log says, or in the same place under this project's root.
    fn in_project(&self, file: &File) -> Option<(PathBuf, String)> {
        let root = self.workspace.root();
        let relative = Path::new(&file.path).strip_prefix(root).unwrap_or(Path::new(&file.name));
        let stays_inside = relative.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        let path = stays_inside.then(|| root.join(relative))?;
        self.workspace.read(&path).map(|text| (path, text))
    }

    fn name_in_project(&self, path: &Path) -> String {
        path.strip_prefix(self.workspace.root()).unwrap_or(path).to_string_lossy().into_owned()
    }
}
