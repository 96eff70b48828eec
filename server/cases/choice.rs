//! What a person changes in a verdict as they confirm it.

use trajlint_analysis::{Analysis, taxonomy};
use trajlint_model::{Blame, Category, Diagnosis, Origin, StepId};

use crate::Error;
use crate::verdict::without_step;

/// The mode of a failure that fits none.
pub const UNCLASSIFIED: &str = "unclassified";

/// The default confirms the verdict as it is shown.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub step: Option<StepId>,
    pub blame: Option<Blame>,
    pub category: Option<Category>,
    pub mode: Option<String>,
    /// The mistake in their own words.
    pub reason: Option<String>,
    /// What the agent should have done.
    pub fix: Option<String>,
}

impl Choice {
    pub fn diagnosis(&self, analysis: &Analysis) -> Result<Diagnosis, Error> {
        let mut diagnosis = self.starting_point(analysis)?;
        if let Some(id) = &self.mode {
            if let Some(mode) = taxonomy::mode(id) {
                (diagnosis.blame, diagnosis.category) = (mode.blame, mode.category);
                diagnosis.explanation.long_term_fix = format!("{}.", mode.remedy);
            }
            diagnosis.mode = id.clone();
        } else if self.blame.is_some_and(|blame| blame != diagnosis.blame)
            || self.category.is_some_and(|category| category != diagnosis.category)
        {
            unclassify(&mut diagnosis);
            if matches!(self.blame, Some(Blame::Serving | Blame::Environment | Blame::Verifier)) {
                diagnosis.category = Category::External;
            }
        }
        diagnosis.blame = self.blame.unwrap_or(diagnosis.blame);
        diagnosis.category = self.category.unwrap_or(diagnosis.category);
        if let Some(reason) = &self.reason {
            diagnosis.headline = reason.trim().trim_end_matches('.').to_owned();
            let place = diagnosis.decisive().map(|step| format!("At step {step}: ")).unwrap_or_default();
            diagnosis.explanation.cause = format!("{place}{}.", diagnosis.headline);
        }
        if let Some(fix) = &self.fix {
            diagnosis.explanation.immediate_fix = fix.clone();
            diagnosis.explanation.counterfactual.clear();
        }
        Ok(diagnosis)
    }

    fn starting_point(&self, analysis: &Analysis) -> Result<Diagnosis, Error> {
        let mut shown = analysis.diagnoses().iter();
        let diagnosis = match self.step {
            None if self.blame == Some(Blame::Verifier) => Ok(without_step(analysis)),
            None => shown.next().cloned().ok_or("this run has no verdict to confirm; name the decisive step".into()),
            Some(step) => (shown.find(|shown| shown.decisive() == Some(step)).cloned())
                .or_else(|| analysis.diagnosis_at(step))
                .ok_or(format!("there is no step {step}: the run has {}", analysis.run().steps.len())),
        };
        let mut diagnosis = diagnosis.map_err(Error)?;
        if diagnosis.origin == Origin::Offline && is_unexplained(&diagnosis) {
            diagnosis = diagnosis.decisive().and_then(|step| analysis.diagnosis_at(step)).unwrap_or(diagnosis);
            unclassify(&mut diagnosis);
        }
        Ok(diagnosis)
    }
}

/// It names a step, but nothing says what was wrong with it.
pub(crate) fn is_unexplained(diagnosis: &Diagnosis) -> bool {
    diagnosis.candidates.first().is_some_and(|candidate| candidate.reasons.is_empty())
}

fn unclassify(diagnosis: &mut Diagnosis) {
    diagnosis.mode = UNCLASSIFIED.to_owned();
    diagnosis.explanation.long_term_fix.clear();
}
