//! The past cases that are most like a failure.

use crate::terms::{weigh, words};
use crate::{Case, Sketch, UNCLASSIFIED, Verdict};

/// Below this, two failures share no more than unrelated ones do.
const LEAST_SCORE: f64 = 0.15;

#[derive(Clone, Debug)]
pub struct Similar {
    pub case: Case,
    /// From 0 to 1.
    pub score: f64,
    /// The respects in which it is alike, such as "task" and "symptoms", strongest first.
    pub alike: Vec<&'static str>,
}

/// One respect in which failures are compared. Each is weighed apart, so that a long task cannot drown a short error.
struct Respect {
    name: &'static str,
    share: f64,
    terms: fn(&Verdict, &Sketch) -> Vec<String>,
}

const RESPECTS: [Respect; 4] = [
    Respect { name: "task", share: 0.3, terms: |_, sketch| words([&sketch.task]) },
    Respect {
        name: "step",
        share: 0.3,
        terms: |verdict, sketch| words([&verdict.headline, &sketch.thought, &sketch.action, &sketch.result]),
    },
    Respect { name: "symptoms", share: 0.25, terms: |_, sketch| words(&sketch.symptoms) },
    Respect { name: "kind of mistake", share: 0.15, terms: kind },
];

fn kind(verdict: &Verdict, sketch: &Sketch) -> Vec<String> {
    let mode = (verdict.mode != UNCLASSIFIED).then(|| format!("mode {}", verdict.mode));
    let mut terms: Vec<_> = sketch.rules.iter().cloned().chain(mode).chain([verdict.category.name().into()]).collect();
    terms.sort();
    terms.dedup();
    terms
}

/// Those of `cases` that are like the failure, best first.
pub fn similar(verdict: &Verdict, sketch: &Sketch, cases: Vec<Case>) -> Vec<Similar> {
    let mut parts = vec![Vec::new(); cases.len()];
    for Respect { name, share, terms } in RESPECTS {
        let others = cases.iter().map(|case| terms(&case.verdict, &case.sketch));
        let sets: Vec<_> = std::iter::once(terms(verdict, sketch)).chain(others).collect();
        let vectors = weigh(&sets);
        for (parts, other) in parts.iter_mut().zip(&vectors[1..]) {
            parts.push((name, share * vectors[0].cosine(other)));
        }
    }
    let scored = cases.into_iter().zip(parts).map(|(case, mut parts)| {
        let score: f64 = parts.iter().map(|(_, part)| part).sum();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let alike = parts.iter().filter(|(_, part)| *part >= score / 5.0).map(|&(name, _)| name).collect();
        Similar { case, score, alike }
    });
    let mut similar: Vec<_> = scored.filter(|similar| similar.score >= LEAST_SCORE).collect();
    similar.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.case.id.cmp(&b.case.id)));
    similar
}

impl std::fmt::Display for Similar {
    /// One line of plain, untrusted text.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let origin = if self.case.is_imported() { "imported case" } else { "case" };
        write!(f, "{origin} {}, alike in {}: {}", self.case.id.short(), self.alike.join(", "), self.case.summary())
    }
}
