//! One failure to explain: a whole run with a failing verdict, or an episode that visibly failed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use trajlint_model::{Link, Outcome, Reference, ReferenceKind, Severity, StepId};

use super::lineage::Lineage;
use super::ranker::Shape;
use super::symptoms;
use super::why::Comparison;
use crate::Analysis;
use crate::context::Context;
use crate::facts::Check;
use crate::facts::chat::is_team;
use crate::incidents::{Cause, Setback};
use crate::rules::{Finding, within};
use crate::taxonomy;

/// What other runs show about this one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peers<'a> {
    /// Runs of the same task that passed.
    pub passing: &'a [Analysis],
    /// Names of tests that also fail in runs of unrelated tasks.
    pub unreliable_tests: &'a [String],
}

pub struct Problem<'a> {
    pub context: Context<'a>,
    pub peers: &'a Peers<'a>,
    pub episode: Option<usize>,
    pub steps: Range<usize>,
    /// Those within `steps`, and for a whole run also those of no step.
    pub findings: &'a [Finding],
    /// Where the failure shows, in order of time.
    pub symptoms: Vec<Link>,
    pub reference: Option<&'a Arc<Reference>>,
    lineage: OnceLock<Lineage>,
    comparison: OnceLock<Option<Comparison>>,
}

impl<'a> Problem<'a> {
    /// Of one episode, or else of the whole run.
    pub fn new(analysis: &'a Analysis, peers: &'a Peers<'a>, episode: Option<usize>) -> Self {
        let (context, all) = (analysis.context(), analysis.shared.found.as_slice());

        let steps = episode.map_or(0..context.run.steps.len(), |index| context.facts.episodes[index].steps.clone());
        let findings = if episode.is_some() { within(all, steps.clone()) } else { all };
        let mut problem = Self {
            context,
            peers,
            episode,
            steps,
            findings,
            symptoms: Vec::new(),
            reference: analysis.reference.as_ref(),
            lineage: OnceLock::new(),
            comparison: OnceLock::new(),
        };
        problem.symptoms = symptoms::find(&context, findings, episode, problem.open_setbacks());
        problem
    }

    pub fn all(analysis: &'a Analysis, peers: &'a Peers<'a>) -> Vec<Self> {
        match analysis.run.verdict.outcome {
            Outcome::Passed => Vec::new(),
            Outcome::Failed => vec![Self::new(analysis, peers, None)],
            Outcome::Unknown => {
                let episodes = 0..analysis.facts().episodes.len();
                let problems = episodes.map(|index| Self::new(analysis, peers, Some(index)));
                // A user's word alone is an incident, and shows no step to be wrong.
                problems.filter(|problem| problem.symptoms.iter().any(|symptom| symptom.step.is_some())).collect()
            }
        }
    }

    pub fn step_ids(&self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        self.steps.clone().map(StepId)
    }

    /// The checks that its own changes broke and that it left so without saying it, where the log shows which change it was.
    pub fn open_setbacks(&self) -> impl Iterator<Item = &'a Setback> {
        let context = self.context;
        let episode = self.episode.map(|index| &context.facts.episodes[index]);
        let is_over = episode.is_none_or(|episode| context.finished(episode));
        let last_check = context.facts.calls_in(self.steps.clone()).rfind(|(_, call)| call.check().is_some());
        // A hook's refusal would have led to a repair. What decides is that the agent went round it.
        let is_bypassed = |setback: &Setback| {
            let mut bent = self.findings.iter().filter(|it| it.mode == &taxonomy::BENT_CHECK && it.shows_failure);
            bent.any(|finding| finding.causes.contains(&setback.last.step))
        };
        context.incidents.setbacks_in(self.steps.clone()).iter().filter(move |setback| {
            // An agent tries many things with scripts of its own, and need not get each of them to run.
            let matters =
                setback.check != Some(Check::Program) || last_check.is_some_and(|(call, _)| call == setback.last);
            let is_open = is_over && setback.cause().is_some_and(Cause::is_shown) && context.is_left_open(setback);
            is_open
                && matters
                && !is_bypassed(setback)
                && !episode.is_some_and(|episode| context.admits_failure(episode))
        })
    }

    /// The first finding of a rule that is more than a hint.
    pub fn finding(&self, rule: &str) -> Option<&'a Finding> {
        self.findings.iter().find(|finding| finding.rule.id == rule && finding.severity > Severity::Hint)
    }

    /// With the reference, or else with a run of the same task that passed.
    pub fn comparison(&self) -> Option<&Comparison> {
        let of_peer = || Some(Arc::new(self.peers.passing.first()?.as_reference(ReferenceKind::PassingRun, None)));
        self.comparison
            .get_or_init(|| self.reference.cloned().or_else(of_peer).map(|it| Comparison::new(&self.context, it)))
            .as_ref()
    }

    pub fn lineage(&self) -> &Lineage {
        self.lineage.get_or_init(|| Lineage::new(&self.context, self.steps.clone()))
    }

    pub fn shape(&self) -> Shape {
        let steps = &self.context.run.steps[self.steps.clone()];
        let facts = self.context.facts;
        let serves_a_user = || {
            let converses = facts.episodes.len() > 1 && !steps.iter().any(|step| step.message.stored().contains("```"));
            let changes = facts.calls_in(self.steps.clone()).any(|(_, call)| call.changes_service());
            !facts.has_workspace && (converses || changes || self.context.run.verdict.expected_calls.is_some())
        };
        let inquires = || {
            let looks_up = facts.calls_in(self.steps.clone()).any(|(_, call)| call.looks_up());
            !facts.has_workspace && (looks_up || !self.context.run.verdict.expected_answer.is_empty())
        };
        match (facts.uses_workspace(self.steps.clone()), is_team(steps)) {
            (false, true) => Shape::Team,
            (false, false) if serves_a_user() => Shape::Service,
            (false, false) if inquires() => Shape::Inquiry,
            _ => Shape::Workspace,
        }
    }
}
