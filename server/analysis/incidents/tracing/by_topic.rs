//! A person describes what is wrong in ordinary words, and a change has those words in its names, its text or its path.
//!
//! Changes are ranked as a search engine ranks pages (BM25), on the parts of names: "share card" finds `ShareCard`.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tracer;
use crate::facts::Role;
use crate::incidents::suspects::{Suspect, SuspectKind, Term, WordCounts, term};
use crate::incidents::{Cause, Why};

/// Only the latest changes are searched, and only the start of each.
const MOST_CHANGES: usize = 120;
const MOST_LINES: usize = 400;
const MOST_QUERY_WORDS: usize = 200;
/// About two words that few other changes have.
const ENOUGH: f32 = 2.0;
/// What a change counts for that is older than the last episode which changed something.
const WEIGHT_OF_OLDER_WORK: f32 = 0.5;
/// What notes, briefs and commit messages count for. Like the prompt, they are prose, and share its common words.
const WEIGHT_OF_PROSE: f32 = 0.5;
/// A word of the file's path counts as this many in its text.
const PATH_REPEATS: u32 = 3;

impl Tracer<'_> {
    /// `latest_work` holds the steps of the last episode that changed something.
    pub(super) fn by_topic(&self, text: &str, among: &Range<usize>, latest_work: &Range<usize>) -> Option<Cause> {
        let mut seen = FxHashSet::default();
        let query: Vec<_> = parts(text).filter(|&(term, _)| seen.insert(term)).take(MOST_QUERY_WORDS).collect();
        // A test shares the words of what it tests, but does not change what the user sees.
        let is_about_tests = seen.contains(&stem("test"));
        let may_be_meant = |change: &&Suspect| match self.role_of(change) {
            Some(Role::Scratch) => false,
            Some(Role::Test) => is_about_tests,
            _ => true,
        };
        let changes = self.suspects.latest_first(among.clone()).filter(may_be_meant);
        let pages: Vec<_> = changes.take(MOST_CHANGES).map(|change| self.page(change)).collect();
        let usual_length = pages.iter().map(|page| page.length).sum::<f32>() / pages.len() as f32;
        let rarity = |term: Term| {
            let holders = pages.iter().filter(|page| page.counts.contains_key(&term)).count() as f32;
            // A few changes are too few to tell a common word from a rare one.
            (1.0 + (pages.len() as f32 + 4.0 - holders) / (holders + 1.0)).ln()
        };
        let query: Vec<_> =
            query.into_iter().map(|(term, word)| (term, word, rarity(term) * specificity(word))).collect();

        let mut best = (ENOUGH, None);
        for page in &pages {
            let mut shared: Vec<_> =
                query.iter().map(|&(term, word, weight)| (weight * page.share(term, usual_length), word)).collect();
            shared.retain(|&(score, _)| score > 0.0);
            shared.sort_by(|a, b| b.0.total_cmp(&a.0));
            let score = shared.iter().map(|(score, _)| score).sum::<f32>() * self.weight_of(page.change, latest_work);
            if score > best.0 {
                best = (score, Some((page.change, shared)));
            }
        }
        let (change, shared) = best.1?;
        let quote =
            change.added().find(|line| parts(line).any(|(own, _)| own == stem(shared[0].1))).unwrap_or_default();
        let words = shared.iter().take(3).map(|&(_, word)| word.to_owned()).collect();
        Some(Cause::new(change.call, change.file, Why::SharesWords { words, removed: false }, quote))
    }

    fn page<'s, 'a>(&self, change: &'s Suspect<'a>) -> Page<'s, 'a> {
        let counts = change.word_counts.get_or_init(|| {
            let mut counts = WordCounts { by_stem: FxHashMap::default(), length: 1.0 };
            let path = change.file.map_or("", |file| &self.facts.files[file].name);
            let lines = change.added().chain(change.removed.iter().copied()).take(MOST_LINES);
            for (line, repeats) in lines.map(|line| (line, 1)).chain([(path, PATH_REPEATS)]) {
                for (term, _) in parts(line) {
                    counts.length += 1.0;
                    *counts.by_stem.entry(term).or_default() += repeats;
                }
            }
            counts
        });
        Page { change, counts: &counts.by_stem, length: counts.length }
    }

    fn weight_of(&self, change: &Suspect, latest_work: &Range<usize>) -> f32 {
        let is_code = self.role_of(change).map_or(change.kind == SuspectKind::BulkEdit, |role| role != Role::Prose);
        let by_age = if latest_work.contains(&change.call.step.0) { 1.0 } else { WEIGHT_OF_OLDER_WORK };
        by_age * if is_code { 1.0 } else { WEIGHT_OF_PROSE }
    }
}

/// A change with how often it has each word.
struct Page<'s, 'a> {
    change: &'s Suspect<'a>,
    counts: &'s FxHashMap<Term, u32>,
    length: f32,
}

impl Page<'_, '_> {
    /// From 0 to about 2: more for a word that it has often, less for a long change.
    fn share(&self, term: Term, usual_length: f32) -> f32 {
        let count = self.counts.get(&term).copied().unwrap_or(0) as f32;
        count * 2.2 / (count + 1.2 * (0.5 + 0.5 * self.length / usual_length))
    }
}

/// Short words are mostly those that any sentence has.
fn specificity(word: &str) -> f32 {
    match word.len() {
        0..=3 => 0.2,
        4 => 0.4,
        5 => 0.7,
        _ => 1.0,
    }
}

/// The words of `text`, with names split at their capitals and underscores.
fn parts(text: &str) -> impl Iterator<Item = (Term, &str)> {
    const SHORTEST: usize = 3;
    let words = text.split(|c: char| !c.is_alphabetic());
    let parts = words.flat_map(|word| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            let end = rest.as_bytes().windows(2).position(is_hump).map_or(rest.len(), |at| at + 1);
            let part;
            (part, rest) = rest.split_at(end);
            (!part.is_empty()).then_some(part)
        })
    });
    parts.filter(|part| part.len() >= SHORTEST).map(|part| (stem(part), part))
}

/// Equal for most forms of one word.
fn stem(word: &str) -> Term {
    const LONGEST: usize = 6;
    let singular = if word.len() > 3 { word.strip_suffix('s').unwrap_or(word) } else { word };
    term(&singular[..singular.ceil_char_boundary(LONGEST)])
}
