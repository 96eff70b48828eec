//! The failure that is being explained.

use std::ops::Range;

use trajlint_analysis::Analysis;
use trajlint_model::{Outcome, StepId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// `None` when the verdict is on the whole run.
    pub episode: Option<usize>,
    /// The cause may also lie before them.
    pub steps: Range<usize>,
}

impl Scope {
    /// That of the first diagnosis; with none, the last that there is.
    pub fn of(analysis: &Analysis) -> Self {
        let mut all = Self::all(analysis);
        let diagnosed = analysis.diagnoses().first().and_then(|diagnosis| diagnosis.episode);
        all.swap_remove(diagnosed.unwrap_or(usize::MAX).min(all.len() - 1))
    }

    /// The one that holds `step`.
    pub fn around(analysis: &Analysis, step: StepId) -> Self {
        Self::all(analysis).into_iter().find(|scope| step.0 < scope.steps.end).unwrap_or_else(|| Self::of(analysis))
    }

    /// In order, and never none.
    pub fn all(analysis: &Analysis) -> Vec<Self> {
        let (run, episodes) = (analysis.run(), &analysis.facts().episodes);
        if run.verdict.outcome != Outcome::Unknown || episodes.is_empty() {
            return vec![Self { episode: None, steps: 0..run.steps.len() }];
        }
        let scopes = episodes.iter().enumerate();
        scopes.map(|(index, episode)| Self { episode: Some(index), steps: episode.steps.clone() }).collect()
    }
}
