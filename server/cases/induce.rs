//! Taxonomy induction: groups of failures that fit no mode, each proposed as a new one.
//!
//! A group is defined by words that its failures share, so a person can read why they are together. Each word seeds one
//! candidate, which keeps the work linear in the number of failures.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use trajlint_model::one_line;

use crate::mode::{MOST_EXAMPLES, MOST_TERMS, has_enough, marks};
use crate::{Case, Mode, ModeId, Status, UNCLASSIFIED};

const FEWEST_FAILURES: usize = 3;
const FEWEST_TERMS: usize = 3;
const MOST_PROPOSALS: usize = 5;

pub struct Proposal {
    pub mode: Mode,
    /// Indices of the failures.
    pub members: Vec<usize>,
    /// How many different tasks those had.
    pub tasks: usize,
}

struct Failures<'a> {
    cases: &'a [Case],
    marks: Vec<Vec<String>>,
}

struct Group {
    terms: Vec<String>,
    members: Vec<usize>,
    strength: f64,
}

/// Groups the unclassified ones among `cases`, the strongest first. The others show which words are commonplace.
pub fn propose(cases: &[Case]) -> Vec<Proposal> {
    let failures = Failures { cases, marks: cases.iter().map(|case| marks(case.reason(), &case.sketch)).collect() };
    let mut holders = BTreeMap::<&str, Vec<usize>>::new();
    for (index, marks) in failures.marks.iter().enumerate() {
        marks.iter().for_each(|mark| holders.entry(mark).or_default().push(index));
    }
    let mut groups: Vec<_> = holders.values().filter_map(|seed| failures.group(seed, &holders)).collect();
    groups.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let (mut proposals, mut taken) = (Vec::<Proposal>::new(), BTreeSet::new());
    for group in groups {
        let is_new = group.members.iter().filter(|member| taken.contains(*member)).count() * 3 < group.members.len();
        if is_new
            && proposals.len() < MOST_PROPOSALS
            && let Some(proposal) = failures.describe(group)
            && proposals.iter().all(|other| other.mode.id != proposal.mode.id)
        {
            taken.extend(proposal.members.iter().copied());
            proposals.push(proposal);
        }
    }
    proposals
}

impl Failures<'_> {
    /// The unclassified holders of one word, with what else nearly all of them share.
    fn group(&self, seed: &[usize], holders: &BTreeMap<&str, Vec<usize>>) -> Option<Group> {
        let mut members = seed.to_vec();
        members.retain(|&index| self.cases[index].verdict.mode == UNCLASSIFIED);
        if members.len() < FEWEST_FAILURES {
            return None;
        }
        let mut counts = FxHashMap::<&str, usize>::default();
        members.iter().flat_map(|&index| &self.marks[index]).for_each(|mark| *counts.entry(mark).or_default() += 1);
        // A word marks the group when nearly all its members have it, and no more failures outside it do.
        let typical = counts.into_iter().filter(|&(_, count)| count * 4 >= members.len() * 3);
        let telling = typical.map(|(term, count)| (term, count as f64 / holders[term].len() as f64));
        let mut terms: Vec<_> = telling.filter(|&(_, share)| share >= 0.5).collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1).then((b.0.len(), a.0).cmp(&(a.0.len(), b.0))));
        terms.truncate(MOST_TERMS);

        let weight: f64 = terms.iter().map(|(_, share)| share).sum();
        let terms: Vec<_> = terms.into_iter().map(|(term, _)| term.to_owned()).collect();
        members.retain(|&index| has_enough(&terms, &self.marks[index]));
        // What recurs across tasks is more of a mode than what recurs within one.
        let strength = weight * self.tasks(&members) as f64;
        (terms.len() >= FEWEST_TERMS && members.len() >= FEWEST_FAILURES).then_some(Group { terms, members, strength })
    }

    fn tasks(&self, members: &[usize]) -> usize {
        members.iter().map(|&index| &self.cases[index].sketch.task).collect::<BTreeSet<_>>().len()
    }

    fn describe(&self, Group { terms, members, .. }: Group) -> Option<Proposal> {
        let cases = || members.iter().map(|&index| &self.cases[index]);
        let (blame, category) = commonest(cases().map(|case| (case.verdict.blame, case.verdict.category)))?;
        let mut mode = Mode {
            id: name(&terms)?,
            status: Status::Proposed,
            blame,
            category,
            description: String::new(),
            remedy: String::new(),
            examples: cases().take(MOST_EXAMPLES).map(|case| example(case, &terms)).collect(),
            terms,
        };
        mode.scrub();
        Some(Proposal { mode, tasks: self.tasks(&members), members })
    }
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

fn name(terms: &[String]) -> Option<ModeId> {
    let parts = terms.iter().flat_map(|term| term.split('_')).filter(|part| !part.is_empty() && part.is_ascii());
    let parts: Vec<_> = parts.take(3).map(|part| &part[..part.len().min(ModeId::LONGEST / 3 - 1)]).collect();
    let fallback = || format!("mode-{}", crate::Hash::of(terms).short());
    parts.join("-").try_into().or_else(|_| fallback().try_into()).ok()
}

/// The piece of the case that shows the most terms, from a little before the first of them.
fn example(case: &Case, terms: &[String]) -> String {
    let texts = case.sketch.happenings().chain(case.reason());
    let places = |text: &str| {
        let lower = text.to_ascii_lowercase();
        terms.iter().filter_map(|term| lower.find(term)).collect::<Vec<_>>()
    };
    let text = texts.max_by_key(|text| places(text).len()).map_or("", String::as_str);
    let first = places(text).into_iter().min().unwrap_or_default();
    let start = text[..text.floor_char_boundary(first.saturating_sub(40))].rfind(' ').unwrap_or_default();
    format!("{}{}", if start > 0 { "…" } else { "" }, one_line(&text[start..], 160))
}
