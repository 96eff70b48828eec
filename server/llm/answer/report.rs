//! The final answer, as a model or a coding agent gives it.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_analysis::taxonomy::{self, MODES};
use trajlint_model::{Basis, Blame, Candidate, Diagnosis, Explanation, Link, LinkRole, Origin, StepId, one_line};

use super::{evidence, step_id};
use crate::Scope;

const MOST_LINKS: usize = 6;
const MOST_CANDIDATES: usize = 5;

// `prompts/report.md` explains the fields. Doc comments here would be sent with the schema, twice in each request.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    // Claude models can refuse to fill a field called `reasoning`, which is its name in older stored answers.
    #[serde(default, alias = "reasoning")]
    evidence: String,
    step: Option<usize>,
    quote: String,
    #[schemars(schema_with = "mode_ids")]
    mode: String,
    confidence: f64,
    headline: String,
    cause: String,
    #[serde(default)]
    mechanism: String,
    #[serde(default)]
    counterfactual: String,
    #[serde(default)]
    immediate_fix: String,
    #[serde(default)]
    long_term_fix: String,
    #[serde(default)]
    chain: Vec<ChainLink>,
    #[serde(default)]
    runners_up: Vec<usize>,
    #[serde(default)]
    incorrect: Vec<usize>,
    #[serde(default)]
    unuseful: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct ChainLink {
    step: usize,
    quote: String,
    what: String,
}

fn mode_ids(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": MODES.iter().map(|mode| mode.id).collect::<Vec<_>>()})
}

impl Report {
    /// What each field means.
    pub const GUIDE: &str = include_str!("../prompts/report.md");

    pub(crate) fn step(&self) -> Option<usize> {
        self.step
    }

    /// The failure that it is about: the one diagnosed offline if it can be, otherwise the one where its story ends.
    pub fn scope(&self, analysis: &Analysis) -> Scope {
        let last = self.chain.iter().map(|link| link.step).chain(self.step).max().unwrap_or_default();
        let diagnosed = analysis.diagnoses().first().map(|_| Scope::of(analysis));
        let mut scopes = diagnosed.into_iter().chain(Scope::all(analysis));
        scopes.find(|scope| last <= scope.steps.end).unwrap_or_else(|| Scope::of(analysis))
    }

    /// Puts a candidate that lost the cross-examination first among the runners-up.
    pub(crate) fn add_runner_up(&mut self, step: usize) {
        self.runners_up.insert(0, step);
    }

    pub(super) fn diagnosis(
        &self,
        analysis: &Analysis,
        scope: &Scope,
        model: &str,
        ceiling: f64,
    ) -> Result<Diagnosis, String> {
        let ids = |numbers: &[usize]| -> Result<Vec<_>, _> {
            numbers.iter().map(|&number| step_id(number, scope.steps.end)).collect()
        };
        let sorted = |numbers| ids(numbers).map(|ids| ids.into_iter().collect::<std::collections::BTreeSet<_>>());
        let mode = taxonomy::mode(&self.mode).ok_or_else(|| format!("{:?} is not one of the modes", self.mode))?;
        let decisive = self.step.map(|number| step_id(number, scope.steps.end)).transpose()?;
        if decisive.is_none() && mode.blame == Blame::Agent {
            return Err(format!("the mode {} blames the agent, so name the step", mode.id));
        }
        if self.headline.trim().is_empty() || self.cause.trim().is_empty() {
            return Err("the headline and the cause must not be empty".to_owned());
        }
        if !(0.0..=1.0).contains(&self.confidence) {
            return Err("the confidence must be from 0 to 1".to_owned());
        }
        let offline = analysis.diagnoses().iter().find(|diagnosis| diagnosis.episode == scope.episode);
        let (confidence, headline) = (self.confidence.min(ceiling), one_line(self.headline.trim_end_matches('.'), 140));

        let others = ids(&self.runners_up)?.into_iter();
        let others = others.chain(offline.iter().flat_map(|offline| &offline.candidates).map(|other| other.step));
        let mut candidates =
            Vec::from_iter(decisive.map(|step| Candidate { step, score: confidence, reasons: vec![headline.clone()] }));
        for step in others.filter(|_| decisive.is_some()) {
            if candidates.len() < MOST_CANDIDATES && candidates.iter().all(|known| known.step != step) {
                // The model only ranks them, so each takes half of the chance that is left.
                let share = (1.0 - confidence).min(2.0 * confidence) / f64::from(1 << candidates.len());
                candidates.push(Candidate { step, score: (share * 100.0).floor() / 100.0, reasons: Vec::new() });
            }
        }

        let mut chain = self.chain(analysis, scope, decisive, &headline)?;
        let outside = offline.iter().flat_map(|offline| &offline.chain);
        chain.extend(outside.filter(|link| link.role == LinkRole::Symptom && link.step.is_none()).cloned());
        let prose = |text: &str| one_line(text, 800);
        Ok(Diagnosis {
            origin: Origin::Model { name: one_line(model, 60) },
            basis: Basis::Model,
            rule: None,
            episode: scope.episode,
            blame: mode.blame,
            category: mode.category,
            mode: mode.id.to_owned(),
            confidence,
            headline,
            explanation: Explanation {
                cause: prose(&self.cause),
                mechanism: prose(&self.mechanism),
                counterfactual: prose(&self.counterfactual),
                immediate_fix: prose(&self.immediate_fix),
                long_term_fix: prose(&self.long_term_fix),
            },
            candidates,
            chain,
            incorrect: Vec::from_iter(sorted(&self.incorrect)?),
            unuseful: Vec::from_iter(sorted(&self.unuseful)?),
        })
    }

    fn chain(
        &self,
        analysis: &Analysis,
        scope: &Scope,
        decisive: Option<StepId>,
        headline: &str,
    ) -> Result<Vec<Link>, String> {
        let quoted = decisive.map(|step| evidence(analysis, step, &self.quote)).transpose()?.flatten();
        let text = decisive.map_or(headline.to_owned(), |step| format!("step {step}: {headline}"));
        let mut chain = vec![Link { role: LinkRole::Cause, step: decisive, text, evidence: quoted }];
        for link in self.chain.iter().filter(|link| Some(link.step) != self.step).take(MOST_LINKS) {
            let step = step_id(link.step, scope.steps.end)?;
            chain.push(Link {
                role: if Some(step) < decisive { LinkRole::Context } else { LinkRole::Effect },
                step: Some(step),
                text: format!("step {step} {}", one_line(link.what.trim_end_matches('.'), 200)),
                evidence: evidence(analysis, step, &link.quote)?,
            });
        }
        chain.sort_by_key(|link| link.step);
        if let Some(last) = chain.last_mut().filter(|link| link.role == LinkRole::Effect) {
            last.role = LinkRole::Symptom;
        }
        Ok(chain)
    }
}
