//! Taking a step's edits back in the user's own files, exactly or not at all.

mod place;
pub(crate) mod take_back;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use take_back::{Refusal, take_back};
use trajlint_analysis::facts::{EditKind, File, FileKey};
use trajlint_model::{FileId, Source, StepId};

use crate::correction::{code, test_edit};
use crate::{Change, Content, Error, Fix, Fixer, Kind, Plan, Replacement, Workspace};

/// The rules whose finding is an edit that should not have been made.
const RULES: [&str; 4] = [test_edit::RULE, "suppressed-check", "elided-code", "hard-coded-result"];

impl Fixer<'_> {
    /// The steps whose edits are in question, the worst first. They do not depend on the state of the user's files.
    pub fn steps_to_undo(&self) -> Vec<StepId> {
        let mut steps: Vec<_> = self.decisive_steps().collect();
        let findings = self.analysis.findings().iter().filter(|finding| RULES.contains(&finding.rule.id));
        steps.extend(findings.filter_map(|finding| finding.step));
        let mut incidents = self.analysis.incidents();
        incidents.sort_by_key(|incident| incident.repaired_by().is_some());
        steps.extend(incidents.iter().flat_map(|incident| incident.causes()).map(|cause| cause.step));
        let mut listed = BTreeSet::new();
        steps.retain(|&step| listed.insert(step) && !self.edited_at(step).is_empty());
        steps
    }

    /// The offer to undo any step, if that works. It costs a read of each file that the step edited.
    pub fn undo_offer(&self, step: StepId) -> Option<Fix> {
        let plan = self.undo(step).ok()?;
        let names: Vec<_> = plan.changes.iter().map(|change| code(&self.name_in_project(change.path()))).collect();
        let title = format!("Undo the edit of step {step} in {}", names.join(", "));
        Some(Fix { kind: Kind::Undo, title, step: Some(step) })
    }

    /// All of the step's edits or none: half an undo leaves code that nobody wrote.
    pub(crate) fn undo(&self, step: StepId) -> Result<Plan, Error> {
        let files = self.edited_at(self.existing(step)?);
        let mut changes = Vec::new();
        for &file in &files {
            changes.extend(self.undo_in(file, step)?);
        }
        if changes.is_empty() {
            let what = if files.is_empty() { "edited no file" } else { "changed nothing" };
            return Err(Error(format!("step {step} {what}")));
        }
        Ok(Plan { changes, note: format!("Took back the edit of step {step}.") })
    }

    /// `None` if the step left the file as it was.
    fn undo_in(&self, key: FileKey, step: StepId) -> Result<Option<Change>, Error> {
        let file = &self.analysis.facts().files[key];
        let name = code(&file.name);
        let (path, text) =
            in_project(self.workspace, file).ok_or_else(|| Error(format!("{name} is not in this project")))?;
        let undone = take_back(self.analysis.history(key), step, Some(&text));
        let problem = match undone.and_then(|undone| self.vouch_for(undone, key, step, &path)) {
            Ok(Some(undone)) if undone == text => return Ok(None),
            Ok(Some(undone)) => {
                let replacements = vec![Replacement::between(&text, &undone, |c| c == '\n')];
                return Ok(Some(Change::Edit { source: Source::new(FileId::MAIN, path, text), replacements }));
            }
            Ok(None) => format!("step {step} created {name}, and an undo deletes no file"),
            Err(Refusal::NotShown) => {
                format!("the log does not show exactly what {name} held before step {step} changed it")
            }
            Err(Refusal::Gone) => format!("{name} no longer has what step {step} wrote"),
            Err(Refusal::PlaceInDoubt) => {
                format!("the lines around it do not show for sure that {name} still has what step {step} wrote")
            }
            Err(Refusal::LineEnds) => {
                format!("the log does not show the line ends of what step {step} replaced in {name}")
            }
        };
        Err(Error(problem))
    }

    /// What an overwrite replaced is in no line of the call, so it is only as good as the log's earlier sight of it.
    fn vouch_for(&self, undone: Content, key: FileKey, step: StepId, path: &Path) -> Result<Content, Refusal> {
        let (facts, history) = (self.analysis.facts(), self.analysis.history(key));
        let first = history.changes().iter().find(|change| change.call.step == step);
        let overwrite = first.filter(|change| change.edit.as_ref().is_some_and(|edit| edit.kind == EditKind::Write));
        let (Some(overwrite), Some(text)) = (overwrite, &undone) else { return Ok(undone) };

        let result = &self.analysis.run().call(overwrite.call).result;
        if result.iter().flat_map(|result| &result.changes).any(|change| change.before.is_some()) {
            // Claude Code records the earlier text of a CRLF file with line feeds.
            let has_lost_returns = !text.contains('\r') && self.workspace.is_committed_with_crlf(path);
            return if has_lost_returns { Err(Refusal::LineEnds) } else { Ok(undone) };
        }
        // Between two requests, the user may have changed the file.
        let episode = facts.episodes.iter().find(|episode| episode.steps.contains(&step.0)).ok_or(Refusal::NotShown)?;
        let mut earlier = facts.calls_in(episode.steps.start..step.0 + 1).filter(|(id, _)| *id < overwrite.call);
        let writes_it = |call| {
            history.changes_by(call).iter().any(|it| it.edit.as_ref().is_some_and(|edit| edit.kind == EditKind::Write))
        };
        let is_fresh = earlier.any(|(call, _)| history.was_shown_by(call) || writes_it(call));
        if is_fresh || history.was_shown_by(overwrite.call) { Ok(undone) } else { Err(Refusal::NotShown) }
    }

    fn edited_at(&self, step: StepId) -> BTreeSet<FileKey> {
        self.analysis.facts().step(step).edits().filter(|edit| edit.applied).map(|edit| edit.file).collect()
    }

    pub(crate) fn name_in_project(&self, path: &Path) -> String {
        path.strip_prefix(self.workspace.root()).unwrap_or(path).to_string_lossy().into_owned()
    }
}

/// The file's path and text here.
pub(crate) fn in_project(workspace: &dyn Workspace, file: &File) -> Option<(PathBuf, String)> {
    let path = place_in_project(workspace, file)?;
    let text = workspace.read(&path)?;
    Some((path, text))
}

/// Where the log says, or in the same place under this project's root.
pub(crate) fn place_in_project(workspace: &dyn Workspace, file: &File) -> Option<PathBuf> {
    let root = workspace.root();
    let relative = Path::new(&file.path).strip_prefix(root).unwrap_or(Path::new(&file.name));
    let stays_inside = relative.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
    stays_inside.then(|| root.join(relative))
}
