//! The project's own failure modes: proposing, accepting and using them.

use anyhow::{Context, Result, ensure};
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_cases::{Case, Mode, Proposal, Sketch, Status, UNCLASSIFIED, fits_no_mode, is_built_in};
use trajlint_model::{Diagnosis, Origin};

use super::{Cases, Store};

impl Cases<'_> {
    /// Accepted or not.
    pub fn modes(&self) -> Result<Vec<Mode>> {
        Store::open()?.modes(self.root).collect()
    }

    pub fn mode(&self, id: &str) -> Result<Mode> {
        let mode = self.modes()?.into_iter().find(|mode| mode.id.as_str() == id);
        mode.with_context(|| format!("this project has no mode {id:?}; `trajlint cases modes` lists them"))
    }

    /// Groups the `failures` that fit no mode, and stores the proposals in place of the last ones.
    pub fn propose(&self, failures: &[Case]) -> Result<Vec<Proposal>> {
        let mut proposals = trajlint_cases::propose(failures);
        let store = Store::open()?;
        let writer = store.writer()?;
        for known in self.modes()? {
            match known.status {
                Status::Proposed => writer.remove_mode(self.root, &known)?,
                Status::Imported | Status::Accepted => proposals.retain(|proposal| proposal.mode.id != known.id),
            }
        }
        proposals.iter().try_for_each(|proposal| writer.put_mode(self.root, &proposal.mode))?;
        Ok(proposals)
    }

    /// Accepts the mode `id` as `edit` leaves it, and files under it the cases that it covers. Returns their number.
    pub fn accept(&self, id: &str, edit: impl FnOnce(&mut Mode)) -> Result<(Mode, usize)> {
        let store = Store::open()?;
        let writer = store.writer()?;
        let proposed = self.mode(id)?;
        let mut mode = Mode { status: Status::Accepted, ..proposed.clone() };
        edit(&mut mode);
        mode.scrub();
        let (name, is_renamed) = (mode.id.as_str(), mode.id != proposed.id);
        ensure!(!is_renamed || self.mode(name).is_err(), "there is a mode {name} already");
        writer.put_mode(self.root, &mode)?;

        let mut covered = 0;
        for mut case in self.confirmed(&store) {
            let is_new = case.verdict.mode == UNCLASSIFIED && mode.covers(case.reason(), &case.sketch);
            if is_new || case.verdict.mode == id {
                covered += 1;
                let before = case.verdict.clone();
                case.verdict.file_under(&mode);
                if case.verdict != before {
                    case.revision = case.revision.saturating_add(1);
                    writer.put(&case)?;
                }
            }
        }
        if is_renamed {
            writer.remove_mode(self.root, &proposed)?;
        }
        Ok((mode, covered))
    }

    pub(super) fn accepted_modes(&self, store: &Store) -> Result<Vec<Mode>> {
        store.modes(self.root).filter(|mode| !mode.as_ref().is_ok_and(|it| it.status != Status::Accepted)).collect()
    }

    /// Gives an accepted mode to each guess that it covers, and takes from each verdict a mode that is not accepted.
    pub fn classify(&self, analysis: Analysis) -> Analysis {
        let is_open = |diagnosis: &Diagnosis| fits_no_mode(diagnosis) || !is_built_in(&diagnosis.mode);
        let Some(store) = analysis.diagnoses().iter().any(is_open).then(Store::if_used).flatten() else {
            return analysis;
        };
        let modes = self.accepted_modes(&store).unwrap_or_default();
        let mut diagnoses = analysis.diagnoses().to_vec();
        for diagnosis in diagnoses.iter_mut().filter(|diagnosis| is_open(diagnosis)) {
            if diagnosis.origin == Origin::Offline && !modes.is_empty() {
                let sketch = Sketch::new(&analysis, diagnosis, &Redactor::default());
                modes.iter().find(|mode| mode.covers(None, &sketch)).into_iter().for_each(|mode| mode.apply(diagnosis));
            } else if diagnosis.origin == Origin::Confirmed && modes.iter().all(|it| it.id.as_str() != diagnosis.mode) {
                diagnosis.mode = UNCLASSIFIED.to_owned();
            }
        }
        diagnoses.into_iter().rev().fold(analysis, Analysis::with_diagnosis)
    }
}
