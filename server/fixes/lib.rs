//! The fixes for a run, planned as changes to files. Nothing here does I/O: the CLI writes a [`Plan`], and the language
//! server hands it to the editor.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod correction;
mod directive;
mod fork;
mod hunks;
mod json;
mod lesson;
mod past;
mod plan;
mod proposal;
mod redo;
mod repair;
mod rewind;
mod undo;

use std::path::Path;

pub use correction::Correction;
pub use fork::ForkedLog;
pub use hunks::{hunks, replaced, unified_diff};
pub use json::rewrite_unsigned;
pub use past::Past;
pub use plan::{Change, Plan, Replacement};
pub use redo::{Content, redo};
pub use rewind::{Committed, Obstacle, Removals, Restored, Rewind, StandIn, Wipe, WipeKind};
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_model::{Run, StepId, Trace};

/// A fix on offer. It is small and serialisable, so a front end can keep it and plan it only when it is chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub kind: Kind,
    /// One line of plain text, which may hold trace text.
    pub title: String,
    /// The step that it is about; `None` for what concerns the whole file.
    pub step: Option<StepId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Fork,
    Undo,
    Repair,
    Lesson,
    /// A change that a model has proposed.
    Proposal,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Fork, Self::Undo, Self::Repair, Self::Lesson, Self::Proposal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fork => "fork",
            Self::Undo => "undo",
            Self::Repair => "repair",
            Self::Lesson => "lesson",
            Self::Proposal => "proposal",
        }
    }

    /// Whether it changes the user's own files, so that they should see the change before it is made.
    pub fn needs_confirmation(self) -> bool {
        matches!(self, Self::Undo | Self::Lesson | Self::Proposal)
    }
}

/// Why a fix cannot be planned, as a sentence without a full stop.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// The open project's files. `trajlint_project::Project` reads them from the disk.
pub trait Workspace {
    fn root(&self) -> &Path;

    /// The text of the file at `path`, which is under the root. `None` if there is none, or a link leads outside.
    fn read(&self, path: &Path) -> Option<String>;

    /// Whether version control has the file at `path` with a CRLF in it.
    fn is_committed_with_crlf(&self, path: &Path) -> bool;
}

/// For what is sent or exported, which takes nothing from the user's disk.
pub struct NoFiles;

impl Workspace for NoFiles {
    fn root(&self) -> &Path {
        Path::new("")
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_committed_with_crlf(&self, _: &Path) -> bool {
        false
    }
}

/// Lists and plans the fixes for one run.
#[derive(Clone, Copy)]
pub struct Fixer<'a> {
    pub trace: &'a Trace,
    /// Of one of the trace's runs.
    pub analysis: &'a Analysis,
    pub workspace: &'a dyn Workspace,
}

impl Fixer<'_> {
    /// The best first. No fork or repair is built.
    pub fn offers(&self) -> Vec<Fix> {
        self.offers_about(|_| true)
    }

    /// Those of [`Self::offers`] that are about the whole file, or about a step that `is_wanted`.
    pub fn offers_about(&self, is_wanted: impl Fn(StepId) -> bool) -> Vec<Fix> {
        /// Each costs a read of the files that it edited.
        const MOST_UNDOS: usize = 32;
        let mut offers = Vec::from_iter(self.repair_offer());
        offers.extend(self.decisive_steps().filter(|&step| is_wanted(step)).map(|step| self.fork_offer(step)));
        let to_undo = self.steps_to_undo().into_iter().filter(|&step| is_wanted(step));
        offers.extend(to_undo.take(MOST_UNDOS).filter_map(|step| self.undo_offer(step)));
        offers.extend(self.lesson_offers().into_iter().filter(|offer| offer.step.is_some_and(&is_wanted)));
        let proposed = self.analysis.proposals().iter().map(|proposal| proposal.step).filter(|&step| is_wanted(step));
        offers.extend(proposed.filter_map(|step| self.proposal_offer(step)));
        offers
    }

    pub fn plan(&self, fix: &Fix) -> Result<Plan, Error> {
        match (fix.kind, fix.step) {
            (Kind::Fork, Some(step)) => self.fork(step, None),
            (Kind::Undo, Some(step)) => self.undo(step),
            (Kind::Lesson, Some(step)) => self.lesson(step),
            (Kind::Proposal, Some(step)) => self.proposal(step),
            (Kind::Repair, _) => self.repair(),
            (kind, _) => Err(Error(format!("this run has no {} on offer", kind.name()))),
        }
    }

    fn decisive_steps(&self) -> impl Iterator<Item = StepId> {
        self.analysis.diagnoses().iter().filter_map(|diagnosis| diagnosis.decisive())
    }

    fn existing(&self, step: StepId) -> Result<StepId, Error> {
        let steps = self.run().steps.len();
        if step.0 < steps { Ok(step) } else { Err(Error(format!("there is no step {step}: the run has {steps}"))) }
    }

    fn run(&self) -> &Run {
        self.analysis.run()
    }
}
