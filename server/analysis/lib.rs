//! From a run to its diagnosis: facts and the workspace, then incidents, then rules, then the diagnosis.
//!
//! [`Analysis`] is an immutable value that every view queries. Nothing here does I/O or knows a trace format.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod across;
mod alignment;
pub mod authorship;
pub mod checks;
pub mod code;
mod context;
mod diagnose;
pub mod diff;
pub mod facts;
pub mod guard;
pub mod heading;
pub mod incidents;
mod knowledge;
pub mod parallel;
mod phrases;
mod query;
pub mod rules;
pub mod search;
pub mod secrets;
mod shell;
mod sites;
pub mod speech;
pub mod taxonomy;
#[cfg(test)]
mod testing;
mod verdict;
pub mod workspace;

use std::collections::BTreeMap;
use std::sync::Arc;

use trajlint_model::{Diagnosis, Origin, Reference, ReferenceKind, Run, Severity, Span, Text, Trace};

pub use alignment::{Alignment, Pair};
use context::Context;
pub use diagnose::{Peers, ranker};
use facts::{Facts, FileKey};
use incidents::Incidents;
use knowledge::Hindsight;
pub use query::{Assessment, FailedTest, Incident, Node, NodeKind, Part, Place, Stage, StepKind, Summary};
pub use rules::Finding;
use rules::Rule;
use workspace::{History, Workspace};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A severity for a rule's findings by its id, or `None` to hide them. The diagnosis is the same either way.
    pub rules: BTreeMap<String, Option<Severity>>,
    /// Run the preview rules too.
    pub preview: bool,
    /// Used instead of the built-in weights.
    pub weights: Option<Arc<ranker::Weights>>,
}

impl Settings {
    fn runs(&self, rule: &Rule) -> bool {
        if !rule.preview {
            return true;
        }
        self.rules.get(rule.id).map_or(self.preview, Option::is_some)
    }

    pub fn weights(&self) -> &ranker::Weights {
        self.weights.as_deref().unwrap_or_else(|| ranker::Weights::built_in())
    }
}

/// All that is known of one run. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Analysis {
    run: Arc<Run>,
    shared: Arc<Shared>,
    diagnoses: Vec<Diagnosis>,
    /// They take the place of the causes that were traced in the log.
    proved_causes: Vec<query::ProvedCause>,
    comments: query::Comments,
    /// What its diagnoses were made with.
    reference: Option<Arc<Reference>>,
}

#[derive(Debug)]
struct Shared {
    facts: Facts,
    workspace: Workspace,
    incidents: Incidents,
    hindsight: Hindsight,
    /// All that the rules found, which is what a diagnosis rests on.
    found: Vec<Finding>,
    /// The same with the severities of the settings, and without what they hide.
    shown: Vec<Finding>,
    places: query::Places,
    settings: Settings,
}

impl Analysis {
    /// Analyses the run at `index` in `trace`.
    pub fn new(trace: &Trace, index: usize, settings: &Settings) -> Self {
        Self::after(None, trace, index, settings)
    }

    /// As [`Self::new`], but takes over what still holds of the facts and the files' histories of `earlier`.
    pub fn after(earlier: Option<&Self>, trace: &Trace, index: usize, settings: &Settings) -> Self {
        let run = trace.runs[index].clone();
        let earlier = earlier.filter(|earlier| earlier.facts().can_continue(&earlier.run, &run));
        let facts = earlier.map_or_else(|| Facts::new(&run), |earlier| earlier.facts().continued(&run));
        let mut workspace = Workspace::new(&run, &facts);
        if let Some(earlier) = earlier {
            workspace.take_over(&facts, &earlier.shared.workspace, earlier.facts());
        }
        let incidents = Incidents::new(&run, &facts, &workspace);
        let damage: Vec<_> = trace.damage.iter().filter(|damage| damage.run == index).collect();
        let hindsight = Hindsight::default();
        let context = Context {
            run: &run,
            facts: &facts,
            workspace: &workspace,
            incidents: &incidents,
            hindsight: &hindsight,
            damage: &damage,
        };
        let checked = rules::check(&context, rules::RULES, settings);
        // A release goes on without a rule that panicked, and says so. No test may pass that way.
        if cfg!(any(test, debug_assertions))
            && let Some(rule) = checked.lost.first()
        {
            panic!("the rule {} panicked", rule.id);
        }
        let (shown, found) = (checked.shown(settings), checked.findings);
        let shared = Shared {
            facts,
            workspace,
            incidents,
            hindsight,
            found,
            shown,
            places: Default::default(),
            settings: settings.clone(),
        };
        let reference = run.verdict.reference.clone();
        let comments = query::Comments::default();
        Self { run, shared: Arc::new(shared), diagnoses: Vec::new(), proved_causes: Vec::new(), comments, reference }
            .with_peers(&Peers::default())
    }

    /// Diagnoses again with what other runs show. A model's or a person's diagnosis stays.
    pub fn with_peers(mut self, peers: &Peers) -> Self {
        let offline = diagnose::diagnose(&self, peers);
        let earlier = std::mem::replace(&mut self.diagnoses, offline).into_iter().rev();
        earlier.filter(|diagnosis| diagnosis.origin != Origin::Offline).fold(self, Self::with_diagnosis)
    }

    /// Puts a model's or a person's diagnosis first, in place of the one for the same episode.
    pub fn with_diagnosis(mut self, diagnosis: Diagnosis) -> Self {
        self.diagnoses.retain(|known| known.episode != diagnosis.episode);
        self.diagnoses.insert(0, diagnosis);
        self
    }

    /// The same with nothing that was learnt from the reference, for all that can reach an agent or be stored.
    pub fn without_reference(&self) -> Self {
        let mut analysis = self.clone();
        if analysis.reference.take().is_none() {
            return analysis;
        }
        // A model may have been shown it. What a person confirms or a replay proves is made without it.
        analysis.diagnoses.retain(|diagnosis| !matches!(diagnosis.origin, Origin::Model { .. }));
        analysis.comments = query::Comments::default();
        analysis.with_peers(&Peers::default())
    }

    pub fn reference(&self) -> Option<&Reference> {
        self.reference.as_deref()
    }

    /// The changes that this run ended with, to hold another run of its task against. `origin` is where they point to.
    pub fn as_reference(&self, kind: ReferenceKind, origin: Option<Span>) -> Reference {
        let fix = Text::derived(sites::as_diff(self.context().delivered()), origin);
        Reference { kind, fix, ..Reference::default() }
    }

    pub fn run(&self) -> &Arc<Run> {
        &self.run
    }

    pub fn facts(&self) -> &Facts {
        &self.shared.facts
    }

    /// What the log shows of a file at each step.
    pub fn history(&self, file: FileKey) -> &History {
        self.context().history(file)
    }

    /// In order of step; those of no step come first.
    pub fn findings(&self) -> &[Finding] {
        &self.shared.shown
    }

    /// The most important first; empty when nothing failed.
    pub fn diagnoses(&self) -> &[Diagnosis] {
        &self.diagnoses
    }

    fn context(&self) -> Context<'_> {
        let Shared { facts, workspace, incidents, hindsight, .. } = &*self.shared;
        Context { run: &self.run, facts, workspace, incidents, hindsight, damage: &[] }
    }
}
