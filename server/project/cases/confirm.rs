//! Storing what a person confirmed, and how a rerun went.

use std::sync::Arc;

use anyhow::{Result, ensure};
use trajlint_analysis::{Analysis, taxonomy};
use trajlint_cases::{Case, Choice, Fingerprint, Local, Log, Rerun, UNCLASSIFIED};
use trajlint_model::{Diagnosis, FileId, Trace};

use super::{Cases, Store};

impl Cases<'_> {
    /// Stores the verdict that `analysis` shows, changed as `choice` says, in place of any earlier one on that failure.
    /// From then on [`crate::Project::analyse`] shows it.
    pub fn confirm(&self, trace: &Trace, analysis: &Analysis, choice: &Choice) -> Result<Case> {
        if let Some(mode) = &choice.mode {
            let is_known = mode == UNCLASSIFIED || taxonomy::mode(mode).is_some();
            ensure!(is_known, "there is no mode {mode:?}; `trajlint cases modes` lists them");
        }
        let diagnosis = choice.diagnosis(analysis)?;
        let store = Store::open()?;
        let writer = store.writer()?;
        let mut case = self.new_case(trace, analysis, &diagnosis);
        case.confirmed = Some(format!("{:.0}", jiff::Timestamp::now()));
        if let Some(earlier) = earlier(&store, analysis, &diagnosis)? {
            (case.id, case.revision, case.rerun) = (earlier.id, earlier.revision.saturating_add(1), earlier.rerun);
        }
        case.scrub(Some(trace));
        writer.put(&case)?;
        Ok(case)
    }

    /// Adds the result to the case of the original run. If nobody has confirmed one yet, it is kept until they do.
    pub fn record_rerun(&self, trace: &Trace, analysis: &Analysis, rerun: Rerun) -> Result<Case> {
        let at_fork = Choice { step: Some(rerun.from), ..Choice::default() }.diagnosis(analysis)?;
        let store = Store::open()?;
        let writer = store.writer()?;
        let mut case = match earlier(&store, analysis, &at_fork)? {
            Some(earlier) => Case { revision: earlier.revision.saturating_add(1), ..earlier },
            None => self.new_case(trace, analysis, &at_fork),
        };
        case.rerun = Some(rerun);
        case.scrub(Some(trace));
        writer.put(&case)?;
        Ok(case)
    }

    fn new_case(&self, trace: &Trace, analysis: &Analysis, diagnosis: &Diagnosis) -> Case {
        let run = trace.runs.iter().position(|run| Arc::ptr_eq(run, analysis.run()));
        let file = std::path::absolute(trace.source(FileId::MAIN).path()).ok().filter(|file| file.is_file());
        let log = file.zip(run).map(|(file, run)| Log { file, run });
        Case {
            local: Some(Local { project: self.root.to_owned(), log, imported: false }),
            ..Case::new(analysis, diagnosis)
        }
    }
}

/// The stored case of the same failure. One that cannot be read is an error, since it might be overwritten.
fn earlier(store: &Store, analysis: &Analysis, diagnosis: &Diagnosis) -> Result<Option<Case>> {
    let cases = store.filed_under(&Fingerprint::key(analysis.run())).collect::<Result<Vec<_>>>()?;
    let same = cases.into_iter().filter(|case| case.is_about(analysis, diagnosis));
    Ok(same.max_by_key(|case| (!case.is_imported(), case.confirmed.clone())))
}
