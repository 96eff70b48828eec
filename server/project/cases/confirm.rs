//! Storing what a person confirmed, and how a rerun went.

use std::sync::Arc;

use anyhow::{Context, Result};
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_cases::{Case, Choice, Fingerprint, Local, Log, Rerun, UNCLASSIFIED, is_built_in};
use trajlint_model::{Diagnosis, FileId, Trace};

use super::{Cases, Store};

impl Cases<'_> {
    /// Stores the verdict that `analysis` shows, changed as `choice` says, in place of any earlier one on that failure.
    /// From then on [`crate::Project::analyse`] shows it.
    pub fn confirm(&self, trace: &Trace, analysis: &Analysis, choice: &Choice) -> Result<Case> {
        let mut diagnosis = without_reference(choice, analysis)?;
        let store = Store::open()?;
        let writer = store.writer()?;
        let modes = self.accepted_modes(&store)?;
        if let Some(id) = choice.mode.as_ref().filter(|id| !is_built_in(id)) {
            let mode = modes.iter().find(|mode| mode.id.as_str() == id);
            mode.with_context(|| format!("no mode {id:?} is in use; `trajlint cases modes` lists them"))?
                .apply(&mut diagnosis);
            diagnosis.blame = choice.blame.unwrap_or(diagnosis.blame);
            diagnosis.category = choice.category.unwrap_or(diagnosis.category);
        }
        let mut case = self.new_case(trace, analysis, &diagnosis);
        case.confirmed = Some(format!("{:.0}", jiff::Timestamp::now()));
        if choice.mode.is_none()
            && case.verdict.mode == UNCLASSIFIED
            && let Some(mode) = modes.iter().find(|mode| mode.covers(case.reason(), &case.sketch))
        {
            case.verdict.file_under(mode);
        }
        if let Some(earlier) = earlier(&store, analysis, &diagnosis)? {
            case.inherit(&earlier);
            (case.id, case.revision) = (earlier.id, earlier.revision.saturating_add(1));
        }
        writer.put(&case)?;
        Ok(case)
    }

    /// Adds the result to the case of the original run. If nobody has confirmed one yet, it is kept until they do.
    pub fn record_rerun(&self, trace: &Trace, analysis: &Analysis, rerun: Rerun) -> Result<Case> {
        let at_fork =
            Choice { step: Some(rerun.from), ..Choice::default() }.diagnosis(&analysis.without_reference())?;
        let store = Store::open()?;
        let writer = store.writer()?;
        let mut case = match earlier(&store, analysis, &at_fork)? {
            Some(earlier) => Case { revision: earlier.revision.saturating_add(1), ..earlier },
            None => self.new_case(trace, analysis, &at_fork),
        };
        case.rerun = Some(rerun);
        case.scrub(&Redactor::of(analysis.run()));
        writer.put(&case)?;
        Ok(case)
    }

    fn new_case(&self, trace: &Trace, analysis: &Analysis, diagnosis: &Diagnosis) -> Case {
        let run = trace.runs.iter().position(|run| Arc::ptr_eq(run, analysis.run()));
        let file = std::path::absolute(trace.source(FileId::MAIN).path()).ok().filter(|file| file.is_file());
        let log = file.zip(run).map(|(file, run)| Log { file, run });
        Case {
            local: Some(Local { projects: [self.root.to_owned()].into(), log, imported: false }),
            ..Case::new(analysis, diagnosis, &Redactor::of(analysis.run()))
        }
    }
}

/// The stored case of the same failure. One that cannot be read is an error, since it might be overwritten.
fn earlier(store: &Store, analysis: &Analysis, diagnosis: &Diagnosis) -> Result<Option<Case>> {
    let cases = store.filed_under(&Fingerprint::key(analysis.run())).collect::<Result<Vec<_>>>()?;
    let same = cases.into_iter().filter(|case| case.is_about(analysis, diagnosis));
    Ok(same.max_by_key(|case| (!case.is_imported(), case.confirmed.clone())))
}

/// A case comes back in forks and goes to other people, so it has the step and the mode that were confirmed, and none of
/// the reference's words.
fn without_reference(choice: &Choice, analysis: &Analysis) -> Result<Diagnosis> {
    let shown = choice.diagnosis(analysis)?;
    if analysis.reference().is_none() {
        return Ok(shown);
    }
    let choice = Choice { step: shown.decisive(), blame: Some(shown.blame), mode: Some(shown.mode), ..choice.clone() };
    Ok(choice.diagnosis(&analysis.without_reference())?)
}
