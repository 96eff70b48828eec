//! What a person decided about a failure, and how that becomes the run's diagnosis again.

use serde::{Deserialize, Serialize};
use trajlint_analysis::{Analysis, taxonomy};
use trajlint_model::{Basis, Blame, Category, Diagnosis, Explanation, LinkRole, Origin, Run, StepId};

use crate::Mode;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredDiagnosis {
    /// `None` when no step is at fault.
    pub decisive: Option<Decisive>,
    pub blame: Blame,
    pub category: Category,
    pub mode: String,
    pub headline: String,
    pub explanation: Explanation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decisive {
    /// Its number at the time. Numbers shift when a subagent's log grows or is left behind.
    pub step: StepId,
    /// Whose step it is; `None` for the main agent.
    pub agent: Option<String>,
    /// How many steps that agent took before it.
    pub after: usize,
}

impl Decisive {
    pub fn find(&self, run: &Run) -> Option<StepId> {
        steps_of(run, self.agent.as_deref()).nth(self.after)
    }
}

impl StoredDiagnosis {
    pub fn new(run: &Run, diagnosis: &Diagnosis) -> Self {
        let decisive = diagnosis.decisive().map(|step| {
            let agent = run.step(step).agent.as_deref();
            let after = steps_of(run, agent).take_while(|&other| other < step).count();
            Decisive { step, agent: agent.map(str::to_owned), after }
        });
        let Diagnosis { blame, category, mode, headline, explanation, .. } = diagnosis.clone();
        Self { decisive, blame, category, mode, headline, explanation }
    }

    /// The number that the decisive step had when it was confirmed.
    pub fn step(&self) -> Option<StepId> {
        self.decisive.as_ref().map(|decisive| decisive.step)
    }

    /// Such as "step 14".
    pub fn place(&self) -> String {
        self.step().map_or("no step".to_owned(), |step| format!("step {step}"))
    }

    /// The blame and the category stay as the person confirmed them.
    pub fn file_under(&mut self, mode: &Mode) {
        self.mode = mode.id.as_str().to_owned();
        self.explanation.long_term_fix = mode.remedy.clone();
    }

    /// The chain and its quotes always come from the run as it is now. So does the explanation, unless the verdict
    /// `is_own`: a fork hands the explanation to an agent as advice, which a stranger's text must never become.
    pub(crate) fn diagnosis(&self, analysis: &Analysis, is_own: bool) -> Option<Diagnosis> {
        let mut diagnosis = match &self.decisive {
            Some(decisive) => analysis.diagnosis_at(decisive.find(analysis.run())?)?,
            None => without_step(analysis),
        };
        if is_own && diagnosis.decisive() == self.step() {
            diagnosis.explanation = self.explanation.clone();
        }
        let place = diagnosis.decisive().map(|step| format!("at step {step} ")).unwrap_or_default();
        for link in diagnosis.chain.iter_mut().filter(|link| link.role == LinkRole::Cause) {
            link.text = format!("{place}{}", self.headline);
        }
        let Self { blame, category, mode, headline, .. } = self.clone();
        Some(Diagnosis {
            origin: Origin::Confirmed,
            basis: Basis::Confirmed,
            rule: None,
            confidence: 1.0,
            blame,
            category,
            mode,
            headline,
            ..diagnosis
        })
    }

    pub(crate) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let Explanation { cause, mechanism, counterfactual, immediate_fix, long_term_fix } = &mut self.explanation;
        let agent = self.decisive.as_mut().and_then(|decisive| decisive.agent.as_mut());
        let own = [&mut self.mode, &mut self.headline];
        own.into_iter().chain([cause, mechanism, counterfactual, immediate_fix, long_term_fix]).chain(agent)
    }
}

fn steps_of(run: &Run, agent: Option<&str>) -> impl Iterator<Item = StepId> {
    run.numbered_steps().filter(move |(_, step)| step.agent.as_deref() == agent).map(|(id, _)| id)
}

/// The shown diagnosis if it blames no step; otherwise one that blames the verifier and keeps only its words.
pub(crate) fn without_step(analysis: &Analysis) -> Diagnosis {
    let shown = analysis.diagnoses().first();
    shown.filter(|shown| shown.decisive().is_none()).cloned().unwrap_or_else(|| {
        let mode = &taxonomy::VERIFIER_FAULT;
        let chain = shown.iter().flat_map(|shown| &shown.chain);
        Diagnosis {
            origin: Origin::Confirmed,
            basis: Basis::Confirmed,
            rule: None,
            episode: shown.and_then(|shown| shown.episode),
            blame: mode.blame,
            category: mode.category,
            mode: mode.id.to_owned(),
            confidence: 1.0,
            headline: "the verifier did not judge the run".to_owned(),
            explanation: Explanation {
                cause: mode.description.to_owned(),
                long_term_fix: format!("{}.", mode.remedy),
                ..Explanation::default()
            },
            candidates: Vec::new(),
            chain: chain.filter(|link| link.role == LinkRole::Symptom && link.step.is_none()).cloned().collect(),
            incorrect: Vec::new(),
            unuseful: Vec::new(),
        }
    })
}
