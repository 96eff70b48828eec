//! Decides what each kind of object is: a call, a result, someone's words, or nothing.

use rustc_hash::FxHashSet;

use super::kinds::Kind;
use super::words::{self, ARGUMENTS, COMMAND, RESULT, TEXT, THOUGHT, TOOL};
use crate::json::Node;
use crate::mapping::Rule;

type Ids<'a> = FxHashSet<&'a str>;

pub fn infer(kinds: &[Kind]) -> Vec<Rule> {
    let blank = |kind: &Kind| Rule {
        each: Some(kind.each.clone()).filter(|it| !it.is_empty()),
        when: kind.tags.clone(),
        ..Rule::default()
    };
    let mut drafts: Vec<_> =
        kinds.iter().filter(|kind| !kind.is(words::OF_FRAGMENT)).map(|kind| (kind, blank(kind))).collect();
    let ids = choose_calls(&mut drafts);
    choose_results(&mut drafts, &ids);
    if drafts.iter().all(|(_, rule)| rule.result.is_none()) {
        choose_results(&mut drafts, &Ids::default());
    }
    let holders = drafts.iter().flat_map(|(kind, rule)| {
        [&rule.arguments, &rule.result].into_iter().flatten().map(|it| (*kind, kind.path_to(it)))
    });
    let holders: Vec<_> = holders.collect();
    // What lies inside a call or a result is part of it.
    drafts.retain(|(kind, _)| !holders.iter().any(|(outer, path)| is_within(kind, outer, path)));
    drafts.iter_mut().for_each(|(kind, rule)| choose_words(kind, rule));
    let mut rules = Vec::new();
    for (kind, rule) in drafts {
        rules.extend((rule != blank(kind) && !rules.contains(&rule)).then_some(rule));
    }
    rules
}

fn is_within(kind: &Kind, outer: &Kind, path: &str) -> bool {
    let of_entry = |key: &String| {
        if outer.each.is_empty() { Some(format!("/{key}")) } else { key.starts_with('/').then(|| key.clone()) }
    };
    let is_inside = kind.each.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    is_inside && outer.tags.iter().all(|(key, tag)| of_entry(key).is_none_or(|key| kind.tags.get(&key) == Some(tag)))
}

/// Logs tell of one call in several ways. The first way stands, and a later one only if it tells of other calls.
fn choose_calls<'a>(drafts: &mut [(&Kind<'a>, Rule)]) -> Ids<'a> {
    let mut found: Vec<_> =
        drafts.iter().enumerate().filter_map(|(place, (kind, rule))| Some((place, as_call(kind, rule)?))).collect();
    let is_full = |kind: &Kind, rule: &Rule| {
        rule.arguments.iter().all(|path| kind.values(path).iter().any(|it| it.raw().len() > 2))
    };
    found.sort_by_key(|(place, rule)| {
        (rule.tool.is_none(), rule.id.is_none(), !is_full(drafts[*place].0, rule), *place)
    });
    let (mut ids, mut first_place) = (Ids::default(), None);
    for (place, rule) in found {
        let kind = drafts[place].0;
        let own = ids_at(kind, rule.id.as_deref());
        let is_new = own.difference(&ids).count() * 2 > own.len();
        let is_alike = *first_place.get_or_insert((&kind.each, rule.id.is_some())) == (&kind.each, rule.id.is_some());
        if is_new && (is_alike || rule.tool.is_some()) || own.is_empty() && is_alike {
            ids.extend(own);
            drafts[place].1 = rule;
        }
    }
    ids
}

fn as_call(kind: &Kind, blank: &Rule) -> Option<Rule> {
    let is_name = |value: Node| (1..80).contains(&value.word().len()) && !value.word().contains([' ', '\\']);
    // A tool's definition has a name and parameters too.
    let is_input = |value: Node| !value.has("properties") && value.get("type").word() != "object";
    let (tool, arguments) = kind.field(TOOL, is_name).zip(kind.field(ARGUMENTS, is_input)).unzip();
    let command = kind
        .field(COMMAND, Node::is_string)
        .filter(|path| tool.is_none() && kind.values(path).iter().any(|it| it.word().contains(' ')));
    let named = tool.as_ref().or(command.as_ref()).filter(|_| !kind.is(&["user", "human"]))?;
    let is_id = |path: &&String| {
        words::holds(words::last_key(path), &["id", "ref", "uid"]) || path.ends_with("ID") || path.ends_with("id")
    };
    let ids = kind
        .fields
        .keys()
        .filter(is_id)
        .filter(|path| !words::is_inside_data(path) && ids_at(kind, Some(path)).len() * 3 > kind.count);
    let is_beside = |path: &str| path.rsplit_once('.').map(|it| it.0) == named.rsplit_once('.').map(|it| it.0);
    let is_of_call =
        |path: &str| ["call", "tool"].iter().any(|word| words::last_key(path).to_lowercase().contains(word));
    let id = ids.max_by_key(|path| (is_of_call(path), is_beside(path), std::cmp::Reverse(path.len()))).cloned();
    let rule = Rule { tool, arguments, command, id, ..blank.clone() };
    Some(kind.field(RESULT, |_| true).map_or(rule.clone(), |result| with_result(kind, rule, result)))
}

