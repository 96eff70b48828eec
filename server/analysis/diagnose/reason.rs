//! Why a step is suspect, or what was wrong, in words.

use trajlint_model::{CallId, Evidence, Link, StepId};

use crate::context::Context;
use crate::facts::Edit;
use crate::rules::Finding;
use crate::taxonomy::{self, Mode};

/// Why a step is suspect, in words. The fields mean what they do in a [`Finding`].
#[derive(Clone, Debug)]
pub struct Reason {
    pub mode: &'static Mode,
    pub headline: String,
    pub detail: String,
    pub advice: String,
    pub evidence: Option<Evidence>,
    pub causes: Vec<StepId>,
    /// Other facts that bear it out. A symptom among them takes the place of the verifier's first failure.
    pub links: Vec<Link>,
    /// The rule whose finding it is.
    pub rule: Option<&'static str>,
    /// It is a fact in the log that reaches the failure, and not only something that makes the step suspect.
    pub is_shown: bool,
}

impl Reason {
    /// For an edit that nothing more telling is known about. `headline` is given the file's name.
    pub fn of_edit(context: &Context, call: CallId, edit: &Edit, headline: impl FnOnce(&str) -> String) -> Self {
        Self::suspicion(headline(&context.file_name(edit.file)), context.wrote(call, edit))
    }

    /// A fact that makes a step suspect, and says nothing of what was wrong.
    pub fn suspicion(headline: String, evidence: Evidence) -> Self {
        Self::new(&taxonomy::WRONG_APPROACH, headline, String::new(), evidence)
    }

    pub fn new(mode: &'static Mode, headline: String, advice: String, evidence: Evidence) -> Self {
        Self { advice, evidence: Some(evidence), ..Self::bare(mode, headline) }
    }

    pub fn bare(mode: &'static Mode, headline: String) -> Self {
        Self {
            mode,
            headline,
            detail: String::new(),
            advice: String::new(),
            evidence: None,
            causes: Vec::new(),
            links: Vec::new(),
            rule: None,
            is_shown: false,
        }
    }

    pub fn shown(self) -> Self {
        Self { is_shown: true, ..self }
    }
}

impl From<&Finding> for Reason {
    fn from(finding: &Finding) -> Self {
        Self {
            mode: finding.mode,
            headline: finding.headline(),
            detail: finding.detail().unwrap_or_default(),
            advice: finding.advice(),
            evidence: finding.evidence.first().cloned(),
            causes: finding.causes.clone(),
            links: Vec::new(),
            rule: Some(finding.rule.id),
            is_shown: finding.shows_failure,
        }
    }
}
