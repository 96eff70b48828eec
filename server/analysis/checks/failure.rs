//! One failure that an output shows.

use super::place::{Place, file_name};
use super::{kinds, names};

/// One failed test, compiler error, linter complaint or crash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// What reported it; `None` for the complaint of a shell, a tool or an ordinary command.
    pub check: Option<Check>,
    /// The program whose wording this is, such as `pytest` or `tsc`; empty where that is not known.
    pub tool: &'static str,
    pub kind: FailureKind,
    /// The test that failed, as the runner names it.
    pub test: Option<String>,
    /// The error's code or the linter's rule, such as `TS2322` or `errcheck`.
    pub code: Option<String>,
    /// The line that says best what went wrong, as printed. Empty if the call printed nothing.
    pub line: String,
    /// That line with the next few, where it means little without them: the values compared, the symbol missed.
    pub message: String,
    /// The places that it names, the one nearest to the error first.
    pub positions: Vec<Position>,
    /// The symbols, modules and files that the message is about, the chief one first.
    pub names: Vec<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

/// A place in a file, as an output names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub path: String,
    /// From 1; `None` where only the file is named.
    pub line: Option<usize>,
    /// The code on that line, where the output shows it.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    Test,
    /// A compiler, linker, bundler or type checker.
    Build,
    Lint,
    /// A formatter that finds a file unformatted.
    Format,
    /// A commit or push hook whose own output is not understood further.
    Hook,
    /// A program that crashed.
    Program,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// A check ran and found the wrong result.
    Assertion,
    /// The text does not parse.
    Syntax,
    /// A name, member or import of the project's own is not defined.
    Undefined,
    /// A name or an import is never used.
    Unused,
    /// A name is defined twice.
    Duplicate,
    /// Any other error of a compiler or a type checker, such as a wrong type or number of arguments.
    Type,
    /// Any other complaint of a linter or a formatter.
    Style,
    /// The program threw or crashed.
    Exception,
    MissingFile,
    /// A program or a module is not installed.
    MissingDependency,
    Network,
    Permission,
    Timeout,
    /// The tool refused its arguments.
    BadCall,
    #[default]
    Other,
}

impl FailureKind {
    /// Whether it comes from the code that ran, not from its surroundings.
    pub fn is_in_the_code(self) -> bool {
        self.is_static() || matches!(self, Self::Assertion | Self::Exception)
    }

    /// Whether it can be seen in the code without running it.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Syntax | Self::Undefined | Self::Unused | Self::Duplicate | Self::Type | Self::Style)
    }
}

impl Failure {
    /// A failure that no check reported.
    pub(crate) fn new(kind: FailureKind, line: &str) -> Self {
        let line = line.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
        Self { kind, line: line.to_owned(), message: line.to_owned(), ..Self::default() }
    }

    /// `said` is the part of `line` that says what is wrong, without place, severity or code.
    pub(super) fn reported(check: Check, tool: &'static str, line: &str, said: &str) -> Self {
        let kind = kinds::of(Some(check), said);
        // What an assertion quotes are values.
        let names = if kind == FailureKind::Assertion { Vec::new() } else { names::of(said) };
        Self { check: Some(check), tool, names, ..Self::new(kind, line) }
    }

    pub(super) fn of_test(self, test: &str) -> Self {
        Self { test: Some(test.to_owned()), ..self }
    }

    pub(super) fn with_code(self, code: Option<&str>) -> Self {
        Self { code: code.map(str::to_owned), ..self }
    }

    pub(super) fn at(mut self, position: Position) -> Self {
        self.positions.push(position);
        self
    }

    /// Equal for the same failure in a later run of its check, though lines have moved and timings differ.
    pub fn signature(&self) -> String {
        if let Some(test) = &self.test {
            // These two name a test more fully in one part of their output than in another.
            return match self.tool {
                "pytest" => test.split_once("::").map_or(&**test, |(_, name)| name).replace("::", "."),
                "junit" => test[test.find(char::is_uppercase).unwrap_or(0)..].to_owned(),
                _ => test.clone(),
            };
        }
        let mut signature = self.positions.first().map_or("", |it| file_name(&it.path)).to_owned();
        let is_stable = |word: &&str| !word.contains("0x") && Place::within(word).is_none();
        let words = self.line.split_ascii_whitespace().filter(is_stable);
        let parts = words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '_'));
        // javac and others name the symbol only on a later line.
        let chief_name = self.names.first().map(String::as_str).filter(|name| !self.line.contains(name));
        for part in parts.filter(|part| part.starts_with(|c: char| !c.is_ascii_digit())).take(40).chain(chief_name) {
            signature.push(' ');
            signature.push_str(part);
        }
        signature
    }
}