fn ids_at<'a>(kind: &Kind<'a>, path: Option<&str>) -> Ids<'a> {
    path.map_or(&[][..], |path| kind.values(path))
        .iter()
        .filter(|id| id.string().is_some())
        .map(|id| id.raw())
        .collect()
}

/// A result is whatever names a call's id and has output; with no ids to go by, whatever is tagged as one.
fn choose_results<'a>(drafts: &mut [(&Kind<'a>, Rule)], calls: &Ids<'a>) {
    let answering = drafts.iter().filter(|(_, rule)| rule.result.is_some());
    let mut answered: Ids = answering.flat_map(|(kind, rule)| ids_at(kind, rule.id.as_deref())).collect();
    let is_needed = drafts.iter().any(|(_, rule)| rule.makes_call() && rule.result.is_none());
    for (kind, rule) in drafts.iter_mut().filter(|(_, rule)| is_needed && !rule.makes_call()) {
        let share = |path: &str| {
            let own = ids_at(kind, Some(path));
            own.intersection(calls).count() * 100 / own.len().max(1)
        };
        // Any record can have a call for its parent.
        let is_link = |path: &str| words::last_key(path).to_lowercase().contains("parent");
        let naming =
            kind.fields.keys().filter(|path| share(path) > 50 && (!is_link(path) || kind.is(words::OF_RESULT)));
        let id = naming
            .min_by_key(|path| (is_link(path), std::cmp::Reverse((share(path), kind.values(path).len())), path.len()));
        let own = ids_at(kind, id.map(String::as_str));
        let stated = kind.field(RESULT, |_| true);
        // A subagent's own words name the call that started it.
        let is_speech = stated.is_none() && kind.is(words::OF_MODEL) && !kind.is(words::OF_RESULT);
        let is_result = id.is_some() && !is_speech && !own.is_subset(&answered)
            || calls.is_empty() && (stated.is_some() || kind.is(words::OF_RESULT));
        let text = kind
            .field(TEXT, |value| !value.is_object())
            .filter(|path| stated.is_none() || words::last_key(path) == "content");
        let is_tag = |path: &String| {
            kind.values(path).iter().all(|it| it.is_string() && !it.word().contains([' ', '\\'])) && text.is_some()
        };
        if let Some(result) = stated.filter(|path| !is_tag(path)).or(text.clone()).filter(|_| is_result) {
            answered.extend(own);
            *rule = with_result(kind, Rule { id: id.cloned(), ..rule.clone() }, result);
        }
    }
}

fn with_result(kind: &Kind, rule: Rule, result: String) -> Rule {
    let codes = kind.fields.iter().filter(|(_, values)| values.iter().all(|value| value.number::<i32>().is_some()));
    Rule {
        result: Some(result),
        error: kind.field(words::ERROR, |_| true),
        status: kind.field(words::STATUS, |value| !value.is_object()),
        exit_code: codes
            .filter_map(|(path, _)| Some((words::rank(path, words::EXIT_CODE)?, path)))
            .min()
            .map(|(_, path)| path.clone()),
        ..rule
    }
}

fn choose_words(kind: &Kind, rule: &mut Rule) {
    if rule.result.is_some() && !rule.makes_call() {
        return;
    }
    let text = kind.field(TEXT, Node::is_string).filter(|path| Some(path) != rule.result.as_ref());
    if kind.is(words::OF_THOUGHT) {
        rule.thought = kind.field(THOUGHT, Node::is_string).or(text);
    } else if kind.is(words::OF_USER) && !rule.makes_call() {
        rule.prompt = text.or_else(|| kind.field(words::TASK, Node::is_string));
    } else {
        rule.thought = kind.field(THOUGHT, |value| value.is_string() || value.is_array());
        rule.message = text.filter(|_| kind.is(words::OF_MODEL) && !kind.is(&["system"]));
    }
}
