//! Follows a file's text through a program that reads it, calls `replace` on it and writes it back.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use crate::code::{Language, children};

const DEEPEST_EXPRESSION: usize = 32;
const MOST_REPLACEMENTS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

#[derive(Clone)]
enum Value {
    Text(Rc<str>),
    /// An open file, or a `Path`.
    File(Rc<str>),
    /// What was read from a path, after these replacements.
    Content(Rc<str>, Vec<Rc<Replacement>>),
    Unknown,
}

struct Program<'a> {
    text: &'a str,
    language: Language,
    variables: FxHashMap<&'a str, Value>,
    /// `None` for a path that is also written in some other way.
    saved: FxHashMap<String, Option<Vec<Replacement>>>,
}

/// Every branch is taken to run, since such scripts branch on whether the old text is there.
pub(super) fn by_path(text: &str, language: Language) -> FxHashMap<String, Vec<Replacement>> {
    let Some(tree) = language.parse(text).filter(|tree| !tree.root_node().has_error()) else {
        return FxHashMap::default();
    };
    let mut program = Program { text, language, variables: FxHashMap::default(), saved: FxHashMap::default() };
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "assignment" | "assignment_expression" => program.assign(field("left"), field("right")),
            "augmented_assignment" | "augmented_assignment_expression" => program.assign(field("left"), None),
            "variable_declarator" => program.assign(field("name"), field("value")),
            "as_pattern" => program.assign(field("alias"), node.named_child(0)),
            "call" | "call_expression" => _ = program.value(node, 0),
            _ => waiting.extend(children(node).into_iter().rev()),
        }
    }
    program.saved.into_iter().filter_map(|(path, replacements)| Some((path, replacements?))).collect()
}

impl<'a> Program<'a> {
    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn assign(&mut self, name: Option<Node>, value: Option<Node>) {
        let value = value.map_or(Value::Unknown, |value| self.value(value, 0));
        if let Some(name) = name {
            self.variables.insert(self.source(name), value);
        }
    }

    fn value(&mut self, node: Node, depth: usize) -> Value {
        let value = match node.kind() {
            _ if depth > DEEPEST_EXPRESSION => None,
            "identifier" => self.variables.get(self.source(node)).cloned(),
            "parenthesized_expression" => node.named_child(0).map(|inner| self.value(inner, depth + 1)),
            "string" | "template_string" => self.string(node).map(|text| Value::Text(text.into())),
            "concatenated_string" => {
                let parts: Option<String> = children(node).into_iter().map(|part| self.string(part)).collect();
                parts.map(|text| Value::Text(text.into()))
            }
            "call" | "call_expression" => self.call(node, depth),
            _ => None,
        };
        value.unwrap_or(Value::Unknown)
    }

    fn call(&mut self, node: Node, depth: usize) -> Option<Value> {
        use Value::{Content, File, Text};
        let function = node.child_by_field_name("function")?;
        let method = function.child_by_field_name("attribute").or(function.child_by_field_name("property"));
        let receiver = function.child_by_field_name("object").map(|object| self.value(object, depth + 1));
        let mut given = children(node.child_by_field_name("arguments")?);
        given.retain(|argument| argument.is_named() && argument.kind() != "comment");
        let arguments: Vec<_> = given.iter().take(2).map(|argument| self.value(*argument, depth + 1)).collect();
        match (self.source(method.unwrap_or(function)), receiver, &arguments[..]) {
            ("open", Some(file @ File(_)), _) | ("toString", Some(file), _) => Some(file),
            ("open" | "Path", _, [Text(path) | File(path), ..]) => Some(File(path.clone())),
            ("read" | "read_text", Some(File(path)), _) => Some(Content(path, Vec::new())),
            ("readFileSync", _, [Text(path), ..]) => Some(Content(path.clone(), Vec::new())),
            (name @ ("replace" | "replaceAll"), Some(Content(path, mut made)), [Text(old), Text(new)])
                if made.len() < MOST_REPLACEMENTS =>
            {
                let all = name == "replaceAll" || self.language == Language::Python && given.len() == 2;
                made.push(Rc::new(Replacement { old: old.to_string(), new: new.to_string(), all }));
                Some(Content(path, made))
            }
            ("write" | "write_text" | "writelines", Some(File(path)), [content, ..]) => self.save(&path, content),
            ("writeFileSync", _, [Text(path), content]) => self.save(path, content),
            _ => None,
        }
    }

    fn save(&mut self, path: &str, content: &Value) -> Option<Value> {
        let saved = self.saved.entry(path.to_owned()).or_insert(Some(Vec::new()));
        match (content, saved.as_mut()) {
            (Value::Content(from, made), Some(known)) if **from == *path && known.len() < MOST_REPLACEMENTS => {
                let fresh: Vec<_> = made.iter().filter(|it| !known.contains(it)).map(|it| (**it).clone()).collect();
                known.extend(fresh);
            }
            _ => *saved = None,
        }
        None
    }

    /// `None` for a string with a value put into it, or with a rare escape.
    fn string(&self, node: Node) -> Option<String> {
        let parts = children(node);
        if parts.iter().any(|part| matches!(part.kind(), "interpolation" | "template_substitution")) {
            return None;
        }
        let (open, close) = (parts.first()?, parts.last()?);
        let inside = self.text.get(open.end_byte()..close.start_byte())?;
        if self.source(*open).contains(['r', 'R']) {
            return Some(inside.to_owned());
        }
        let (mut text, mut characters) = (String::with_capacity(inside.len()), inside.chars());
        while let Some(character) = characters.next() {
            if character != '\\' {
                text.push(character);
                continue;
            }
            match characters.next()? {
                '\n' => {}
                'n' => text.push('\n'),
                't' => text.push('\t'),
                'r' => text.push('\r'),
                '0'..='9' | 'a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | 'N' => return None,
                other if self.language == Language::Python && !"\\'\"".contains(other) => text.extend(['\\', other]),
                other => text.push(other),
            }
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_is_followed_from_reading_to_writing() {
        let with_open = "p = 'a.py'\nwith open(p) as f:\n    s = f.read()\nold = '''a\n'''\nif old in s:\n    \
                         with open(p, 'w') as f:\n        f.write(s.replace(old, r'b\\d'))\n";
        let with_path = "p = Path('a.py')\np.write_text(p.read_text().replace('a\\n', 'b\\d', 1))";
        let with_node =
            "let s = fs.readFileSync('a.py', 'utf8');\ns = s.replace(`a\n`, 'b\\\\d');\nfs.writeFileSync('a.py', s);";
        for (program, language, all) in [
            (with_open, Language::Python, true),
            (with_path, Language::Python, false),
            (with_node, Language::Script, false),
        ] {
            let expected = Replacement { old: "a\n".into(), new: "b\\d".into(), all };
            assert_eq!(by_path(program, language).get("a.py"), Some(&vec![expected]), "{program}");
        }
    }

    #[test]
    fn a_file_that_changes_in_other_ways_too_gives_none() {
        for change in ["s += 'c'", "s = re.sub('c', 'd', s)", "s = s.replace(f'{c}', 'd')"] {
            let program = format!("s = open('a.py').read().replace('a', 'b')\n{change}\nopen('a.py', 'w').write(s)");
            assert!(by_path(&program, Language::Python).is_empty(), "{change}");
        }
    }
}
