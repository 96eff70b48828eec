//! One failure that an output shows.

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
    /// Equal for the same failure in a later run of its check, though lines have moved and timings differ.
    pub fn signature(&self) -> String {
        let words = self.line.split(' ').filter(|word| !word.contains("0x"));
        let line: String = words.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).take(120).collect();
        self.test.clone().unwrap_or(line)
    }
}
