//! The past cases that are most like a failure.

use crate::terms::{weigh, words};
use crate::{Case, Sketch, StoredDiagnosis, UNCLASSIFIED};

/// Below this, two failures share little more than unrelated ones do.
const LEAST_SCORE: f64 = 0.15;
/// How much of the score comes from all the words, from the task's alone, and from the kind of mistake. Most kinds are
/// so common that they only settle close calls.
const SHARES: [f64; 3] = [0.75, 0.2, 0.05];
const MOST_SHOWN_WORDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Similar {
    pub case: Case,
    /// From 0 to 1.
    pub score: f64,
    /// The most telling words that it has in common with the failure.
    pub shared: Vec<String>,
}

/// All in one set, since a name that one run has in its task turns up in another's edit or error.
fn content(verdict: &StoredDiagnosis, sketch: &Sketch) -> Vec<String> {
    let Sketch { task, thought, action, result, symptoms, .. } = sketch;
    words([task, thought, action, result, &verdict.headline].into_iter().chain(symptoms))
}

fn task(_: &StoredDiagnosis, sketch: &Sketch) -> Vec<String> {
    words([&sketch.task])
}

fn kind(verdict: &StoredDiagnosis, sketch: &Sketch) -> Vec<String> {
    let mode = (verdict.mode != UNCLASSIFIED).then(|| format!("mode {}", verdict.mode));
    let mut terms: Vec<_> = sketch.rules.iter().cloned().chain(mode).chain([verdict.category.name().into()]).collect();
    terms.sort();
    terms.dedup();
    terms
}

/// Those of `cases` that are like the failure, best first.
pub fn similar(verdict: &StoredDiagnosis, sketch: &Sketch, cases: &[Case]) -> Vec<Similar> {
    let sets = [content, task, kind].map(|terms| {
        let others = cases.iter().map(|case| terms(&case.verdict, &case.sketch));
        others.chain([terms(verdict, sketch)]).collect::<Vec<_>>()
    });
    let (vectors, own) = (sets.each_ref().map(|sets| weigh(sets)), cases.len());
    let [contents, ..] = &vectors;
    let similar = cases.iter().enumerate().filter_map(|(index, case)| {
        let score =
            vectors.iter().zip(SHARES).map(|(vectors, share)| share * vectors[own].cosine(&vectors[index])).sum();
        (score >= LEAST_SCORE).then(|| {
            let mut shared: Vec<_> = contents[own].shared(&contents[index]).collect();
            shared.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.len().cmp(&a.0.len())));
            let shared = shared.iter().take(MOST_SHOWN_WORDS).map(|&(word, _)| word.to_owned()).collect();
            Similar { case: case.clone(), score, shared }
        })
    });
    let mut similar: Vec<_> = similar.collect();
    similar.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.case.id.cmp(&b.case.id)));
    similar
}

impl std::fmt::Display for Similar {
    /// One line of plain, untrusted text.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let origin = if self.case.is_imported() { "imported case" } else { "case" };
        write!(f, "{origin} {}: {}. In common: {}", self.case.id.short(), self.case.summary(), self.shared.join(", "))
    }
}
