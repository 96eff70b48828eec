//! What a reference's hidden tests add and change, test by test.

use crate::code::{function_on, literals, type_on};
use crate::facts::{is_code_path, short_name};
use crate::incidents::own_name;
use crate::knowledge::holds;
use crate::sites::{Site, indentation, is_statement};

/// What the hidden tests add to one test, or change in it.
#[derive(Debug, Default)]
pub struct HiddenTest {
    /// Empty for imports, fixtures and data, and where the diff does not show which test it is in.
    pub name: String,
    pub path: String,
    /// The first line of its docstring.
    pub summary: Option<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// Files each line of `site` under the test that it is in. A decorator belongs to the test below it.
pub fn add_tests(site: &Site, tests: &mut Vec<HiddenTest>) {
    let is_test = |name: &&str| name.to_lowercase().starts_with("test");
    let enclosing = site.functions.iter().map(String::as_str).rfind(is_test);
    let below = || site.below.iter().filter_map(|line| function_on(line)).find(is_test);
    let last_opening = site.above.iter().rposition(|line| function_on(line).is_some());
    let since_opening = &site.above[last_opening.map_or(0, |at| at + 1)..];
    let is_in_decorator = since_opening.iter().any(|line| line.trim_start().starts_with('@'));
    let mut current = HiddenTest {
        name: below().filter(|_| is_in_decorator).or(enclosing).unwrap_or_default().to_owned(),
        path: site.path.clone(),
        summary: last_opening.and_then(|_| summary_in(since_opening)),
        removed: site.removed.clone(),
        ..HiddenTest::default()
    };
    let mut depth = None;
    for (index, line) in site.added.iter().enumerate() {
        let opened = function_on(line).filter(is_test);
        // A text of many lines may stand further left than its test, so only a definition ends that.
        let is_definition = function_on(line).or(type_on(line)).is_some() || line.trim_start().starts_with('@');
        let is_outside = is_definition && depth.is_some_and(|depth| indentation(line) <= depth);
        let is_another = depth.is_none() && opened.is_some_and(|name| !current.name.is_empty() && name != current.name);
        if is_outside || is_another {
            let next = HiddenTest { path: site.path.clone(), ..HiddenTest::default() };
            tests.push(std::mem::replace(&mut current, next));
            depth = None;
        }
        if let Some(name) = opened.filter(|_| depth.is_none()) {
            name.clone_into(&mut current.name);
            current.summary = summary_in(&site.added[index + 1..]);
            depth = Some(indentation(line));
        }
        current.added.push(line.clone());
    }
    tests.push(current);
}

/// The first line of the docstring that `body` starts with.
fn summary_in(body: &[String]) -> Option<String> {
    let opening = body.first()?.trim().strip_prefix("\"\"\"")?;
    let line = if opening.is_empty() { body.get(1)? } else { opening };
    Some(line.trim_end_matches('"').trim().to_owned())
}

impl HiddenTest {
    /// Some runners call a test by the first line of its docstring.
    pub fn is(&self, test: &str) -> bool {
        if self.name.is_empty() {
            return false;
        }
        let title = short_name(test);
        self.name == own_name(test)
            || (title.contains(' ') && self.summary.as_ref().is_some_and(|it| it.contains(title)))
    }

    /// Its name, or else its file.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { &self.path } else { &self.name }
    }

    /// Whether it is a file of inputs or expected outputs.
    pub fn is_data(&self) -> bool {
        !self.path.is_empty() && !is_code_path(&self.path)
    }

    /// Whether it uses the function that `site` is in.
    pub fn names(&self, site: &Site) -> bool {
        let name = site.functions.first().filter(|name| name.len() > 3 && !name.starts_with("__"));
        name.is_some_and(|name| self.added.iter().any(|line| holds(line, name)))
    }
}

/// A line of a test with those that continue it.
pub struct Statement<'a> {
    pub lines: &'a [String],
    pub text: String,
    /// The text with `""` for each literal.
    pub bare: String,
    pub literals: Vec<String>,
}

pub fn statements(lines: &[String]) -> Vec<Statement<'_>> {
    let mut statements = Vec::<Statement>::new();
    let (mut start, mut open, mut goes_on) = (0, 0, false);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| is_statement(line)) {
        let line = line.trim();
        let (texts, bare) = literals(line);
        // A diff may leave out the line that closes a bracket.
        let starts_anew = !goes_on || bare.starts_with("assert") || bare.starts_with("self.assert");
        if starts_anew {
            (start, open) = (index, 0);
            statements.push(Statement { lines, text: String::new(), bare: String::new(), literals: Vec::new() });
        }
        open += bare.matches(['(', '[', '{']).count();
        open = open.saturating_sub(bare.matches([')', ']', '}']).count());
        goes_on = open > 0 || bare.ends_with('\\');
        let Some(statement) = statements.last_mut() else { continue };
        let gap = if starts_anew { "" } else { " " };
        statement.lines = &lines[start..=index];
        statement.text.extend([gap, line.trim_end_matches(['\\', ' '])]);
        statement.bare.extend([gap, bare.trim_end_matches(['\\', ' '])]);
        statement.literals.extend(texts);
    }
    statements
}

impl Statement<'_> {
    pub fn is_assertion(&self) -> bool {
        let bare = &self.bare;
        if bare.starts_with("from ") || function_on(bare).is_some() {
            return false;
        }
        if ["assert", "expect(", "raises", "warns(", "match_lines("].iter().any(|word| bare.contains(word)) {
            return true;
        }
        bare.contains(" == ") && !bare.contains(" = ") && !bare.contains("if ")
    }

    /// Whether it is an assertion, or gives a name to what one expects.
    pub fn expects(&self) -> bool {
        let target = self.bare.split_once(" = ").map_or("", |(target, _)| target).to_lowercase();
        self.is_assertion() || ["expect", "msg", "message"].iter().any(|word| target.contains(word))
    }

    /// Its line that has `text`, or else its first.
    pub fn line_with(&self, text: &str) -> &str {
        let has_it = |line: &&String| line.contains(text) || literals(line).0.iter().any(|it| it.contains(text));
        self.lines.iter().find(has_it).unwrap_or(&self.lines[0])
    }
}
