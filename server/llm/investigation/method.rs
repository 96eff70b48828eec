//! The stages of an investigation, and which of them to use.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Method {
    /// The pipeline of several requests, in place of one.
    pub deep: bool,
    /// One request with the whole trace and no offline leads, for comparison.
    pub single_prompt: bool,
    /// Those of [`Stage::OPTIONAL`] that the pipeline leaves out.
    pub skipped: BTreeSet<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Prior,
    Leads,
    Folding,
    Reading,
    Lookups,
    Probe,
    CrossExamination,
    Report,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// A request of this stage is on its way.
    Stage(Stage),
    /// Something went wrong that the investigation can do without. It may hold a server's or a model's words.
    Warning(String),
}

impl Method {
    pub(super) fn has(&self, stage: Stage) -> bool {
        !self.skipped.contains(&stage)
    }
}

impl Stage {
    pub const OPTIONAL: [Self; 6] =
        [Self::Prior, Self::Leads, Self::Folding, Self::Lookups, Self::Probe, Self::CrossExamination];

    pub fn name(self) -> &'static str {
        match self {
            Self::Prior => "prior",
            Self::Leads => "leads",
            Self::Folding => "folding",
            Self::Reading => "reading",
            Self::Lookups => "lookups",
            Self::Probe => "probe",
            Self::CrossExamination => "cross-examination",
            Self::Report => "report",
        }
    }

    /// For a progress line.
    pub fn activity(self) -> &'static str {
        match self {
            Self::Prior => "guessing from the failing tests",
            Self::Leads | Self::Folding | Self::Reading => "reading the trace",
            Self::Lookups => "looking closer",
            Self::Probe => "seeking a second candidate",
            Self::CrossExamination => "cross-examining two candidates",
            Self::Report => "writing the explanation",
        }
    }
}
