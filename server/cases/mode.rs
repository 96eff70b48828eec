//! A failure mode beyond the built-in ones. It has no effect until a person accepts it.

use serde::{Deserialize, Serialize};
use trajlint_model::{Blame, Category, Diagnosis, Origin};

use crate::choice::is_unexplained;
use crate::scrub::scrub;
use crate::terms::words;
use crate::{Error, Sketch, UNCLASSIFIED};

pub(crate) const MOST_TERMS: usize = 8;
pub(crate) const MOST_EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mode {
    pub id: ModeId,
    pub status: Status,
    pub blame: Blame,
    pub category: Category,
    pub description: String,
    /// What to change in the prompt, tools or harness.
    pub remedy: String,
    /// A failure is of this mode when it has two thirds of these.
    pub terms: Vec<String>,
    pub examples: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Proposed,
    /// From a bundle, and so a proposal too.
    Imported,
    Accepted,
}

/// A name such as `stale-lock-file`. A file is named after it, so nothing else is let in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ModeId(String);

impl ModeId {
    pub(crate) const LONGEST: usize = 60;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ModeId {
    type Error = Error;

    fn try_from(id: String) -> Result<Self, Error> {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
        if id.len() > Self::LONGEST || !id.split('-').all(is_word) {
            let rule = format!("lower-case letters, digits and hyphens, at most {}", Self::LONGEST);
            return Err(Error(format!("a mode's name is made of {rule}")));
        }
        if is_built_in(&id) { Err(Error(format!("{id} is a built-in mode"))) } else { Ok(Self(id)) }
    }
}

pub fn is_built_in(id: &str) -> bool {
    id == UNCLASSIFIED || trajlint_analysis::taxonomy::mode(id).is_some()
}

/// A person said so, or the offline verdict is no more than a guess.
pub fn fits_no_mode(diagnosis: &Diagnosis) -> bool {
    let is_guess = is_unexplained(diagnosis) || diagnosis.is_unclear();
    diagnosis.mode == UNCLASSIFIED || (diagnosis.origin == Origin::Offline && is_guess && is_built_in(&diagnosis.mode))
}

/// The words that say how a run failed, without those that say what it was about.
pub(crate) fn marks(reason: Option<&String>, sketch: &Sketch) -> Vec<String> {
    let subject = words([&sketch.task]);
    let mut marks = words(sketch.happenings().chain(reason));
    marks.retain(|word| subject.binary_search(word).is_err());
    marks
}

pub(crate) fn has_enough(terms: &[String], marks: &[String]) -> bool {
    let shared = terms.iter().filter(|term| marks.binary_search(term).is_ok()).count();
    shared > 0 && shared * 3 >= terms.len() * 2
}

impl Mode {
    /// `reason` is a person's account of the failure.
    pub fn covers(&self, reason: Option<&String>, sketch: &Sketch) -> bool {
        has_enough(&self.terms, &marks(reason, sketch))
    }

    pub fn apply(&self, diagnosis: &mut Diagnosis) {
        diagnosis.mode = self.id.0.clone();
        (diagnosis.blame, diagnosis.category) = (self.blame, self.category);
        diagnosis.explanation.long_term_fix = self.remedy.clone();
    }

    /// As [`crate::Case::scrub`].
    pub fn scrub(&mut self) {
        self.terms.truncate(MOST_TERMS);
        self.examples.truncate(MOST_EXAMPLES);
        let redactor = trajlint_analysis::secrets::Redactor::default();
        let texts = [&mut self.description, &mut self.remedy].into_iter();
        texts.chain(&mut self.terms).chain(&mut self.examples).for_each(|text| scrub(text, &redactor));
    }
}
