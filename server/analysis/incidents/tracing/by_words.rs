//! The symptom has rare words that a change added or removed: a message that a test expects, a value, a name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Symptom, Tracer, mentions};
use crate::facts::{FailureKind, FileKey, ends_of};
use crate::incidents::suspects::{SuspectKind, Term, for_each_term};
use crate::incidents::{Cause, Why};

const MOST_TERMS: usize = 400;
/// A term that more changes than this have says nothing.
const MOST_HOLDERS: usize = 12;
/// About one name, or a few words in a row, that no other change has.
const ENOUGH: f32 = 1.0;

/// A change with the terms that it shares with a text, weightiest first.
struct Overlap<'a> {
    index: usize,
    score: f32,
    terms: Vec<(f32, &'a str, Term)>,
}

impl Tracer<'_> {
    pub(super) fn by_words(&self, symptom: &Symptom) -> Option<Cause> {
        let failure = symptom.failure;
        // The paths in it say where it shows, and not what is wrong.
        let parts = failure
            .message
            .split([' ', '\t'])
            .filter(|word| !failure.positions.iter().any(|it| word.contains(&it.path)))
            .filter(|word| word.matches('/').count() < 2);
        let message = parts.collect::<Vec<_>>().join(" ");
        let sources = symptom.sites.iter().filter_map(|site| Some(&*site.line.as_ref()?.text));
        let values = failure.expected.iter().chain(&failure.actual).map(String::as_str);
        // An output that was cut may have lost the error's heading and kept the code that it quotes.
        let is_bare = failure.positions.is_empty() && failure.kind == FailureKind::Style;
        let output = self.run.call(symptom.call).result.as_ref().filter(|_| is_bare).map(|it| ends_of(&it.output));
        let quoted = output.iter().flat_map(|output| output.lines());
        let lines: Vec<_> = message.lines().chain(values).chain(sources).chain(quoted).collect();
        let overlaps = self.overlaps(&lines, &symptom.recent);
        let possible =
            overlaps.iter().filter(|it| it.score >= ENOUGH && self.can_cause(self.suspects.get(it.index), symptom));
        Some(self.cause_by(possible.max_by(|a, b| a.score.total_cmp(&b.score))?))
    }

    /// A complaint quotes a word, and one line that a step wrote in its file has that word.
    pub(super) fn by_quoted_word(&self, symptom: &Symptom, file: FileKey) -> Option<Cause> {
        let quoted = symptom.failure.line.split(['\'', '"', '`']).nth(1).filter(|word| word.len() > 2)?;
        let snapshot = self.history(file).after(symptom.call);
        let written = snapshot.known_lines().map(|(_, line)| line).filter(|line| mentions(&line.text, quoted));
        let line = written.max_by_key(|line| line.author)?;
        let why = Why::SharesWords { words: vec![quoted.to_owned()], removed: false };
        Some(Cause::new(line.author?, Some(file), why, &line.text))
    }

    /// Each change of `among` that shares a term with `lines`, in order of time.
    fn overlaps<'t>(&self, lines: &[&'t str], among: &Range<usize>) -> Vec<Overlap<'t>> {
        let mut seen = FxHashSet::default();
        let mut found = FxHashMap::<usize, Vec<(f32, &str, Term)>>::default();
        for line in lines {
            for_each_term(line, |term, text, is_pair| {
                if seen.len() >= MOST_TERMS || !seen.insert(term) {
                    return;
                }
                let holders = self.suspects.holding(term, among);
                let weight = weight(text, is_pair) / (holders.len() as f32).sqrt();
                if weight > 0.0 && holders.len() <= MOST_HOLDERS {
                    holders
                        .iter()
                        .for_each(|&index| found.entry(index as usize).or_default().push((weight, text, term)));
                }
            });
        }
        let mut overlaps = Vec::new();
        for (index, mut terms) in found {
            terms.sort_by(|a, b| b.0.total_cmp(&a.0));
            // A long change shares many common words with any text, so each further term counts for less.
            let score: f32 = terms.iter().zip(1..).map(|(term, rank)| term.0 / (rank as f32).sqrt()).sum();
            // A brief speaks of much that the subagent never touched.
            let is_brief = self.suspects.get(index).kind == SuspectKind::Delegation;
            overlaps.push(Overlap { index, score: if is_brief { 0.8 * score } else { score }, terms });
        }
        overlaps.sort_by_key(|overlap| overlap.index);
        overlaps
    }

    fn cause_by(&self, overlap: &Overlap) -> Cause {
        let suspect = self.suspects.get(overlap.index);
        let has_the_term = |line: &&str| {
            let mut has_it = false;
            for_each_term(line, |term, _, _| has_it |= term == overlap.terms[0].2);
            has_it
        };
        let added = suspect.added().find(has_the_term);
        let quote = added.or_else(|| suspect.removed.iter().copied().find(has_the_term)).unwrap_or_default();
        let mut words: Vec<String> = Vec::new();
        for (_, text, _) in &overlap.terms {
            if words.len() < 2 && !words.iter().any(|known| known.contains(text) || text.contains(known.as_str())) {
                words.push((*text).to_owned());
            }
        }
        Cause::new(suspect.call, suspect.file, Why::SharesWords { words, removed: added.is_none() }, quote)
    }
}

/// How unlikely it is that two unrelated texts share this word or pair.
fn weight(text: &str, is_pair: bool) -> f32 {
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    if is_pair {
        return if letters >= 10 {
            0.7
        } else if letters >= 7 {
            0.3
        } else {
            0.0
        };
    }
    let has_inner_capital = text.chars().zip(text.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    if letters >= 4 && (has_inner_capital || text.trim_matches('_').contains('_')) {
        return 1.2;
    }
    match letters {
        0..=3 => 0.0,
        4..=6 => 0.15,
        _ => 0.35,
    }
}
