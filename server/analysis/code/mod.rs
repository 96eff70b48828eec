//! Source code: what a text defines, and where. A text may be a fragment, and need not parse.

mod indented;
mod language;
mod line;
mod literal;
mod parsed;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use language::{Language, children};
pub use line::{defined_on, function_on, is_comment, type_on};
pub use literal::{literal_at, literals};

/// A function, method, type, constant or test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Without the name of what it is inside. A block such as `it("adds")` is named by its string.
    pub name: String,
    /// From 0, with its decorators or attributes.
    pub lines: Range<usize>,
    /// A test, or a group of tests.
    pub is_test: bool,
}

/// The definitions in `text`, by first line, so that an outer one comes before those inside it.
pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    /// A longer text is generated or data, and is not worth the parser's time.
    const LONGEST_PARSED: usize = 512 * 1024;
    let language = Language::of_path(path).filter(|_| text.len() <= LONGEST_PARSED);
    let Some(tree) = language.and_then(|language| language.parse(text)) else { return indented::definitions(text) };
    let mut found = parsed::definitions(tree.root_node(), text);
    if tree.root_node().has_error() {
        // In a fragment the grammar loses a method without its class, and cuts short a body without its end.
        let by_layout = indented::definitions(text);
        found.splice(0..0, by_layout);
    }
    found.sort_by_key(|definition| definition.lines.start);
    found.dedup_by(|later, earlier| later.name == earlier.name && later.lines.start < earlier.lines.end);
    found
}

/// By the conventions of pytest, unittest, Go and Minitest.
fn has_test_name(name: &str) -> bool {
    let rest = name.strip_prefix("test").or(name.strip_prefix("Test"));
    rest.is_some_and(|rest| rest.starts_with(|next: char| !next.is_lowercase()))
}

/// Whether a line is an attribute that makes a test of what follows: `#[tokio::test]`, `@Test`, `[Fact]`.
fn marks_test(line: &str) -> bool {
    const MARKS: [&str; 9] =
        ["test", "rstest", "test_case", "Test", "ParameterizedTest", "TestMethod", "TestCase", "Fact", "Theory"];
    let name = line.split('(').next().unwrap_or(line);
    crate::phrases::words(name).last().is_some_and(|word| MARKS.contains(&word))
}
