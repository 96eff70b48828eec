//! A span's attributes, whether they are a map or a list of typed pairs.

use std::collections::BTreeMap;

use trajlint_model::{Call, Text};

use crate::builder::{self, printed};
use crate::chat::speakers::{self, Role};
use crate::json::Node;
use crate::spans::said::Said;

pub struct Attributes<'a> {
    pairs: Vec<(&'a str, Node<'a>)>,
    missing: Node<'a>,
}

impl<'a> Attributes<'a> {
    pub fn of(span: Node<'a>) -> Self {
        let all = span.any(&["attributes", "tags", "fields", "span_attributes"]);
        let untyped = |value: Node<'a>| value.members().next().map_or(value, |(_, inner)| inner);
        let listed = all.items().map(|pair| (pair.get("key").word(), untyped(pair.get("value"))));
        Self { pairs: all.members().chain(listed).collect(), missing: span.any(&[]) }
    }

    /// The value of the first of `keys` that is there.
    pub fn any(&self, keys: &[&str]) -> Node<'a> {
        let found = keys.iter().find_map(|key| self.pairs.iter().find(|(name, _)| name == key));
        found.map_or(self.missing, |(_, value)| *value)
    }

    /// Messages that are spread over keys such as `<prefix>0.message.tool_calls.1.tool_call.function.name`.
    pub fn messages(&self, prefix: &str, unstated: Role) -> Vec<Said> {
        let mut messages = BTreeMap::<usize, Fields>::new();
        for &(key, value) in &self.pairs {
            let Some((number, path)) = key.strip_prefix(prefix).and_then(numbered) else { continue };
            let (fields, path) = (messages.entry(number).or_default(), path.strip_prefix("message.").unwrap_or(path));
            let (list, rest) = path.split_once('.').unwrap_or((path, ""));
            match (list, numbered(rest).map(|(index, path)| (index, path.rsplit('.').next().unwrap_or(path)))) {
                ("role", _) => fields.role = Some(speakers::role_named(value.word())),
                ("content", _) => _ = fields.words.insert(0, value.text()),
                ("contents", Some((index, "text"))) => _ = fields.words.insert(index.saturating_add(1), value.text()),
                ("contents", Some((index, "type"))) if value.word() == "reasoning" => {
                    fields.thoughts.push(index.saturating_add(1))
                }
                ("tool_call_id", _) => fields.answered = value.text(),
                ("tool_calls", Some((index, name))) => {
                    let place = ["id", "name", "arguments"].iter().position(|known| *known == name);
                    place
                        .into_iter()
                        .for_each(|place| fields.calls.entry(index).or_insert([self.missing; 3])[place] = value);
                }
                _ => {}
            }
        }
        messages.into_values().map(|fields| fields.into_said(unstated)).collect()
    }
}

fn numbered(path: &str) -> Option<(usize, &str)> {
    let (number, rest) = path.split_once('.')?;
    Some((number.parse().ok()?, rest))
}

#[derive(Default)]
struct Fields<'a> {
    role: Option<Role>,
    words: BTreeMap<usize, Text>,
    /// Which of the words are reasoning.
    thoughts: Vec<usize>,
    answered: Text,
    calls: BTreeMap<usize, [Node<'a>; 3]>,
}

impl Fields<'_> {
    fn into_said(mut self, unstated: Role) -> Said {
        let thought = Text::lines(self.thoughts.iter().filter_map(|index| self.words.remove(index)));
        let mut said = Said::new(self.role.unwrap_or(unstated), Text::lines(self.words.into_values()));
        said.thought = thought;
        said.calls =
            self.calls.into_values().map(|[id, tool, input]| builder::call(id, tool, input, input.span())).collect();
        if said.role == Role::Tool {
            let result = printed(std::mem::take(&mut said.text), Default::default());
            said.answers.push(Call { id: self.answered, result: Some(result), ..Call::default() });
        }
        said
    }
}
