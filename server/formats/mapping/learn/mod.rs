//! Infers a mapping from one log: by the names of its fields, and by the ids that tie results to calls.

mod kinds;
mod rules;
mod words;

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use trajlint_model::{Run, Source};

use super::{Mapping, VERSION, path, read};
use crate::json::{Document, Node, Records};

/// Learning looks at no more than this many entries.
const SAMPLE_SIZE: usize = 3000;

pub struct Learned {
    pub mapping: Mapping,
    /// What the mapping makes of the whole log.
    pub runs: Vec<Run>,
    pub entries: usize,
    /// The entries from which a rule takes something.
    pub explained: usize,
}

/// `None` if no tool call can be found. Whether a built-in reader knows the log plays no part.
pub fn learn(source: &Arc<Source>) -> Option<Learned> {
    let mapping = learn_from(&Records::new(source).take(SAMPLE_SIZE).collect::<Vec<_>>())?;
    Some(Learned::by(mapping, source))
}

impl Learned {
    fn by(mapping: Mapping, source: &Arc<Source>) -> Self {
        let read::Reading { mut runs, entries, explained } = mapping.read(Records::new(source));
        runs.retain(|run| !run.steps.is_empty());
        Self { mapping, runs, entries, explained }
    }

    /// Tries a mapping that someone else wrote on the log, and says what is wrong if it does not read it.
    pub fn check(toml: &str, source: &Arc<Source>) -> Result<Self, String> {
        let mapping = Mapping::parse("", toml)?;
        if !Records::new(source).take(SAMPLE_SIZE).any(|record| mapping.recognises(&record)) {
            return Err("no record has all of its `keys` and gives a step".to_owned());
        }
        Ok(Self::by(mapping, source))
    }
}

/// Whether a mapping could be learned from the first few of `documents`, with calls that have results.
pub fn fits(documents: &[Document]) -> bool {
    const MOST_BYTES: usize = 256 * 1024;
    let documents = &documents[..documents.partition_point(|document| document.root().span().end < MOST_BYTES)];
    let runs = learn_from(documents).map(|mapping| mapping.read(documents).runs).unwrap_or_default();
    runs.iter().flat_map(|run| &run.steps).any(|step| step.result_records().next().is_some())
}

fn learn_from(documents: &[Document]) -> Option<Mapping> {
    let records: Vec<_> = documents.iter().map(Document::root).collect();
    let scored = |(runs, entries): (Option<String>, Option<String>)| {
        let mapping = infer(documents, runs, entries);
        let read::Reading { runs, entries, explained } = mapping.read(documents);
        let calls = || runs.iter().flat_map(|run| &run.steps).flat_map(|step| &step.calls);
        let distinct =
            calls().map(|call| (&call.tool, call.id.stored(), call.input.stored())).collect::<FxHashSet<_>>().len();
        let (count, answered) = (calls().count(), calls().filter(|call| call.result.is_some()).count());
        // Messages with their lists of parts have the shape of runs, but few tasks. Steps that each repeat the history
        // have both, but few calls that differ.
        let tasks = runs.iter().filter(|run| run.task().is_some() && !run.steps.is_empty()).count();
        let (is_nested, is_varied) = (mapping.runs.is_some(), distinct * 2 > count);
        let has_prompts = mapping.rules.iter().any(|rule| rule.prompt.is_some());
        let score = (
            is_varied,
            answered * 3 >= count * 2,
            is_nested,
            has_prompts,
            explained * 3 >= entries * 2,
            distinct,
            Reverse(count),
        );
        (count > 0 && (!is_nested || is_varied && tasks * 2 > runs.len())).then_some((score, mapping))
    };
    let layouts = lists_of_entries(&records).into_iter().rev().flat_map(|outer| {
        let inner = lists_of_entries(&items(&records, Some(&outer))).into_iter().rev();
        inner.map(|inner| (Some(outer.clone()), Some(inner))).chain([(None, Some(outer.clone()))]).collect::<Vec<_>>()
    });
    layouts
        .filter_map(scored)
        .max_by_key(|(score, _)| *score)
        .or_else(|| scored((None, None)))
        .map(|(_, mapping)| mapping)
}

fn items<'a>(objects: &[Node<'a>], list: Option<&str>) -> Vec<Node<'a>> {
    objects.iter().flat_map(|object| path::items(*object, list.unwrap_or_default())).take(SAMPLE_SIZE).collect()
}

/// The lists that are long enough for a record to be a whole run, the longest first.
fn lists_of_entries(records: &[Node]) -> Vec<String> {
    let mut lengths = std::collections::BTreeMap::<String, usize>::new();
    for (path, value) in records.iter().flat_map(|record| kinds::fields(*record)) {
        *lengths.entry(path).or_default() += value.items().filter(|item| item.is_object()).count();
    }
    let least = if records.len() == 1 { 1 } else { 3 * records.len() };
    let mut lists: Vec<_> = lengths.into_iter().filter(|(_, length)| *length >= least).collect();
    lists.sort_by_key(|(_, length)| Reverse(*length));
    lists.into_iter().take(8).map(|(path, _)| path).collect()
}

fn infer(documents: &[Document], runs: Option<String>, list: Option<String>) -> Mapping {
    let records = items(&documents.iter().map(Document::root).collect::<Vec<_>>(), runs.as_deref());
    let entries = items(&records, list.as_deref());
    let rules = rules::infer(&kinds::sort(&entries));
    let has_prompts = rules.iter().any(|rule| rule.prompt.is_some());
    let mut mapping = Mapping {
        version: VERSION,
        task: field(&records, words::TASK, |values| !has_prompts && values[0].word().contains(' ')),
        outcome: field(&records, words::OUTCOME, |values| {
            (list.is_some() || values.len() == 1) && values.iter().all(|value| read::verdict(*value).is_some())
        }),
        agent: field(&entries, words::AGENT, |values| values.iter().any(|name| name.word() != values[0].word())),
        time: field(&entries, words::TIME, |values| values[0].time().is_some()),
        runs,
        entries: list,
        rules,
        ..Mapping::default()
    };
    if mapping.entries.is_some() {
        return mapping;
    }
    let mut giving_steps = documents.iter().filter(|record| mapping.recognises(record)).map(Document::root);
    let keys =
        giving_steps.next().into_iter().flat_map(Node::members).map(|(key, _)| key.to_owned()).take(12).collect();
    mapping.keys =
        giving_steps.fold(keys, |keys: Vec<_>, record| keys.into_iter().filter(|key| record.has(key)).collect());
    mapping
}

/// The first field by one of `names` whose values, of which there is at least one, `fit`.
fn field(objects: &[Node], names: &[&str], fit: impl Fn(&[Node]) -> bool) -> Option<String> {
    let mut values = std::collections::BTreeMap::<_, Vec<Node>>::new();
    for (path, value) in
        objects.iter().flat_map(|object| kinds::fields(*object)).filter(|(path, _)| !words::is_inside_data(path))
    {
        words::rank(&path, names)
            .into_iter()
            .for_each(|rank| values.entry((rank, path.clone())).or_default().push(value));
    }
    values.into_iter().find(|(_, values)| fit(values)).map(|((_, path), _)| path)
}
