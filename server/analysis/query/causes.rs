//! Walking between causes and what they led to.

use trajlint_model::{Diagnosis, LinkRole, StepId};

use crate::{Analysis, Incident};

impl Analysis {
    /// The steps that led to what shows at `step`, the likeliest first. Empty if it is no symptom.
    pub fn causes_of(&self, step: StepId) -> Vec<StepId> {
        let roots = self
            .diagnoses
            .iter()
            .filter(|diagnosis| downstream(diagnosis).any(|later| later == step))
            .filter_map(Diagnosis::decisive);
        let by_rules = self
            .findings()
            .iter()
            .filter(|finding| finding.step == Some(step))
            .flat_map(|finding| finding.causes.iter().copied());
        let by_incidents = self.incidents_at(step).flat_map(|incident| incident.causes()).map(|cause| cause.step);
        distinct(by_incidents.chain(roots).chain(by_rules), step)
    }

    /// The steps where something that `step` did shows, in order.
    pub fn effects_of(&self, step: StepId) -> Vec<StepId> {
        let by_diagnoses =
            self.diagnoses.iter().filter(|diagnosis| diagnosis.decisive() == Some(step)).flat_map(downstream);
        let by_rules =
            self.findings().iter().filter(|finding| finding.causes.contains(&step)).filter_map(|finding| finding.step);
        let by_incidents = self.incidents_caused_by(step).into_iter().filter_map(|incident| incident.step());
        let mut effects = distinct(by_diagnoses.chain(by_rules).chain(by_incidents), step);
        effects.sort();
        effects
    }

    pub fn incidents_caused_by(&self, step: StepId) -> Vec<Incident<'_>> {
        let mut incidents = self.incidents();
        incidents.retain(|incident| incident.causes().iter().any(|cause| cause.step == step));
        incidents
    }

    /// The links of the causal graph, each from a step to the next one that it affected.
    pub fn causal_links(&self) -> Vec<(StepId, StepId)> {
        let mut links = Vec::new();
        let mut add_path = |steps: Vec<StepId>| {
            links.extend(steps.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| (pair[0], pair[1])))
        };
        for diagnosis in &self.diagnoses {
            add_path(diagnosis.chain.iter().filter_map(|link| link.step).collect());
        }
        for finding in self.findings() {
            add_path(finding.causes.iter().copied().chain(finding.step).collect());
        }
        for incident in self.incidents() {
            for cause in incident.causes() {
                add_path([cause.step].into_iter().chain(incident.step()).collect());
            }
        }
        links.sort();
        links.dedup();
        links
    }
}

fn downstream(diagnosis: &Diagnosis) -> impl Iterator<Item = StepId> {
    diagnosis
        .chain
        .iter()
        .filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom))
        .filter_map(|link| link.step)
}

fn distinct(steps: impl Iterator<Item = StepId>, except: StepId) -> Vec<StepId> {
    let mut seen = rustc_hash::FxHashSet::from_iter([except]);
    steps.filter(|&step| seen.insert(step)).collect()
}
