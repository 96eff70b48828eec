//! Sorts a log's objects into kinds: those that stand in the same place and carry the same tags.

use std::collections::BTreeMap;

use super::words;
use crate::json::Node;

/// No layout has more, and a map whose keys are data would have no end of them.
const MOST_KINDS: usize = 200;
const MOST_FIELDS: usize = 200;

type Tags = BTreeMap<String, String>;

#[derive(Default)]
pub struct Kind<'a> {
    /// The list in an entry that holds them; empty for entries themselves.
    pub each: String,
    /// Their own tags, and under paths that open with `/` those of their entry.
    pub tags: Tags,
    /// Calls and results can share their tags, and then this tells them apart.
    has_arguments: bool,
    pub count: usize,
    pub fields: BTreeMap<String, Vec<Node<'a>>>,
}

/// In the order in which they first appear.
pub fn sort<'a>(entries: &[Node<'a>]) -> Vec<Kind<'a>> {
    let mut kinds = Vec::new();
    entries.iter().for_each(|entry| add(&mut kinds, *entry, "", &Tags::new(), 0));
    kinds
}

fn add<'a>(kinds: &mut Vec<Kind<'a>>, object: Node<'a>, each: &str, outer: &Tags, depth: usize) {
    let fields = fields(object);
    let is_tag = |(path, value): &&(String, Node)| {
        let is_word = (1..40).contains(&value.word().len()) && !value.word().contains([' ', '\\']);
        is_word && words::rank(path, words::TAG).is_some_and(|(depth, _)| depth < 2) && !words::is_inside_data(path)
    };
    let own: Tags = fields.iter().filter(is_tag).map(|(path, value)| (path.clone(), value.word().to_owned())).collect();
    let tags: Tags = outer.clone().into_iter().chain(own.clone()).collect();
    let has_arguments = object.members().any(|(key, _)| words::rank(key, words::ARGUMENTS).is_some());
    let known =
        kinds.iter().position(|kind| kind.each == each && kind.tags == tags && kind.has_arguments == has_arguments);
    let place = known.unwrap_or(kinds.len());
    if place == MOST_KINDS {
        return;
    }
    kinds.extend(known.is_none().then(|| Kind { each: each.to_owned(), tags, has_arguments, ..Kind::default() }));
    kinds[place].count += 1;
    let of_entry =
        if depth == 0 { &own.into_iter().map(|(path, tag)| (format!("/{path}"), tag)).collect() } else { outer };
    for (path, value) in fields {
        if depth < 3 && !words::is_inside_data(&path) {
            let inner = if each.is_empty() { path.clone() } else { format!("{each}.{path}") };
            value
                .items()
                .filter(|item| item.is_object())
                .for_each(|item| add(kinds, item, &inner, of_entry, depth + 1));
        }
        let fields = &mut kinds[place].fields;
        if fields.len() < MOST_FIELDS || fields.contains_key(&path) {
            fields.entry(path).or_default().push(value);
        }
    }
}

/// An object's members that are set, and those of the objects in it, by their paths.
pub fn fields(object: Node) -> Vec<(String, Node)> {
    let mut fields = vec![(String::new(), object)];
    let mut at = 0;
    while let Some((path, value)) = fields.get(at).cloned().filter(|(path, _)| path.matches('.').count() < 2) {
        let members =
            value.members().filter(|(_, value)| value.is_set()).take(MOST_FIELDS.saturating_sub(fields.len()));
        fields.extend(
            members.map(|(key, value)| (if at == 0 { key.to_owned() } else { format!("{path}.{key}") }, value)),
        );
        at += 1;
    }
    fields.split_off(1)
}

impl<'a> Kind<'a> {
    /// The path of the field that best fits `names`, among those in which most values `fit`.
    pub fn field(&self, names: &[&str], fits: impl Fn(Node<'a>) -> bool) -> Option<String> {
        let fitting = self.fields.iter().filter(|(path, values)| {
            !words::is_inside_data(path) && values.iter().filter(|value| fits(**value)).count() * 2 > values.len()
        });
        fitting.filter_map(|(path, _)| Some((words::rank(path, names)?, path))).min().map(|(_, path)| path.clone())
    }

    pub fn values(&self, path: &str) -> &[Node<'a>] {
        self.fields.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether any of its tags holds one of `words`.
    pub fn is(&self, words: &[&str]) -> bool {
        self.tags.values().any(|tag| words::holds(tag, words))
    }

    /// The path from an entry to one of its fields.
    pub fn path_to(&self, field: &str) -> String {
        if self.each.is_empty() { field.to_owned() } else { format!("{}.{field}", self.each) }
    }
}
